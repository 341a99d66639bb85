"""Columns that name rows, and so must never become features."""

import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from pyport.columns.numeric import holds_numbers

_LIKE_ID = re.compile(
    r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^(index|idx|row[\W_]?(names?|num|number|no|id)?)$)"
    r"|[a-z]I[dD]$|^Unnamed: \d|^$"
)
# A first column of one of these names is row numbers if it counts up from 0 or 1.
_LIKE_COUNTER = ("X", "V1", "#", "No", "No.", "Nr", "Obs")


def identifiers(frame: pd.DataFrame, keep: Collection[str] = ()) -> list[str]:
    """The columns that name rows rather than describe them."""

    def names_rows(name: str, dtype: Any) -> bool:
        if name in _LIKE_COUNTER and name == frame.columns[0] and min(frame.shape) > 2:
            rows = np.arange(len(frame))
            if np.array_equal(frame[name], rows) or np.array_equal(frame[name], rows + 1):
                return True
        named_so = _LIKE_ID.search(name) is not None
        if dtype.kind in "biuf" and not named_so:
            return False
        filled = frame[name].dropna()
        unique = len(filled) > 2 and filled.iloc[:1000].is_unique and filled.is_unique
        return unique and (named_so or not holds_numbers(filled))

    return [
        name for name, dtype in frame.dtypes.items() if name not in keep and names_rows(name, dtype)
    ]


def identifier_remarks(names: Iterable[str]) -> list[str]:
    return [f"Left out {name!r}: its values are unique, so it identifies rows." for name in names]
