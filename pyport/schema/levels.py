"""The distinct values of labels and categories, and which spellings are one value."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from pyport.checks import Bools, Ints
from pyport.errors import InputError
from pyport.tables.number_format import (
    EXACT_DIGITS,
    MISSING_NUMBER,
    MISSING_TEXT,
    standard_spelling,
    value_of,
)
from pyport.text import listing

Level = bool | int | float | str
_Key = TypeVar("_Key")

# How cells are matched to levels. Letter case means nothing under "merge", and tells values apart
# under "keep", while "auto" decides from the values. "frame" is "auto" for a DataFrame's levels,
# whose numbers have no spelling, and so match by value. "by-value" ignores case, and takes any 007
# or 7% for 7.
Spellings = Literal["auto", "merge", "keep", "frame", "by-value"]

# The codes of an empty cell, of a value that is no known level, and of a number that is several.
MISSING, UNKNOWN, AMBIGUOUS = -1, -2, -3

_SHORT_WORDS = frozenset(["no", "ok", "ja", "si", "sí", "on", "up"])
_ANSWERS = ({"y", "n", "yes", "no"}, {"t", "f", "true", "false"}, {"m", "f", "male", "female"})
_COMMON_SHARE = 0.25  # A spelling that is this frequent beside the commonest is no slip.


@dataclass(frozen=True)
class Distinct:
    """A column as its different values, before any are merged."""

    values: list[Level]
    codes: Ints  # Each row's position in `values`, or MISSING.
    typed: bool = False  # The values are a file's text, some of which may spell numbers.
    ordered: bool = False  # The user chose their order.
    exact: bool = False  # The user ranked them, so their case is no slip.

    def counts(self) -> list[int]:
        """The number of rows that have each value."""
        return code_counts(self.codes, len(self.values)).tolist()


@dataclass(frozen=True)
class Factor:
    """A column as levels, and each row's position among them or MISSING."""

    levels: list[Level]
    codes: Ints
    remarks: list[str]

    def on(self, rows: Bools | Ints | slice) -> "Factor":
        """Some of the rows, with the levels that occur in them."""
        codes = self.codes[rows]
        used = np.flatnonzero(code_counts(codes, len(self.levels)))
        recode = np.full(len(self.levels) + 1, MISSING)
        recode[used] = np.arange(len(used))
        return Factor([self.levels[k] for k in used], recode[codes], self.remarks)


def code_counts(codes: Ints, levels: int) -> Ints:
    """How many rows have each code from 0 up. Those that are MISSING are not counted."""
    return np.bincount(codes - MISSING, minlength=levels + 1)[1:]


def recoded(codes: Ints, new_codes: Iterable[int]) -> Ints:
    """Each code k replaced by the k-th of `new_codes`. MISSING indexes the last, and so stays."""
    return np.array([*new_codes, MISSING])[codes]


def as_factor(column: Distinct, name: str, spellings: Spellings) -> Factor:
    """Merge the spellings of each value into the commonest of them, and sort the values."""
    values, counts = column.values, column.counts()
    keys, doubtful = _keys(column, spellings)
    if doubtful:
        raise InputError(
            f"column {name!r} holds {listing(sorted(doubtful))}, which may be one value or "
            "several: use --spellings merge if case means nothing, or --spellings keep"
        )
    present = list(keys)

    commonest: dict[str, int] = {}
    for i in sorted(present, key=lambda i: (-counts[i], str(values[i]))):
        commonest.setdefault(keys[i], i)
    chosen = sorted(commonest.values(), key=lambda i: i if column.ordered else sort_key(values[i]))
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


def identity_codes(column: Distinct, spellings: Spellings) -> Ints:
    """Codes that are equal where `as_factor`'s are, in the order of the column's values.

    Where case leaves a doubt, values are one, since to split a subject in two would leak.
    """
    keys, _ = _keys(column, spellings)
    code_of_key: dict[str, int] = {}
    recode = np.full(len(column.values) + 1, MISSING)
    recode[list(keys)] = [code_of_key.setdefault(key, len(code_of_key)) for key in keys.values()]
    return recode[column.codes]


class _Keys(NamedTuple):
    by_position: dict[int, str]  # For each value that occurs and is not missing.
    doubtful: list[str]  # Spellings that were merged, but might be different values.


def _keys(column: Distinct, spellings: Spellings) -> _Keys:
    """The one rule for when two cells are the same value: when they have the same key."""
    counts = column.counts()
    has_marks = not MISSING_NUMBER.isdisjoint(column.values)
    missing = _missing_marks(column.values) if has_marks else frozenset()
    forms = {
        i: normal_form(value)
        for i, value in enumerate(column.values)
        if counts[i] and value not in missing
    }
    folded = {i: form.casefold() for i, form in forms.items()}
    words = set(folded.values())
    if spellings == "keep" or column.exact or len(words) == len(set(forms.values())):
        return _Keys(forms, [])
    if spellings != "auto":
        return _Keys(folded, [])

    by_case: dict[str, Counter[str]] = defaultdict(Counter)
    for i, form in forms.items():
        by_case[folded[i]][form] += counts[i]
    varied = [spelt for spelt in by_case.values() if len(spelt) > 1]
    doubtful = [spelt for spelt in varied if not _is_one_word(spelt, words)]
    if not doubtful:
        return _Keys(folded, [])
    # With one word, as in AA, Aa and aa, nothing else tells the values apart.
    if len(words) == 1 or sum(map(_is_deliberate, doubtful)) >= 2:
        return _Keys(forms, [])
    return _Keys(folded, list(doubtful[0]))


def positions(values: Iterable[Level], known: Sequence[Level], spellings: Spellings) -> list[int]:
    """Where each value stands among the known levels, or MISSING, UNKNOWN or AMBIGUOUS.

    Each answer depends on that value and the levels alone.
    """
    exact = {level: k for k, level in enumerate(known)}
    values = list(values)
    if all(value in exact for value in values):
        return [exact[value] for value in values]

    printed = {str(level): k for k, level in enumerate(known)}
    missing = _missing_marks(known)
    by_form = _unique_positions(normal_form(level) for level in known)
    by_case = _unique_positions(normal_form(level).casefold() for level in known)
    by_number = _unique_positions(_number(level) for level in known)
    is_guessed = spellings in ("auto", "frame")
    case_matters = spellings == "keep" or (is_guessed and len(by_case) < len(by_form))

    def position(value: Level) -> int:
        number, is_text = _number(value), isinstance(value, str)
        by_value = UNKNOWN if number is None else by_number.get(number, UNKNOWN)
        if by_value == AMBIGUOUS and not is_text and spellings != "by-value":
            return AMBIGUOUS  # 1.1 may have been typed as 1.10.
        if str(value) in printed:
            return printed[str(value)]
        if value in missing:
            return MISSING
        form = normal_form(value)
        if form in by_form:
            return max(by_form[form], UNKNOWN)
        k = by_case.get(form.casefold(), UNKNOWN)
        may_fold = k >= 0 and not case_matters
        if may_fold and (not is_guessed or _is_one_word([form, normal_form(known[k])], by_case)):
            return k
        if by_value < 0:
            return UNKNOWN
        is_frames_number = spellings == "frame" and not isinstance(known[by_value], str)
        return by_value if not is_text or is_frames_number or spellings == "by-value" else UNKNOWN

    return [position(value) for value in values]


def find_levels(wanted: Iterable[object], levels: Sequence[Level]) -> list[int]:
    """The position of each class or column that a user names, or UNKNOWN.

    Any spelling will do that fits only one.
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


def _unique_positions(keys: Iterable[_Key]) -> dict[_Key, int]:
    """Each key's position, or AMBIGUOUS if it stands twice."""
    found: dict[_Key, int] = {}
    for k, key in enumerate(keys):
        found[key] = AMBIGUOUS if key in found else k
    return found


def _missing_marks(values: Sequence[Level]) -> frozenset[str]:
    """A dash or a point is a value among text, and a missing one among numbers."""
    others = [value for value in values if value not in MISSING_NUMBER]
    if others and all(_number(value) is not None for value in others):
        return MISSING_NUMBER
    return MISSING_TEXT


def _number(value: Level) -> float | None:
    return value_of(value) if isinstance(value, str) else float(value)


def normal_form(value: Level) -> str:
    """Without the differences that never carry meaning: spaces, Unicode forms, +1, 1.0 and 1,5."""
    return standard_spelling(" ".join(unicodedata.normalize("NFKC", str(value)).split()))


def sort_key(value: Level) -> tuple[float, str, str]:
    """Numbers by size, then text by the alphabet."""
    number = _number(value)
    return np.inf if number is None else number, str(value).casefold(), str(value)


def _is_one_word(spellings: Collection[str], column: Collection[str]) -> bool:
    """Whether these are words as people type them, such as yes, Yes and YES, and not codes."""
    for word in re.findall(r"[^\W\d_]+", " ".join(spellings)):
        if word not in (word.lower(), word.upper(), word.capitalize()):
            return False
    folded = next(iter(spellings)).casefold()
    if len(folded) == 1:
        initials = {value for value in column if len(value) == 1}
        return any(initials <= kin and sum(word in column for word in kin) > 1 for kin in _ANSWERS)
    letters = "".join(filter(str.isalpha, folded))
    is_genotype = re.fullmatch(r"((.)\2+)+", letters) is not None
    return folded in _SHORT_WORDS or (len(letters) >= 3 and not is_genotype)


def _is_deliberate(counts: dict[str, int]) -> bool:
    """Whether a capital stands inside one spelling, as in hId, and every spelling is common."""
    inner_capital = any(re.search(r"[a-z][A-Z]", text) for text in counts)
    return inner_capital and min(counts.values()) >= _COMMON_SHARE * max(counts.values())


def _as_numbers_if_lossless(texts: list[Level]) -> list[Level]:
    """Numbers, if Python prints every one of them just as it was typed."""
    numbers: list[Level] = []
    for text in map(str, texts):
        value = value_of(text)
        if value is None or not abs(value) < 10**EXACT_DIGITS:
            return texts
        if text == str(int(value)):
            numbers.append(int(value))
        elif text == str(value):
            numbers.append(value)
        else:
            return texts
    return numbers
