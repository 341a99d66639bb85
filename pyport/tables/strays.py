"""Rows of the table's width that are not data: empty rows, comments, headers and totals."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyport.errors import InputError
from pyport.tables.numerals import value_of
from pyport.tables.shape import Shape
from pyport.text import counted, listing

_TOTAL = (
    r"(?i)^\s*(.*\s)?((sub)?totals?|totale|sum|summe|gesamt|mean|average|mittelwert)(\s.*|:)?\s*$"
)
_FEWEST_SUMMED = 3  # With fewer rows, a row may equal their sum or mean by chance.
_COLUMNS_CHECKED = 5


@dataclass(frozen=True)
class Kept:
    columns: list[pa.ChunkedArray]
    remarks: list[str]


def without_strays(
    columns: list[pa.ChunkedArray],
    header: list[str] | None,
    shape: Shape,
    decimal: str,
    *,
    keep_empty_rows: bool,
) -> Kept:
    """The rows of data, and remarks on the others."""
    remarks = []
    first = pc.utf8_trim_whitespace(columns[0]).fill_null("")
    strays: dict[str, list[int]] = {}

    hashed = _rows_where(pc.starts_with(first, "#"))
    if hashed:
        # Most rows that are data have a number, which spares looking at each in Python.
        unnumbered = _without_digits(columns, hashed, shape)
        strays["comment"] = [i for i in unnumbered if shape.is_comment(_row(columns, i))]
    if header is not None and shape.width > 1:
        strays["repeated header"] = _rows_equal_to(header, columns, first)
    if not keep_empty_rows:
        strays["empty row"] = _rows_equal_to([""] * shape.width, columns, first)

    keep = np.ones(len(first), bool)
    for what, rows in strays.items():
        if rows:
            keep[rows] = False
            remarks.append(f"skipped {counted(len(rows), what)}")
    if not keep.all():
        columns = [column.filter(keep) for column in columns]

    while (name := _summary_at_foot(columns, shape, decimal)) is not None:
        columns = [column[:-1] for column in columns]
        remarks.append(f"skipped the row {name!r} at the foot, which sums up the others")
    return Kept(columns, remarks)


def _rows_where(mask: pa.ChunkedArray) -> list[int]:
    return pc.indices_nonzero(mask).to_pylist()


def _row(columns: list[pa.ChunkedArray], i: int) -> list[str]:
    return [(column[i].as_py() or "").strip() for column in columns]


def _without_digits(columns: list[pa.ChunkedArray], rows: list[int], shape: Shape) -> list[int]:
    chosen = pa.array(rows)
    for j in shape.numeric[:_COLUMNS_CHECKED]:
        has_number = pc.match_substring_regex(columns[j].take(chosen), r"^\s*-?[0-9.,]+\s*$")
        chosen = chosen.filter(pc.invert(has_number.fill_null(False)))
    return chosen.to_pylist()


def _rows_equal_to(
    cells: list[str], columns: list[pa.ChunkedArray], first: pa.ChunkedArray
) -> list[int]:
    rows = pc.indices_nonzero(pc.equal(first, cells[0]))
    for cell, column in zip(cells[1:], columns[1:], strict=True):
        if len(rows) == 0:
            break
        texts = pc.utf8_trim_whitespace(column.take(rows)).fill_null("")
        rows = rows.filter(pc.equal(texts, cell).combine_chunks())
    return rows.to_pylist()


def _summary_at_foot(columns: list[pa.ChunkedArray], shape: Shape, decimal: str) -> str | None:
    """The last row's name, if that says total or mean and the arithmetic bears it out."""
    count = len(columns[0]) - 1
    if count < _FEWEST_SUMMED:
        return None
    last = {j: (columns[j][count].as_py() or "").strip() for j in shape.examined}
    named = [j for j, cell in last.items() if re.match(_TOTAL, cell)]
    numbers = [j for j in shape.numeric if value_of(last[j]) is not None][:_COLUMNS_CHECKED]
    if not named:
        _refuse_unnamed_total(columns, last, numbers, shape, decimal)
        return None

    j = named[0]
    name = last[j]
    recurs = pc.any(pc.equal(columns[j][:count], name)).as_py()
    if recurs and not _is_total(name):
        return None  # A category, such as Average.
    if not numbers:  # Formulas that were never worked out leave the name alone.
        alone = sum(map(bool, last.values())) == 1
        return name if alone and _is_total(name) else None

    is_summary = pc.match_substring_regex(columns[j][:count], _TOTAL).fill_null(False)
    verdicts, above_all = [], []
    for k in numbers:
        values = _values(columns[k][:count].filter(pc.invert(is_summary)), decimal)
        verdicts.append(_is_sum(last[k], values, decimal) or _is_mean(last[k], values, decimal))
        above_all.append((value_of(last[k], decimal) or 0) > max(values, default=math.inf))
    inner = [i for i in _rows_where(is_summary) if i < count - _FEWEST_SUMMED]
    if all(verdicts) and not inner:
        return name
    if _is_total(name) and (all(verdicts) if recurs else any(verdicts) or all(above_all)):
        row = inner[0] if inner else count
        cells = listing([(column[row].as_py() or "") for column in columns[:4]])
        raise InputError(
            f"row {row + 1} ({cells}) looks like a total: remove it, or rename it if it is data"
        )
    return None


def _refuse_unnamed_total(
    columns: list[pa.ChunkedArray],
    last: dict[int, str],
    numbers: list[int],
    shape: Shape,
    decimal: str,
) -> None:
    if not numbers or (len(numbers) == 1 and all(last.values())):
        return
    for j in numbers:
        size = abs(value_of(last[j], decimal) or 0)
        if any(abs(value_of(row[j], decimal) or 0) > size for row in shape.typical):
            return  # This spares adding up the columns of an ordinary table.
    if any(last[j] in {row[j] for row in shape.rows[:-1]} - {""} for j in shape.textual):
        return
    if not any(value_of(last[j], decimal) for j in numbers):
        return
    if all(_is_sum(last[j], _values(columns[j][:-1], decimal), decimal) for j in numbers):
        raise InputError(f"row {len(columns[0])}, the last, is the total of the others: remove it")


def _is_total(name: str) -> bool:
    return re.search(r"(?i)mean|average|mittel", name) is None


def _values(cells: pa.ChunkedArray, decimal: str) -> list[float]:
    values = (value_of(cell.strip(), decimal) for cell in cells.drop_null().to_pylist())
    return [value for value in values if value is not None and math.isfinite(value)]


def _is_sum(cell: str, values: list[float], decimal: str) -> bool:
    # Each term may have been rounded after the total was taken.
    return _agrees(cell, sum(values), decimal, roundings=math.sqrt(len(values)))


def _is_mean(cell: str, values: list[float], decimal: str) -> bool:
    return bool(values) and _agrees(cell, sum(values) / len(values), decimal, roundings=1)


def _agrees(cell: str, exact: float, decimal: str, roundings: float) -> bool:
    places = re.search(rf"[{decimal}]([0-9]+)", cell)
    half_unit = 0.5 * 10.0 ** -len(places[1]) if places else 0.5 / max(roundings, 1)
    shown = value_of(cell, decimal) or 0
    return math.isclose(shown, exact, rel_tol=1e-9, abs_tol=1.001 * half_unit * roundings)
