"""The mean and covariance arguments of mvtnorm's functions, with its defaults and its checks."""

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats
from pyport.errors import InputError
from pyport.rbase.arguments import doubles

_TOLERANCE = math.sqrt(np.finfo(float).eps)
_OUTER_ROW_TOLERANCE = 8 * _TOLERANCE  # isSymmetric's tol1.


def mean_and_sigma(
    mean: ArrayLike | None, sigma: ArrayLike | None, features: int | None, check_symmetry: bool
) -> tuple[Floats, Floats]:
    """The mean, by default 0, and the covariance, by default the identity.

    If `features` is None, their number is taken from whichever argument is given.
    """
    centre = None if mean is None else doubles("mean", mean).ravel()
    covariance = None if sigma is None else np.atleast_2d(doubles("sigma", sigma))
    if features is None:
        if centre is not None:
            features = len(centre)
        elif covariance is not None:
            features = len(covariance)
        else:
            raise InputError("give mean or sigma, from which the number of columns follows")
    if centre is None:
        centre = np.zeros(features)
    if covariance is None:
        covariance = np.eye(features)

    if centre.shape != (features,) or covariance.shape != (features, features):
        raise InputError(
            f"mean and sigma have shapes {centre.shape} and {covariance.shape}; for {features} "
            f"columns they must be ({features},) and ({features}, {features})"
        )
    if check_symmetry and not is_symmetric(covariance):
        raise InputError("sigma must be a symmetric matrix")
    return centre, covariance


def is_symmetric(matrix: Floats) -> bool:
    """`isSymmetric`, at mvtnorm's tolerance. It first tries the two first and two last rows."""
    if matrix.tobytes() == matrix.T.tobytes():
        return True
    for row in {0, 1, len(matrix) - 2, len(matrix) - 1} & set(range(len(matrix))):
        if not _all_equal(matrix[row], matrix[:, row], _OUTER_ROW_TOLERANCE):
            return False
    return _all_equal(matrix, matrix.T, _TOLERANCE)


def _all_equal(target: Floats, current: Floats, tolerance: float) -> bool:
    """`all.equal`: whether the entries that differ do so by at most `tolerance`, on average.

    The difference is relative to their average size, unless that is itself within the tolerance.
    """
    missing = np.isnan(target)
    if not np.array_equal(missing, np.isnan(current)):
        return False
    differing = (target != current) & ~missing
    if not differing.any():
        return True
    with np.errstate(over="ignore", invalid="ignore"):
        difference = np.abs(target[differing] - current[differing]).mean()
        size = np.abs(target[differing]).mean()
    if tolerance < size < math.inf:
        difference /= size
    return bool(difference <= tolerance)


def symmetric_root(sigma: Floats) -> Floats:
    """The symmetric square root, from the eigenvalues. Negative ones count as 0."""
    if not np.isfinite(sigma).all():
        raise InputError("sigma must hold finite numbers")
    eigenvalues, eigenvectors = np.linalg.eigh(sigma)
    if len(sigma) and eigenvalues[0] < -_TOLERANCE * abs(eigenvalues[-1]):
        message = "sigma is not positive semidefinite: its negative eigenvalues were taken for 0"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return (eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))) @ eigenvectors.T
