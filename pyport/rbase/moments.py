"""R's `colMeans`, `scale` and `var`: sums run in row order, in long double.

The kernels take the transposed matrix, so that each column is contiguous, and use its first `rows`.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats, matrix
from pyport.compiled import kernel
from pyport.rbase import long_double as ld
from pyport.threads import for_each, row_blocks


def col_means(X: ArrayLike) -> Floats:
    """`colMeans(X)`: the mean of each column, NaN if there are no rows."""
    columns = transposed(matrix("X", X))
    means = np.empty(len(columns))
    fill_means(columns, columns.shape[1], False, means)
    return means


def scale(X: ArrayLike) -> Floats:
    """`scale(X)`: each column less its mean, over its standard deviation, ignoring NaN."""
    X = transposed(matrix("X", X)).T
    return rescale(X, *centres_and_spreads(X))


def centres_and_spreads(X: Floats) -> tuple[Floats, Floats]:
    """What `scale(X)` subtracts, and what it then divides by."""
    columns = transposed(X)
    centres, spreads = np.empty((2, len(columns)))
    fill_means(columns, len(X), True, centres)
    _fill_spreads(columns, centres, spreads)
    return centres, spreads


def rescale(X: Floats, centres: Floats, spreads: Floats) -> Floats:
    with np.errstate(all="ignore"):  # A constant column becomes NaN, as in R.
        scaled = X - centres
        scaled /= spreads
    return scaled


def var(X: ArrayLike) -> Floats:
    """`var(X)`: the covariance matrix of the columns, NaN if there are fewer than two rows."""
    columns = transposed(matrix("X", X))
    features, rows = columns.shape
    covariance = np.full((features, features), np.nan)
    if rows > 1:
        fill_covariance(columns, rows, np.empty(features), covariance)
    return covariance


def transposed(X: Floats) -> Floats:
    if X.flags.f_contiguous:
        return X.T
    columns = np.empty(X.shape[::-1])
    for_each(lambda rows: np.copyto(columns[:, rows], X[rows].T), row_blocks(*X.shape))
    return columns


@kernel()
def fill_means(columns: Floats, rows: int, skip_nan: bool, out: Floats) -> None:
    for j in range(len(columns)):
        total, count = ld.zero(), 0
        for i in range(rows):
            if not (skip_nan and math.isnan(columns[j, i])):
                total, count = ld.add(total, columns[j, i]), count + 1
        out[j] = ld.to_double(ld.divide(total, count))


@kernel()
def _fill_spreads(columns: Floats, centres: Floats, out: Floats) -> None:
    for j in range(len(columns)):
        total, count = ld.zero(), 0
        for i in range(columns.shape[1]):
            deviation = columns[j, i] - centres[j]
            if not math.isnan(deviation):
                total, count = ld.add(total, deviation * deviation), count + 1
        out[j] = math.sqrt(ld.to_double(total) / (count - 1 if count > 1 else 1))


@kernel()
def fill_covariance(columns: Floats, rows: int, means: Floats, out: Floats) -> None:
    """`means` is scratch space."""
    for j in range(len(columns)):
        mean = ld.zero()
        for _ in range(2):  # Unlike colMeans, var corrects the mean by a second pass.
            residue = ld.zero()
            for i in range(rows):
                residue = ld.add(residue, ld.subtract(columns[j, i], mean))
            mean = ld.add(mean, ld.divide(residue, rows))
        means[j] = ld.to_double(mean)

        # Two entries a pass: each sum must run in order, but the two overlap in the processor.
        for a in range(0, j + 1, 2):
            b = a + 1 if a < j else a
            sum_a = sum_b = ld.zero()
            for i in range(rows):
                deviation = ld.subtract(columns[j, i], means[j])
                sum_a = ld.add(sum_a, ld.multiply(deviation, ld.subtract(columns[a, i], means[a])))
                sum_b = ld.add(sum_b, ld.multiply(deviation, ld.subtract(columns[b, i], means[b])))
            out[j, a] = out[a, j] = ld.to_double(ld.divide(sum_a, rows - 1))
            out[j, b] = out[b, j] = ld.to_double(ld.divide(sum_b, rows - 1))
