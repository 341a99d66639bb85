"""What a number looks like, and what stands for a missing value.

The patterns suit both Python's `re` and Arrow's RE2.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

MISSING_TEXT = frozenset(
    ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?"]
)
# Among text, these are values. C's printf gives NaN a sign.
MISSING_NUMBER = MISSING_TEXT | {"na", "Na", "NAN", "-", ".", "-nan", "+nan", "-NaN", "-nan(ind)"}
SHEET_ERROR = re.compile(r"#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!)")

OTHER_MARK = {".": ",", ",": "."}
_SPACES = " \u00a0\u202f"
_GROUPING = _SPACES + "'\u2019"  # These only ever mark thousands.
_CURRENCY = "$€£¥"
_SIGN = "[+\u2212-]"


def _pattern(mark: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{OTHER_MARK[mark]}{_GROUPING}][0-9]{{3}})+"
    digits = f"(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    currency = f"[{_CURRENCY}][{_SPACES}]?"
    prefix = f"{_SIGN}?(?:{currency})?|{currency}{_SIGN}"
    suffix = f"[{_SPACES}]?[%{_CURRENCY}]"
    finite = f"(?:{prefix})(?:{digits})(?:[eE][+-]?[0-9]+)?(?:{suffix})?"
    return f"^(?:{finite}|{_SIGN}?(?i:inf|infinity))$"


# By decimal mark: a whole cell that is a number, and the characters that add nothing to its value.
NUMBER = {mark: _pattern(mark) for mark in ".,"}
ORNAMENT = {mark: f"[{OTHER_MARK[mark]}{_GROUPING}{_CURRENCY}%]" for mark in ".,"}
ANY_NUMBER = "|".join(NUMBER.values())
FRACTION = "[.,][0-9]"

EXACT_DIGITS = 15  # A whole number of more digits may not survive floating point.
CODE = f"^(0[0-9]+|[0-9]{{{EXACT_DIGITS + 1},}})$"  # Digits that a number would not give back.

_MATCHERS = {mark: re.compile(pattern).match for mark, pattern in NUMBER.items()}
_ONE_READING = re.compile(  # Three digits after the mark may be thousands.
    f"(?P<sign>{_SIGN}?)(?P<whole>[0-9]+)(?:[.,](?P<fraction>[0-9]{{1,2}}|[0-9]{{4,}}))?"
)


@dataclass(frozen=True)
class Marks:
    """What a file says about cells such as 1,250 and 1.250, which have two readings."""

    decimal: str | None = None  # The decimal mark, if other cells show it or the user gave it.
    customary: str | None = "."  # Failing that, the mark that is safely taken for a decimal one.
    given: bool = False


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    return bool(_MATCHERS["."](cell) or _MATCHERS[","](cell))


def value_of(cell: str, mark: str = ".") -> float | None:
    """A cell's number, with `mark` for decimals if the cell allows that, or None."""
    for decimal in (mark, OTHER_MARK[mark]):
        if _MATCHERS[decimal](cell):
            bare = re.sub(ORNAMENT[decimal], "", cell)
            return float(bare.replace(decimal, ".").replace("\u2212", "-"))
    return None


def decimals_in(cell: str, mark: str) -> int:
    """The number of digits that were typed after the decimal mark."""
    fraction = re.search(f"[{mark}]([0-9]+)", cell)
    return len(fraction[1]) if fraction else 0


def standard_spelling(cell: str) -> str:
    """1 for +1 and 1.0, and 1.5 for 1,5. Other cells, 007 and 1.10 among them, stay as they are."""
    number = _ONE_READING.fullmatch(cell)
    if number is None:
        return cell
    sign = "" if number["sign"] in ("", "+") else "-"
    fraction = number["fraction"] or ""
    if not fraction.strip("0"):
        return "0" if number["whole"] == "0" else sign + number["whole"]  # Rounding leaves -0.
    return f"{sign}{number['whole']}.{fraction}"


def find_marks(columns: Iterable[list[str]], separator: str) -> Marks:
    """The decimal mark of a file, from the first cells of its columns of numbers."""
    shown, hinted = set(), set()
    customary: str | None = "," if separator == ";" else "."
    for cells in columns:
        mark = mark_shown(cells)
        if mark is not None and repeats(len(set(cells)), len(cells)):
            hinted.add(mark)  # Sections 1.1 and 1.2 need not follow the file's mark.
        elif mark is not None:
            shown.add(mark)
        if separator not in ",;" and _may_have_points_for_thousands(cells):
            customary = None
    if separator == "," and (shown or hinted) == {".", ","}:
        return Marks(".")
    if len(shown) == 1:
        return Marks(shown.pop())
    if shown or hinted - {customary}:
        return Marks(None, None)
    return Marks(None, customary)


def mark_shown(cells: list[str]) -> str | None:
    """The decimal mark of the first cell that allows only one."""
    for cell in cells:
        fitting = [mark for mark in ".," if _MATCHERS[mark](cell)]
        if len(fitting) == 1:
            return fitting[0]
    return None


def repeats(values: int, cells: int) -> bool:
    """Whether so many cells hold few enough different values for those to be categories."""
    return 2 * values <= cells


def _may_have_points_for_thousands(cells: list[str]) -> bool:
    """A writer of decimals that pads 1.250 with a zero would not leave 980 bare."""
    padded = any(re.search(r"\.[0-9]{2}0$", cell) for cell in cells)
    return padded and any(cell.isdigit() for cell in cells)
