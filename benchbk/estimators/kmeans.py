"""k-means."""

from typing import NamedTuple

import numpy as np

from benchbk.estimators.base import Array


class Clusters(NamedTuple):
    centres: Array
    members: Array
    """Each row's nearest centre."""
    distances: Array
    """Each row's distance to it."""


def kmeans(X: Array, k: int, seed: int | None, engine: str = "benchbk") -> Clusters:
    from sklearn.cluster import KMeans

    stock = KMeans(k, random_state=seed).fit(X)
    centres, members = stock.cluster_centers_, stock.labels_
    return Clusters(centres, members, np.linalg.norm(X - centres[members], axis=1))
