"""Class means and covariances in one pass, from BLAS products of centred blocks.

The blocks are merged as in Chan, Golub and LeVeque's pairwise algorithm for the variance (1979).
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pyport.checks import Floats, Ints
from pyport.compiled import kernel
from pyport.learners.design.blocks import Matrix, block, blocks_of, check_finite
from pyport.learners.design.matrix import Design
from pyport.learners.design.sums import gram
from pyport.threads import mapper

TOO_SMALL = "X holds values too small to square: change their unit"

_ROUNDING = 2.0**-50  # A deviation below this share of the mean is four units in the last place.
_SMALLEST_VARIANCE = 1e-300  # Below this, squares lose digits and then vanish.


class Moments(NamedTuple):
    means: Floats  # (classes, features)
    covariances: Floats  # (classes, features, features), or as `class_moments` says.


class Deviations(NamedTuple):
    """Rows sorted by class, less their class's mean, and times the root of its weight."""

    rows: Floats
    counts: Ints  # Of each class's rows.
    means: Floats

    def groups(self, *, pooled: bool) -> list[Floats]:
        """The rows of each class or, if `pooled`, all rows as one group."""
        if pooled:
            return [self.rows]
        bounds = [0, *self.counts.cumsum().tolist()]
        return [self.rows[start:stop] for start, stop in pairwise(bounds)]


def deviations(X: Floats, codes: Ints, weights: Floats) -> Deviations:
    """Centre rows on their class's mean. A class that has no rows gets the mean 0."""
    X = np.ascontiguousarray(X)
    counts = np.zeros(len(weights), np.int64)
    firsts, sums = np.zeros((2, len(weights), X.shape[1]))
    # Measured from its class's first row, a constant column sums to exactly 0.
    _sum_by_class(X, codes, counts, firsts, sums)
    with np.errstate(all="ignore"):
        means = firsts + sums / np.maximum(counts, 1)[:, None]
    rows = np.empty(X.shape)
    _centre_by_class(X, codes, means, np.sqrt(weights), counts.cumsum() - counts, rows)
    return Deviations(rows, counts, means)


def scatter(groups: list[Floats], *, diagonal: bool) -> Floats:
    """`rows.T @ rows` for each group of rows, or only its diagonal."""
    features = groups[0].shape[1]
    out = np.empty((len(groups), features) if diagonal else (len(groups), features, features))
    with np.errstate(all="ignore"):
        for k, rows in enumerate(groups):
            if diagonal:
                np.einsum("ij,ij->j", rows, rows, out=out[k])
            else:
                np.matmul(rows.T, rows, out=out[k])
    return out


def class_moments(
    X: Matrix, codes: Ints, weights: Floats, *, pooled: bool, diagonal: bool
) -> Moments:
    """Each class's mean, and its scatter matrix times its weight.

    The matrices have shape (classes, features, features); `pooled` sums the first axis to length
    one, and `diagonal` drops the last. A column that is constant in a class scatters exactly 0.
    """
    if isinstance(X, Design) and X.is_sparse and not diagonal:
        return _sparse_moments(X, codes, weights, pooled=pooled)

    def summarise(rows: slice) -> Moments:
        centred = deviations(block(X, rows), codes[rows], weights)
        return Moments(centred.means, scatter(centred.groups(pooled=pooled), diagonal=diagonal))

    blocks = blocks_of(X)
    with mapper(len(blocks)) as run, np.errstate(all="ignore"):
        parts = run(summarise, blocks)
        means, total = next(parts)
        block_means = [means]
        for part in parts:
            total += part.covariances
            block_means.append(part.means)
        if len(blocks) > 1:
            counts = [np.bincount(codes[rows], minlength=len(weights)) for rows in blocks]
            between = _between_blocks(np.stack(counts, 1), np.stack(block_means, 1), weights)
            means = between.means
            total += scatter(between.groups(pooled=pooled), diagonal=diagonal)
        check_finite(total, X)
    return Moments(means, total)


def unit_factors(variances: Floats, means: Floats) -> Floats:
    """One over each standard deviation, or 0 for a column that is constant up to rounding."""
    spreads = np.sqrt(variances)
    return 1 / np.where(spreads > _ROUNDING * np.abs(means), spreads, np.inf)


def underflowing_columns(X: Matrix, variances: Floats, means: Floats) -> Ints:
    """The columns that vary by too little to square. `means` has a row for each class."""
    suspects = np.flatnonzero(variances < _SMALLEST_VARIANCE)
    if len(suspects):
        largest_means = np.abs(means[:, suspects]).max(axis=0)
        suspects = suspects[_ROUNDING * largest_means < _SMALLEST_VARIANCE**0.5]
    if not len(suspects):
        return suspects
    first_row = block(X, slice(0, 1))[:, suspects]
    varies = np.zeros(len(suspects), bool)
    for rows in blocks_of(X):
        varies |= (block(X, rows)[:, suspects] != first_row).any(axis=0)
    return suspects[varies]


def _sparse_moments(design: Design, codes: Ints, weights: Floats, *, pooled: bool) -> Moments:
    """From uncentred products, which lose few digits as the design is already standardised."""
    classes, features = len(weights), design.shape[1]
    means = np.empty((classes, features))
    covariances = np.zeros((1 if pooled else classes, features, features))
    for k in range(classes):
        products = gram(design[np.flatnonzero(codes == k)])
        count, sums, within = products[0, 0], products[0, 1:], products[1:, 1:]
        means[k] = sums / count
        within -= np.outer(sums, means[k])
        within *= weights[k]
        covariances[0 if pooled else k] += within
    return Moments(means, covariances)


def _between_blocks(counts: Ints, means: Floats, weights: Floats) -> Deviations:
    """Each block's mean as a row that stands for its count. The axes are classes, then blocks."""
    classes, blocks = counts.shape
    # Measured from the fullest block's mean, a constant column stays exactly constant.
    pivot = means[np.arange(classes), counts.argmax(axis=1)]
    offsets = means - pivot[:, None]
    shift = np.einsum("kb,kbj->kj", counts / counts.sum(axis=1, keepdims=True), offsets)
    rows = (offsets - shift[:, None]) * np.sqrt(counts)[:, :, None]
    rows *= np.sqrt(weights)[:, None, None]
    return Deviations(rows.reshape(classes * blocks, -1), np.full(classes, blocks), pivot + shift)


@kernel()
def _sum_by_class(X: Floats, codes: Ints, counts: Ints, firsts: Floats, sums: Floats) -> None:
    """Count each class's rows, keep its first, and sum the rows' differences from that."""
    for i in range(len(X)):
        k = codes[i]
        if counts[k] == 0:
            for j in range(X.shape[1]):
                firsts[k, j] = X[i, j]
        counts[k] += 1
        for j in range(X.shape[1]):
            sums[k, j] += X[i, j] - firsts[k, j]


@kernel()
def _centre_by_class(
    X: Floats, codes: Ints, means: Floats, factors: Floats, places: Ints, out: Floats
) -> None:
    """Write class k's rows, less their mean and times factors[k], from out[places[k]] on."""
    for i in range(len(X)):
        k = codes[i]
        place, factor = places[k], factors[k]
        places[k] += 1
        for j in range(X.shape[1]):
            out[place, j] = (X[i, j] - means[k, j]) * factor
