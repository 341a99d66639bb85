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

_LARGEST_PRODUCT = 1e200  # Factors are gathered up to here, so that they share one logarithm.


class Evaluation(NamedTuple):
    cost: float  # The negative log-likelihood.
    gradient: Floats
    confusion: Floats  # [k, l] is the probability of class l, summed over the rows of class k.
    misclassified: int  # Rows whose own class does not score higher than every other.


class _Block:
    """Some rows, with their scores and probabilities at the weights last evaluated."""

    def __init__(self, design: Design, codes: Ints, classes: int) -> None:
        self.design = Design(design.scaling, design.numbers, np.ascontiguousarray(design.slots))
        self.codes = codes
        self.classes = classes
        self.probabilities = np.empty((1 if classes == 2 else classes, len(codes)))

    def scores(self, weights: Floats) -> Floats:
        scores = self.design.times(weights[:, 1:])
        scores += weights[:, :1]
        return scores

    def evaluate(self, weights: Floats) -> Evaluation:
        scores = self.scores(weights)
        confusion = np.zeros((self.classes, self.classes))
        if self.classes == 2:
            cost, wrong = _sigmoid_residuals(scores[0], self.codes, self.probabilities[0])
        else:
            cost, wrong = _softmax_residuals(scores, self.codes, self.probabilities, confusion)
        return Evaluation(cost, weighted_sums(self.design, scores), confusion, wrong)

    def largest_change(self, step: Floats) -> float:
        changes = self.scores(step)
        return float(max(changes.max(), -changes.min()))

    def curvature_times(self, direction: Floats) -> Floats:
        changes, probabilities = self.scores(direction), self.probabilities
        if self.classes == 2:
            changes *= 1 - probabilities
        else:
            changes -= np.einsum("ki,ki->i", probabilities, changes)
        changes *= probabilities
        return weighted_sums(self.design, changes)

    def class_curvatures(self) -> Floats:
        return np.array([gram(self.design, p * (1 - p)) for p in self.probabilities])

    def mean_curvature(self) -> Floats:
        return gram(self.design, np.mean(self.probabilities * (1 - self.probabilities), axis=0))

    def curvature(self, terms: Ints) -> Floats:
        rows = len(self.codes)
        X = np.vstack([np.ones(rows), self.design.dense().T])[terms]
        weighted = self.probabilities[:, None, :] * X
        flat = weighted.reshape(-1, rows)
        curvature = -(flat @ flat.T)
        for k in range(self.classes):
            own = slice(k * len(terms), (k + 1) * len(terms))
            curvature[own, own] = (weighted[k] * (1 - self.probabilities[k])) @ X.T
        return curvature


class Likelihood:
    """The methods on curvature describe the weights that were last evaluated."""

    def __init__(self, blocks: list[_Block], run: Map) -> None:
        self._blocks = blocks
        self._run = run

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
        return max(self._run(lambda block: block.largest_change(step), self._blocks))

    def curvature_times(self, direction: Floats) -> Floats:
        """The Hessian times a direction that has the weights' shape."""
        return self._total(lambda block: block.curvature_times(direction))

    def class_curvatures(self) -> Floats:
        """The Hessian's diagonal blocks, one for each score. For two classes that is all of it."""
        return self._total(_Block.class_curvatures)

    def mean_curvature(self) -> Floats:
        """The mean of `class_curvatures`, for the price of one."""
        return self._total(_Block.mean_curvature)

    def curvature(self, terms: Ints) -> Floats:
        """The whole Hessian of three or more classes, for these columns of the weights."""
        return self._total(lambda block: block.curvature(terms))

    def of_groups(self, in_second_group: Bools) -> "Likelihood":
        """The two-class likelihood of the same rows, for one group of classes against the rest."""
        groups = in_second_group.astype(np.int64)
        blocks = [_Block(block.design, groups[block.codes], 2) for block in self._blocks]
        return Likelihood(blocks, self._run)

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
    # A block is worth at least the Gram matrix that it adds to the total.
    cells = max(4 * BLOCK_CELLS, design.layout.features**2)
    slices = row_blocks(len(design), design.layout.columns + 3 * classes, cells)
    with mapper(len(slices)) as run:
        yield Likelihood([_Block(design[rows], codes[rows], classes) for rows in slices], run)


@kernel()
def _sigmoid_residuals(scores: Floats, codes: Ints, probabilities: Floats) -> tuple[float, int]:
    """Fill `probabilities`, and turn `scores` into residuals. Returns the cost and the errors."""
    cost, product, wrong = 0.0, 1.0, 0
    for i in range(len(scores)):
        sign = 2.0 * codes[i] - 1.0
        margin = sign * scores[i]
        odds = math.exp(-abs(margin))
        error = (odds if margin > 0 else 1.0) / (1 + odds)
        scores[i] = -sign * error
        probabilities[i] = codes[i] + scores[i]
        cost += max(-margin, 0.0)
        wrong += 0 if margin > 0 else 1
        product *= 1 + odds
        if product > _LARGEST_PRODUCT:
            cost += math.log(product)
            product = 1.0
    return cost + math.log(product), wrong


@kernel()
def _softmax_residuals(
    scores: Floats, codes: Ints, probabilities: Floats, confusion: Floats
) -> tuple[float, int]:
    """`_sigmoid_residuals` for arrays of shape (classes, rows). It also adds to `confusion`."""
    classes, rows = scores.shape
    cost, wrong = 0.0, 0
    for i in range(rows):
        own = codes[i]
        best_other = -math.inf
        for k in range(classes):
            if k != own:
                best_other = max(best_other, scores[k, i])
        if best_other >= scores[own, i]:
            wrong += 1
        best = max(best_other, scores[own, i])
        total = 0.0
        for k in range(classes):
            probabilities[k, i] = math.exp(scores[k, i] - best)
            total += probabilities[k, i]
        cost += math.log(total) + (best - scores[own, i])
        share = 1 / total
        for k in range(classes):
            probabilities[k, i] *= share
            scores[k, i] = probabilities[k, i]
            confusion[own, k] += probabilities[k, i]
        scores[own, i] -= 1
    return cost, wrong
