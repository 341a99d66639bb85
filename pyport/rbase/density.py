"""The multivariate normal density, as R's package mvtnorm computes it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.rbase import long_double as ld
from pyport.rbase.arguments import doubles
from pyport.rbase.cholesky import cholesky
from pyport.rbase.covariance import mean_and_sigma
from pyport.rbase.fused import multiply_add
from pyport.threads import for_each, row_blocks

_LANES = 128  # Rows solved side by side, each in its own order, which lets the loops vectorise.


def dmvnorm(
    x: ArrayLike,
    mean: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    log: bool = False,
    check_symmetry: bool = True,
) -> Floats:
    """`mvtnorm::dmvnorm`: the multivariate normal density at each row of `x`.

    Parameters
    ----------
    x : array_like of shape (rows, d) or (d,)
        The points. A vector is one point.
    mean : array_like of shape (d,), optional
        By default 0.
    sigma : array_like of shape (d, d), optional
        The covariance, by default the identity. Only its upper triangle is used.
    log : bool
        Whether to give the logarithm of the density.
    check_symmetry : bool
        Whether to refuse a `sigma` that mvtnorm does not find symmetric.

    Returns
    -------
    ndarray of shape (rows,)
        If `sigma` is not positive definite, the densities are Inf at the mean and 0 elsewhere.

    Raises
    ------
    InputError
        If an argument is not numeric, the shapes do not fit, or `sigma` is not symmetric.
    """
    points = np.atleast_2d(doubles("x", x))
    if points.ndim != 2:
        raise InputError(f"x must be a vector or a matrix, not of shape {points.shape}")
    centre, covariance = mean_and_sigma(mean, sigma, points.shape[1], check_symmetry)
    root = cholesky(covariance)
    out = np.empty(len(points))

    def fill(rows: slice) -> None:
        [out[rows]] = log_densities(np.ascontiguousarray(points[rows]), centre[None], root)
        if not log:
            exponentiate(out[rows])

    for_each(fill, row_blocks(*points.shape))
    return out


def log_densities(points: Floats, means: Floats, root: Floats | None) -> Floats:
    """`dmvnorm(log = TRUE)`, in a row for each mean, given what `cholesky` made of `sigma`."""
    if root is None:
        at_mean = (points == means[:, None]).all(axis=2)
        return np.where(at_mean, np.inf, -np.inf)
    out = np.empty((len(means), len(points)))
    _fill_log_densities(points, means, root, np.empty((len(root), _LANES)), out)
    return out


@kernel()
def exponentiate(values: Floats) -> None:
    """Apply the C library's `exp` in place. NumPy's own differs from it in some last bits."""
    for i in range(len(values)):
        values[i] = math.exp(values[i])


@kernel()
def _fill_log_densities(
    points: Floats, means: Floats, root: Floats, solved: Floats, out: Floats
) -> None:
    rows, features = points.shape
    log_determinant = ld.zero()  # Of the root.
    for j in range(features):
        log_determinant = ld.add(log_determinant, math.log(root[j, j]))
    log_peak = -ld.to_double(log_determinant) - 0.5 * features * math.log(2 * math.pi)

    for m in range(len(means)):
        for first in range(0, rows, _LANES):
            block = points[first : first + _LANES]
            block_out = out[m, first : first + _LANES]
            for j in range(features):  # Forward substitution, as in R's backsolve.
                mean, pivot = means[m, j], root[j, j]
                for i in range(len(block)):
                    solved[j, i] = block[i, j] - mean
                for k in range(j):
                    entry = root[j, k]
                    for i in range(len(block)):
                        solved[j, i] = multiply_add(-entry, solved[k, i], solved[j, i])
                for i in range(len(block)):
                    solved[j, i] /= pivot
            for i in range(len(block)):
                squared_distance = ld.zero()
                for j in range(features):
                    squared_distance = ld.add(squared_distance, solved[j, i] * solved[j, i])
                block_out[i] = log_peak - 0.5 * ld.to_double(squared_distance)
