"""The multivariate normal density, as R's package mvtnorm computes it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats, floats
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.rbase import long_double as ld
from pyport.rbase.cholesky import cholesky
from pyport.threads import for_each, row_blocks

_LANES = 128  # Rows solved side by side, each in its own order, which lets the loops vectorise.


def dmvnorm(x: ArrayLike, mean: ArrayLike, sigma: ArrayLike, log: bool = False) -> Floats:
    """`mvtnorm::dmvnorm`: the density at each row of `x`. A vector is one point.

    Where `sigma` is not positive definite, the density is Inf at the mean and 0 elsewhere.
    """
    points, covariance = np.atleast_2d(floats("x", x), floats("sigma", sigma))
    centre = floats("mean", mean).ravel()
    if points.shape[1:] != centre.shape or covariance.shape != centre.shape * 2:
        raise InputError(
            f"x, mean and sigma have shapes {points.shape}, {centre.shape} and "
            f"{covariance.shape}; they must be (rows, d), (d,) and (d, d)"
        )
    if np.abs(covariance - covariance.T).sum() > 1.5e-8 * np.abs(covariance).sum():
        raise InputError("sigma must be a symmetric matrix")
    root = cholesky(covariance)
    out = np.empty(len(points))

    def fill(rows: slice) -> None:
        fill_log_densities(np.ascontiguousarray(points[rows]), centre, root, out[rows])
        if not log:
            exponentiate(out[rows])

    for_each(fill, row_blocks(*points.shape))
    return out


def fill_log_densities(points: Floats, mean: Floats, root: Floats | None, out: Floats) -> None:
    """`dmvnorm(log = TRUE)`, given what `cholesky` made of the covariance."""
    if root is None:
        at_mean = (points == mean).all(axis=1)
        out[:] = np.where(at_mean, np.inf, -np.inf)
    else:
        _fill_log_densities(points, mean, root, np.empty((len(mean), _LANES)), out)


@kernel()
def exponentiate(values: Floats) -> None:
    """Apply the C library's `exp` in place. NumPy's own differs from it in some last bits."""
    for i in range(len(values)):
        values[i] = math.exp(values[i])


@kernel()
def _fill_log_densities(
    points: Floats, mean: Floats, root: Floats, solved: Floats, out: Floats
) -> None:
    rows, features = points.shape
    log_determinant = ld.zero()  # Of the root.
    for j in range(features):
        log_determinant = ld.add(log_determinant, math.log(root[j, j]))
    log_peak = -ld.to_double(log_determinant) - 0.5 * features * math.log(2 * math.pi)

    for first in range(0, rows, _LANES):
        lanes = min(_LANES, rows - first)
        for j in range(features):  # Forward substitution, as in R's backsolve.
            for i in range(lanes):
                solved[j, i] = points[first + i, j] - mean[j]
            for k in range(j):
                entry = root[j, k]
                for i in range(lanes):
                    solved[j, i] -= entry * solved[k, i]
            pivot = root[j, j]
            for i in range(lanes):
                solved[j, i] /= pivot
        for i in range(lanes):
            squared_distance = ld.zero()
            for j in range(features):
                squared_distance = ld.add(squared_distance, solved[j, i] * solved[j, i])
            out[first + i] = log_peak - 0.5 * ld.to_double(squared_distance)
