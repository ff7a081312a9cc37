"""One epoch of minibatch Adam, as a single compiled call.

A batch is laid out as units × rows, so that every loop runs along the rows, however narrow a layer is.
Each layer's input ends in a line of ones, which makes the intercepts part of the matrix product.
"""

from typing import Any

import numpy as np

from benchbk.estimators.base import Array
from benchbk.estimators.binning import single_precision
from benchbk.estimators.compiled import vector_kernel

REAL = np.float32
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
ZERO, ONE = REAL(0), REAL(1)
NEGLIGIBLE = REAL(1e-15)  # Dead units decay towards subnormal numbers, which many processors crawl through.
WORST_LOSS = -np.log(np.finfo(np.float64).eps)


class Trainer:
    """The weights, Adam's moments and the scratch space of one fit."""

    def __init__(self, X: Array, labels: Array, layers: list[Array], batch: int) -> None:
        self.rows = np.column_stack([single_precision(X), labels.astype(REAL)])
        self.units = np.array([len(layer) - 1 for layer in layers] + [1])
        self.starts = np.cumsum([0] + [layer.size for layer in layers])
        self.lines = np.cumsum([0, *(self.units + 1)])
        self.batch, self.steps = batch, 0
        # Lines: weights, gradient, two moments, and 1 where the penalty applies (not on intercepts).
        self.state = np.zeros((5, self.starts[-1]), REAL)
        self.state[0] = np.concatenate([layer.T.ravel() for layer in layers])
        self.state[4] = 1
        for index in range(len(layers)):
            self._layer(4, index)[:, -1] = 0
        self.scratch = np.zeros((2, self.lines[-1] * batch), REAL)

    def epoch(self, order: Array, rate: float, alpha: float) -> float:
        """Trains on the rows in that order, and gives their mean loss."""
        shape = (self.units, self.starts, self.lines)
        settings = (self.batch, self.steps, float(rate), float(alpha))
        self.steps += -(-len(order) // self.batch)
        return _epoch(self.rows, order, shape, self.state, self.scratch, *settings) / len(order)

    def layers(self) -> list[Array]:
        return [self._layer(0, index).T.astype(np.float64) for index in range(len(self.units) - 1)]

    def _layer(self, line: int, index: int) -> Array:
        return self.state[line, self.starts[index] : self.starts[index + 1]].reshape(
            self.units[index + 1], -1
        )


@vector_kernel
def _epoch(
    rows: Array,
    order: Array,
    shape: Any,
    state: Array,
    scratch: Array,
    batch: int,
    step: int,
    rate: float,
    alpha: float,
) -> float:
    units, starts, lines = shape
    depth, loss = len(units) - 1, 0.0
    signals, errors = scratch[0], scratch[1]
    labels = errors[:batch]  # The input layer has no errors, so its space is free.
    for first in range(0, len(order), batch):
        size = min(batch, len(order) - first)
        _gather(rows, order[first : first + size], _matrix(signals, first * 0, units[0] + 1, size), labels)
        for layer in range(depth):
            inputs, outputs, at = units[layer] + 1, units[layer + 1], lines[layer + 1] * size
            weights = _matrix(state[0], starts[layer], outputs, inputs)
            np.dot(
                weights,
                _matrix(signals, lines[layer] * size, inputs, size),
                _matrix(signals, at, outputs, size),
            )
            if layer + 1 < depth:
                _rectify(
                    signals[at : at + outputs * size],
                    signals[at + outputs * size : at + (outputs + 1) * size],
                )
        last = lines[depth] * size
        loss += _log_loss(signals[last : last + size], labels, errors[last : last + size])
        for layer in range(depth - 1, -1, -1):
            inputs, outputs, at = units[layer] + 1, units[layer + 1], lines[layer] * size
            error = _matrix(errors, lines[layer + 1] * size, outputs, size)
            np.dot(
                error, _matrix(signals, at, inputs, size).T, _matrix(state[1], starts[layer], outputs, inputs)
            )
            if layer:
                weights = _matrix(state[0], starts[layer], outputs, inputs)
                np.dot(weights.T, error, _matrix(errors, at, inputs, size))
                _mute(errors[at : at + inputs * size], signals[at : at + inputs * size])
        step += 1
        stride = rate * np.sqrt(1 - BETA2 ** float(step)) / (1 - BETA1 ** float(step))
        squares = _adam(
            state[0], state[1], state[2], state[3], state[4], REAL(alpha), REAL(1 / size), REAL(stride)
        )
        loss += 0.5 * alpha * squares
    return loss


@vector_kernel
def _matrix(flat: Array, start: int, height: int, width: int) -> Array:
    return flat[start : start + height * width].reshape(height, width)


@vector_kernel
def _gather(rows: Array, chosen: Array, inputs: Array, labels: Array) -> None:
    last = rows.shape[1] - 1
    for at in range(len(chosen)):  # Touching both ends of every row first overlaps the waits for memory.
        labels[at], inputs[0, at] = rows[np.uint64(chosen[at]), last], rows[np.uint64(chosen[at]), 0]
    for at in range(len(chosen)):
        row = np.uint64(chosen[at])
        for column in range(last):
            inputs[column, at] = rows[row, column]
        inputs[last, at] = ONE


@vector_kernel
def _rectify(signals: Array, ones: Array) -> None:
    for at in range(len(signals)):
        signals[at] = ZERO if signals[at] < ZERO else signals[at]
    for at in range(len(ones)):
        ones[at] = ONE


@vector_kernel
def _mute(errors: Array, signals: Array) -> None:
    for at in range(len(errors)):
        errors[at] = errors[at] * REAL(signals[at] > ZERO)


@vector_kernel
def _log_loss(logits: Array, labels: Array, errors: Array) -> float:
    """The summed loss, with its gradient in `errors`."""
    loss, product = 0.0, 1.0
    for at in range(len(logits)):
        sign = REAL(2) * labels[at] - ONE
        against = -sign * logits[at]
        small = np.exp(-min(abs(against), REAL(WORST_LOSS)))
        errors[at] = -sign * (ONE if against > ZERO else small) / (ONE + small)
        loss += min(max(against, ZERO), WORST_LOSS)
        product *= 1.0 + small  # One logarithm then serves many rows.
        if product > 1e300:
            loss, product = loss + np.log(product), 1.0
    return loss + np.log(product)


@vector_kernel
def _adam(
    weights: Array,
    gradient: Array,
    mean: Array,
    square: Array,
    penalised: Array,
    alpha: Any,
    share: Any,
    stride: Any,
) -> float:
    """One step. Gives the sum of the penalised weights' squares before it."""
    squares = ZERO
    for at in range(len(weights)):
        weight = weights[at]
        squares += penalised[at] * weight * weight
        slope = (gradient[at] + alpha * penalised[at] * weight) * share
        slope = ZERO if abs(slope) < NEGLIGIBLE else slope
        first = REAL(BETA1) * mean[at] + REAL(1 - BETA1) * slope
        second = REAL(BETA2) * square[at] + REAL(1 - BETA2) * slope * slope
        weight -= stride * first / (np.sqrt(second) + REAL(EPSILON))
        mean[at] = ZERO if abs(first) < NEGLIGIBLE else first
        square[at] = max(second, NEGLIGIBLE * NEGLIGIBLE)
        weights[at] = ZERO if abs(weight) < NEGLIGIBLE else weight
    return squares
