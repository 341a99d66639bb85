"""Tables of counts, in which one row stands for several."""

import re

import numpy as np
import pandas as pd

from pyport import limits
from pyport.checks import Bools, Floats, Ints
from pyport.errors import InputError
from pyport.schema import RawTable
from pyport.study.data.table import Table, as_argument, digests

_COUNT_NAME = re.compile(r"(?i)(f|freq|frequency|counts?|n|number)[\W_]?\d*")
_MOST_ROWS = 20_000_000  # A short file could otherwise ask for all the memory.


def read_counts(raw: RawTable, name: str | None) -> Ints:
    """The number of rows that each row stands for, which is 1 if no column says."""
    if name is None:
        return np.ones(len(raw), np.int64)
    [counts] = raw.numbers([name])
    if not _is_count(counts).all():
        raise InputError(
            f"{raw.place(name, int(_is_count(counts).argmin()))} is not a count: "
            "--counts needs a whole number from 0 up in every row"
        )
    if not counts.any():
        raise InputError(f"every count in column {name!r} of {raw.where} is 0: name another")
    total = sum(map(int, counts))
    limits.enforce(total, _MOST_ROWS, f"rows are counted in column {name!r}", "use a sample")
    return counts.astype(np.int64)


def check_for_counts(table: Table, kept: list[str]) -> None:
    """Raise InputError if the table is a cross-tabulation, whose counts would be a feature.

    There a column is named like a count, and most rows differ from another only in it and in class.
    """
    is_named = np.array([_COUNT_NAME.fullmatch(name) is not None for name in table.schema.names])
    for j in np.flatnonzero(is_named):
        column, cells = table.columns[j], table.values[j]
        if column.name in kept or column.categories is not None or is_named.all():
            continue
        classes = pd.Series(table.codes).groupby(digests(table.values[~is_named]))
        is_crossed = classes.transform("nunique") > 1
        if is_crossed.mean() >= 1 / 2 and _is_count(cells[~np.isnan(cells)]).all():
            word = as_argument(column.name)
            raise InputError(
                f"column {column.name!r} seems to count the cases that each row stands for: use "
                f"--counts {word} to make each row that many rows, or --keep {word} if it is "
                "a feature"
            )


def _is_count(values: Floats) -> Bools:
    return (values >= 0) & (np.floor(values) == values)
