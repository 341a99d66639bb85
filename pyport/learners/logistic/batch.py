"""Logistic regression by batch gradient descent on the summed cross-entropy."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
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

OnProgress = Callable[[float], None]  # It is told the share of the work that is done.


def no_progress(share: float) -> None:
    """The `OnProgress` that shows nothing."""


class Rows(NamedTuple):
    design: Design
    targets: Bools


class BatchFit(NamedTuple):
    weights: Floats  # Intercept first, for the log-odds of a true target.
    costs: Floats  # (sets of rows, iterations): the mean cross-entropy before each step.


def stable_rate(design: Design) -> float:
    """The default rate, or less where that would diverge."""
    if design.shape[1] > max(len(design), FEW_FEATURES):
        design = Design.of(design.row_space.coordinates)
    with np.errstate(all="ignore"):
        curvature = gram(design) / 4  # The greatest, where every probability is a half.
        check_finite(curvature, design)
    return min(LEARNING_RATE, _STABLE_PRODUCT / float(np.linalg.eigvalsh(curvature)[-1]))


def fit_batch(
    sets: list[Rows],
    rng: RandomStream,
    rate: float,
    iterations: int = ITERATIONS,
    on_progress: OnProgress = no_progress,
) -> BatchFit:
    """Descend on the first set of rows, from normal slopes. Others serve only for their costs."""
    train, *held_out = sets
    slopes = rng.rnorm(train.design.shape[1])
    if not train.design.is_wide:
        return _descend(slopes, sets, rate, iterations, on_progress)

    space = train.design.row_space
    projected = space.project(slopes)
    outside = slopes - space.expand(projected)
    # No step changes the part of the start that is outside the space, but held-out rows feel it.
    # It becomes a last feature of weight 1, which is 0 in every training row.
    X = np.column_stack([space.coordinates, np.zeros(len(train.targets))])
    reduced = [Rows(Design.of(X), train.targets)]
    for design, targets in held_out:
        X = design.dense()
        X = np.column_stack([space.project(X), X @ outside])
        reduced.append(Rows(Design.of(X), targets))
    weights, costs = _descend(np.append(projected, 1), reduced, rate, iterations, on_progress)
    return BatchFit(np.append(weights[0], outside + space.expand(weights[1:-1])), costs)


def _descend(
    slopes: Floats, sets: list[Rows], rate: float, iterations: int, on_progress: OnProgress
) -> BatchFit:
    weights = np.append(0, slopes)[None]
    costs = np.empty((len(sets), iterations))
    with ExitStack() as stack, np.errstate(all="ignore"):
        train, *held_out = [stack.enter_context(_likelihood(rows)) for rows in sets]
        for iteration in range(iterations):
            now = train.evaluate(weights)
            costs[0, iteration] = now.cost / len(train.design)
            for k, others in enumerate(held_out, 1):
                costs[k, iteration] = others.evaluate(weights).cost / len(others.design)
            weights -= rate * now.gradient
            on_progress((iteration + 1) / iterations)
    check_weights(weights[0])
    return BatchFit(weights[0], costs)


def _likelihood(rows: Rows) -> AbstractContextManager[Likelihood]:
    design = rows.design if rows.design.is_sparse else Design.of(rows.design.row_major)
    return likelihood_of(design, rows.targets.astype(np.int64), 2)
