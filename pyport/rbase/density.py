"""The multivariate normal density, as R's package mvtnorm computes it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats, floats
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.rbase import long_double as ld
from pyport.rbase.cholesky import factor
from pyport.threads import for_each, row_blocks

LANES = 128  # Rows solved side by side, each in its own order, which lets the loops vectorise.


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
    root, out = np.empty(covariance.shape), np.empty(len(points))
    definite = factor(np.ascontiguousarray(covariance), root)

    def fill(rows: slice) -> None:
        block, scratch = np.ascontiguousarray(points[rows]), np.empty((len(centre), LANES))
        fill_densities(block, centre, root, definite, bool(log), scratch, out[rows])

    for_each(fill, row_blocks(*points.shape))
    return out


@kernel()
def fill_densities(
    points: Floats,
    mean: Floats,
    root: Floats,
    definite: bool,
    log: bool,
    scratch: Floats,
    out: Floats,
) -> None:
    """`dmvnorm`, given the outcome of `cholesky.factor` and scratch of shape (features, LANES)."""
    if definite:
        _fill_log_densities(points, mean, root, scratch, out)
    else:
        for i in range(len(points)):
            out[i] = math.inf
            for j in range(len(mean)):
                if points[i, j] != mean[j]:
                    out[i] = -math.inf
    if not log:
        for i in range(len(points)):
            out[i] = math.exp(out[i])


@kernel(inner=True)
def _fill_log_densities(
    points: Floats, mean: Floats, root: Floats, solved: Floats, out: Floats
) -> None:
    rows, features = points.shape
    log_root = ld.zero()
    for j in range(features):
        log_root = ld.add(log_root, math.log(root[j, j]))
    log_peak = -ld.to_double(log_root) - 0.5 * features * math.log(2 * math.pi)

    for first in range(0, rows, LANES):
        lanes = LANES if first + LANES < rows else rows - first
        for j in range(features):  # backsolve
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
            distance = ld.zero()
            for j in range(features):
                distance = ld.add(distance, solved[j, i] * solved[j, i])
            out[first + i] = log_peak - 0.5 * ld.to_double(distance)
