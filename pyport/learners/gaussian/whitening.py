"""From class covariances to well-defined inverses, in three steps.

1. Drop the constant columns, and measure the others in units of their standard deviation.
2. Drop the directions in which the rows do not vary, as when one column is a sum of others.
3. If the covariances are singular or rest on too few rows, shrink them towards a diagonal target,
   as in Friedman's "Regularized discriminant analysis" (1989), whose target is spherical.

A `shrinkage` of None is automatic. `freedom` has each covariance's degrees of freedom.
"""

from typing import NamedTuple

import numpy as np

from pyport.checks import Bools, Floats, Ints
from pyport.errors import InputError
from pyport.learners.design.scatter import unit_factors

# These two are variances, with every column scaled to a total variance of 1.
NO_VARIANCE = 1e-10  # Less than this is rounding error.
_TARGET_FLOOR = 1e-6  # So that a column that is constant within each class can be inverted.

_FREEDOM_PER_DIRECTION = 2  # With fewer degrees of freedom, a covariance is too noisy to trust.


class Whitening(NamedTuple):
    """The first axis runs over the covariances."""

    transforms: Floats  # W such that (x - mean) W has unit covariance; a vector if diagonal.
    log_determinants: Floats  # Up to a shared constant.
    shrinkage: Floats

    def solve(self, vectors: Floats) -> Floats:
        """`vectors` of shape (any, features) times the inverse of the first covariance."""
        return vectors @ self.transforms[0] @ self.transforms[0].T


class VaryingColumns(NamedTuple):
    kept: Ints  # The columns that are not constant.
    units: Floats  # One over each kept column's total standard deviation.
    target: Floats  # Each kept column's pooled within-class variance, in those units.
    between: Floats  # Rows whose scatter is the between-class covariance, of all columns.

    @property
    def target_units(self) -> Floats:
        """One over the target's standard deviation, for all columns. A constant one has 0."""
        units = np.zeros(self.between.shape[1])
        units[self.kept] = self.units / np.sqrt(self.target)
        return units


def pooled(covariances: Floats, freedom: Ints) -> Floats:
    """The mean over the first axis, weighted by degrees of freedom."""
    return np.einsum("k,k...->...", freedom / max(freedom.sum(), 1), covariances)


def varying_columns(within_variances: Floats, means: Floats, counts: Ints) -> VaryingColumns:
    """Step 1, from the pooled within-class variances, and each class's mean and row count."""
    shares = counts / counts.sum()
    centre = shares @ means
    between = (means - centre) * np.sqrt(shares)[:, None]
    total_variances = within_variances + np.einsum("kj,kj->j", between, between)
    all_units = unit_factors(total_variances, centre)
    kept = np.flatnonzero(all_units)
    units = all_units[kept]
    target = np.maximum(within_variances[kept] * units**2, _TARGET_FLOOR)
    return VaryingColumns(kept, units, target, between)


def whiten_diagonals(
    variances: Floats, freedom: Ints, columns: VaryingColumns, shrinkage: float | None
) -> Whitening:
    """Step 3 for variances of shape (classes, features). Step 2 does not apply to them."""
    scaled = variances[:, columns.kept] * columns.units**2
    shrunk, amounts = _shrunk(scaled, columns.target, freedom, shrinkage)
    transforms = np.zeros(variances.shape)
    transforms[:, columns.kept] = columns.units / np.sqrt(shrunk)
    return Whitening(transforms, np.log(shrunk).sum(axis=1), amounts)


def whiten_matrices(
    covariances: Floats, freedom: Ints, columns: VaryingColumns, rows: int, shrinkage: float | None
) -> Whitening:
    """Steps 2 and 3 for matrices of shape (covariances, features, features)."""
    kept, units = columns.kept, np.outer(columns.units, columns.units)
    total = pooled(covariances, freedom) + columns.between.T @ columns.between
    basis = reduced_basis(total[np.ix_(kept, kept)] * units, rows)

    scaled = covariances[:, kept[:, None], kept] * units
    target = np.diag(columns.target)
    if basis is not None:
        scaled = basis.T @ scaled @ basis
        target = basis.T @ target @ basis
    whitening = shrink_and_invert(scaled, target, freedom, shrinkage)

    inverses = whitening.transforms if basis is None else basis @ whitening.transforms
    transforms = np.zeros((*covariances.shape[:2], len(target)))
    transforms[:, kept] = columns.units[:, None] * inverses
    return whitening._replace(transforms=transforms)


def reduced_basis(correlation: Floats, rows: int) -> Floats | None:
    """Step 2: the directions in which the data vary, or None to keep every column."""
    if _exceeds(correlation[None], NO_VARIANCE * len(correlation)):
        return None
    variances, directions = np.linalg.eigh(correlation)
    kept = real_directions(variances, rows)
    return None if kept is None else directions[:, kept]


def real_directions(variances: Floats, rows: int) -> Bools | None:
    """Which of the rising eigenvalues are more than rounding error, or None to drop nothing."""
    kept = variances > NO_VARIANCE * variances[-1]
    if np.count_nonzero(kept) >= rows - 1:
        return None  # The row count limits the rank, and more rows would show more directions.
    return kept


def shrink_and_invert(
    covariances: Floats, target: Floats, freedom: Ints, shrinkage: float | None
) -> Whitening:
    """Step 3 for matrices that have been through steps 1 and 2."""
    shrunk, amounts = _shrunk(covariances, target, freedom, shrinkage)
    roots = np.linalg.cholesky(shrunk, upper=True)
    log_determinants = 2 * np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
    return Whitening(np.linalg.inv(roots), log_determinants, amounts)


def shrinkage_amounts(directions: int, freedom: Ints, shrinkage: float | None) -> Floats:
    """How far to move each covariance, once it is settled that they move."""
    if shrinkage is None:
        return directions / (directions + freedom)
    return np.full(len(freedom), shrinkage)


def singular(shrinkage: float) -> InputError:
    """The error for a given shrinkage that is too small."""
    return InputError(f"a covariance is singular at shrinkage={shrinkage:g}: use 'auto'")


class _Shrunk(NamedTuple):
    covariances: Floats
    amounts: Floats


def _shrunk(covariances: Floats, target: Floats, freedom: Ints, shrinkage: float | None) -> _Shrunk:
    """The matrices or diagonals moved towards `target`."""
    if shrinkage is None:
        estimated_together = 1 if target.ndim == 1 else len(target)
        enough_rows = freedom.min() >= _FREEDOM_PER_DIRECTION * estimated_together
        if enough_rows and _exceeds(covariances, NO_VARIANCE):
            return _Shrunk(covariances, np.zeros(len(freedom)))

    amounts = shrinkage_amounts(len(target), freedom, shrinkage)
    mix = amounts[:, None] if target.ndim == 1 else amounts[:, None, None]
    shrunk = (1 - mix) * covariances + mix * target
    if shrinkage is not None:
        least_variance = NO_VARIANCE if shrinkage == 0 else 0
        if not _exceeds(shrunk, least_variance):
            raise singular(shrinkage)
    return _Shrunk(shrunk, amounts)


def _exceeds(covariances: Floats, variance: float) -> bool:
    """Whether each matrix, or each diagonal, has more than this variance in every direction."""
    if covariances.ndim == 2:
        return bool(covariances.min() > variance)
    try:
        np.linalg.cholesky(covariances - variance * np.eye(covariances.shape[-1]))
    except np.linalg.LinAlgError:
        return False
    return True
