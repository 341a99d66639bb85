"""Cell 2: the sigmoid of a linear score, and the prediction and the cost that follow from it.

Weights start with the intercept, and give the probability of `c1`.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyport import rbase
from pyport.checks import Floats, floats
from pyport.errors import InputError
from pyport.notebook.features import Checked, feature_matrix
from pyport.notebook.kernels import fill_sigmoids
from pyport.notebook.labels import check_label, equals_as_in_r, label_vector
from pyport.schema import Level, TableLike


def sigmoid(w: ArrayLike, X: TableLike | Checked) -> Floats:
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
    weights = floats("w", w).flatten()
    rows = feature_matrix(X, "X")
    if len(weights) != rows.shape[1] + 1 or not all(map(math.isfinite, weights.tolist())):
        raise InputError(
            f"w must be {rows.shape[1] + 1} finite numbers, an intercept and a weight for each "
            f"column of X, not {weights}"
        )
    out = np.empty(len(rows))
    fill_sigmoids(weights, rows, out)
    return out


def predict(w: ArrayLike, X: TableLike | Checked, c0: Level, c1: Level) -> NDArray[Any]:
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
    labels = np.array([c0, c1])  # As in R, a number beside text becomes text.
    is_c1 = sigmoid(w, X) > 0.5
    positions = is_c1.astype(np.intp)  # Faster than np.where.
    return labels.take(positions)


def cost(w: ArrayLike, X: TableLike | Checked, T: ArrayLike, c0: Level) -> float:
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
    sig = sigmoid(w, X)
    targets = label_vector(T, len(sig), "T")
    return rbase.sum(np.where(equals_as_in_r(targets, c0), 1 - sig, sig))
