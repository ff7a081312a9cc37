import numpy as np
import pytest


@pytest.fixture(scope="session")
def firms():
    """Makes (X, y, unseen X): correlated, heavy-tailed columns, with a rare class that leans on them."""

    def make(rows=600, columns=8, rare=40, seed=0):
        random = np.random.default_rng(seed)
        X = random.normal(size=(2 * rows, columns)) * random.lognormal(sigma=0.7, size=(2 * rows, 1))
        X[:, 1:] += 0.5 * X[:, :-1]
        risk = np.tanh(X[:rows, 0]) - np.tanh(X[:rows, -1]) + 0.6 * random.normal(size=rows)
        return X[:rows], (risk >= np.sort(risk)[-rare]).astype(int), X[rows:]

    return make
