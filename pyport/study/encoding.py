"""From a table's columns to centred features, learnt from the training rows alone."""

import math
from dataclasses import dataclass

import numpy as np

from pyport.checks import Floats, Ints
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.learners.moments import unit_factors
from pyport.study.table import Column

_NUMBER = -1


class Features:
    """A feature for each column of numbers, and a 0/1 feature for each category."""

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self.names = [name for column in columns for name in column.feature_names()]
        # For each feature: its column, and the category that it marks.
        self.sources = np.array(
            [
                (j, category)
                for j, column in enumerate(columns)
                for category in (
                    [_NUMBER] if column.categories is None else range(len(column.categories))
                )
            ]
        )


@dataclass(frozen=True)
class Encoding:
    """A feature is (x - centre) * factor. A missing value is 0, which imputes the training mean."""

    features: Features
    centres: Floats
    factors: Floats  # 1 / standard deviation for numbers, 1 for categories, 0 for constants.

    @classmethod
    def learn(cls, features: Features, values: Floats, rows: Ints) -> "Encoding":
        centres, variances = np.empty((2, len(features.names)))
        _moments(values, rows, features.sources, centres, variances)
        if not np.isfinite(variances).all():
            name = features.names[np.isfinite(variances).argmin()]
            raise InputError(f"column {name!r} is too large to square: change its unit")
        factors = unit_factors(variances, centres)
        return cls(
            features, centres, np.where(features.sources[:, 1] == _NUMBER, factors, factors > 0)
        )

    def apply(self, values: Floats, rows: Ints) -> Floats:
        """Shape (rows, features), from a table's values."""
        out = np.empty((len(self.centres), len(rows)))
        _encode(values, rows, self.features.sources, self.centres, self.factors, out)
        return out.T


@kernel(inner=True)
def _feature(value: float, category: int) -> float:
    return value if category == _NUMBER else 1.0 * (value == category)


@kernel()
def _moments(values: Floats, rows: Ints, sources: Ints, means: Floats, variances: Floats) -> None:
    for f in range(len(sources)):
        column, category = values[sources[f, 0]], sources[f, 1]
        # Measured from the first value, a constant cancels exactly and an offset costs no digits.
        first, count, total, squares = 0.0, 0, 0.0, 0.0
        for row in rows:
            if not math.isnan(column[row]):
                feature = _feature(column[row], category)
                first = first if count else feature
                count, total, squares = (
                    count + 1,
                    total + (feature - first),
                    squares + (feature - first) ** 2,
                )
        shift = total / max(count, 1)
        means[f], variances[f] = first + shift, abs(squares - total * shift) / max(count - 1, 1)


@kernel()
def _encode(
    values: Floats, rows: Ints, sources: Ints, centres: Floats, factors: Floats, out: Floats
) -> None:
    for f in range(len(sources)):
        column, category = values[sources[f, 0]], sources[f, 1]
        for i, row in enumerate(rows):
            feature = (_feature(column[row], category) - centres[f]) * factors[f]
            out[f, i] = 0.0 if math.isnan(column[row]) else feature
