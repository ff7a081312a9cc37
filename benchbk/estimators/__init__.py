"""Samplers and classifiers as scikit-learn estimators. Each module loads on first use."""

from importlib import import_module
from typing import Any

_MODULES = {
    "ADASYN": "oversampling",
    "AdaBoost": "boosting",
    "Bagging": "forests",
    "BorderlineSMOTE": "oversampling",
    "CBoost": "cboost",
    "ClusterUndersampler": "undersampling",
    "DecisionTree": "forests",
    "HAOC": "haoc",
    "InstanceHardness": "undersampling",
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
