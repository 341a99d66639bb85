"""Pooling rare categories, by their counts in the training rows alone."""

from dataclasses import dataclass

import numpy as np

from pyport.checks import Floats, Ints
from pyport.schema import Column

# A category is rare if it has a single row, or both fewer rows and a smaller share than these.
_FEW_ROWS = 5
_SMALL_SHARE = 0.01


@dataclass(frozen=True)
class Pooling:
    """New codes for the columns of categories that need them."""

    columns: list[Column]  # Every column, with its pool if it has one.
    category_counts: Ints
    recodings: dict[int, Floats]  # By column: the new code for each old one, and then for new ones.

    def apply(self, values: Floats) -> Floats:
        """Recode values of shape (columns, rows) in place, and return them."""
        for position, recoding in self.recodings.items():
            column = values[position]
            is_filled = ~np.isnan(column)
            column[is_filled] = recoding[column[is_filled].astype(np.int64)]
        return values


def learn_pooling(columns: list[Column], category_counts: Ints, values: Floats) -> Pooling:
    """Pool a column's rare categories if it has at least two, given its training `values`.

    A category with no training row joins the pool, or counts as missing if there is none.
    """
    rare_below = max(2, min(_FEW_ROWS, _SMALL_SHARE * values.shape[1]))
    columns, category_counts, recodings = list(columns), category_counts.copy(), {}
    for position in np.flatnonzero(category_counts).tolist():
        cells = values[position]
        codes = cells[~np.isnan(cells)].astype(np.int64)
        counts = np.bincount(codes, minlength=category_counts[position])
        is_rare = counts < rare_below
        if np.count_nonzero(counts[is_rare]) >= 2:
            columns[position], new_codes = columns[position].pool(is_rare)
            category_counts[position] = columns[position].count
            recodings[position] = np.append(new_codes, new_codes.max()).astype(float)
        else:
            same_codes = np.where(counts > 0, np.arange(len(counts)), np.nan)
            recodings[position] = np.append(same_codes, np.nan)
    return Pooling(columns, category_counts, recodings)
