"""Scalers for heavy-tailed columns."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from benchbk.errors import InputError
from benchbk.estimators.base import Array


class Winsorizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Clip each column at its `tail` and 1 − `tail` quantiles, then standardise it."""

    def __init__(self, tail: float = 0.01) -> None:
        self.tail = tail

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        if not 0 <= self.tail < 0.5:
            raise InputError(f"the winsor scaler's tail must be at least 0 and under 0.5, not {self.tail}")
        rows = validate_data(self, X, dtype=np.float64)
        self.limits_ = np.quantile(rows, [self.tail, 1 - self.tail], axis=0)
        self.scaler_ = StandardScaler().fit(np.clip(rows, *self.limits_))
        return self

    def transform(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        return self.scaler_.transform(np.clip(rows, *self.limits_))


from sklearn.preprocessing import QuantileTransformer as QuantileScaler  # noqa
