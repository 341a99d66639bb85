"""Logistic regression by the article's batch gradient descent."""

import math
from typing import NamedTuple

import numpy as np

from pyport.checks import Bools, Floats
from pyport.compiled import kernel
from pyport.learners.blocks import check_finite
from pyport.notebook.descent import check_weights
from pyport.rbase import RandomStream
from pyport.threads import mapper, row_blocks

ARTICLE_RATE = 0.001
ARTICLE_ITERATIONS = 10_000
_CELLS_PER_CALL = 2**22  # Short enough for Ctrl-C, long enough to be worth a thread.
_ROW_CELLS = 16  # A row's exponential costs about as much as this many features.
_TILE = 32

Rows = tuple[Floats, Bools]


class BatchFit(NamedTuple):
    weights: Floats  # Intercept first, for the log-odds of a true target.
    rate: float
    train_costs: Floats  # Mean cross-entropy before each step.
    validation_costs: Floats | None


def stable_rate(X: Floats) -> float:
    """The article's rate, or less where steps above 2 / curvature would diverge."""
    sums = np.ones(len(X)) @ X
    with np.errstate(all="ignore"):
        gram = np.block([[len(X), sums], [sums[:, None], X.T @ X]])
        check_finite(gram, X)
    if ARTICLE_RATE * np.trace(gram) / 4 <= 1.9:  # The trace bounds the largest eigenvalue.
        return ARTICLE_RATE
    return min(ARTICLE_RATE, 1.9 / (float(np.linalg.eigvalsh(gram)[-1]) / 4))


def fit_batch(
    train: Rows,
    validation: Rows | None,
    rng: RandomStream,
    rate: float | None = None,
    iterations: int = ARTICLE_ITERATIONS,
) -> BatchFit:
    X, targets = train
    rate = stable_rate(X) if rate is None else rate
    w = np.concatenate([[0.0], rng.rnorm(X.shape[1])])
    held_out = (X[:0], targets[:0]) if validation is None else validation
    costs = np.empty((2, iterations))

    cells = (len(X) + len(held_out[0])) * (X.shape[1] + _ROW_CELLS)
    if cells <= _CELLS_PER_CALL // 4:
        count = _CELLS_PER_CALL // cells
        for first in range(0, iterations, count):
            last = min(first + count, iterations)
            _iterate(
                *train, *held_out, w, rate, first, last, costs, np.empty(len(w)), np.empty(_TILE)
            )
    else:
        _iterate_in_threads(train, held_out, w, rate, costs)
    check_weights(w)
    return BatchFit(
        w, rate, costs[0] / len(X), None if validation is None else costs[1] / len(held_out[0])
    )


def _iterate_in_threads(train: Rows, held_out: Rows, w: Floats, rate: float, costs: Floats) -> None:
    def sweep(part: tuple[int, Floats, Bools]) -> tuple[int, float, Floats]:
        side, X, targets = part
        gradient = np.empty(0 if side else len(w))
        return side, cross_entropy(X, targets, w, gradient, np.empty(_TILE)), gradient

    columns = len(w) + _ROW_CELLS
    parts = [
        (side, X[rows], targets[rows])
        for side, (X, targets) in enumerate((train, held_out))
        for rows in row_blocks(len(X), columns, cells=len(train[0]) * columns // 8 + columns)
    ]
    costs[:] = 0
    with mapper(len(parts)) as run:
        for iteration in range(costs.shape[1]):
            swept = list(run(sweep, parts))
            for side, cost, _ in swept:
                costs[side, iteration] += cost
            _step(w, rate, np.sum([gradient for side, _, gradient in swept if not side], axis=0))


@kernel()
def _iterate(
    X: Floats,
    targets: Bools,
    X_val: Floats,
    targets_val: Bools,
    w: Floats,
    rate: float,
    first: int,
    last: int,
    costs: Floats,
    gradient: Floats,
    tile: Floats,
) -> None:
    for iteration in range(first, last):
        costs[0, iteration] = cross_entropy(X, targets, w, gradient, tile)
        costs[1, iteration] = cross_entropy(X_val, targets_val, w, gradient[:0], tile)
        _step(w, rate, gradient)


@kernel()
def _step(w: Floats, rate: float, gradient: Floats) -> None:
    for j in range(len(w)):
        w[j] -= rate * gradient[j]


@kernel(reorder=True)
def cross_entropy(X: Floats, targets: Bools, w: Floats, gradient: Floats, tile: Floats) -> float:
    """The summed cross-entropy, and its gradient unless that is empty, reading each row once.

    A row costs log(1 + exp(-|score|)), plus |score| if it is misclassified, so nothing overflows.
    """
    slopes, slope_gradient = w[1:], gradient[1:]
    for j in range(len(gradient)):
        gradient[j] = 0.0
    total = 0.0
    for first in range(0, len(X), len(tile)):
        rows, wanted = X[first : first + len(tile)], targets[first:]
        for i in range(len(rows)):
            score = w[0]
            for j in range(len(slopes)):
                score += slopes[j] * rows[i, j]
            tile[i] = score
        product = 1.0  # One logarithm serves the whole tile.
        for i in range(len(rows)):
            odds = math.exp(-abs(tile[i]))
            product *= 1 + odds
            positive = tile[i] > 0
            total += abs(tile[i]) * (positive != wanted[i])
            tile[i] = (positive - wanted[i]) + (1 - 2 * positive) * odds / (1 + odds)
        total += math.log(product)
        if len(gradient):
            for i in range(len(rows)):
                residual = tile[i]
                gradient[0] += residual
                for j in range(len(slopes)):
                    slope_gradient[j] += residual * rows[i, j]
    return total
