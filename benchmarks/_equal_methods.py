"""Methods that are equally good by construction: least squares, each on its own equally telling columns."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from benchbk.data.folds import Fold
from benchbk.stats.metrics import Counts, Floats

COLUMNS = 4


def columns_for(random: np.random.Generator, labels: Counts, methods: int, best_auc: float) -> Floats:
    """Methods × rows × columns, the last of them constant. A perfect fit would score `best_auc`."""
    X = random.standard_normal((methods, len(labels), COLUMNS + 1))
    X += (ndtri(best_auc) * np.sqrt(2 / COLUMNS) * labels)[:, None]
    X[..., -1] = 1
    return X


def stratified_folds(random: np.random.Generator, labels: Counts, repeats: int) -> list[Fold]:
    """Five folds a repeat, each with its test rows in order of class, healthy first."""
    folds = []
    for repeat in range(repeats):
        dealt = np.lexsort((random.random(len(labels)), labels)).astype(np.int32)
        for number in range(5):
            folds.append(Fold(repeat, number, np.delete(dealt, np.s_[number::5]), dealt[number::5], ()))
    return folds


def out_of_fold_scores(X: Floats, labels: Counts, folds: list[Fold]) -> list[NDArray[np.float64]]:
    """For each fold, methods × test rows, from a fit on its training rows alone."""
    gram, moment = X.mT @ X, labels @ X
    scores = []
    for fold in folds:
        unused = np.ones(len(labels), dtype=bool)
        unused[fold.train] = False
        held = X[:, unused]
        slopes = np.linalg.solve(gram - held.mT @ held, (moment - labels[unused] @ held)[..., None])
        scores.append((X.take(fold.test, axis=1) @ slopes)[..., 0])
    return scores
