"""From class covariances to well-defined inverses: dropping dead directions, and shrinking."""

from typing import Any, NamedTuple

import numpy as np

from pyport.checks import Bools, Floats, Ints
from pyport.errors import InputError
from pyport.learners.moments import unit_factors

_NO_VARIANCE = 1e-10  # As a share of the data's variance in the same direction, or the largest.
_TARGET_FLOOR = 1e-6  # As a share of the column's variance.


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
    target = np.maximum(within_variances, _TARGET_FLOOR * variances)

    if diagonal:
        spreads, target = (covariances * unit**2)[:, varies], (target * unit**2)[varies]
        values, _, amounts = _shrink(spreads, target, freedom, 2, shrinkage)
        transforms = np.zeros(covariances.shape)
        transforms[:, varies] = unit[varies] / np.sqrt(values)
    else:
        correlation = (within + between.T @ between) * unit * unit[:, None]
        basis = _basis(correlation, varies, rows) * unit[:, None]
        spreads, target = basis.T @ covariances @ basis, (basis.T * target) @ basis
        values, vectors, amounts = _shrink(spreads, target, freedom, 2 * len(target), shrinkage)
        transforms = basis @ vectors / np.sqrt(values)[:, None]
    return Whitening(transforms, np.log(values).sum(axis=1), amounts)


def _basis(correlation: Floats, varies: Bools, rows: int) -> Floats:
    """Columns that span the directions in which the data vary, each scaled to unit variance."""
    values, vectors = np.linalg.eigh(correlation)
    kept = values > _NO_VARIANCE * values[-1]
    rank = np.count_nonzero(kept)
    if rows - 1 <= rank < np.count_nonzero(varies):  # More rows would show more directions.
        return np.eye(len(varies))[:, varies]
    return vectors[:, kept] / np.sqrt(values[kept])


def _shrink(
    spreads: Floats, target: Floats, freedom: Ints, needed: int, shrinkage: float | None
) -> tuple[Floats, Any, Floats]:
    """The eigenvalues and eigenvectors after shrinking towards `target`, and the amounts used."""

    def decompose(amounts: Floats) -> tuple[Floats, Any, Floats]:
        mixed = (spreads.T * (1 - amounts) + target[..., None] * amounts).T
        return (mixed, None, amounts) if target.ndim == 1 else (*np.linalg.eigh(mixed), amounts)

    if shrinkage is not None or freedom.min() >= needed:
        result = decompose(np.full(len(freedom), shrinkage or 0.0))
        if result[0].min() > (0 if shrinkage else _NO_VARIANCE):
            return result
        if shrinkage is not None:
            raise InputError(f"a covariance is singular at shrinkage={shrinkage:g}: use 'auto'")
    return decompose(len(target) / (len(target) + freedom))
