"""From a table's columns to centred features."""

from dataclasses import dataclass

import numpy as np

from pyport.checks import Floats, Ints
from pyport.study.schema import Column


class Features:
    """A feature for each column of numbers, and a 0/1 feature for each category."""

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self.names = [name for column in columns for name in column.feature_names()]
        widths = [len(column.feature_names()) for column in columns]
        self.is_number = np.repeat([column.categories is None for column in columns], widths)
        self._sources = np.repeat(np.arange(len(columns)), widths)
        self._categories = np.array([[k] for width in widths for k in range(width)])

    def of(self, values: Floats, rows: Ints | slice) -> Floats:
        """A new array of shape (features, rows) from a table's values, NaN where missing."""
        chosen = values[:, rows].copy() if isinstance(rows, slice) else values.take(rows, axis=1)
        if self.is_number.all():
            return chosen
        out = chosen[self._sources]
        np.equal(out, self._categories, out=out, where=~self.is_number[:, None] & ~np.isnan(out))
        return out


@dataclass(frozen=True)
class Encoding:
    """A feature is (x - centre) * factor. A missing value is 0, which imputes the training mean."""

    features: Features
    centres: Floats
    factors: Floats  # 1 / standard deviation for numbers, 1 for categories, 0 for constants.

    def apply(self, values: Floats, rows: Ints | slice) -> Floats:
        """Shape (rows, features), from a table's values."""
        return self.rescale(self.features.of(values, rows))

    def rescale(self, features: Floats) -> Floats:
        """`apply`, in place, for the result of `Features.of`."""
        features -= self.centres[:, None]
        features *= self.factors[:, None]
        features[np.isnan(features)] = 0
        return features.T
