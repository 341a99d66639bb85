"""Labelled rows as numbers, and reading their features."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyport import limits
from pyport.checks import Floats, Ints
from pyport.errors import InputError
from pyport.schema import MISSING, Column, Kind, Level, RawTable, Schema
from pyport.text import listing


@dataclass(frozen=True)
class Remarks:
    """What reading a table decided. What it left out matters most, so that is told first."""

    left_out: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)

    def in_order(self) -> list[str]:
        return self.left_out + self.others


@dataclass(frozen=True)
class Table:
    """Labelled rows."""

    schema: Schema
    values: Floats  # (columns, rows): a number or a category's code, NaN if missing.
    codes: Ints  # Each row's position in `classes`.

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def columns(self) -> list[Column]:
        """The feature columns."""
        return self.schema.columns

    @property
    def classes(self) -> list[Level]:
        """The classes, in the order of their codes."""
        return self.schema.classes

    def take(self, rows: Ints) -> "Table":
        """A copy of some of the rows."""
        return replace(self, values=self.values.take(rows, axis=1), codes=self.codes[rows])


class Features(NamedTuple):
    columns: list[Column]
    values: Floats


def read_features(raw: RawTable, kinds: dict[str, Kind], rows: Ints, remarks: Remarks) -> Features:
    """The columns of numbers and of categories that vary within `rows`."""
    names = [name for name, kind in kinds.items() if kind in (Kind.NUMBER, Kind.CATEGORY)]
    check_size(len(names), len(rows))
    is_number = np.array([kinds[name] is Kind.NUMBER for name in names], bool)
    columns = [Column(name, None) for name in names]
    numbers = raw.numbers(list(compress(names, is_number))).take(rows, axis=1)
    values = np.empty((len(names), len(rows)))
    values[is_number] = numbers
    for j in np.flatnonzero(~is_number):
        factor = raw.factor(names[j]).on(rows)
        what = f"categories are in column {names[j]!r}"
        remedy = "drop the column or group its values"
        limits.enforce(len(factor.levels), limits.CATEGORIES, what, remedy)
        columns[j] = Column(names[j], factor.levels)
        values[j] = np.where(factor.codes == MISSING, np.nan, factor.codes)
        remarks.others.extend(factor.remarks)

    varies = np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)
    if not varies.any():
        raise InputError(
            f"{raw.where} has no feature that varies: add one beside the label, or --keep "
            "a column that identifies rows or holds dates or text"
        )
    if varies.all():
        return Features(columns, values)
    constant = listing(compress(names, ~varies))
    remarks.left_out.append(f"Left out {constant}: empty, or the same in every row.")
    return Features(list(compress(columns, varies)), values[varies])


def check_size(columns: int, rows: int) -> None:
    """Raise InputError if the features would be too many to hold."""
    limits.enforce(columns, limits.FEATURES, "feature columns are in the table", "drop some")
    limits.enforce(rows * columns, limits.CELLS, "cells are in the table", "use fewer rows")


def digests(columns: Iterable[np.ndarray]) -> np.ndarray:
    """A hash of each row of these columns, which does not depend on their order."""
    first, *others = sorted(map(pd.util.hash_array, columns), key=np.sum)
    for hashes in others:
        first = first * np.uint64(1_000_003) + hashes
    return first


def as_argument(name: str) -> str:
    """A column's name as it would be typed after an option."""
    return name if name.isidentifier() else f'"{name}"'
