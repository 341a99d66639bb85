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
from pyport.notebook.features import feature_matrix
from pyport.notebook.labels import check_label, equals_as_in_r, label_vector
from pyport.rbase import long_double as ld
from pyport.rbase.fused import multiply_add
from pyport.schema import Level, TableLike

# Above this size a score's sign settles the prediction. Far below it, the sigmoid rounds to 0.5.
_TINY_SCORE = 1e-9


def sigmoid(w: ArrayLike, X: TableLike) -> Floats:
    """The probability of `c1` for each row.

    Parameters
    ----------
    w : array_like of shape (1 + features,)
        The weights, intercept first.
    X : array_like or DataFrame of shape (rows, features)
        The rows. A vector is one column.

    Returns
    -------
    ndarray of shape (rows,)
        The sigmoid of each row's linear score.

    Raises
    ------
    InputError
        If `w` or `X` holds anything but finite numbers, or their shapes do not fit.
    """
    weights, rows = _checked(w, X)
    out = np.empty(len(rows))
    _fill_probabilities(weights, rows, out)
    return out


def predict(w: ArrayLike, X: TableLike, c0: Level, c1: Level) -> NDArray[Any]:
    """The label of each row.

    Parameters
    ----------
    w : array_like of shape (1 + features,)
        The weights, intercept first.
    X : array_like or DataFrame of shape (rows, features)
        The rows. A vector is one column.
    c0, c1 : bool, number or str
        The two labels.

    Returns
    -------
    ndarray of shape (rows,)
        `c1` where the sigmoid is above 0.5, and `c0` elsewhere.

    Raises
    ------
    InputError
        If `w` or `X` holds anything but finite numbers, their shapes do not fit, or a label is not
        a single value.
    """
    check_label("c0", c0)
    check_label("c1", c1)
    return np.array([c1, c0]).take(predicts_c0(*_checked(w, X)))


def cost(w: ArrayLike, X: TableLike, T: ArrayLike, c0: Level) -> float:
    """The cost that the notebook's stop test compares with epsilon.

    Parameters
    ----------
    w : array_like of shape (1 + features,)
        The weights, intercept first.
    X : array_like or DataFrame of shape (rows, features)
        The rows. A vector is one column.
    T : array_like of shape (rows,)
        The targets.
    c0 : bool, number or str
        The value that the targets are compared with, as R's `==` compares.

    Returns
    -------
    float
        The sum of 1 - sigmoid over the rows where `T == c0`, and of the sigmoid over the rest.

    Raises
    ------
    InputError
        If `w` or `X` holds anything but finite numbers, the shapes do not fit, or `c0` is not a
        single value.
    """
    check_label("c0", c0)
    weights, rows = _checked(w, X)
    targets = label_vector(T, len(rows), "T")
    return absolute_error(weights, rows, equals_as_in_r(targets, c0))


def _checked(w: ArrayLike, X: TableLike) -> tuple[Floats, Floats]:
    weights = floats("w", w).flatten()
    rows = feature_matrix(X, "X")
    if len(weights) != rows.shape[1] + 1 or not all(map(math.isfinite, weights.tolist())):
        raise InputError(
            f"w must be {rows.shape[1] + 1} finite numbers, an intercept and a weight for each "
            f"column of X, not {weights}"
        )
    return weights, rows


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
        score = multiply_add(weights[j + 1], X[row, j], score)
        other_score = multiply_add(weights[j + 1], X[other_row, j], other_score)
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
    for row in range(0, len(X), 2):
        next_row = min(row + 1, len(X) - 1)
        out[row], out[next_row] = two_scores(weights, X, row, next_row)
    for row in range(len(X)):
        out[row] = inverse_logit(out[row])


@kernel()
def absolute_error(weights: Floats, X: Floats, targets: Bools) -> float:
    """The sum of the distances between each row's sigmoid and its target."""
    total = ld.zero()
    for row in range(len(X)):
        score, _ = two_scores(weights, X, row, row)
        total = ld.add(total, abs(inverse_logit(score) - targets[row]))
    return ld.to_double(total)
