"""From a column's text to its numbers."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyport.checks import Bools, Floats
from pyport.tables.number_format import (
    MISSING_NUMBER,
    NUMBER,
    ORNAMENT,
    OTHER_MARK,
    Marks,
    is_number,
)
from pyport.threads import mapper

MISSING_NUMBERS = pa.array(sorted(MISSING_NUMBER))
PROBE_CELLS = 64  # A failing cast or match is slow, so these are tried first.

_BATCH_CELLS = 2**16
_MARK_NAMES = {".": "point", ",": "comma"}

Outcome = TypeVar("Outcome")


class BadCell(Exception):
    """A cell that stops a column from being numbers. The caller knows the column's name."""

    def __init__(self, row: int, problem: str) -> None:
        self.row = row
        self.problem = problem


class Word(BadCell):
    """A cell that is no number at all."""


class CommaAmongPoints(BadCell):
    """A cell like 1,3 in a file of decimal points, which may list two choices."""


def in_batches(
    work: Callable[[list[str]], Outcome], columns: Mapping[str, pa.ChunkedArray]
) -> list[Outcome]:
    """`work` on the names of a few neighbouring columns at a time, on all cores.

    Arrow pays for each call, so short columns that start like numbers go together.
    """
    rows = len(next(iter(columns.values())))
    most = max(_BATCH_CELLS // rows, 1)
    batches = []
    for is_text, run in groupby(columns, lambda name: starts_with_word(columns[name])):
        names, step = list(run), 1 if is_text else most
        batches += [names[first : first + step] for first in range(0, len(names), step)]
    with mapper(len(batches) if rows * len(columns) > _BATCH_CELLS else 1) as run_all:
        return list(run_all(work, batches))


def end_to_end(columns: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Several columns as one."""
    if len(columns) == 1:
        return columns[0]
    return pa.chunked_array([pa.concat_arrays([c for column in columns for c in column.chunks])])


def starts_with_word(cells: pa.ChunkedArray) -> bool:
    """A quick way to rule out numbers, which matters when there are thousands of columns."""
    first = (cells[0].as_py() or "").strip()
    return first not in MISSING_NUMBER and not is_number(first)


def bare_numbers(cells: pa.ChunkedArray, marks: Marks) -> Floats | None:
    """Cells that hold only digits, signs, the file's decimal mark and exponents, or are missing.

    This is the quick way. None says that the cells need `numerals`, or are no numbers.
    """
    decimal = marks.decimal or marks.customary
    if starts_with_word(cells) or _cast(without_missing(cells[:PROBE_CELLS]), decimal) is None:
        return None
    values = _cast(cells, decimal)
    return _cast(without_missing(cells), decimal) if values is None else values


def _cast(cells: pa.ChunkedArray, decimal: str | None) -> Floats | None:
    if decimal != ".":
        if _holds(cells, ".") or (decimal is None and _holds(cells, ",")):
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        values = as_floats(cells)
    except pa.ArrowInvalid:
        return None
    # Arrow takes words such as nAn for numbers, and the grammar does not.
    return values if np.count_nonzero(np.isnan(values)) == cells.null_count else None


def without_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells without their outer spaces, and null for each mark of a missing number."""
    trimmed = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(trimmed, MISSING_NUMBERS), None, trimmed)


def numerals(cells: pa.ChunkedArray, marks: Marks) -> pa.ChunkedArray:
    """The cells rewritten like -1234.50, with their digits as typed. Missing ones are null."""
    cells = without_missing(cells)
    if marks.decimal == ".":
        _refuse_commas_among_points(cells)
    decimal = decimal_mark(cells, marks)
    plain = rewritten(cells, decimal)
    _refuse_mixed_per_cent(cells, plain)
    if not marks.given:
        _refuse_stray_mark(cells, plain, decimal)
    return plain


def decimal_mark(cells: pa.ChunkedArray, marks: Marks) -> str:
    """The mark that the user gave, or that the column shows, or else that the file shows."""
    for part in (cells[:PROBE_CELLS], cells):
        fits = {mark: matches(part, NUMBER[mark], missing=True) for mark in ".,"}
        words = ~(fits["."] | fits[","])
        if words.any():
            raise Word(int(words.argmax()), "is not a number: correct the cell")

    points, commas = fits["."].sum(), fits[","].sum()
    if marks.given and marks.decimal is not None:
        decimal = marks.decimal
    elif points == commas == len(cells):
        return marks.decimal or _customary_mark(cells, marks)
    else:
        decimal = "." if points >= commas else ","
    if not fits[decimal].all():
        raise BadCell(
            int(fits[decimal].argmin()),
            f"does not suit a decimal {_MARK_NAMES[decimal]}, which is this column's: "
            "correct the cell, or set --decimal",
        )
    return decimal


def rewritten(cells: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    """Numbers with a point and a plain minus, and without thousands marks or units."""
    bare = pc.replace_substring_regex(cells, ORNAMENT[decimal], "")
    return pc.replace_substring(pc.replace_substring(bare, "\u2212", "-"), decimal, ".")


def as_floats(plain: pa.ChunkedArray) -> Floats:
    """The result of `numerals` as numbers, correctly rounded."""
    return writable(plain.cast(pa.float64()))


def writable(numbers: pa.ChunkedArray) -> NDArray[Any]:
    """Integers, or floats with NaN for null, in memory from Arrow's pool, which is quick to get."""
    dtype = np.dtype(numbers.type.to_pandas_dtype())
    out = np.frombuffer(pa.allocate_buffer(len(numbers) * dtype.itemsize), dtype)
    return np.concatenate(
        [chunk.to_numpy(zero_copy_only=False) for chunk in numbers.chunks], out=out
    )


def matches(cells: pa.Array | pa.ChunkedArray, pattern: str, *, missing: bool = False) -> Bools:
    """Which cells match a pattern. `missing` is the answer for those that are null."""
    return np.asarray(pc.match_substring_regex(cells, pattern).fill_null(missing))


def _holds(cells: pa.ChunkedArray, mark: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, mark)).as_py())


def _customary_mark(cells: pa.ChunkedArray, marks: Marks) -> str:
    for mark in ".,":
        marked = matches(cells, f"[{mark}]")
        if marked.any() and mark != marks.customary:
            raise _two_readings(int(marked.argmax()), mark)
    return marks.customary or "."


def _two_readings(row: int, mark: str) -> BadCell:
    return BadCell(
        row,
        f"has a {_MARK_NAMES[mark]} that could mark decimals or thousands: correct the cell, or "
        f"use --decimal {mark!r} for decimals or --decimal {OTHER_MARK[mark]!r} for thousands",
    )


def _refuse_commas_among_points(cells: pa.ChunkedArray) -> None:
    """A column with points of its own is left to `decimal_mark`, which finds the slip in it."""
    if _holds(cells, ",") and not _holds(cells, "."):
        has_decimal_comma = matches(cells, NUMBER[","]) & ~matches(cells, NUMBER["."])
        if has_decimal_comma.any():
            raise CommaAmongPoints(
                int(has_decimal_comma.argmax()),
                "has a comma, though the file's decimals have a point: correct the column",
            )


def _refuse_stray_mark(cells: pa.ChunkedArray, plain: pa.ChunkedArray, decimal: str) -> None:
    """Refuse 2.125 among 7,3 and 6,4, unless the column shows that it groups thousands."""
    grouping = OTHER_MARK[decimal]
    grouped = matches(cells, f"[{grouping}]")
    if not grouped.any() or (grouped & ~matches(cells, NUMBER[grouping])).any():
        return
    fractional = matches(cells, f"[{decimal}]")
    if not fractional.any():
        return
    if grouping == ",":  # Seldom a slip, so it is enough that the sizes agree.
        sizes = np.abs(as_floats(plain))
        if sizes[grouped].min() <= 10 * sizes[fractional].max():
            return
    raise _two_readings(int(grouped.argmax()), grouping)


def _refuse_mixed_per_cent(cells: pa.ChunkedArray, plain: pa.ChunkedArray) -> None:
    """Beside 12%, a cell of 0.2 may mean 20% or 0.2%."""
    per_cent = matches(cells, "%")
    if per_cent.any():
        sizes = np.abs(as_floats(plain))
        fractions = ~per_cent & (sizes > 0) & (sizes <= 1)
        if fractions.any():
            raise BadCell(
                int(fractions.argmax()),
                "has no % sign, unlike others in its column: write them all alike",
            )
