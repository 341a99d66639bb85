"""R's `colMeans`, `scale` and `var`: sums run in row order, in long double.

The kernels take the transposed matrix, whose rows are the columns.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats
from pyport.compiled import kernel
from pyport.rbase import long_double as ld
from pyport.rbase.arguments import as_matrix

_CELLS_IN_CACHE = 2**14
_FEWEST_BLOCK_ROWS = 32


def col_means(X: ArrayLike) -> Floats:
    """`colMeans(X)`: the mean of each column.

    Parameters
    ----------
    X : array_like of shape (rows, columns)
        The numbers. A vector is one column.

    Returns
    -------
    ndarray of shape (columns,)
        The means, which are NaN if there are no rows.

    Raises
    ------
    InputError
        If `X` is not a numeric vector or matrix.
    """
    columns = as_matrix("X", X).T
    means = np.empty(len(columns))
    _fill_means(columns, np.empty((len(columns), 2)), means)
    return means


def scale(X: ArrayLike) -> Floats:
    """`scale(X)`: each column less its mean, over its standard deviation.

    Parameters
    ----------
    X : array_like of shape (rows, columns)
        The numbers. A vector is one column.

    Returns
    -------
    ndarray of shape (rows, columns)
        The scaled matrix. NaN stays NaN and is otherwise ignored. A constant column becomes NaN.

    Raises
    ------
    InputError
        If `X` is not a numeric vector or matrix.
    """
    column_major = np.asfortranarray(as_matrix("X", X))
    return rescale(column_major, *centres_and_spreads(column_major))


def centres_and_spreads(X: Floats) -> tuple[Floats, Floats]:
    """What `scale(X)` subtracts, and what it then divides by."""
    columns = np.ascontiguousarray(X.T)
    centres = col_means(columns.T)
    for j in np.flatnonzero(np.isnan(centres)):
        [centres[j]] = col_means(columns[j, ~np.isnan(columns[j])])
    spreads = np.empty(len(columns))
    _fill_spreads(columns, centres, spreads)
    return centres, spreads


def rescale(X: Floats, centres: Floats, spreads: Floats) -> Floats:
    """`scale(X, centres, spreads)`."""
    with np.errstate(all="ignore"):  # A constant column becomes NaN, as in R.
        scaled = X - centres
        scaled /= spreads
    return scaled


def var(X: ArrayLike) -> Floats:
    """`var(X)`: the covariance matrix of the columns, with the divisor rows - 1.

    Parameters
    ----------
    X : array_like of shape (rows, columns)
        The numbers. A vector is one column.

    Returns
    -------
    ndarray of shape (columns, columns)
        The covariances, which are NaN if there are fewer than two rows.

    Raises
    ------
    InputError
        If `X` is not a numeric vector or matrix.
    """
    columns = np.ascontiguousarray(as_matrix("X", X).T)
    features, rows = columns.shape
    if rows < 2:
        return np.full((features, features), np.nan)
    covariance = np.empty((features, features))
    _fill_covariance(columns, np.empty(features), covariance)
    return covariance


@kernel()
def _fill_means(columns: Floats, totals: Floats, out: Floats) -> None:
    """`totals`, of shape (columns, 2), is scratch space for long doubles.

    Each sum must run in order, but four overlap in the processor. Where a row is contiguous and
    not a column, the rows are taken in blocks, so that each is fetched from memory once.
    """
    last, rows = len(columns) - 1, columns.shape[1]
    block_rows = rows + 1
    if columns.strides[0] < columns.strides[1]:
        block_rows = _FEWEST_BLOCK_ROWS + _CELLS_IN_CACHE // (last + 2)
    for j in range(len(columns)):
        ld.store(totals, j, ld.zero())

    for top in range(0, rows, block_rows):
        for a in range(0, len(columns), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            sum_a, sum_b = ld.load(totals, a), ld.load(totals, b)
            sum_c, sum_d = ld.load(totals, c), ld.load(totals, d)
            block = columns[:, top:]
            for i in range(min(block_rows, rows - top)):
                sum_a, sum_b = ld.add(sum_a, block[a, i]), ld.add(sum_b, block[b, i])
                sum_c, sum_d = ld.add(sum_c, block[c, i]), ld.add(sum_d, block[d, i])
            ld.store(totals, a, sum_a)
            ld.store(totals, b, sum_b)
            ld.store(totals, c, sum_c)
            ld.store(totals, d, sum_d)

    for j in range(len(columns)):
        out[j] = ld.to_double(ld.divide(ld.load(totals, j), rows))


@kernel()
def _fill_spreads(columns: Floats, centres: Floats, out: Floats) -> None:
    for j in range(len(columns)):
        total, count = ld.zero(), 0
        for i in range(columns.shape[1]):
            deviation = columns[j, i] - centres[j]
            if not math.isnan(deviation):
                total = ld.add(total, deviation * deviation)
                count += 1
        out[j] = math.sqrt(ld.to_double(total) / max(count - 1, 1))


@kernel()
def _fill_covariance(columns: Floats, means: Floats, out: Floats) -> None:
    """The two-pass method (Chan, Golub and LeVeque, 1983): `means` first, and then deviations."""
    rows = columns.shape[1]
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
            b = min(a + 1, j)
            sum_a = sum_b = ld.zero()
            for i in range(rows):
                deviation = ld.subtract(columns[j, i], means[j])
                sum_a = ld.add(sum_a, ld.multiply(deviation, ld.subtract(columns[a, i], means[a])))
                sum_b = ld.add(sum_b, ld.multiply(deviation, ld.subtract(columns[b, i], means[b])))
            out[j, a] = out[a, j] = ld.to_double(ld.divide(sum_a, rows - 1))
            out[j, b] = out[b, j] = ld.to_double(ld.divide(sum_b, rows - 1))
