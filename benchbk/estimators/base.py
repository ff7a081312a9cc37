"""What the two-class estimators share: checks of parameters and input, labels, and the choice of engine."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, InvalidParameterError, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from benchbk.errors import InputError

Array = NDArray[Any]
Rules = dict[str, list[Any]]

COUNT = Interval(Integral, 1, None, closed="left")
POSITIVE = Interval(Real, 0, None, closed="neither")
NOT_NEGATIVE = Interval(Real, 0, None, closed="left")
SHARE = Interval(Real, 0, 1, closed="right")
SEED_LIMIT = np.iinfo(np.int32).max


def one_of(*choices: str) -> StrOptions:
    return StrOptions(set(choices))


CLASS_WEIGHT = [one_of("balanced"), dict, None]


def minority_label(labels: Array) -> int:
    """The rarer of 0 and 1; 1 when they are level."""
    return int(2 * np.count_nonzero(labels) <= len(labels))


class TwoClassEstimator(BaseEstimator):
    """Takes any two labels, and works on 0 and 1, where 1 is the label that sorts last."""

    _parameter_constraints: ClassVar[Rules] = {
        "engine": [one_of("benchbk", "sklearn")],
        "random_state": ["random_state"],
    }

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        try:
            self._validate_params()
        except InvalidParameterError as error:
            raise InputError(str(error)) from None
        rows, target = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(target)
        self.classes_ = np.unique(target)
        if len(self.classes_) != 2:
            found = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise InputError(f"Only binary classification is supported. The labels have {found}.")
        self.details_: dict[str, Any] = {}
        return rows, (target == self.classes_[1]).astype(np.int64)


class TwoClassClassifier(ClassifierMixin, TwoClassEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _rows(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)

    def predict(self, X: ArrayLike) -> Array:
        if hasattr(self, "decision_function"):
            flags = self.decision_function(X) > 0
        else:
            flags = self.predict_proba(X)[:, 1] > 0.5
        return self.classes_[flags.astype(np.intp)]


class TwinClassifier(TwoClassClassifier):
    """A fast classifier with a stock twin, which `engine="sklearn"` runs in its place."""

    engine: str
    # Settings that the kernel covers at one value only. Any other value runs the twin.
    _kernel_needs: ClassVar[dict[str, Any]] = {}

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = self._training_rows(X, y)
        beyond = [name for name, value in self._kernel_needs.items() if getattr(self, name) != value]
        if beyond and self.engine != "sklearn":
            self.details_["note"] = f"ran on scikit-learn's engine, for its {beyond[0]}"
        if beyond or self.engine == "sklearn":
            self.stock_ = self._stock().fit(rows, labels)
        else:
            self.stock_ = None
            self._fit(rows, labels)
        return self

    def _twin(self, kind: type[BaseEstimator]) -> Any:
        """An estimator of that kind with our parameters."""
        settings = {name: value for name, value in self.get_params().items() if name != "engine"}
        if "class_weight" in settings:
            settings["class_weight"] = self._by_position(settings["class_weight"])
        return kind(**settings)

    def _by_position(self, class_weight: Any) -> Any:
        """Class weights keyed by 0 and 1, in place of the caller's labels."""
        if not isinstance(class_weight, dict):
            return class_weight
        return {position: class_weight.get(label, 1.0) for position, label in enumerate(self.classes_)}

    def _stock(self) -> Any:
        raise NotImplementedError

    def _fit(self, X: Array, labels: Array) -> None:
        raise NotImplementedError


class ProbabilityTwin(TwinClassifier):
    def predict_proba(self, X: ArrayLike) -> Array:
        rows = self._rows(X)
        return two_columns(self._risk(rows)) if self.stock_ is None else self.stock_.predict_proba(rows)

    def _risk(self, X: Array) -> Array:
        raise NotImplementedError


class MarginTwin(TwinClassifier):
    def decision_function(self, X: ArrayLike) -> Array:
        rows = self._rows(X)
        return self._margin(rows) if self.stock_ is None else self.stock_.decision_function(rows)

    def _margin(self, X: Array) -> Array:
        raise NotImplementedError


def two_columns(risk: Array) -> Array:
    return np.column_stack([1 - risk, risk])
