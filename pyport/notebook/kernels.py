"""The compiled parts of cells 2 and 4, and of the remarks. Weights `w` start with the intercept.

Before every update the notebook sums the absolute errors of all rows, and stops if this cost is
epsilon or less. Two shortcuts give the same answer without visiting every row every time:

- No error is negative, so one row with an error above epsilon proves that the cost is too high.
  That row is the *witness*. It is tried first, until its error has become small.
- If every error is small but their sum is still too high, the weights must move some way before
  the sum can reach epsilon. The test is skipped until the steps add up to that *safe distance*.
"""

import math
from typing import Any

from pyport.checks import Bools, Floats, Ints
from pyport.compiled import kernel, prefetch
from pyport.rbase import long_double as ld
from pyport.rbase.fused import multiply_add
from pyport.rbase.sampling import deal
from pyport.rbase.twister import State

_PREFETCH_ROWS = 8
_CELLS_PER_CACHE_LINE = 8

# What rounding can hide in a cost: a share of epsilon, and an amount for each row.
_RELATIVE_ROUNDING = 1e-6
_ROUNDING_PER_ROW = 2.0**-50


@kernel(inner=True)
def two_scores(w: Floats, X: Floats, row: int, other_row: int) -> tuple[float, float]:
    """The linear scores of two rows.

    Each sum must run in order, as in the reference BLAS, so the processor has time for a second.
    """
    score = other_score = w[0]
    for j in range(X.shape[1]):
        score = multiply_add(w[j + 1], X[row, j], score)
        other_score = multiply_add(w[j + 1], X[other_row, j], other_score)
    return score, other_score


@kernel(inner=True)
def inverse_logit(score: float) -> float:
    return 1.0 / (1.0 + math.exp(-score))


@kernel()
def fill_sigmoids(w: Floats, X: Floats, out: Floats) -> None:
    for row in range(0, len(X), 2):
        next_row = min(row + 1, len(X) - 1)
        out[row], out[next_row] = two_scores(w, X, row, next_row)
    for row in range(len(X)):
        out[row] = inverse_logit(out[row])


@kernel(inner=True)
def reshuffle(state: State, rejection: bool, order: Ints, spare: Ints) -> None:
    """`order <- sample(order)`: each pass shuffles the order of the last."""
    deal(state, rejection, order, spare)
    for i in range(len(order)):
        order[i] = spare[i]


@kernel(inner=True)
def prefetch_row(X: Floats, T: Bools, order: Ints, position: int) -> None:
    """Start loading a row that comes soon. Shuffled rows defeat the processor's own prefetching."""
    if position + _PREFETCH_ROWS < len(order):
        row = order[position + _PREFETCH_ROWS]
        prefetch(T, row)
        for j in range(0, X.shape[1] + _CELLS_PER_CACHE_LINE - 1, _CELLS_PER_CACHE_LINE):
            prefetch(X, row * X.shape[1] + j)


@kernel(inner=True)
def cost_is_low(
    w: Floats, X: Floats, targets: Bools, order: Ints, witness_score: float, descent: Any
) -> bool:
    """Whether the cost is epsilon or less. It renews the descent's witness and safe distance."""
    if descent.safe_distance > 0:
        return False
    if abs(inverse_logit(witness_score) - targets[descent.witness]) > descent.epsilon:
        return False

    total = ld.zero()
    largest_squared_norm = 1.0
    for i in range(len(order)):
        row = order[i]
        score, _ = two_scores(w, X, row, row)
        error = abs(inverse_logit(score) - targets[row])
        if error > descent.epsilon:
            descent.witness = row
            return False
        total = ld.add(total, error)

        squared_norm = 1.0  # The intercept's share.
        for j in range(X.shape[1]):
            squared_norm += X[row, j] * X[row, j]
        if squared_norm > largest_squared_norm:
            largest_squared_norm = squared_norm

    # A step of size s moves no score by more than s times the largest squared norm, and moving a
    # score by t divides its error by exp(t) at most. Half the resulting bound is taken, for safety.
    cost = ld.to_double(total)
    rounding = _RELATIVE_ROUNDING * descent.epsilon + _ROUNDING_PER_ROW * len(order)
    headroom = math.log(cost / (descent.epsilon + rounding))
    descent.safe_distance = headroom / (2 * largest_squared_norm)
    return cost <= descent.epsilon


@kernel()
def count_errors(w: Floats, X: Floats, is_c0: Bools) -> int:
    """How many rows are on the wrong side of a linear rule whose positive scores mean c1."""
    errors = 0
    for row in range(len(X)):
        score, _ = two_scores(w, X, row, row)
        errors += (score > 0) == is_c0[row]
    return errors


@kernel()
def fill_discriminant(priors: tuple[float, float], means: Floats, root: Floats, w: Floats) -> None:
    """Fisher's rule (1936): the slopes solve root @ root.T @ slopes = means[1] - means[0]."""
    slopes = w[1:]
    for j in range(len(slopes)):
        slopes[j] = means[1, j] - means[0, j]
        for k in range(j):
            slopes[j] -= root[j, k] * slopes[k]
        slopes[j] /= root[j, j]
    w[0] = math.log(priors[1] / priors[0])
    for j in range(len(slopes) - 1, -1, -1):
        slopes[j] /= root[j, j]
        for k in range(j):
            slopes[k] -= root[j, k] * slopes[j]
        w[0] -= slopes[j] * (means[0, j] + means[1, j]) / 2


@kernel()
def has_row_out_of_range(priors: tuple[float, float], densities: Floats) -> bool:
    """Whether prior times density is 0 under both classes for some row, or Inf under both."""
    for row in range(densities.shape[1]):
        for_c0, for_c1 = priors[0] * densities[0, row], priors[1] * densities[1, row]
        if for_c0 == for_c1 == 0 or for_c0 == for_c1 == math.inf:
            return True
    return False
