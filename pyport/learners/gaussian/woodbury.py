"""The steps of `whitening` for covariances that rest on fewer rows than they have features.

A shrunk covariance is then a diagonal plus a matrix of low rank, so it is inverted through a
rows x rows matrix (the Woodbury identity). Time and memory are linear in the features.
"""

from typing import NamedTuple

import numpy as np

from pyport import limits
from pyport.checks import Floats, Ints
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


class ThinCovariance(NamedTuple):
    """A shrunk covariance that is I + root.T @ root once each feature is times its scale."""

    scales: Floats  # (features,), with 0 for a constant column.
    root: Floats  # (rows, features)
    shrinkage: float
    log_diagonal: float  # The log determinant of the diagonal part.

    def solve(self, vectors: Floats) -> Floats:
        """`vectors` of shape (any, features) times the inverse covariance."""
        scaled = vectors * self.scales
        inner = self.root @ self.root.T + np.eye(len(self.root))
        combinations = np.linalg.solve(inner, self.root @ scaled.T)
        return (scaled - combinations.T @ self.root) * self.scales

    def inverse(self) -> tuple[Floats, float]:
        """D such that the scaled inverse is I - D.T @ D, and the log determinant.

        D's rows are principal directions, so that a saved model shows no training row.
        """
        variances, combinations = np.linalg.eigh(self.root @ self.root.T)
        variances = np.maximum(variances, 0)
        directions = (combinations / np.sqrt(1 + variances)).T @ self.root
        return directions, float(np.log1p(variances).sum()) + self.log_diagonal


def whiten_rows(
    groups: list[Floats], freedom: Ints, columns: VaryingColumns, shrinkage: float | None
) -> Whitening | list[ThinCovariance]:
    """Steps 2 and 3 for the covariances `group.T @ group`.

    The result is a `Whitening` where few directions are left, as with many constant columns.
    """
    basis = _reduced_basis(groups, freedom, columns)
    if basis is None and len(columns.kept) > max(map(len, groups)):
        amounts = shrinkage_amounts(len(columns.kept), freedom, shrinkage)
        return [
            _thin_covariance(group, columns, amount)
            for group, amount in zip(groups, amounts.tolist(), strict=True)
        ]

    if basis is None:
        basis = np.eye(len(columns.kept))
    projection = np.zeros((groups[0].shape[1], basis.shape[1]))
    limits.enforce(
        len(groups) * projection.size,
        limits.MATRIX_CELLS,
        "cells would be in the inverse covariances",
        "drop repeated rows, or use a shared or a diagonal covariance",
    )
    projection[columns.kept] = columns.factors[:, None] * basis
    covariances = scatter([group @ projection for group in groups], diagonal=False)
    target = basis.T @ (columns.target[:, None] * basis)
    whitening = shrink_and_invert(covariances, target, freedom, shrinkage)
    return whitening._replace(transforms=projection @ whitening.transforms)


def _reduced_basis(groups: list[Floats], freedom: Ints, columns: VaryingColumns) -> Floats | None:
    """`whitening.reduced_basis`, from the smaller of the total covariance's two Gram matrices."""
    rows, features = sum(map(len, groups)), groups[0].shape[1]
    factors = np.zeros(features)
    factors[columns.kept] = columns.factors
    shares = freedom / max(freedom.sum(), 1)

    root = np.empty((rows + len(columns.between), features))  # Of the correlation matrix.
    start = 0
    for group, share in zip(groups, shares, strict=True):
        np.multiply(group, factors * np.sqrt(share), out=root[start : start + len(group)])
        start += len(group)
    np.multiply(columns.between, factors, out=root[rows:])

    if len(columns.kept) <= rows:
        root = root[:, columns.kept]
        return reduced_basis(root.T @ root, rows)
    products = root @ root.T
    if real_directions(np.linalg.eigvalsh(products).astype(np.float64), rows) is None:
        return None
    variances, combinations = np.linalg.eigh(products)
    real = variances > NO_VARIANCE * variances[-1]
    basis = root.T @ (combinations[:, real] / np.sqrt(variances[real]))
    return basis[columns.kept]


def _thin_covariance(group: Floats, columns: VaryingColumns, amount: float) -> ThinCovariance:
    if amount < NO_VARIANCE:  # The diagonal would be lost in the rounding of the rest.
        raise singular(amount)
    scales = np.zeros(group.shape[1])
    diagonal = amount * columns.target
    scales[columns.kept] = columns.factors / np.sqrt(diagonal)
    root = group * (scales * np.sqrt(1 - amount))
    return ThinCovariance(scales, root, amount, float(np.log(diagonal).sum()))
