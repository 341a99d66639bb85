"""From class covariances to well-defined inverses: dropping dead directions, and shrinking."""

from typing import NamedTuple

import numpy as np

from pyport.checks import Floats, Ints
from pyport.errors import InputError
from pyport.learners.moments import unit_factors

_NO_VARIANCE = 1e-10  # With every column scaled to a total variance of 1.
_TARGET_FLOOR = 1e-6


class Whitening(NamedTuple):
    """The first axis runs over the covariances."""

    transforms: Floats  # W such that (x - mean) W has unit covariance; a vector if diagonal.
    log_determinants: Floats  # Up to a shared constant.
    shrinkage: Floats


def whiten(
    covariances: Floats, freedom: Ints, means: Floats, counts: Ints, shrinkage: float | None
) -> Whitening:
    """`freedom` has each covariance's degrees of freedom. A `shrinkage` of None is automatic."""
    diagonal, rows = covariances.ndim == 2, counts.sum()
    shares = counts / rows
    centre = shares @ means
    between = (means - centre) * np.sqrt(shares)[:, None]
    within = np.einsum("k,k...->...", freedom / max(freedom.sum(), 1), covariances)
    within_variances = within if diagonal else within.diagonal()
    variances = within_variances + np.einsum("kj,kj->j", between, between)
    unit = unit_factors(variances, centre)
    varies = unit > 0
    if not varies.any():
        nothing = np.zeros(len(freedom))
        return Whitening(np.zeros(covariances.shape), nothing, nothing)
    unit, kept = unit[varies], np.flatnonzero(varies)
    target = np.maximum(within_variances[kept] * unit**2, _TARGET_FLOOR)

    if diagonal:
        spreads, amounts = _shrunk(covariances[:, kept] * unit**2, target, freedom, 2, shrinkage)
        transforms = np.zeros(covariances.shape)
        transforms[:, kept] = unit / np.sqrt(spreads)
        return Whitening(transforms, np.log(spreads).sum(axis=1), amounts)

    grid, units = (kept[:, None], kept), unit * unit[:, None]
    spreads, target = covariances[:, *grid] * units, np.diag(target)
    basis = _reduced_basis((within + between.T @ between)[grid] * units, rows)
    if basis is not None:
        spreads, target = basis.T @ spreads @ basis, basis.T @ target @ basis
    spreads, amounts = _shrunk(spreads, target, freedom, 2 * len(target), shrinkage)
    roots = np.linalg.cholesky(spreads, upper=True)
    inverses = np.linalg.inv(roots)
    transforms = np.zeros((len(freedom), len(varies), len(target)))
    transforms[:, kept] = unit[:, None] * (inverses if basis is None else basis @ inverses)
    return Whitening(transforms, 2 * np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1), amounts)


def _exceeds(spreads: Floats, variance: float) -> bool:
    """Whether each covariance, or each diagonal, has more than this variance in every direction."""
    if spreads.ndim == 2:
        return bool(spreads.min() > variance)
    try:
        np.linalg.cholesky(spreads - variance * np.eye(spreads.shape[-1]))
    except np.linalg.LinAlgError:
        return False
    return True


def _reduced_basis(correlation: Floats, rows: int) -> Floats | None:
    """The directions in which the data vary, or None to keep every column."""
    if _exceeds(correlation[None], _NO_VARIANCE * len(correlation)):
        return None
    values, vectors = np.linalg.eigh(correlation)
    kept = values > _NO_VARIANCE * values[-1]
    # If the row count is what limits the rank, more rows would show more directions.
    return vectors[:, kept] if np.count_nonzero(kept) < rows - 1 else None


def _shrunk(
    spreads: Floats, target: Floats, freedom: Ints, needed: int, shrinkage: float | None
) -> tuple[Floats, Floats]:
    """The covariances moved towards `target`, and the amounts used."""
    if shrinkage is None:
        if freedom.min() >= needed and _exceeds(spreads, _NO_VARIANCE):
            return spreads, np.zeros(len(freedom))
        amounts = len(target) / (len(target) + freedom)
    else:
        amounts = np.full(len(freedom), shrinkage)
    mix = amounts.reshape(-1, *(1,) * target.ndim)
    shrunk = (1 - mix) * spreads + mix * target
    if shrinkage is not None and not _exceeds(shrunk, 0 if shrinkage else _NO_VARIANCE):
        raise InputError(f"a covariance is singular at shrinkage={shrinkage:g}: use 'auto'")
    return shrunk, amounts
