"""k-means with scikit-learn's seeding and stopping rule, so that a seed gives scikit-learn's centres."""

from typing import NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from benchbk.estimators.base import Array
from benchbk.estimators.blocks import WIDTH, to_blocks, to_points
from benchbk.estimators.compiled import kernel, vector_kernel

MOST_ROUNDS = 300
TOLERANCE = 1e-4


class Clusters(NamedTuple):
    centres: Array
    members: Array
    """Each row's nearest centre."""
    distances: Array
    """Each row's distance to it."""


def kmeans(X: Array, k: int, seed: int | None, engine: str = "benchbk") -> Clusters:
    if engine == "sklearn":
        from sklearn.cluster import KMeans

        stock = KMeans(k, random_state=seed).fit(X)
        centres, members = stock.cluster_centers_, stock.labels_
    else:
        centres, members = _settle(X, X[_spread_out(X, k, check_random_state(seed))])
    gaps = centres.take(members, axis=0)
    gaps -= X
    return Clusters(centres, members, np.sqrt(np.einsum("ij,ij->i", gaps, gaps)))


def _spread_out(X: Array, k: int, generator: np.random.RandomState) -> list[int]:
    """Greedy k-means++: of a few rows drawn by squared distance, the one that most lowers the total."""
    blocks, tries = to_blocks(X), 2 + int(np.log(k))
    closest, trials = np.zeros(len(blocks) * WIDTH), np.empty((tries, len(blocks) * WIDTH))
    closest[: len(X)] = np.inf
    candidates, chosen = np.array([int(generator.uniform() * len(X))]), []
    for _ in range(k):
        chosen.append(candidates[_best_candidate(blocks, X, candidates, closest, trials, np.zeros(tries))])
        running = _running_sums(closest, np.empty(len(blocks)))
        candidates = _locate(closest[: len(X)], running, generator.uniform(size=tries) * running[-1])
    return chosen


@vector_kernel
def _best_candidate(
    blocks: Array, X: Array, candidates: Array, closest: Array, trials: Array, totals: Array
) -> int:
    """Lowers `closest`, the squared distances to the nearest centre, to take in the best candidate."""
    flat, size = trials.reshape(-1), len(closest)
    for block in range(len(blocks)):
        for trial in range(len(candidates)):
            to_points(blocks, block, X, candidates[trial], flat, trial * size + block * WIDTH)
    best = 0
    for trial in range(len(candidates)):
        total = 0.0
        for row in range(size):
            total += trials[trial, row] if trials[trial, row] < closest[row] else closest[row]
        totals[trial] = total
        best = trial if total < totals[best] else best
    for row in range(size):
        closest[row] = trials[best, row] if trials[best, row] < closest[row] else closest[row]
    return best


@vector_kernel
def _running_sums(closest: Array, running: Array) -> Array:
    total = 0.0
    for block in range(len(running)):
        part = 0.0
        for lane in range(WIDTH):
            part += closest[block * WIDTH + lane]
        total += part
        running[block] = total
    return running


def _locate(closest: Array, running: Array, marks: Array) -> Array:
    """The rows where the running sum of `closest` reaches each mark: first the block, then the row."""
    blocks = np.searchsorted(running, marks)
    inside = closest.take(blocks[:, None] * WIDTH + np.arange(WIDTH), mode="clip").cumsum(axis=1)
    inside += np.where(blocks > 0, running[blocks - 1], 0)[:, None]
    return np.minimum(blocks * WIDTH + (inside < marks[:, None]).sum(axis=1), len(closest) - 1)


def _settle(X: Array, centres: Array) -> tuple[Array, Array]:
    """Lloyd's rounds. Hamerly's bounds on the nearest and second nearest centre spare most distances."""
    k, tolerance = len(centres), TOLERANCE * X.var(axis=0).mean()
    members, bounds = np.full(len(X), -1), np.tile([np.inf, 0.0], (len(X), 1))
    sums, counts, reach = np.zeros_like(centres), np.zeros(k), np.zeros(k)
    shifts, drops, lanes = np.zeros(k), np.zeros(k), np.empty(k + WIDTH)
    blocks = to_blocks(centres)
    for finished in range(MOST_ROUNDS + 1):
        moved = _assign(X, centres, blocks, shifts, drops, members, bounds, sums, counts, reach, lanes)
        if not moved or finished == MOST_ROUNDS or (finished and shifts @ shifts <= tolerance):
            break
        before, centres = (
            centres,
            np.where(counts[:, None] > 0, sums / np.maximum(counts, 1)[:, None], centres),
        )
        shifts, blocks = np.linalg.norm(centres - before, axis=1), to_blocks(centres)
        _worst_approach(centres, blocks, shifts, reach, drops, lanes)
    return centres, members


@kernel
def _worst_approach(
    centres: Array, blocks: Array, shifts: Array, reach: Array, drops: Array, lanes: Array
) -> None:
    """For each cluster, the longest move among the other centres that are near enough to matter to it."""
    for own in range(len(centres)):
        for block in range(len(blocks)):
            to_points(blocks, block, centres, own, lanes, block * WIDTH)
        drop, matters = 0.0, (reach[own] + shifts[own]) ** 2
        for other in range(len(centres)):
            drop = max(drop, shifts[other] if (other != own) & (lanes[other] < matters) else 0.0)
        drops[own], reach[own] = drop, 0.0


@vector_kernel
def _assign(
    X: Array,
    centres: Array,
    blocks: Array,
    shifts: Array,
    drops: Array,
    members: Array,
    bounds: Array,
    sums: Array,
    counts: Array,
    reach: Array,
    lanes: Array,
) -> int:
    """Gives each row its nearest centre, keeps `sums` and `counts` in step, and says how many rows moved."""
    moved = 0
    for row in range(len(X)):
        own = before = members[row]
        upper, lower = bounds[row, 0] + shifts[own], bounds[row, 1] - drops[own]
        if upper >= lower and own >= 0:
            square = 0.0
            for column in range(X.shape[1]):
                square += (X[row, column] - centres[own, column]) ** 2
            upper = np.sqrt(square)
        if upper >= lower:
            own, upper, lower = _two_nearest(blocks, X, row, lanes)
        if own != before:
            moved, members[row] = moved + 1, own
            counts[own] += 1
            counts[before] -= before >= 0
            for column in range(X.shape[1]):
                sums[own, column] += X[row, column]
                sums[before, column] -= X[row, column] * (before >= 0)
        bounds[row, 0], bounds[row, 1], reach[own] = upper, lower, max(reach[own], upper + lower)
    return moved


@kernel
def _two_nearest(blocks: Array, X: Array, row: int, lanes: Array) -> tuple[int, float, float]:
    first, second, start = np.inf, np.inf, 0
    for block in range(len(blocks)):
        least = to_points(blocks, block, X, row, lanes, block * WIDTH)
        start = block * WIDTH if least < first else start
        first, second = min(first, least), min(second, max(first, least))
    nearest = start
    for at in range(start + WIDTH - 1, start - 1, -1):
        nearest = at if lanes[np.uint64(at)] == first else nearest
    lanes[nearest] = np.inf
    for at in range(np.uint64(start), np.uint64(start + WIDTH)):
        second = lanes[at] if lanes[at] < second else second
    return nearest, np.sqrt(first), np.sqrt(second)
