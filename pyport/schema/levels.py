"""The distinct values of labels and categories, and which spellings are one value."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pyport.checks import Bools, Ints
from pyport.errors import InputError
from pyport.tables.numerals import MISSING_NUMBER, MISSING_TEXT, value_of
from pyport.text import listing

Level = bool | int | float | str

# Whether letter case tells values apart. "auto" decides from the values. "by-value" is how
# version 1 of the model file matched: it ignores case, and takes 007 and 7% for 7.
Spellings = Literal["auto", "merge", "keep", "by-value"]

MISSING, UNKNOWN = -1, -2  # The codes of an empty cell, and of a value that is no known level.

_SHORT_WORDS = frozenset(["no", "ok", "ja", "si", "sí", "on", "up"])
_INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"})
_SIMPLE_NUMBER = re.compile(  # Three digits after the mark may be thousands, so they don't count.
    r"(?:\+|(?P<minus>[\u2212-]))?(?P<whole>[0-9]+)(?:[.,](?P<fraction>[0-9]{1,2}|[0-9]{4,}))?"
)
_COMMON_SHARE = 0.25  # A spelling that is this frequent beside the commonest is no slip.
_EXACT_DIGITS = 15  # A whole number of more digits may not survive floating point.


@dataclass(frozen=True)
class Distinct:
    """A column as its different values, before any are merged."""

    values: list[Level]
    codes: Ints  # Each row's position in `values`, or MISSING.
    typed: bool = False  # The values are a file's text, some of which may spell numbers.
    ordered: bool = False  # The user chose their order.


@dataclass(frozen=True)
class Factor:
    """A column as levels, and each row's position among them or MISSING."""

    levels: list[Level]
    codes: Ints
    remarks: list[str]

    def on(self, rows: Bools | Ints | slice) -> "Factor":
        """Some of the rows, with the levels that occur in them."""
        codes = self.codes[rows]
        used = np.flatnonzero(np.bincount(codes + 1, minlength=1)[1:])
        recode = np.full(len(self.levels) + 1, MISSING)
        recode[used] = np.arange(len(used))
        return Factor([self.levels[k] for k in used], recode[codes], self.remarks)


def as_factor(column: Distinct, name: str, spellings: Spellings) -> Factor:
    """Merge the spellings of each value into the commonest of them, and sort the values."""
    values = column.values
    counts = np.bincount(column.codes + 1, minlength=len(values) + 1)[1:].tolist()
    missing = _missing_marks(values)
    present = [i for i, value in enumerate(values) if counts[i] and value not in missing]

    keys = {i: _normal_form(values[i]) for i in present}
    by_case: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for i, key in keys.items():
        by_case[key.casefold()][key] += counts[i]
    if _ignores_case(by_case, name, spellings):
        keys = {i: key.casefold() for i, key in keys.items()}

    commonest: dict[str, int] = {}
    for i in sorted(present, key=lambda i: (-counts[i], str(values[i]))):
        commonest.setdefault(keys[i], i)
    chosen = sorted(commonest.values(), key=lambda i: i if column.ordered else _order(values[i]))
    position = {keys[i]: k for k, i in enumerate(chosen)}
    recode = np.full(len(values) + 1, MISSING)
    recode[present] = [position[keys[i]] for i in present]

    remarks = []
    merged = sorted((i for i in present if commonest[keys[i]] != i), key=lambda i: str(values[i]))
    if merged:
        typed = listing([values[i] for i in merged], 4)
        taken = listing([values[commonest[keys[i]]] for i in merged], 4)
        remarks.append(f"In column {name!r}, read {typed} as {taken}.")
    levels = [values[i] for i in chosen]
    if column.typed:
        levels = _as_numbers_if_lossless(levels)
    return Factor(levels, recode[column.codes], remarks)


def positions(values: Iterable[Level], known: Sequence[Level], spellings: Spellings) -> list[int]:
    """Where each value stands among the known levels, or MISSING, or UNKNOWN.

    Each answer depends on that value and the levels alone.
    """
    exact = {str(level): k for k, level in enumerate(known)}
    values = list(values)
    if all(str(value) in exact for value in values):
        return [exact[str(value)] for value in values]

    missing = _missing_marks(known)
    by_form = _unique_positions(_normal_form(level) for level in known)
    by_case = _unique_positions(_normal_form(level).casefold() for level in known)
    by_number = _unique_positions(_number(level) for level in known)
    case_matters = spellings == "keep" or (spellings == "auto" and len(by_case) < len(by_form))

    def position(value: Level) -> int:
        if str(value) in exact:
            return exact[str(value)]
        if value in missing:
            return MISSING
        form = _normal_form(value)
        if form in by_form:
            return by_form[form]
        k = by_case.get(form.casefold(), UNKNOWN)
        if k >= 0 and not case_matters:
            pair = [form, _normal_form(known[k])]
            if spellings != "auto" or _is_one_word(pair, set(by_case)):
                return k
        number = _number(value)
        if number is not None and (spellings == "by-value" or not isinstance(value, str)):
            return by_number.get(number, UNKNOWN)
        return UNKNOWN

    return [position(value) for value in values]


def find_levels(wanted: Iterable[object], levels: Sequence[Level]) -> list[int]:
    """The position of each class or column that a user names, in any spelling that fits only one.

    Parameters
    ----------
    wanted : iterable
        The names, as text or numbers.
    levels : sequence
        The levels or the column names to look among.

    Returns
    -------
    list of int
        A position for each name, or UNKNOWN.
    """
    found = positions(map(as_level, wanted), levels, "by-value")
    return [k if k >= 0 else UNKNOWN for k in found]


def as_level(value: object) -> Level:
    """A DataFrame's cell as a plain value that JSON can hold."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float) and np.isfinite(value):
        return int(value) if value.is_integer() else value
    return value if isinstance(value, int) else str(value).strip()


def _unique_positions(keys: Iterable[object]) -> dict[object, int]:
    """Each key's position, or UNKNOWN if it stands twice."""
    found: dict[object, int] = {}
    for k, key in enumerate(keys):
        found[key] = UNKNOWN if key in found else k
    return found


def _missing_marks(values: Sequence[Level]) -> frozenset[str]:
    """A dash or a point is a value among text, and a missing one among numbers."""
    others = [value for value in values if value not in MISSING_NUMBER]
    if others and all(_number(value) is not None for value in others):
        return MISSING_NUMBER
    return MISSING_TEXT


def _number(value: Level) -> float | None:
    return value_of(value) if isinstance(value, str) else float(value)


def _normal_form(value: Level) -> str:
    """Without the differences that never carry meaning: spaces, Unicode forms, +1, 1.0 and 1,5."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split())
    number = _SIMPLE_NUMBER.fullmatch(text)
    if number is None:
        return text
    sign = "-" if number["minus"] else ""
    fraction = number["fraction"] or ""
    if not fraction.strip("0"):
        return sign + number["whole"]
    return f"{sign}{number['whole']}.{fraction}"


def _order(value: Level) -> tuple[float, str, str]:
    """Numbers by size, then text by the alphabet."""
    number = _number(value)
    return np.inf if number is None else number, str(value).casefold(), str(value)


def _ignores_case(by_case: dict[str, dict[str, int]], name: str, spellings: Spellings) -> bool:
    """Whether values that differ only in case are one. `by_case` counts each value's spellings."""
    if spellings != "auto":
        return spellings != "keep"
    varied = [counts for counts in by_case.values() if len(counts) > 1]
    values = set(by_case)
    doubtful = [counts for counts in varied if not _is_one_word(list(counts), values)]
    if not doubtful:
        return True
    if len(by_case) == 1:  # Nothing else tells the values apart, as with AA, Aa and aa.
        return False
    if sum(map(_is_deliberate, doubtful)) >= 2:
        return False
    raise InputError(
        f"column {name!r} holds {listing(sorted(doubtful[0]))}, which may be one value or "
        "several: use --spellings merge if case means nothing, or --spellings keep"
    )


def _is_one_word(spellings: list[str], column: set[object] | set[str]) -> bool:
    """Whether these are a word as people type it, such as yes, Yes and YES, and not codes."""
    folded = spellings[0].casefold()
    for text in spellings:
        if text not in (text.lower(), text.upper(), text.capitalize(), text.title()):
            return False
    if folded in _SHORT_WORDS or column in _INITIALS:
        return True
    letters = "".join(filter(str.isalpha, folded))
    is_genotype = re.fullmatch(r"((.)\2+)+", letters) is not None
    return len(letters) >= 3 and not is_genotype


def _is_deliberate(counts: dict[str, int]) -> bool:
    """Whether a capital stands inside one spelling, as in hId, and every spelling is common."""
    inner_capital = any(re.search(r"[a-z][A-Z]", text) for text in counts)
    return inner_capital and min(counts.values()) >= _COMMON_SHARE * max(counts.values())


def _as_numbers_if_lossless(texts: list[Level]) -> list[Level]:
    """Numbers, if Python prints every one of them just as it was typed."""
    numbers: list[Level] = []
    for text in map(str, texts):
        value = value_of(text)
        if value is None or not abs(value) < 10**_EXACT_DIGITS:
            return texts
        if text == str(int(value)):
            numbers.append(int(value))
        elif text == str(value):
            numbers.append(value)
        else:
            return texts
    return numbers
