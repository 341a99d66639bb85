"""Cell 2: the sigmoid of a linear score, and the prediction and the cost that follow from it.

Weights start with the intercept, and give the probability of `c1`.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport.checks import Bools, Floats, floats
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.notebook.arguments import feature_matrix
from pyport.rbase import long_double as ld

# Above this size a score's sign settles the prediction. Far below it, the sigmoid rounds to 0.5.
_TINY_SCORE = 1e-9


def sigmoid(w: ArrayLike, X: ArrayLike) -> Floats:
    """The probability of `c1` for each row of `X`."""
    weights, rows = _checked(w, X)
    out = np.empty(len(rows))
    _fill_probabilities(weights, rows, out)
    return out


def predict(w: ArrayLike, X: ArrayLike, c0: Any, c1: Any) -> NDArray[Any]:
    """The label, `c0` or `c1`, of each row of `X`."""
    return np.where(predicts_c0(*_checked(w, X)), c0, c1)


def cost(w: ArrayLike, X: ArrayLike, T: ArrayLike, c0: Any) -> float:
    """The sum of 1 - sigmoid over the rows where `T == c0`, and of the sigmoid over the rest."""
    weights, rows = _checked(w, X)
    targets = np.ravel(T)
    if len(targets) != len(rows):
        raise InputError(f"T must hold one target for each of {len(rows)} rows, not {len(targets)}")
    return absolute_error(weights, rows, equals_as_in_r(targets, c0))


def _checked(w: ArrayLike, X: ArrayLike) -> tuple[Floats, Floats]:
    weights, rows = floats("w", w).flatten(), feature_matrix(X, "X")
    if len(weights) != rows.shape[1] + 1 or not np.isfinite(weights).all():
        raise InputError(
            f"w must be {rows.shape[1] + 1} finite numbers, an intercept and a weight for each "
            f"column of X, not {weights}"
        )
    return weights, rows


def equals_as_in_r(values: NDArray[Any], label: Any) -> Bools:
    """`values == label`. R compares a number with text by turning the number into text."""
    if isinstance(label, str) and values.dtype.kind in "biuf":
        matching = [value for value in np.unique(values) if f"{float(value):.15g}" == label]
        return np.isin(values, matching)
    return np.asarray(values == label)


def predicts_c0(weights: Floats, X: Floats) -> Bools:
    """Whether each row's sigmoid is 0.5 or less."""
    out = np.empty(len(X), np.bool_)
    _fill_predictions(weights, X, out)
    return out


@kernel(inner=True)
def two_scores(weights: Floats, X: Floats, row: int, other_row: int) -> tuple[float, float]:
    """The linear scores of two rows.

    Each sum must run in order, as in the reference BLAS, so the processor has time for a second.
    """
    score = other_score = weights[0]
    for j in range(X.shape[1]):
        score += weights[j + 1] * X[row, j]
        other_score += weights[j + 1] * X[other_row, j]
    return score, other_score


@kernel(inner=True)
def inverse_logit(score: float) -> float:
    return 1.0 / (1.0 + math.exp(-score))


@kernel()
def _fill_predictions(weights: Floats, X: Floats, out: Bools) -> None:
    for row in range(len(X)):
        score, _ = two_scores(weights, X, row, row)
        if abs(score) > _TINY_SCORE:
            out[row] = score < 0
        else:
            out[row] = not inverse_logit(score) > 0.5


@kernel()
def _fill_probabilities(weights: Floats, X: Floats, out: Floats) -> None:
    for row in range(len(X)):
        score, _ = two_scores(weights, X, row, row)
        out[row] = inverse_logit(score)


@kernel()
def absolute_error(weights: Floats, X: Floats, targets: Bools) -> float:
    """The sum of the distances between each row's sigmoid and its target."""
    total = ld.zero()
    for row in range(len(X)):
        score, _ = two_scores(weights, X, row, row)
        total = ld.add(total, abs(inverse_logit(score) - targets[row]))
    return ld.to_double(total)
