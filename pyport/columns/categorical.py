"""Columns of labels or categories."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyport.checks import Ints
from pyport.columns.spelling import (
    MISSING,
    MISSING_TEXT,
    positions,
    spelling_key,
)
from pyport.text import listing

Level = bool | int | float | str


def levels(column: pd.Series) -> list[Level]:
    """The distinct values in sorted order, each in its most common spelling.

    Spellings stay apart where nothing else tells the values apart, as in AA, Aa and aa.
    """
    codes, values = _distinct(column)
    counts = np.bincount(codes + 1)[1:]
    by_count = [values[i] for i in np.argsort(counts) if values[i] not in MISSING_TEXT]
    merged = {spelling_key(value): value for value in by_count}
    kept = merged.values() if len(merged) > 1 else set(by_count)
    return sorted(kept, key=lambda value: (spelling_key(value), str(value)))


def spelling_remarks(column: pd.Series, known: Sequence[Level]) -> list[str]:
    """Say which spellings were taken for one of the `known` levels."""
    others = sorted({value for value in _distinct(column)[1] if value not in known}, key=str)
    merged = [
        (v, known[i]) for v, i in zip(others, positions(others, known), strict=True) if i >= 0
    ]
    if not merged:
        return []
    typed, taken = zip(*merged, strict=True)
    return [f"In column {column.name!r}, read {listing(typed, 4)} as {listing(taken, 4)}."]


def encode(column: pd.Series, known: Sequence[Level]) -> Ints:
    """Each cell's position among the `known` levels, or MISSING, or UNKNOWN."""
    codes, values = _distinct(column)
    found = zip(values, positions(values, known), strict=True)
    return np.array([*(MISSING if v in MISSING_TEXT else i for v, i in found), MISSING])[codes]


def _distinct(column: pd.Series) -> tuple[Ints, list[Level]]:
    codes, values = pd.factorize(column)
    return codes, [_plain(value) for value in values.tolist()]


def _plain(value: Any) -> Level:
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else value
    return value if isinstance(value, int) else str(value).strip()
