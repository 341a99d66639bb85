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


def predicts_c0(w: Floats, X: Floats) -> Bools:
    out = np.empty(len(X), np.bool_)
    _fill_predictions(w, X, out)
    return out


@kernel(inner=True)
def scores(w: Floats, X: Floats, row: int, other: int) -> tuple[float, float]:
    """Two rows' scores. Each sum runs in order, as in reference BLAS, so the second is free."""
    first = second = w[0]
    for j in range(X.shape[1]):
        first += w[j + 1] * X[row, j]
        second += w[j + 1] * X[other, j]
    return first, second


@kernel(inner=True)
def squash(score: float) -> float:
    return 1.0 / (1.0 + math.exp(-score))


@kernel(inner=True)
def probability(w: Floats, X: Floats, row: int) -> float:
    return squash(scores(w, X, row, row)[0])


@kernel()
def _fill_predictions(w: Floats, X: Floats, out: Bools) -> None:
    for row in range(len(X)):
        score, _ = scores(w, X, row, row)
        # The sign settles it, except that the sigmoid of a tiny score rounds to 0.5.
        out[row] = not (score > 0 if abs(score) > 1e-9 else squash(score) > 0.5)


@kernel()
def _fill_probabilities(w: Floats, X: Floats, out: Floats) -> None:
    for row in range(len(X)):
        out[row] = probability(w, X, row)


@kernel()
def absolute_error(w: Floats, X: Floats, targets: Bools) -> float:
    total = ld.zero()
    for row in range(len(X)):
        total = ld.add(total, abs(probability(w, X, row) - targets[row]))
    return ld.to_double(total)
