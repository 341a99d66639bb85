"""Logistic regression by the notebook's stochastic gradient descent, with a sound stop test."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyport import defaults
from pyport.checks import Bools, Floats, Ints
from pyport.compiled import kernel
from pyport.learners.design import Design
from pyport.notebook.kernels import reshuffle
from pyport.notebook.linear import cost
from pyport.notebook.regression import Descent, check_weights
from pyport.rbase import RandomStream
from pyport.rbase.stream import generator_of
from pyport.rbase.twister import Generator

_FEWEST_UPDATES = 100_000  # Enough to forget the random start on a small table.
_PASSES = 5
_FINAL_RATE = 0.01  # As a share of the first.
_TRACE_STEPS = 1000
_WORTH_ROW_SPACE = 10_000  # Updates. The notebook's 999 always keep its order of arithmetic.


@dataclass(frozen=True)
class SGDSettings:
    """None stands for a value that follows from the number of rows."""

    learning_rate: float = defaults.ETA
    decay: float | None = None
    max_updates: int | None = None
    tol: float = defaults.EPSILON

    def updates_for(self, rows: int) -> int:
        """By default five passes over the rows, and at least 100,000."""
        if self.max_updates is not None:
            return self.max_updates
        return max(_FEWEST_UPDATES, _PASSES * rows)

    def decay_for(self, rows: int) -> float:
        """By default the rate ends at a hundredth, and never falls faster than the notebook's."""
        if self.decay is not None:
            return self.decay
        return max(defaults.DECAY, _FINAL_RATE ** (1 / max(self.updates_for(rows), 1)))


NOTEBOOK_SETTINGS = SGDSettings(decay=defaults.DECAY, max_updates=defaults.TAU_MAX - 1)


class SGDFit(NamedTuple):
    weights: Floats  # Intercept first, for the log-odds of a true target.
    updates: int
    trace: dict[int, float]  # The summed absolute error after so many updates, if asked for.


def fit_sgd(
    design: Design, targets: Bools, rng: RandomStream, settings: SGDSettings, *, trace: bool = False
) -> SGDFit:
    """Descend from uniform weights. A sparse design has no stop test and no trace."""
    first_class = ~targets  # The notebook models the class that sorts first.
    start = rng.runif(design.shape[1] + 1)
    if design.is_wide and settings.updates_for(len(design)) >= _WORTH_ROW_SPACE:
        space = design.row_space
        projected = np.concatenate([start[:1], space.project(start[1:])])
        fit = _descend(projected, space.coordinates, first_class, rng, settings, trace)
        slopes = start[1:] + space.expand(fit.weights[1:] - projected[1:])
        fit = fit._replace(weights=np.concatenate([fit.weights[:1], slopes]))
    elif design.is_sparse:
        fit = _descend_sparse(start, design, first_class, rng, settings)
    else:
        fit = _descend(start, design.row_major, first_class, rng, settings, trace)
    return fit._replace(weights=-fit.weights)


def _descend(
    start: Floats, X: Floats, targets: Bools, rng: RandomStream, settings: SGDSettings, trace: bool
) -> SGDFit:
    max_updates = settings.updates_for(len(X))
    weights = start.copy()
    descent = Descent(
        weights,
        X,
        targets,
        targets,
        rng,
        epsilon=settings.tol,
        eta=settings.learning_rate,
        max_updates=max_updates,
        decay=settings.decay_for(len(X)),
    )
    costs = {}
    if trace:
        for step in range(_TRACE_STEPS + 1):
            descent.run(pause_at=step * max_updates // _TRACE_STEPS)
            if descent.updates not in costs:
                costs[descent.updates] = cost(weights, X, targets, 1)
    descent.run()
    return SGDFit(weights, descent.updates, costs)


class _SparseRows(NamedTuple):
    numbers: Floats  # (rows, columns of numbers)
    slots: Ints  # (rows, columns of categories)
    shares: Floats  # Each category's share of the rows, by feature.
    squared_shares: Floats  # Their squares, summed over each column of categories.
    targets: Bools


class _SparseWeights(NamedTuple):
    """A centred category is its 0/1 feature less its share, so an update moves a whole column.

    That move is kept as one number: a category's weight is own + its column's shift * its share.
    """

    numbers: Floats  # The intercept first.
    own: Floats  # By feature.
    shifts: Floats  # By column of categories.
    means: Floats  # Each such column's weights, averaged by share.


def _descend_sparse(
    start: Floats, design: Design, targets: Bools, rng: RandomStream, settings: SGDSettings
) -> SGDFit:
    """The same updates as `_descend`, each in a time that follows the table's columns."""
    layout, shares = design.layout, np.where(design.layout.is_number, 0, design.scaling.centres)
    firsts = layout.starts[layout.category_columns]
    rows = _SparseRows(
        numbers=np.ascontiguousarray(design.numbers),
        slots=np.ascontiguousarray(design.slots.T),
        shares=shares,
        squared_shares=layout.column_totals(shares**2)[firsts],
        targets=targets,
    )
    weights = _SparseWeights(
        numbers=np.concatenate([start[:1], start[1 + layout.number_features]]),
        own=start[1:].copy(),
        shifts=np.zeros(len(firsts)),
        means=layout.column_totals(shares * start[1:])[firsts],
    )
    updates, decay = settings.updates_for(len(design)), settings.decay_for(len(design))
    order, spare = np.arange(len(design)), np.empty(len(design), np.int64)
    rate = settings.learning_rate
    _sparse_passes(weights, rows, updates, rate, decay, generator_of(rng), order, spare)

    shifts = np.zeros(layout.columns)
    shifts[layout.category_columns] = weights.shifts
    slopes = weights.own + shifts[layout.column_of_feature] * shares
    slopes[layout.number_features] = weights.numbers[1:]
    result = np.concatenate([weights.numbers[:1], slopes])
    check_weights(result)
    return SGDFit(result, updates, {})


@kernel()
def _sparse_passes(
    weights: _SparseWeights,
    rows: _SparseRows,
    updates: int,
    rate: float,
    decay: float,
    generator: Generator,
    order: Ints,
    spare: Ints,
) -> None:
    while updates >= 0:  # As in the notebook, the last shuffle may go unused.
        reshuffle(generator.state, generator.rejection, order, spare)
        for row in order[:updates]:
            _sparse_update(weights, rows, row, rate)
            rate *= decay
        updates -= len(order)


@kernel(inner=True)
def _sparse_update(weights: _SparseWeights, rows: _SparseRows, row: int, rate: float) -> None:
    missing = len(rows.shares)
    score = weights.numbers[0]
    for j in range(rows.numbers.shape[1]):
        score += weights.numbers[j + 1] * rows.numbers[row, j]
    for column in range(rows.slots.shape[1]):
        slot = rows.slots[row, column]
        if slot != missing:
            weight = weights.own[slot] + weights.shifts[column] * rows.shares[slot]
            score += weight - weights.means[column]

    step = rate * (1 / (1 + math.exp(-score)) - rows.targets[row])
    weights.numbers[0] -= step
    for j in range(rows.numbers.shape[1]):
        weights.numbers[j + 1] -= step * rows.numbers[row, j]
    for column in range(rows.slots.shape[1]):
        slot = rows.slots[row, column]
        if slot != missing:
            weights.own[slot] -= step
            weights.shifts[column] += step
            weights.means[column] -= step * (rows.shares[slot] - rows.squared_shares[column])
