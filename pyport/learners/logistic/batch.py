"""Logistic regression by batch gradient descent on the summed cross-entropy."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple

import numpy as np

from pyport.checks import Bools, Floats
from pyport.compiled import kernel
from pyport.learners.design import FEW_FEATURES, Design
from pyport.learners.design.blocks import check_finite
from pyport.learners.design.sums import gram
from pyport.learners.logistic.likelihood import likelihood_of
from pyport.notebook.regression import check_weights
from pyport.rbase import RandomStream
from pyport.threads import mapper, row_blocks

LEARNING_RATE = 0.001
ITERATIONS = 10_000

# Steps diverge if the rate times the cost's greatest curvature is above 2.
_STABLE_PRODUCT = 1.9
_CELLS_PER_CALL = 2**22  # Few enough that Ctrl-C is seen promptly.
_WORTH_THREADS = 2**20  # Cells read in one iteration.
_WORTH_LOOK_UPS = 2**18  # Below this many, writing out the 0/1 features is quicker.
_THREAD_TASKS = 8  # For the training rows, in one iteration.
_EXPONENTIAL_CELLS = 16  # A row's exponential costs about as much as this many features.
_TILE_ROWS = 32  # They stay in the cache between their scores and their gradient.


class Rows(NamedTuple):
    design: Design
    targets: Bools


class BatchFit(NamedTuple):
    weights: Floats  # Intercept first, for the log-odds of a true target.
    rate: float
    train_costs: Floats  # Mean cross-entropy before each step.
    validation_costs: Floats | None


class _Dense(NamedTuple):
    X: Floats  # In C order.
    targets: Bools


class _Costs(NamedTuple):
    """The summed cross-entropy before each step."""

    train: Floats
    validation: Floats


OnProgress = Callable[[float], None]
# Takes some consecutive steps, which change the weights in place, and records their costs.
_Stepper = Callable[[Floats, float, _Costs], None]


def stable_rate(design: Design) -> float:
    """The default rate, or less where that would diverge."""
    if design.shape[1] > max(len(design), FEW_FEATURES):
        design = Design.of(design.row_space.coordinates)
    with np.errstate(all="ignore"):
        curvature = gram(design) / 4  # The greatest, where every probability is a half.
        check_finite(curvature, design)
    if LEARNING_RATE * np.trace(curvature) <= _STABLE_PRODUCT:
        return LEARNING_RATE  # The trace bounds the largest eigenvalue, and is quicker.
    return min(LEARNING_RATE, _STABLE_PRODUCT / float(np.linalg.eigvalsh(curvature)[-1]))


def fit_batch(
    train: Rows,
    validation: Rows | None,
    rng: RandomStream,
    *,
    rate: float | None = None,
    iterations: int = ITERATIONS,
    on_progress: OnProgress | None = None,
) -> BatchFit:
    """Descend from normal slopes. `validation` serves only for its costs."""
    design = train.design
    if rate is None:
        rate = stable_rate(design)
    held_out = Rows(design[:0], train.targets[:0]) if validation is None else validation
    weights = np.concatenate([[0.0], rng.rnorm(design.shape[1])])
    costs = _Costs(np.zeros(iterations), np.zeros(iterations))

    if design.is_wide:
        _descend_in_row_space(train, held_out, weights, rate, costs, on_progress)
    else:
        _descend(train, held_out, weights, rate, costs, on_progress)
    check_weights(weights)
    validation_costs = None if validation is None else costs.validation / len(held_out.targets)
    return BatchFit(weights, rate, costs.train / len(design), validation_costs)


def _descend_in_row_space(
    train: Rows,
    held_out: Rows,
    weights: Floats,
    rate: float,
    costs: _Costs,
    on_progress: OnProgress | None,
) -> None:
    space, new_rows = train.design.row_space, held_out.design.dense()
    projected = space.project(weights[1:])
    outside = weights[1:] - space.expand(projected)
    # No step changes the part of the start that is outside the space, but held-out rows feel it.
    # It becomes a last feature of weight 1, which is 0 in every training row.
    train_X = np.column_stack([space.coordinates, np.zeros(len(train.targets))])
    held_out_X = np.column_stack([space.project(new_rows), new_rows @ outside])
    reduced = np.concatenate([weights[:1], projected, [1.0]])
    train = Rows(Design.of(train_X), train.targets)
    held_out = Rows(Design.of(held_out_X), held_out.targets)
    _descend(train, held_out, reduced, rate, costs, on_progress)
    weights[0] = reduced[0]
    weights[1:] = outside + space.expand(reduced[1:-1])


def _descend(
    train: Rows,
    held_out: Rows,
    weights: Floats,
    rate: float,
    costs: _Costs,
    on_progress: OnProgress | None,
) -> None:
    design = train.design
    rows = len(design) + len(held_out.design)
    cells = rows * (design.shape[1] + _EXPONENTIAL_CELLS)
    stepper: AbstractContextManager[_Stepper]
    if design.is_sparse and cells > _WORTH_LOOK_UPS:
        stepper = _sparse_stepper(train, held_out)
    elif cells > _WORTH_THREADS:
        stepper = _threaded_stepper(_dense(train), _dense(held_out))
    else:
        stepper = nullcontext(_compiled_stepper(_dense(train), _dense(held_out)))

    iterations, per_call = len(costs.train), max(_CELLS_PER_CALL // cells, 1)
    with stepper as take_steps:
        for first in range(0, iterations, per_call):
            last = min(first + per_call, iterations)
            take_steps(weights, rate, _Costs(costs.train[first:last], costs.validation[first:last]))
            if on_progress is not None:
                on_progress(last / iterations)


def _dense(rows: Rows) -> _Dense:
    return _Dense(rows.design.row_major, rows.targets)


def _compiled_stepper(train: _Dense, held_out: _Dense) -> _Stepper:
    def take_steps(weights: Floats, rate: float, costs: _Costs) -> None:
        _take_steps(train, held_out, weights, rate, costs, np.empty(len(weights)), _new_tile())

    return take_steps


@contextmanager
def _threaded_stepper(train: _Dense, held_out: _Dense) -> Iterator[_Stepper]:
    width = train.X.shape[1] + 1 + _EXPONENTIAL_CELLS
    cells = len(train.X) * width // _THREAD_TASKS + width

    def split(rows: _Dense) -> list[_Dense]:
        blocks = row_blocks(len(rows.X), width, cells)
        return [_Dense(rows.X[block], rows.targets[block]) for block in blocks]

    train_parts = split(train)
    parts = train_parts + split(held_out)
    gradients = np.empty((len(train_parts), train.X.shape[1] + 1))

    def take_steps(weights: Floats, rate: float, costs: _Costs) -> None:
        def cost_of(index: int) -> float:
            gradient = gradients[index] if index < len(train_parts) else np.empty(0)
            return cross_entropy(*parts[index], weights, gradient, _new_tile())

        for iteration in range(len(costs.train)):
            for index, cost in enumerate(run(cost_of, range(len(parts)))):
                totals = costs.train if index < len(train_parts) else costs.validation
                totals[iteration] += cost
            weights -= rate * gradients.sum(axis=0)

    with mapper(len(parts)) as run, np.errstate(all="ignore"):
        yield take_steps


@contextmanager
def _sparse_stepper(train: Rows, held_out: Rows) -> Iterator[_Stepper]:
    def take_steps(weights: Floats, rate: float, costs: _Costs) -> None:
        for iteration in range(len(costs.train)):
            evaluation = seen.evaluate(weights[None])
            costs.train[iteration] = evaluation.cost
            if len(held_out.targets):
                costs.validation[iteration] = unseen.evaluate(weights[None]).cost
            weights -= rate * evaluation.gradient[0]

    with (
        likelihood_of(train.design, train.targets.astype(np.int64), 2) as seen,
        likelihood_of(held_out.design, held_out.targets.astype(np.int64), 2) as unseen,
    ):
        yield take_steps


def _new_tile() -> Floats:
    return np.empty(_TILE_ROWS)


@kernel()
def _take_steps(
    train: _Dense,
    held_out: _Dense,
    weights: Floats,
    rate: float,
    costs: _Costs,
    gradient: Floats,
    tile: Floats,
) -> None:
    no_gradient = gradient[:0]
    for iteration in range(len(costs.train)):
        costs.train[iteration] = cross_entropy(train.X, train.targets, weights, gradient, tile)
        costs.validation[iteration] = cross_entropy(
            held_out.X, held_out.targets, weights, no_gradient, tile
        )
        for j in range(len(weights)):
            weights[j] -= rate * gradient[j]


@kernel(reorder=True)
def cross_entropy(
    X: Floats, targets: Bools, weights: Floats, gradient: Floats, tile: Floats
) -> float:
    """The summed cross-entropy, and its gradient unless that is empty, reading each row once.

    A row costs log(1 + exp(-|score|)), plus |score| if it is misclassified, so nothing overflows.
    `tile` is scratch space, which holds a few rows' scores and then their residuals.
    """
    slopes, slope_gradient = weights[1:], gradient[1:]
    for j in range(len(gradient)):
        gradient[j] = 0.0
    total = 0.0
    for first in range(0, len(X), len(tile)):
        rows, wanted = X[first : first + len(tile)], targets[first:]
        for i in range(len(rows)):
            score = weights[0]
            for j in range(len(slopes)):
                score += slopes[j] * rows[i, j]
            tile[i] = score

        product = 1.0  # One logarithm serves the whole tile.
        for i in range(len(rows)):
            odds = math.exp(-abs(tile[i]))  # Of the less probable class.
            product *= 1 + odds
            # Arithmetic on booleans, since branches on a score's sign are mispredicted.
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
