"""What the columns of a user's DataFrame hold: numbers, categories or identifiers."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyport.checks import Bools, Floats, Ints
from pyport.errors import InputError

Level = bool | int | float | str

MISSING, UNKNOWN = -1, -2  # The codes of an empty cell, and of a value that is no known level.
MISSING_TEXT = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?")
MISSING_NUMBER = (*MISSING_TEXT, "na", "Na", "NAN", "-", ".")
GROUPING = " '\u00a0\u202f\u2019"  # Spaces and apostrophes, which only ever mark thousands.


def numeral(digits: str) -> str:
    """A pattern for a number with these digits, and any sign, exponent, currency or per cent."""
    return f"[+\u2212-]?(?:[$€£]?(?:{digits})(?:[eE][+-]?[0-9]+)?[ \u00a0]?[%€]?|(?i:inf|infinity))"


LIKE_NUMBER = numeral(f"[0-9](?:[0-9.,]|[{GROUPING}][0-9]{{3}})*|[.,][0-9]+")
_LIKE_ID = re.compile(
    r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^(index|idx|row[\W_]?(names?|num|number|no|id)?)$)|[a-z]I[dD]$"
)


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


def listing(values: Iterable[Any], most: int = 8) -> str:
    shown = [repr(value[:40] if isinstance(value, str) else value) for value in values]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def _key(value: Any) -> tuple[bool, Any]:
    """What a value is, however it is spelt. Keys sort numbers first, then text."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split()).casefold()
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text):
        return False, float(text)
    return True, text


def positions(wanted: Iterable[Any], among: Sequence[Any]) -> list[int]:
    """Where each wanted value stands, allowing for spaces and case, or UNKNOWN."""
    exact = {value: i for i, value in enumerate(among)}
    values = list(wanted)
    loose: dict[Any, int] = {}
    if not all(value in exact for value in values):
        for i, key in enumerate(map(_key, among)):
            loose[key] = UNKNOWN if key in loose else i
    return [exact[v] if v in exact else loose.get(_key(v), UNKNOWN) for v in values]


def find_columns(frame: pd.DataFrame, wanted: Sequence[Any], where: str) -> list[str]:
    """The frame's own spelling of each wanted column name."""
    names = frame.columns.tolist()
    found = positions(wanted, names)
    absent = [name for name, i in zip(wanted, found, strict=True) if i < 0 or found.count(i) > 1]
    if absent:
        raise InputError(
            f"{where} has no column {listing(absent)}: use or add that name. "
            f"Its columns are {listing(names, 12)}"
        )
    return [names[i] for i in found]


def cell(column: pd.Series, row: int, where: str) -> str:
    """The place of a cell, for a message. Rows count from 1, below the header."""
    return f"column {column.name!r}, row {row + 1} of {where}"


def _distinct_texts(column: pd.Series) -> tuple[Ints, pd.Series, Bools]:
    """Codes into the distinct texts, those texts, and which of them look like numbers."""
    codes, values = pd.factorize(column.astype("string").str.strip())
    texts = pd.Series(values)
    codes[np.isin(codes, np.flatnonzero(texts.isin(MISSING_NUMBER)))] = MISSING
    return codes, texts, texts.str.fullmatch(LIKE_NUMBER).to_numpy(bool)


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column is meant as numbers, even if a few of its cells are mistyped."""
    if column.dtype.kind in "iuf":
        return True
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    codes, texts, numeric = _distinct_texts(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(texts))
    odd = counts[~numeric & (counts > 0)]
    rare = odd.sum() <= max(2, counts.sum() / 100) or len(odd) < len(texts) / 10
    measured = texts[numeric].str.contains(r"[.,][0-9]").sum() > len(texts) / 3
    return bool(counts[numeric].sum() > odd.sum() and (rare or measured))


def numbers(column: pd.Series, where: str) -> Floats:
    """The column's finite numbers, with NaN where a cell is empty."""
    if column.dtype.kind in "biuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        values = _typed_numbers(column, where)
    if np.isinf(values).any():
        row = int(np.isinf(values).argmax())
        raise InputError(f"{cell(column, row, where)} is infinite: correct it or remove the row")
    return values


def _typed_numbers(column: pd.Series, where: str) -> Floats:
    codes, texts, numeric = _distinct_texts(column)
    plain = texts.str.fullmatch(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?").to_numpy(
        bool
    )
    for readable in (numeric, plain):  # Blame a word before a number with an odd decimal mark.
        unreadable = np.flatnonzero((codes >= 0) & ~np.append(readable, True)[codes])
        if len(unreadable):
            row = unreadable[0]
            raise InputError(
                f"{cell(column, row, where)} holds {listing([texts[codes[row]]])}, which is not a "
                "plain number: correct the cell, or leave the column out"
            )
    values = np.full(len(texts) + 1, np.nan)
    values[:-1][plain] = [float(text) for text in texts[plain]]
    return values[codes]


def _plain(value: Any) -> Level:
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else value
    return value if isinstance(value, int) else str(value).strip()


def _distinct(column: pd.Series) -> tuple[Ints, list[Level]]:
    codes, values = pd.factorize(column)
    return codes, [_plain(value) for value in values.tolist()]


def levels(column: pd.Series) -> list[Level]:
    """The distinct values in sorted order, each in its most common spelling.

    Spellings stay apart where nothing else tells the values apart, as in AA, Aa and aa.
    """
    codes, values = _distinct(column)
    counts = np.bincount(codes + 1)[1:]
    by_count = [values[i] for i in np.argsort(counts) if values[i] not in MISSING_TEXT]
    merged = {_key(value): value for value in by_count}
    kept = merged.values() if len(merged) > 1 else set(by_count)
    return sorted(kept, key=lambda value: (_key(value), str(value)))


def encode(column: pd.Series, known: Sequence[Level]) -> Ints:
    """Each cell's position among the `known` levels, or MISSING, or UNKNOWN."""
    codes, values = _distinct(column)
    found = zip(values, positions(values, known), strict=True)
    return np.array([*(MISSING if v in MISSING_TEXT else i for v, i in found), MISSING])[codes]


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


def label_column(frame: pd.DataFrame, label: Any, ignored: Collection[str], where: str) -> str:
    """The column named `label`, or by default the last that is not ignored."""
    if label is not None:
        return find_columns(frame, [label], where)[0]
    names = frame.columns.tolist()
    return next((name for name in reversed(names) if name not in ignored), names[-1])
