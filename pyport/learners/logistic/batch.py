"""Logistic regression by batch gradient descent on the summed cross-entropy."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from pyport.checks import Bools, Floats
from pyport.learners.design import FEW_FEATURES, Design
from pyport.learners.design.blocks import check_finite
from pyport.learners.design.sums import gram
from pyport.learners.logistic.likelihood import Likelihood, likelihood_of
from pyport.notebook.regression import check_weights
from pyport.rbase import RandomStream

LEARNING_RATE = 0.001
ITERATIONS = 10_000

# Steps diverge if the rate times the cost's greatest curvature is above 2.
_STABLE_PRODUCT = 1.9

OnProgress = Callable[[float], None]


class Rows(NamedTuple):
    design: Design
    targets: Bools


class BatchFit(NamedTuple):
    weights: Floats  # Intercept first, for the log-odds of a true target.
    rate: float
    train_costs: Floats  # Mean cross-entropy before each step.
    validation_costs: Floats | None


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
    start = np.concatenate([[0.0], rng.rnorm(design.shape[1])])
    descend = _descend_in_row_space if design.is_wide else _descend
    fit = descend(start, train, held_out, rate, iterations, on_progress)
    check_weights(fit.weights)
    return fit


def _descend(
    start: Floats,
    train: Rows,
    held_out: Rows,
    rate: float,
    iterations: int,
    on_progress: OnProgress | None,
) -> BatchFit:
    weights, held_out_rows = start[None].copy(), len(held_out.targets)
    train_costs, held_out_costs = np.zeros((2, iterations))
    with _likelihood(train) as seen, _likelihood(held_out) as unseen, np.errstate(all="ignore"):
        for iteration in range(iterations):
            now = seen.evaluate(weights)
            train_costs[iteration] = now.cost / len(train.targets)
            if held_out_rows:
                held_out_costs[iteration] = unseen.evaluate(weights).cost / held_out_rows
            weights -= rate * now.gradient
            if on_progress is not None:
                on_progress((iteration + 1) / iterations)
    return BatchFit(weights[0], rate, train_costs, held_out_costs if held_out_rows else None)


def _descend_in_row_space(
    start: Floats,
    train: Rows,
    held_out: Rows,
    rate: float,
    iterations: int,
    on_progress: OnProgress | None,
) -> BatchFit:
    space, new_rows = train.design.row_space, held_out.design.dense()
    projected = space.project(start[1:])
    outside = start[1:] - space.expand(projected)
    # No step changes the part of the start that is outside the space, but held-out rows feel it.
    # It becomes a last feature of weight 1, which is 0 in every training row.
    train_X = np.column_stack([space.coordinates, np.zeros(len(train.targets))])
    held_out_X = np.column_stack([space.project(new_rows), new_rows @ outside])
    reduced = np.concatenate([start[:1], projected, [1.0]])
    train = Rows(Design.of(train_X), train.targets)
    held_out = Rows(Design.of(held_out_X), held_out.targets)
    fit = _descend(reduced, train, held_out, rate, iterations, on_progress)
    slopes = outside + space.expand(fit.weights[1:-1])
    return fit._replace(weights=np.concatenate([fit.weights[:1], slopes]))


def _likelihood(rows: Rows) -> AbstractContextManager[Likelihood]:
    design = rows.design if rows.design.is_sparse else Design.of(rows.design.row_major)
    return likelihood_of(design, rows.targets.astype(np.int64), 2)
