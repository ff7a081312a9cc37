"""The one tree grower. It draws columns as scikit-learn does, so a seed gives scikit-learn's tree.

That holds while no column has more than MOST_BINS runs of one class: always with under 512 minority rows.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from benchbk.estimators.base import Array
from benchbk.estimators.binning import Binned, bin_columns, single_precision
from benchbk.estimators.compiled import kernel

MOST_BINS = 1024
LEAF = -1
ONE = np.uint64(1)

Trees = dict[str, Array]
"""Nodes of all trees: `links` (column or LEAF, left child; the right is next), `numbers` (the threshold, or
in a leaf the share of class 1), and each tree's first node in `roots`."""


def bin_for_trees(X: Array, labels: Array) -> Binned:
    return bin_columns(X, labels, MOST_BINS)


def grow_trees(
    binned: Binned, draws: Iterable[tuple[Array, int]], max_depth: int | None, max_features: int
) -> Trees:
    """One tree for each (weight of every row, seed) in `draws`. Rows of zero weight take no part."""
    columns, size = binned.codes.shape
    links, numbers = np.empty((2 * size, 2), np.int32), np.empty(2 * size)
    sample = (np.empty((2, size + 1), np.uint32), np.empty((2, size + 1)))
    search = (np.zeros(2 * MOST_BINS), np.zeros(MOST_BINS // 64, np.uint64))
    pending = (np.empty((size + 1, 5), np.int64), np.empty((size + 1, 2)))
    grown = []
    for weights, seed in draws:
        lottery = (np.arange(columns), np.arange(columns), np.array([seed or 1]), max_features)
        weights = np.asarray(weights, np.float64)
        count = _grow(*binned, weights, max_depth or size, lottery, sample, search, pending, links, numbers)
        grown.append((links[:count].copy(), numbers[:count].copy()))
    return {
        "links": np.concatenate([tree[0] for tree in grown]),
        "numbers": np.concatenate([tree[1] for tree in grown]),
        "roots": np.cumsum([0] + [len(tree[1]) for tree in grown[:-1]]),
    }


def mean_leaf(trees: Trees, X: Array) -> Array:
    """For each row, the mean over trees of the number in its leaf."""
    totals = np.zeros(len(X))
    add_leaves(trees["links"], trees["numbers"], trees["roots"], single_precision(X), totals)
    return totals / len(trees["roots"])


@kernel
def add_leaves(links: Array, numbers: Array, roots: Array, X: Array, totals: Array) -> None:
    for root in roots:
        for row in range(len(X)):
            node = np.uint64(root)
            while links[node, 0] != LEAF:
                right = X[row, np.uint64(links[node, 0])] > numbers[node]
                node = np.uint64(root + links[node, 1] + right)
            totals[row] += numbers[node]


@kernel
def _grow(
    values: Array,
    codes: Array,
    bins: Array,
    weights: Array,
    max_depth: int,
    lottery: Any,
    sample: Any,
    search: Any,
    pending: Any,
    links: Array,
    numbers: Array,
) -> int:
    """Depth first, left first. A node is a stretch of `rows` and `masses`; their second lines are scratch."""
    (rows, masses), (spans, totals) = sample, pending
    size, total0, total1 = np.uint64(0), 0.0, 0.0
    for row in range(len(weights)):
        rows[0, size], masses[0, size] = row, weights[row]
        size += np.uint64(weights[row] > 0)
        total1 += weights[row] * (codes[0, row] & 1)
        total0 += weights[row] * (1 - (codes[0, row] & 1))
    zero = np.int64(0)
    top, count = _push(pending, zero, zero, zero, np.int64(size), zero, zero, total0, total1), 1
    while top:
        top -= 1
        node, start, end, depth, fixed = (
            spans[top, 0],
            spans[top, 1],
            spans[top, 2],
            spans[top, 3],
            spans[top, 4],
        )
        total0, total1 = totals[top, 0], totals[top, 1]
        links[node, 0], links[node, 1], numbers[node] = LEAF, 0, total1 / (total0 + total1)
        if depth >= max_depth or min(total0, total1) <= 1e-12 * (total0 + total1):
            continue
        column, cut, fixed = _best_column(
            codes, bins, rows[0, start:end], masses[0, start:end], total0, total1, fixed, lottery, search
        )
        if column == LEAF:
            continue
        _, low, high, left0, left1 = cut
        middle, numbers[node] = _partition(values[column], codes[column], rows, masses, start, end, low, high)
        links[node, 0], links[node, 1] = column, count
        top = _push(pending, top, count + 1, middle, end, depth + 1, fixed, total0 - left0, total1 - left1)
        top = _push(pending, top, count, start, middle, depth + 1, fixed, left0, left1)
        count += 2
    return count


@kernel
def _push(
    pending: Any, top: int, node: int, start: int, end: int, depth: int, fixed: int, zeros: float, ones: float
) -> int:
    spans, totals = pending
    spans[top, 0], spans[top, 1], spans[top, 2], spans[top, 3], spans[top, 4] = node, start, end, depth, fixed
    totals[top, 0], totals[top, 1] = zeros, ones
    return top + 1


@kernel
def _best_column(
    codes: Array,
    bins: Array,
    rows: Array,
    masses: Array,
    total0: float,
    total1: float,
    inherited: int,
    lottery: Any,
    search: Any,
) -> Any:
    """Draws columns without replacement, `wanted` of them or until one varies.

    `deck` starts with the `inherited` columns known to be constant here; those found so now follow them.
    """
    deck, constants, state, wanted = lottery
    best_column, best = LEAF, (-np.inf, 0, 0, 0.0, 0.0)
    undrawn, fixed, redrawn, draws = len(deck), inherited, 0, 0
    while undrawn > fixed and (draws < wanted or best_column == LEAF):
        draws += 1
        at = redrawn + _random(state) % (undrawn - (fixed - inherited) - redrawn)
        if at < inherited:
            deck[at], deck[redrawn] = deck[redrawn], deck[at]
            redrawn += 1
            continue
        at += fixed - inherited
        column = deck[at]
        cut = _best_cut(codes, column, bins[column], rows, masses, total0, total1, search[0], search[1])
        if cut[0] == -np.inf:
            deck[at], deck[fixed], constants[fixed] = deck[fixed], column, column
            fixed += 1
            continue
        undrawn -= 1
        deck[at], deck[undrawn] = deck[undrawn], column
        if cut[0] > best[0]:
            best_column, best = column, cut
    for at in range(inherited):
        deck[at] = constants[at]
    return best_column, best, fixed


@kernel
def _random(state: Array) -> int:
    """Marsaglia's 32-bit xorshift."""
    bits = state[0]
    bits ^= (bits << 13) & 0xFFFFFFFF
    bits ^= bits >> 17
    bits ^= (bits << 5) & 0xFFFFFFFF
    state[0] = bits
    return bits & 0x7FFFFFFF


@kernel
def _best_cut(
    codes: Array,
    column: int,
    bins: int,
    rows: Array,
    masses: Array,
    total0: float,
    total1: float,
    histogram: Array,
    occupied: Array,
) -> tuple[float, int, int, float, float]:
    """(Merit, last bin on the left, first on the right, weights on the left). Leaves the histogram empty."""
    words = (bins + 63) >> 6
    if len(rows) > 2 * bins:
        for at in range(len(rows)):
            histogram[codes[column, rows[at]]] += masses[at]
        for slot in range(bins):
            used = histogram[2 * slot] + histogram[2 * slot + 1] > 0
            occupied[slot >> 6] |= np.uint64(used) << np.uint64(slot & 63)
    else:  # A small node fills few bins, so mark them as they fill.
        for at in range(len(rows)):
            code = np.uint64(codes[column, rows[at]])
            histogram[code] += masses[at]
            occupied[code >> np.uint64(7)] |= ONE << (code >> ONE & np.uint64(63))
    total, left0, left1, previous = total0 + total1, 0.0, 0.0, 0
    gain, spread, low, high, best0, best1 = -1.0, 1.0, 0, 0, 0.0, 0.0
    for word in range(words):
        bits, occupied[word] = occupied[word], 0
        while bits:
            slot = 64 * word + np.int64(trailing_zeros(bits))
            bits &= bits - ONE
            # The fall in impurity is in proportion to contrast² / sizes. Before the first bin both are 0.
            contrast, sizes = left1 * total0 - left0 * total1, (left0 + left1) * (total - left0 - left1)
            if contrast * contrast * spread > gain * sizes:
                gain, spread, low, high, best0, best1 = (
                    contrast * contrast,
                    sizes,
                    previous,
                    slot,
                    left0,
                    left1,
                )
            code = np.uint64(2 * slot)
            left0, left1, previous = left0 + histogram[code], left1 + histogram[code + ONE], slot
            histogram[code] = histogram[code + ONE] = 0.0
    merit = -_impurity(total0 - best0, total1 - best1) - _impurity(best0, best1) if gain >= 0 else -np.inf
    return merit, low, high, best0, best1


@kernel
def _impurity(zeros: float, ones: float) -> float:
    """Weighted Gini impurity, rounded as scikit-learn rounds it so that the same column wins a near tie."""
    size = zeros + ones
    return size * (1.0 - (zeros * zeros + ones * ones) / (size * size))


@kernel
def _partition(
    values: Array, codes: Array, rows: Array, masses: Array, start: int, end: int, low: int, high: int
) -> tuple[int, float]:
    """Moves the left child's rows first, in order. The threshold is midway between the two sides' values."""
    left, right, below, above = np.uint64(start), np.uint64(0), -np.inf, np.inf
    for at in range(np.uint64(start), np.uint64(end)):
        row, mass = rows[0, at], masses[0, at]
        slot = codes[row] >> 1
        if np.uint64(slot - low) <= np.uint64(high - low):
            below = max(below, values[row] if slot == low else -np.inf)
            above = min(above, values[row] if slot == high else np.inf)
        rows[0, left], masses[0, left], rows[1, right], masses[1, right] = row, mass, row, mass
        left += np.uint64(slot <= low)
        right += np.uint64(slot > low)
    for at in range(right):
        rows[0, left + at], masses[0, left + at] = rows[1, at], masses[1, at]
    return np.int64(left), below / 2 + above / 2
