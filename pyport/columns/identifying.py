"""Columns that name rows, and so must never become features."""

import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from pyport.columns.numeric import holds_numbers

_LIKE_ID = re.compile(
    r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^(index|idx|row[\W_]?(names?|num|number|no|id)?)$)|[a-z]I[dD]$"
)


def identifiers(frame: pd.DataFrame, keep: Collection[str] = ()) -> list[str]:
    """The columns that name rows rather than describe them."""

    def names_rows(name: str, dtype: Any) -> bool:
        if name == "X" == frame.columns[0]:  # R's name for row numbers that were saved twice.
            return bool(np.array_equal(frame[name], np.arange(1, len(frame) + 1)))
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
