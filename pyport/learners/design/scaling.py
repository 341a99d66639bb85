"""Learning the scaler from training rows, for a matrix or for a table's values."""

import numpy as np

from pyport.checks import Floats
from pyport.errors import InputError
from pyport.learners.design.blocks import Matrix, block, blocks_of, check_finite
from pyport.learners.design.matrix import Design, Layout, Scaling
from pyport.learners.design.scatter import (
    TOO_SMALL,
    Moments,
    class_moments,
    underflowing_columns,
    unit_factors,
)
from pyport.threads import for_each

_MAGNIFICATION = 2.0**600  # Exact, and it brings any underflowing column into range.


def learn_scaling(X: Matrix) -> Scaling:
    """To mean 0 and standard deviation 1. A constant column gets the factor 0."""
    means, variances = _column_moments(X)
    factors = unit_factors(variances, means)
    tiny = underflowing_columns(X, variances, means[None])
    if len(tiny):
        magnified = np.vstack([block(X, rows)[:, tiny] for rows in blocks_of(X)]) * _MAGNIFICATION
        large_means, large_variances = _column_moments(magnified)
        with np.errstate(over="ignore"):
            factors[tiny] = unit_factors(large_variances, large_means) * _MAGNIFICATION
        if not np.isfinite(factors).all():
            raise InputError(TOO_SMALL)
    return Scaling.of_numbers(means, factors)


def learn_table_scaling(values: Floats, layout: Layout) -> Scaling:
    """`learn_scaling` for the known cells of a table. A category is centred, and not rescaled."""
    centres, factors = np.zeros(layout.features), np.zeros(layout.features)
    if layout.has_categories:
        slots = layout.slots_of(values)
        counts = np.bincount(slots.ravel(), minlength=layout.features + 1)[:-1].astype(np.float64)
        known = layout.column_totals(counts)
        centres = counts / np.maximum(known, 1)
        factors[(counts > 0) & (counts < known)] = 1
    if len(layout.number_columns):
        numbers = _scaling_of_known(layout.numbers_of(values))
        centres[layout.number_features] = numbers.centres
        factors[layout.number_features] = numbers.factors
    return Scaling(centres, factors, layout)


def scaled_design(X: Matrix, scaling: Scaling) -> Design:
    """A design of finite numbers in C order, which holds `X` itself or its only copy."""
    in_order = isinstance(X, np.ndarray) and X.dtype == np.float64 and X.flags.c_contiguous
    unchanged = in_order and not scaling.centres.any() and (scaling.factors == 1).all()
    numbers = block(X, slice(None)) if unchanged else np.empty(X.shape)

    def fill(rows: slice) -> None:
        with np.errstate(all="ignore"):
            if not unchanged:
                np.subtract(block(X, rows), scaling.centres, out=numbers[rows])
                numbers[rows] *= scaling.factors
            check_finite(numbers[rows], X)

    for_each(fill, blocks_of(X))
    return Design(scaling, numbers, np.empty((0, len(X)), np.int64))


def _column_moments(X: Matrix) -> Moments:
    one_class = np.zeros(len(X), np.int64)
    weights = np.array([1 / max(len(X) - 1, 1)])
    moments = class_moments(X, one_class, weights, pooled=True, diagonal=True)
    return Moments(moments.means[0], moments.covariances[0])


def _scaling_of_known(numbers: Floats) -> Scaling:
    """For an array of shape (columns, rows) that has NaN where a cell is missing."""
    missing = np.isnan(numbers)
    if not missing.any():
        return learn_scaling(numbers.T)
    rows = numbers.shape[1]
    known = rows - missing.sum(axis=1)
    # Measured from its least value, a constant column sums to exactly 0.
    least = np.nan_to_num(np.fmin.reduce(numbers, axis=1))[:, None]
    with np.errstate(all="ignore"):
        filled = numbers - least
        filled[missing] = 0
        means = least + (filled.sum(axis=1) / np.maximum(known, 1))[:, None]
    np.copyto(filled, numbers)
    np.copyto(filled, means, where=missing)
    scaling = learn_scaling(filled.T)
    # Filling with the mean adds no scatter, so only the variance's divisor is too large.
    correction = np.sqrt(np.maximum(known - 1, 0) / max(rows - 1, 1))
    return Scaling.of_numbers(scaling.centres, scaling.factors * correction)
