"""Finding the way around a user's DataFrame."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from pyport.columns.spelling import (
    positions,
)
from pyport.errors import InputError
from pyport.text import listing


def as_frame(table: Any, where: str) -> pd.DataFrame:
    """A DataFrame, array or list of rows as a DataFrame with rows and distinct text names."""
    try:
        frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table)
    except (TypeError, ValueError):
        raise InputError(
            f"{where} must be a table, not {type(table).__name__}; pyport.read_table reads a file"
        ) from None
    if frame.empty:
        raise InputError(f"{where} has no rows")
    names = [str(name) for name in frame.columns.tolist()]
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise InputError(f"{where} has two columns named {repeated!r}: rename one")
    return frame if names == frame.columns.tolist() else frame.set_axis(names, axis=1)


def find_columns(frame: pd.DataFrame, wanted: Sequence[Any], where: str) -> list[str]:
    """The frame's own spelling of each wanted column name."""
    names = frame.columns.tolist()
    found = positions(wanted, names)
    uses = Counter(found)
    absent = [name for name, i in zip(wanted, found, strict=True) if i < 0 or uses[i] > 1]
    if absent:
        raise InputError(
            f"{where} has no column {listing(absent)}: use or add that name. "
            f"Its columns are {listing(names, 12)}"
        )
    return [names[i] for i in found]


def label_column(frame: pd.DataFrame, label: Any, ignored: Collection[str], where: str) -> str:
    """The column named `label`, or by default the last that is not ignored."""
    if label is not None:
        return find_columns(frame, [label], where)[0]
    names = frame.columns.tolist()
    return next((name for name in reversed(names) if name not in ignored), names[-1])


def cell(column: pd.Series, row: int, where: str) -> str:
    """The place of a cell, for a message. Rows count from 1, below the header."""
    return f"column {column.name!r}, row {row + 1} of {where}"
