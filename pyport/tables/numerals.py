"""Numbers as people write them: decimal commas, thousands marks, currency and per cent signs."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from pyport.columns import MISSING_NUMBER
from pyport.errors import InputError

_THOUSANDS = {".": ",", ",": "."}


def _pattern(mark: str) -> str:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{_THOUSANDS[mark]}][0-9]{{3}})+"
    digits = rf"(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    return rf"^[+-]?(?:[$€£]?(?:{digits})(?:[eE][+-]?[0-9]+)? ?[%€]?|(?i:inf|infinity))$"


def decimal_mark(cells: list[str], separator: str) -> str:
    """The decimal mark of a file, from a sample of its numbers."""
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


def plain_numerals(texts: pa.ChunkedArray, mark: str) -> pa.ChunkedArray | None:
    """The cells rewritten like -1234.5, or None if some cell is not a number."""
    for part in (texts[:100], texts):  # A column of words gives itself away at once.
        cells = pc.utf8_trim_whitespace(part)
        cells = pc.if_else(pc.is_in(cells, pa.array(MISSING_NUMBER)), None, cells)
        if not pc.all(pc.match_substring_regex(cells, _pattern(mark)), min_count=0).as_py():
            return None
    cells = pc.replace_substring_regex(cells, f"[{_THOUSANDS[mark]}$€£% ]", "")
    return pc.replace_substring(cells, mark, ".")
