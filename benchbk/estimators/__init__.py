"""Samplers and classifiers as scikit-learn estimators. Each module loads on first use."""

from importlib import import_module
from typing import Any

_MODULES = {
    "ADASYN": "oversampling",
    "AdaBoost": "boosting",
    "Bagging": "forests",
    "BorderlineSMOTE": "oversampling",
    "CBEUS": "cbeus",
    "CBoost": "cboost",
    "Champion": "champion",
    "ClusterUndersampler": "undersampling",
    "DecisionTree": "forests",
    "EXGB": "exgb",
    "GMBoost": "skewed_boosting",
    "HAOC": "haoc",
    "InstanceHardness": "undersampling",
    "KELM": "kelm",
    "MLP": "mlp",
    "NystroemSVM": "nystroem",
    "QuantileLogistic": "logistic",
    "QuantileScaler": "scaling",
    "RandomForest": "forests",
    "SMOTE": "oversampling",
    "SMOTEENN": "oversampling",
    "SMOTETomek": "oversampling",
    "SVM": "svm",
    "Winsorizer": "scaling",
}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
