"""The logistic cost of a design, with its gradient and curvature, summed over blocks of rows.

Weights have shape (width, 1 + features), with the intercepts first. The width is 1 for two classes,
where the score is the log-odds of class 1, and otherwise the number of classes.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from pyport.checks import Bools, Floats, Ints
from pyport.compiled import kernel
from pyport.learners.design import Design
from pyport.learners.design.sums import gram, weighted_sums
from pyport.threads import BLOCK_CELLS, Map, mapper, row_blocks

_TILE_ROWS = 32  # They stay in the cache between their scores and their gradient.


class Evaluation(NamedTuple):
    cost: float  # The negative log-likelihood.
    gradient: Floats
    confusion: Floats  # [k, l] is the probability of class l, summed over the rows of class k.
    misclassified: int  # Rows whose own class does not score higher than every other.


class _Block(NamedTuple):
    design: Design
    codes: Ints
    probabilities: Floats  # (width, rows), at the weights that were last evaluated.

    def scores(self, weights: Floats) -> Floats:
        scores = self.design.times(weights[:, 1:])
        scores += weights[:, :1]
        return scores

    def evaluate(self, weights: Floats) -> Evaluation:
        return self._of_two_classes(weights) if len(weights) == 1 else self._of_many(weights)

    def _of_two_classes(self, weights: Floats) -> Evaluation:
        numbers, probabilities = self.design.numbers, self.probabilities[0]
        if numbers.flags.c_contiguous and not self.design.layout.has_categories:
            gradient, tile = np.zeros(weights.shape), np.empty(_TILE_ROWS)
            cost, wrong = _read_rows_once(
                numbers, self.codes, weights[0], probabilities, gradient[0], tile
            )
        else:
            residuals = self.scores(weights)
            cost, wrong = _sigmoid_residuals(residuals[0], self.codes, probabilities)
            gradient = weighted_sums(self.design, residuals)
        return Evaluation(cost, gradient, np.zeros((1, 1)), wrong)

    def _of_many(self, weights: Floats) -> Evaluation:
        scores = self.scores(weights)
        scores -= scores.max(axis=0)
        odds = np.exp(scores)
        totals = odds.sum(axis=0)
        self.probabilities[:] = odds / totals
        is_own = self.codes == np.arange(len(weights))[:, None]
        own_scores = scores[self.codes, np.arange(len(self.codes))]
        return Evaluation(
            cost=np.sum(np.log(totals) - own_scores),
            gradient=weighted_sums(self.design, self.probabilities - is_own),
            confusion=is_own @ self.probabilities.T,
            misclassified=np.sum(((scores >= own_scores) & ~is_own).any(axis=0)),
        )


class Likelihood:
    """The methods on curvature describe the weights that were last evaluated."""

    def __init__(self, design: Design, codes: Ints, classes: int, run: Map) -> None:
        self.design = design
        self.class_counts = np.bincount(codes, minlength=classes)
        self.width = 1 if classes == 2 else classes
        self._codes = codes
        self._run = run
        self._blocks = [
            _Block(design[rows], codes[rows], np.empty((self.width, len(codes[rows]))))
            for rows in _blocks_of(design, classes)
        ]

    def of_groups(self, in_second_group: Bools) -> "Likelihood":
        """The two-class likelihood of the same rows, for one group of classes against the rest."""
        return Likelihood(self.design, in_second_group.astype(np.int64)[self._codes], 2, self._run)

    def evaluate(self, weights: Floats) -> Evaluation:
        """The cost at these weights, and what else one pass over the rows gives."""
        parts = self._run(lambda block: block.evaluate(weights), self._blocks)
        cost, gradient, confusion, misclassified = next(parts)
        for part in parts:
            cost += part.cost
            gradient += part.gradient
            confusion += part.confusion
            misclassified += part.misclassified
        return Evaluation(cost, gradient, confusion, misclassified)

    def largest_change(self, step: Floats) -> float:
        """The most that adding `step` to the weights moves any score."""
        return max(self._run(lambda block: np.abs(block.scores(step)).max(), self._blocks))

    def curvature_times(self, direction: Floats) -> Floats:
        """The Hessian of three or more classes, times a direction that has the weights' shape."""

        def of_block(block: _Block) -> Floats:
            changes = block.scores(direction)
            changes -= np.einsum("ki,ki->i", block.probabilities, changes)
            changes *= block.probabilities
            return weighted_sums(block.design, changes)

        return self._total(of_block)

    def mean_curvature(self) -> Floats:
        """The mean of the Hessian's diagonal blocks. For two classes that is all of it."""

        def of_block(block: _Block) -> Floats:
            p = block.probabilities
            return gram(block.design, np.mean(p * (1 - p), axis=0))

        return self._total(of_block)

    def gram(self) -> Floats:
        """The design's Gram matrix, with the intercept first."""
        return self._total(lambda block: gram(block.design))

    def _total(self, of_block: Callable[[_Block], Floats]) -> Floats:
        parts = self._run(of_block, self._blocks)
        total = next(parts)
        for part in parts:
            total += part
        return total


@contextmanager
def likelihood_of(design: Design, codes: Ints, classes: int) -> Iterator[Likelihood]:
    """A `Likelihood` with threads to work on, for as long as the context lasts."""
    with mapper(len(_blocks_of(design, classes))) as run:
        yield Likelihood(design, codes, classes, run)


def _blocks_of(design: Design, classes: int) -> list[slice]:
    # A block is worth at least the Gram matrix that it adds to the total.
    cells = max(4 * BLOCK_CELLS, design.layout.features**2)
    return row_blocks(len(design), design.layout.columns + 3 * classes, cells)


@kernel(reorder=True)
def _read_rows_once(
    X: Floats, codes: Ints, weights: Floats, probabilities: Floats, gradient: Floats, tile: Floats
) -> tuple[float, int]:
    """Scores, `_sigmoid_residuals` and the gradient in one pass, as a large X waits for memory."""
    slopes, slope_gradient = weights[1:], gradient[1:]
    cost, wrong = 0.0, 0
    for first in range(0, len(X), _TILE_ROWS):
        rows = X[first : first + _TILE_ROWS]
        for i in range(len(rows)):
            score = weights[0]
            for j in range(len(slopes)):
                score += slopes[j] * rows[i, j]
            tile[i] = score
        tile_cost, tile_wrong = _sigmoid_residuals(
            tile[: len(rows)], codes[first:], probabilities[first:]
        )
        cost += tile_cost
        wrong += tile_wrong
        for i in range(len(rows)):
            residual = tile[i]
            gradient[0] += residual
            for j in range(len(slopes)):
                slope_gradient[j] += residual * rows[i, j]
    return cost, wrong


@kernel(reorder=True)
def _sigmoid_residuals(scores: Floats, codes: Ints, probabilities: Floats) -> tuple[float, int]:
    """Fill `probabilities`, and turn `scores` into residuals. Returns the cost and the errors.

    A row costs log(1 + exp(-|score|)), plus |score| if it is misclassified, so nothing overflows.
    """
    cost, wrong = 0.0, 0
    for first in range(0, len(scores), _TILE_ROWS):
        tile = scores[first : first + _TILE_ROWS]
        own, chances = codes[first:], probabilities[first:]
        for i in range(len(tile)):  # Apart from the exponentials, the next loop is vectorised.
            chances[i] = math.exp(-abs(tile[i]))
        product = 1.0  # One logarithm serves the whole tile.
        for i in range(len(tile)):
            odds, sign = chances[i], 2.0 * own[i] - 1.0
            margin = sign * tile[i]
            error = (odds if margin > 0 else 1.0) / (1 + odds)
            tile[i] = -sign * error
            chances[i] = own[i] + tile[i]
            cost += max(-margin, 0.0)
            wrong += 0 if margin > 0 else 1
            product *= 1 + odds
        cost += math.log(product)
    return cost, wrong
