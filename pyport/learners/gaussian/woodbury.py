"""The steps of `whitening` for covariances that rest on fewer rows than they have features.

Each is kept as a factor F, where the covariance is F.T @ F. Once shrunk, it is a diagonal plus a
matrix of low rank, which Woodbury's identity inverts. Time and memory are linear in the features.
"""

from typing import NamedTuple

import numpy as np

from pyport import limits
from pyport.checks import Floats, Ints
from pyport.learners.design.matrix import ROUNDING_VARIANCE
from pyport.learners.design.scatter import scatter
from pyport.learners.gaussian.whitening import (
    NO_VARIANCE,
    VaryingColumns,
    Whitening,
    real_directions,
    reduced_basis,
    shrink_and_invert,
    shrinkage_amounts,
    singular,
)


class LowRankInverse(NamedTuple):
    """With each feature times its scale, an inverse covariance is I - D.T @ D, for directions D."""

    scales: Floats  # (covariances, features), with 0 for a constant column.
    directions: list[Floats]
    log_determinants: Floats
    shrinkage: Floats

    def solve(self, vectors: Floats) -> Floats:
        """`vectors` of shape (any, features) times the inverse of the first covariance."""
        scaled, directions = vectors * self.scales[0], self.directions[0]
        return (scaled - scaled @ directions.T @ directions) * self.scales[0]


def principal_factor(rows: Floats, units: Floats) -> Floats:
    """The factor of `rows.T @ rows` whose own rows are its principal components, in these units.

    The covariance alone settles it, so it shows nothing more of the rows that gave that. The units
    must put the columns on one scale, or the small components would be the rows themselves.
    """
    scaled = rows * units
    variances, combinations = np.linalg.eigh(scaled @ scaled.T)
    combinations[:, variances <= ROUNDING_VARIANCE * variances[-1]] = 0
    factor = np.matmul(combinations.T, rows, out=scaled)
    factor[factor @ units < 0] *= -1
    return factor


def whiten_factors(
    factors: list[Floats], freedom: Ints, columns: VaryingColumns, shrinkage: float | None
) -> Whitening | LowRankInverse:
    """Steps 2 and 3 for principal factors in `columns.target_units`.

    The result is a `Whitening` where few directions are left, as with many constant columns.
    """
    basis = _reduced_basis(factors, freedom, columns)
    if basis is None and len(columns.kept) > max(map(len, factors)):
        return _invert(factors, columns, shrinkage_amounts(len(columns.kept), freedom, shrinkage))

    if basis is None:
        basis = np.eye(len(columns.kept))
    projection = np.zeros((factors[0].shape[1], basis.shape[1]))
    limits.enforce(
        len(factors) * projection.size,
        limits.MATRIX_CELLS,
        "cells would be in the inverse covariances",
        "drop repeated rows, or use a shared or a diagonal covariance",
    )
    projection[columns.kept] = columns.units[:, None] * basis
    covariances = scatter([factor @ projection for factor in factors], diagonal=False)
    target = basis.T @ (columns.target[:, None] * basis)
    whitening = shrink_and_invert(covariances, target, freedom, shrinkage)
    return whitening._replace(transforms=projection @ whitening.transforms)


def _reduced_basis(factors: list[Floats], freedom: Ints, columns: VaryingColumns) -> Floats | None:
    """`whitening.reduced_basis`, from the smaller of the total covariance's two Gram matrices."""
    sizes = [len(factor) for factor in factors]
    rows = sum(sizes)
    units = np.zeros(factors[0].shape[1])
    units[columns.kept] = columns.units
    root = np.vstack([*factors, columns.between])  # Of the correlation matrix.
    root[:rows] *= np.repeat(np.sqrt(freedom / max(freedom.sum(), 1)), sizes)[:, None]
    root *= units

    if len(columns.kept) <= rows:
        root = root[:, columns.kept]
        return reduced_basis(root.T @ root, rows)
    products = root @ root.T
    real = real_directions(np.linalg.eigvalsh(products).astype(np.float64), rows)
    if real is None:
        return None
    variances, combinations = np.linalg.eigh(products)
    basis = root.T @ (combinations[:, real] / np.sqrt(variances[real]))
    return basis[columns.kept]


def _invert(factors: list[Floats], columns: VaryingColumns, amounts: Floats) -> LowRankInverse:
    if amounts.min() < NO_VARIANCE:  # The diagonal would be lost in the rounding of the rest.
        raise singular(amounts.min())
    scales = columns.target_units / np.sqrt(amounts)[:, None]
    log_determinants = np.log(np.outer(amounts, columns.target)).sum(axis=1)
    directions = []
    for k, factor in enumerate(factors):
        # The scaled covariance is I + root.T @ root, and the rows of root are orthogonal.
        root = factor * (scales[k] * np.sqrt(1 - amounts[k]))
        variances = np.einsum("ij,ij->i", root, root)
        root /= np.sqrt(1 + variances)[:, None]
        directions.append(root)
        log_determinants[k] += np.log1p(variances).sum()
    return LowRankInverse(scales, directions, log_determinants, amounts)
