"""The scaler, and the design matrix that it makes of a table's values, in plain NumPy.

A table's `values` have shape (columns, rows), and hold a number or a category's position, with NaN
where a cell is missing. A column of numbers is one feature, and a column of categories is a 0/1
feature for each category. The 0/1 features are stored as positions, and are not written out.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pyport import limits
from pyport.checks import Bools, Floats, Ints
from pyport.errors import InputError

TOO_LARGE = "X holds values too large to square: change their unit"

# A direction whose variance is below this share of the largest is rounding error in a Gram matrix.
ROUNDING_VARIANCE = 1e-13
FEW_FEATURES = 64  # Up to here, working with features x features matrices is always quick.
_MOST_ROWS_IN_ROW_SPACE = 1500  # With more, finding the basis outlasts 100,000 updates.


class Layout:
    """Where each column's features stand. A category count of 0 marks a column of numbers."""

    def __init__(self, category_counts: Ints) -> None:
        self.widths = np.maximum(category_counts, 1)
        self.starts = self.widths.cumsum() - self.widths
        self.columns = len(category_counts)
        self.features = int(self.widths.sum())
        self.number_columns = np.flatnonzero(category_counts == 0)
        self.category_columns = np.flatnonzero(category_counts)
        self.number_features = self.starts[self.number_columns]
        self.column_of_feature = np.repeat(np.arange(self.columns), self.widths)
        self.is_number = category_counts[self.column_of_feature] == 0
        self.has_categories = len(self.category_columns) > 0

    def column_totals(self, amounts: Floats) -> Floats:
        """For each category on the last axis, the sum over its column. Numbers get 0."""
        totals = np.add.reduceat(amounts, self.starts, axis=-1)
        totals[..., self.number_columns] = 0
        return totals.take(self.column_of_feature, axis=-1)

    def numbers_of(self, values: Floats) -> Floats:
        """The columns of numbers, uncopied if there are no others."""
        return values[self.number_columns] if self.has_categories else values

    def slots_of(self, values: Floats) -> Ints:
        """The feature that is 1, for each column of categories and each row.

        A missing cell gets the spare slot after the last feature.
        """
        slots = values[self.category_columns]
        slots += self.starts[self.category_columns, None]
        slots[np.isnan(slots)] = self.features
        return slots.astype(np.int64)


@dataclass(frozen=True)
class Scaling:
    """A feature becomes (x - centre) * factor, and a missing one 0, which imputes its mean."""

    centres: Floats
    factors: Floats  # 1 / standard deviation for numbers, 1 for categories, 0 for constants.
    layout: Layout

    @classmethod
    def of_numbers(cls, centres: Floats, factors: Floats) -> Self:
        """The scaling of a table that has no categories."""
        return cls(centres, factors, Layout(np.zeros(len(centres), np.int64)))

    @classmethod
    def identity(cls, features: int) -> Self:
        """The scaling that leaves numbers as they are."""
        return cls.of_numbers(np.zeros(features), np.ones(features))

    def encode(self, values: Floats) -> "Design":
        """The design matrix of a table's values."""
        features = self.layout.number_features
        with np.errstate(all="ignore"):
            numbers = self.layout.numbers_of(values) - self.centres[features, None]
            missing = np.isnan(numbers)
            numbers *= self.factors[features, None]
        slots = self.layout.slots_of(values)
        if not missing.any():
            return Design(self, numbers.T, slots)
        numbers[missing] = 0
        return Design(self, numbers.T, slots, missing.T)


@dataclass(frozen=True)
class Design:
    """A matrix of rows by scaled features, which takes no more memory than its table."""

    scaling: Scaling
    numbers: Floats  # (rows, columns of numbers), scaled, with 0 where missing.
    slots: Ints  # (columns of categories, rows), as `Layout.slots_of` gives them.
    missing: Bools | None = None  # Which `numbers` were missing, if any were.

    @classmethod
    def of(cls, matrix: Floats) -> Self:
        """The design whose features are the columns of a finite matrix, as they are."""
        rows, features = matrix.shape
        return cls(Scaling.identity(features), matrix, np.empty((0, rows), np.int64))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | Ints) -> "Design":
        missing = None if self.missing is None else self.missing[rows]
        return Design(self.scaling, self.numbers[rows], self.slots[:, rows], missing)

    @property
    def layout(self) -> Layout:
        return self.scaling.layout

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.layout.features

    @property
    def is_sparse(self) -> bool:
        """Whether writing the 0/1 features out would take several times the table's memory."""
        return self.layout.features > 3 * self.layout.columns + 16

    @property
    def is_wide(self) -> bool:
        """Whether a descent is much quicker in the `row_space`."""
        rows, features = self.shape
        if rows > _MOST_ROWS_IN_ROW_SPACE or rows * features > limits.MATRIX_CELLS:
            return False
        if self.is_sparse:
            return self.layout.columns > max(rows, FEW_FEATURES)
        return features > max(2 * rows, FEW_FEATURES)

    def dense(self) -> Floats:
        """The matrix written out. It shares memory with `numbers` if there are no categories."""
        layout = self.layout
        if not layout.has_categories:
            return self.numbers
        is_known = np.zeros((layout.columns + 1, len(self)))  # The last row is the spare slot's.
        is_known[layout.category_columns] = self.slots < layout.features
        with_spare = np.repeat(is_known, [*layout.widths, 1], axis=0)
        matrix = with_spare[:-1]
        matrix *= -self.scaling.centres[:, None]
        with_spare[self.slots, np.arange(len(self))] += 1
        matrix *= self.scaling.factors[:, None]
        matrix[layout.number_features] = self.numbers.T
        return matrix.T

    @cached_property
    def row_major(self) -> Floats:
        """`dense` in C order, for the descents, which read a row at a time."""
        return np.ascontiguousarray(self.dense())

    @cached_property
    def row_space(self) -> "RowSpace":
        return RowSpace(self.dense())

    def times(self, weights: Floats) -> Floats:
        """`weights @ dense().T`, with a look-up for each column of categories."""
        layout = self.layout
        if not layout.has_categories:
            return weights @ self.numbers.T
        products = weights[:, layout.number_features] @ self.numbers.T
        scaled = weights * self.scaling.factors
        effects = np.zeros((len(weights), layout.features + 1))  # The spare slot adds nothing.
        effects[:, :-1] = scaled - layout.column_totals(scaled * self.scaling.centres)
        for slots in self.slots:
            products += effects.take(slots, axis=1)
        return products


class RowSpace:
    """The rows of a wide matrix, in an orthonormal basis of the space that they span.

    A gradient step adds a combination of rows to the weights, so a descent can run on these
    `coordinates`, which have no more columns than rows.
    """

    def __init__(self, matrix: Floats) -> None:
        with np.errstate(all="ignore"):
            gram = matrix @ matrix.T
        if not np.isfinite(gram).all():
            raise InputError(TOO_LARGE)
        variances, directions = np.linalg.eigh(gram)
        kept = variances > ROUNDING_VARIANCE * variances[-1]
        lengths = np.sqrt(variances[kept])
        self.coordinates = np.ascontiguousarray(directions[:, kept] * lengths)
        self._matrix = matrix
        self._combinations = directions[:, kept] / lengths  # The basis is matrix.T @ these.

    def project(self, vectors: Floats) -> Floats:
        """The coordinates of vectors whose last axis runs over the features."""
        return vectors @ self._matrix.T @ self._combinations

    def expand(self, coordinates: Floats) -> Floats:
        """The vectors that have these coordinates."""
        return coordinates @ self._combinations.T @ self._matrix
