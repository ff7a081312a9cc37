"""What the way a statement was filled in says about its label, with every amount ignored."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchbk.data.separation import FOLDS, Sample

Flags = NDArray[np.bool_]

AMOUNT_FROM = 20
"""In a column with fewer distinct values, a zero is an answer and not a habit."""
FEWEST_ROWS = 5
MOST_FLAGS = 96
MOST_PAIRED = 200
FLAGS_NAMED = 3
NEWTON_STEPS = 8
PENALTY = 0.3


def recording_habits(features: pd.DataFrame, sample: Sample) -> tuple[float, list[str]]:
    """The out-of-fold AUC of flags for missing, zero and equal cells, and the flags that say most."""
    flags = _flags(features.iloc[sample.rows])
    if not flags:
        return 0.5, []
    lean = {
        name: abs(flag[sample.failed].mean() - flag[~sample.failed].mean()) for name, flag in flags.items()
    }
    strongest = sorted(lean, key=lean.__getitem__, reverse=True)[:FLAGS_NAMED]
    return sample.auc(_scores(list(flags.values()), sample)), strongest


def _scores(flags: list[Flags], sample: Sample) -> NDArray:
    # Most rows share their flags with many others, so fit on the distinct patterns, weighted.
    packed = np.packbits(np.column_stack(flags), axis=1)
    patterns, pattern_of = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
    design = np.unpackbits(patterns.view(np.uint8).reshape(len(patterns), -1), axis=1, count=len(flags))
    design = np.column_stack([design, np.ones(len(design))])
    scores = np.zeros(len(pattern_of))
    for fold in range(FOLDS):
        train = sample.folds != fold
        rows, failed = (
            np.bincount(pattern_of[train], weights, len(design)) for weights in (None, sample.failed[train])
        )
        scores[~train] = (design @ _fit(design, rows, failed))[pattern_of[~train]]
    return scores


def _flags(features: pd.DataFrame) -> dict[str, Flags]:
    """The commonest distinct flags. Labels play no part in choosing them."""
    flags = {f"{name!r} is missing": column.isna().to_numpy() for name, column in features.items()}
    numbers = features.select_dtypes(float)
    names = [name for name in numbers if numbers[name].nunique() > AMOUNT_FROM]
    amounts = np.ascontiguousarray(numbers[names].to_numpy().T)
    flags |= {f"{name!r} is zero": zero for name, zero in zip(names, amounts == 0, strict=True)}
    nonzero = np.where(amounts == 0, np.nan, amounts)[:MOST_PAIRED]
    for position, column in enumerate(nonzero):
        equal = nonzero[:position] == column
        for other in np.flatnonzero(np.count_nonzero(equal, axis=1) >= FEWEST_ROWS):
            flags[f"{names[other]!r} equals {names[position]!r}"] = equal[other]
    distinct = {flag.tobytes(): name for name, flag in flags.items() if _rarer_side(flag) >= FEWEST_ROWS}
    commonest = sorted(distinct.values(), key=lambda name: -_rarer_side(flags[name]))
    return {name: flags[name] for name in commonest[:MOST_FLAGS]}


def _rarer_side(flag: Flags) -> int:
    return min(count := int(np.count_nonzero(flag)), len(flag) - count)


def _fit(design: NDArray, rows: NDArray, failed: NDArray) -> NDArray:
    """Ridge logistic regression by Newton's method, on counts of rows and of failures."""
    weights = np.zeros(design.shape[1])
    ridge = PENALTY * np.eye(len(weights))
    for _ in range(NEWTON_STEPS):
        chance = 0.5 + 0.5 * np.tanh(design @ weights / 2)
        scaled = design * np.sqrt(rows * chance * (1 - chance))[:, None]
        gradient = design.T @ (failed - rows * chance) - PENALTY * weights
        weights += np.linalg.solve(scaled.T @ scaled + ridge, gradient)
    return weights
