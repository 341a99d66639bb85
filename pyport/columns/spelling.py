"""Matching names and labels however they are spelt, and what spells a missing value."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

MISSING, UNKNOWN = -1, -2  # The codes of an empty cell, and of a value that is no known level.
MISSING_TEXT = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?")
MISSING_NUMBER = (*MISSING_TEXT, "na", "Na", "NAN", "-", ".")


def spelling_key(value: Any) -> tuple[bool, Any]:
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
        for i, key in enumerate(map(spelling_key, among)):
            loose[key] = UNKNOWN if key in loose else i
    return [exact[v] if v in exact else loose.get(spelling_key(v), UNKNOWN) for v in values]
