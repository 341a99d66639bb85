"""Deciding what each column holds."""

import re
from collections.abc import Collection, Iterable
from enum import Enum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyport.checks import Bools, Floats, Ints
from pyport.schema.levels import code_counts
from pyport.schema.numbers import MISSING_NUMBERS
from pyport.schema.raw import RawTable, distinct_texts
from pyport.tables.number_format import ANY_NUMBER, FRACTION, is_number


class Kind(Enum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"  # Or a time of day.
    IDENTIFIER = "identifier"  # It names rows or subjects.
    TEXT = "text"  # Most of its cells differ, as tickets and remarks do.


_PERSON = "subject|subj|participant|patient|respondent"
_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]"
    rf"|^({_PERSON}|user|customer|client|sample|record|case)[\W_]?(id|no|nr|num|number)\.?$)"
    r"|[a-z]I[dD]$"
)
_PERSON_NAME = re.compile(f"(?i)^({_PERSON})$")  # With few values, "patient" is yes or no.
_FEWEST_PERSONS = 10
_ROW_NUMBER_NAME = re.compile(
    r"(?i:^(index|idx|row[\W_]?(names?|num|number|no|id)?)$)|^Unnamed: \d"
)
# A first column of one of these names is row numbers if it counts up from 0 or 1. So is
# any such column whose name runs into "id", as PASSENGERID does.
_COUNTER_NAMES = ("X", "V1", "#", "No", "No.", "Nr", "Obs")

_FEW_TEXTS = 50
_FEWEST_UNIQUE = 3  # With fewer rows, values differ by chance.
_MOST_CATEGORIES_OF_TEXT = 20  # So few are categories, however short the table.

# A column is numbers with some typos if its words are this rare, or this few.
_TYPO_CELLS, _TYPO_SHARE = 2, 0.01
_DISTINCT_WORD_SHARE = 0.1
_MEASURED_SHARE = 1 / 3  # So is a column of which so many different values have decimals.

_MONTH = (
    "(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|märz?|apr(?:il)?|ma[iy]|ju[nl][eiy]?|aug(?:ust)?"
    "|sept?(?:ember)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)\\.?"
)
_DAY, _YEAR = "[0-3]?[0-9]", "(?:1[6-9]|2[0-1])[0-9]{2}"
_DATE = "|".join(
    [
        f"{_YEAR}[-/.][01]?[0-9][-/.]{_DAY}",
        f"{_DAY}[-/.] ?{_DAY}[-/.] ?{_YEAR}",
        f"{_DAY}/{_DAY}/[0-9]{{2}}",
        "[0-3][0-9][-.][0-3][0-9][-.][0-9]{2}",
        f"{_DAY}(?:st|nd|rd|th|\\.)?[- /]?{_MONTH}(?:[- /,]*[0-9]{{2,4}})?",
        f"{_MONTH} {_DAY}(?:st|nd|rd|th)?,? {_YEAR}",
        f"{_MONTH}[- ][0-9]{{2,4}}",
        f"{_YEAR}-[01][0-9]",
        f"[01]?[0-9]/{_YEAR}",
    ]
)
_TIME = (
    "[0-9]{1,2}:[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]+)?)?"
    "(?: ?[ap]\\.?m\\.?)?(?: ?(?:z|utc|gmt|[+-][0-9:]{2,5}))?"
)
_WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DATE_OR_TIME = f"(?i)^(?:{_WEEKDAY}(?:{_DATE})(?:(?:t|,? +){_TIME})?|{_TIME})$"
_DATE_SHARE = 0.8  # Of the filled cells. The others may say "unknown".


def kinds(raw: RawTable) -> dict[str, Kind]:
    """The kind of each column, from its name and all its cells."""
    found = {}
    for j, name in enumerate(raw.names):
        found[name] = Kind.IDENTIFIER if _is_identifier(raw, j) else content_kind(raw, j)
    return found


def content_kind(raw: RawTable, j: int) -> Kind:
    """The kind of column `j` by its cells alone."""
    name = raw.names[j]
    if (declared := raw.declared_kind(name)) is not None:
        return Kind(declared)
    if raw.is_plain(name):
        return Kind.NUMBER

    texts, codes = distinct_texts(raw.words(name))
    counts = code_counts(codes, len(texts))
    filled = counts.sum()
    if _holds_numbers(texts, counts):
        return Kind.NUMBER
    if counts[_matching(texts, _DATE_OR_TIME)].sum() > _DATE_SHARE * filled:
        return Kind.DATE
    if len(texts) == filled >= _FEWEST_UNIQUE:
        return Kind.IDENTIFIER
    if len(texts) > max(filled / 2, _MOST_CATEGORIES_OF_TEXT):
        return Kind.TEXT
    return Kind.CATEGORY


def named_like_identifier(name: str) -> bool:
    """Whether a column's name alone says that it identifies rows or subjects."""
    patterns = (_IDENTIFIER_NAME, _PERSON_NAME, _ROW_NUMBER_NAME)
    return any(pattern.search(name) for pattern in patterns)


def is_identifying(raw: RawTable, name: str) -> bool:
    """Whether a column that a model does not use is named like an identifier, or is unique text."""
    if named_like_identifier(name):
        return True
    words = raw.words(name).drop_null()
    if len(words) < _FEWEST_UNIQUE or is_number(words[0].as_py()):
        return False
    return is_unique(raw.identities(name))


def row_identifiers(raw: RawTable, keep: Collection[str] = ()) -> list[str]:
    """The columns, other than those to `keep`, that give each row a name of its own."""
    return [
        name
        for name, kind in kinds(raw).items()
        if name not in keep
        and kind in (Kind.IDENTIFIER, Kind.DATE)
        and is_unique(raw.identities(name))
    ]


def identifier_remarks(names: Iterable[str]) -> list[str]:
    """A remark for each column that was left out because it names rows."""
    return [f"Left out {name!r}: its values are unique, so it identifies rows." for name in names]


def is_unique(codes: Ints) -> bool:
    """Whether the result of `RawTable.identities` has enough values, and none of them twice."""
    filled = np.count_nonzero(codes >= 0)
    return bool(filled >= _FEWEST_UNIQUE and codes.max() + 1 == filled)


def _is_identifier(raw: RawTable, j: int) -> bool:
    """Whether a column is an identifier by its name, as far as its values bear that out."""
    name = raw.names[j]
    if _IDENTIFIER_NAME.search(name):
        return True
    if _PERSON_NAME.search(name):
        codes = raw.identities(name)
        return bool(codes.max() + 1 >= _FEWEST_PERSONS) or is_unique(codes)
    if not name or _ROW_NUMBER_NAME.search(name):
        return is_unique(raw.identities(name))
    is_counter = name.lower().endswith("id") or (j == 0 and name in _COUNTER_NAMES)
    if is_counter and min(len(raw), len(raw.names)) >= _FEWEST_UNIQUE:
        return raw.is_plain(name) and _counts_up(raw.numbers([name])[0])
    return False


def _counts_up(values: Floats) -> bool:
    return values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))


def _matching(texts: pa.Array, pattern: str) -> Bools:
    if len(texts) <= _FEW_TEXTS:  # Arrow compiles its pattern again at every call.
        return np.array([re.search(pattern, text) is not None for text in texts.to_pylist()], bool)
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def _holds_numbers(texts: pa.Array, counts: Ints) -> bool:
    """Whether a column is meant as numbers, even if a few of its cells are mistyped."""
    numeric = _matching(texts, ANY_NUMBER)
    is_missing = pc.is_in(texts, MISSING_NUMBERS).to_numpy(zero_copy_only=False)
    word_counts = counts[~numeric & ~is_missing]
    numbers, words = counts[numeric].sum(), word_counts.sum()
    if words == 0:
        return True
    if numbers <= words:
        return False
    if words <= max(_TYPO_CELLS, _TYPO_SHARE * (numbers + words)):
        return True
    if len(word_counts) < _DISTINCT_WORD_SHARE * len(texts):
        return True
    measured = np.count_nonzero(numeric & _matching(texts, FRACTION))
    return bool(measured > _MEASURED_SHARE * len(texts))
