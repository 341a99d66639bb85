"""From a column's text to its numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyport.checks import Bools, Floats
from pyport.tables.numerals import MISSING_NUMBER, NUMBER, ORNAMENT, OTHER_MARK, Marks, is_number
from pyport.threads import mapper

MISSING_NUMBERS = pa.array(sorted(MISSING_NUMBER))

_PROBE_CELLS = 64  # A failing cast is slow, so these are tried first.
_BATCH_CELLS = 2**16  # Short columns are converted together, up to this many cells.
_MARK_NAMES = {".": "point", ",": "comma"}


class BadCell(Exception):
    """A cell that stops a column from being numbers. The caller knows the column's name."""

    def __init__(self, row: int, problem: str, *, is_word: bool = False) -> None:
        self.row = row
        self.problem = problem
        self.is_word = is_word


@dataclass(frozen=True)
class Converted:
    values: Floats  # (columns, rows), NaN where missing.
    done: Bools  # The columns that were converted. The others' values mean nothing.


def plain_numbers(columns: Sequence[pa.ChunkedArray], rows: int, marks: Marks) -> Converted:
    """Convert the columns that hold only bare numbers and missing marks. This is the fast path."""
    values = np.empty((len(columns), rows))
    done = np.zeros(len(columns), bool)

    def convert(first: int, last: int) -> None:
        if last - first == 1 and starts_with_word(columns[first]):
            return
        chunks = [chunk for column in columns[first:last] for chunk in column.chunks]
        if last - first > 1:
            chunks = [pa.concat_arrays(chunks)]
        if _fill(values[first:last].reshape(-1), chunks, marks):
            done[first:last] = True
        elif last - first > 1:
            for j in range(first, last):
                convert(j, j + 1)

    step = max(_BATCH_CELLS // max(rows, 1), 1) if len(columns) > _PROBE_CELLS else 1
    starts = range(0, len(columns), step)
    with mapper(len(starts) if values.size > _BATCH_CELLS else 1) as run:
        list(run(lambda first: convert(first, min(first + step, len(columns))), starts))
    return Converted(values, done)


def starts_with_word(cells: pa.ChunkedArray) -> bool:
    """A quick way to rule out numbers, which matters when there are thousands of columns."""
    first = (cells[0].as_py() or "").strip()
    return first not in MISSING_NUMBER and not is_number(first)


def _fill(out: Floats, chunks: list[pa.Array], marks: Marks) -> bool:
    if chunks and _cast(chunks[0][:_PROBE_CELLS], marks, tidy=True) is None:
        return False
    start, tidy = 0, False
    for chunk in chunks:
        numbers = _cast(chunk, marks, tidy=tidy)
        if numbers is None and not tidy:
            tidy = True
            numbers = _cast(chunk, marks, tidy=True)
        if numbers is None:
            return False
        out[start : start + len(chunk)] = numbers.to_numpy(zero_copy_only=False)
        start += len(chunk)
    return True


def _cast(cells: pa.Array, marks: Marks, *, tidy: bool) -> pa.Array | None:
    """The cells as numbers, or None if that takes the full grammar."""
    decimal = marks.decimal or marks.customary
    if tidy:
        cells = without_missing(cells)
    if decimal != ".":
        if _holds(cells, ".") or (decimal is None and _holds(cells, ",")):
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def without_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells without their outer spaces, and null for each mark of a missing number."""
    trimmed = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(trimmed, MISSING_NUMBERS), None, trimmed)


def numerals(cells: pa.ChunkedArray, marks: Marks, *, lenient: bool = False) -> pa.ChunkedArray:
    """The cells rewritten like -1234.50, with their digits as typed. Missing ones are null.

    `lenient` takes a lone point for a decimal one, and lets pass a column of mixed marks or signs.
    """
    cells = without_missing(cells)
    for part in (cells[:_PROBE_CELLS], cells):  # A column of words gives itself away at once.
        fits = {mark: _matches(part, NUMBER[mark], missing=True) for mark in ".,"}
        words = ~(fits["."] | fits[","])
        if words.any():
            remedy = "correct the cell, or leave the column out"
            raise BadCell(int(words.argmax()), f"is not a number: {remedy}", is_word=True)

    decimal = _decimal_mark(cells, fits, marks, lenient)
    if not fits[decimal].all():
        raise BadCell(
            int(fits[decimal].argmin()),
            f"does not suit a decimal {_MARK_NAMES[decimal]}, which is this column's: "
            "correct the cell, or set --decimal",
        )
    bare = pc.replace_substring_regex(cells, ORNAMENT[decimal], "")
    plain = pc.replace_substring(pc.replace_substring(bare, "\u2212", "-"), decimal, ".")
    if not lenient:
        _refuse_mixed_per_cent(cells, plain)
        if not marks.given:
            _refuse_stray_mark(cells, plain, fits, decimal)
    return plain


def as_floats(plain: pa.ChunkedArray) -> Floats:
    """The result of `numerals` as numbers, correctly rounded."""
    return plain.cast(pa.float64()).to_numpy()


def _holds(cells: pa.Array, mark: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, mark)).as_py())


def _matches(cells: pa.ChunkedArray, pattern: str, *, missing: bool = False) -> Bools:
    return pc.match_substring_regex(cells, pattern).fill_null(missing).to_numpy()


def _decimal_mark(
    cells: pa.ChunkedArray, fits: dict[str, Bools], marks: Marks, lenient: bool
) -> str:
    """The mark that the user gave, or that the column shows, or else that the file shows."""
    if marks.given and marks.decimal is not None:
        return marks.decimal
    points, commas = fits["."].sum(), fits[","].sum()
    if points != commas or not fits["."].all():
        return "." if points >= commas else ","
    if marks.decimal is not None:
        return marks.decimal

    for mark in ".,":
        marked = _matches(cells, f"[{mark}]")
        if marked.any() and mark != marks.customary:
            if lenient and mark == ".":
                return mark
            raise _two_readings(int(marked.argmax()), mark)
    return marks.customary or "."


def _two_readings(row: int, mark: str) -> BadCell:
    return BadCell(
        row,
        f"has a {_MARK_NAMES[mark]} that could mark decimals or thousands: correct the cell, or "
        f"use --decimal {mark!r} for decimals or --decimal {OTHER_MARK[mark]!r} for thousands",
    )


def _refuse_stray_mark(
    cells: pa.ChunkedArray, plain: pa.ChunkedArray, fits: dict[str, Bools], decimal: str
) -> None:
    """Refuse 2.125 among 7,3 and 6,4, unless the column shows that it groups thousands."""
    grouping = OTHER_MARK[decimal]
    grouped = _matches(cells, f"[{grouping}]")
    if not grouped.any() or (grouped & ~fits[grouping]).any():
        return
    fractional = _matches(cells, f"[{decimal}]")
    if not fractional.any():
        return
    if grouping == ",":  # Seldom a slip, so it is enough that the sizes agree.
        sizes = np.abs(as_floats(plain))
        if sizes[grouped].min() <= 10 * sizes[fractional].max():
            return
    raise _two_readings(int(grouped.argmax()), grouping)


def _refuse_mixed_per_cent(cells: pa.ChunkedArray, plain: pa.ChunkedArray) -> None:
    """Beside 12%, a cell of 0.2 may mean 20% or 0.2%."""
    per_cent = _matches(cells, "%")
    if per_cent.any():
        sizes = np.abs(as_floats(plain))
        fractions = ~per_cent & (sizes > 0) & (sizes <= 1)
        if fractions.any():
            raise BadCell(
                int(fractions.argmax()),
                "has no % sign, unlike others in its column: write them all alike",
            )
