"""From cells to words, or to numbers with decimal commas, thousands marks, currency or per cent."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyport.columns.numeric import GROUPING, numeral
from pyport.columns.spelling import MISSING_NUMBER, MISSING_TEXT
from pyport.errors import InputError

_THOUSANDS = {".": "," + GROUPING, ",": "." + GROUPING}


def _pattern(mark: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{_THOUSANDS[mark]}][0-9]{{3}})+"
    return "^(?:" + numeral(rf"(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+") + ")$"


def decimal_marks(cells: list[str], separator: str) -> str:
    """The decimal mark of a file, from a sample of its numbers, or two to try in turn."""
    if not any("," in cell for cell in cells):
        return ".," if separator == ";" and not any("." in cell for cell in cells) else "."
    point, comma = (set(filter(re.compile(_pattern(mark)).match, cells)) for mark in ".,")
    if point != comma:
        return "." if len(point) > len(comma) else ","
    either = next((cell for cell in cells if cell in comma and "," in cell), None)
    if either is None:
        return "."
    if separator != ";":
        raise InputError(
            f"the comma in {either!r} could mark decimals or thousands: "
            "save the numbers with a decimal point and no thousands mark"
        )
    return ","


def values(cells: pa.ChunkedArray, marks: str) -> Any:
    """A column as whole numbers, or else as numbers, or else as text."""
    doubles = _doubles(cells, marks)
    if doubles is None:
        return _words(cells)
    numbers = np.require(doubles.to_numpy(), requirements="W")
    for part in (numbers[:100], numbers):
        if not ((np.abs(part) <= 2**53) & (part == np.rint(part))).all():
            return numbers
    return numbers.astype(np.int64)


def number_texts(texts: pa.ChunkedArray, marks: str) -> pd.Series:
    numerals = texts if _cast(texts, marks) is not None else _plain_numerals(texts, marks[-1])
    return _words(texts if numerals is None else numerals)


def _doubles(cells: pa.ChunkedArray, marks: str) -> pa.ChunkedArray | None:
    if (doubles := _cast(cells, marks)) is not None:
        return doubles
    numerals = _plain_numerals(cells, marks[-1])
    return None if numerals is None else numerals.cast(pa.float64())


def _cast(cells: pa.ChunkedArray, marks: str) -> pa.ChunkedArray | None:
    """The numbers, if they are already plain."""
    if "." in marks:
        with suppress(pa.ArrowInvalid):
            cells[:100].cast(pa.float64())  # A failing cast is slow: try a few cells first.
            return cells.cast(pa.float64())
    return None


def _words(texts: pa.ChunkedArray) -> pd.Series:
    words = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.is_in(words, pa.array(MISSING_TEXT)), None, words).to_pandas()


def _plain_numerals(texts: pa.ChunkedArray, mark: str) -> pa.ChunkedArray | None:
    """The cells rewritten like -1234.5, or None if some cell is not a number."""
    for part in (texts[:100], texts):  # A column of words gives itself away at once.
        cells = pc.utf8_trim_whitespace(part)
        cells = pc.if_else(pc.is_in(cells, pa.array(MISSING_NUMBER)), None, cells)
        if not pc.all(pc.match_substring_regex(cells, _pattern(mark)), min_count=0).as_py():
            return None
    cells = pc.replace_substring_regex(cells, f"[{_THOUSANDS[mark]}$€£%]", "")
    return pc.replace_substring(pc.replace_substring(cells, "\u2212", "-"), mark, ".")
