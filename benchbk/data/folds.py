"""Folds: explicit training and test rows that every method shares."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Fold:
    repeat: int
    number: int
    train: Rows
    test: Rows
    threshold_from: tuple[int, ...]
    """Positions, in the list of folds, of those whose scores set this fold's threshold."""
    scored: bool = True
    """False for the inner split that only supplies the first out-of-time threshold; its number is -1."""
    period: str = ""
    """The test period or periods, out of time."""
