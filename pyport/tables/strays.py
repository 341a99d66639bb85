"""Rows of the table's width that are not data: empty rows, comments, headers and totals."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyport.tables.shape import Shape
from pyport.tables.totals import summary_at_foot
from pyport.text import counted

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

    while (name := summary_at_foot(columns, shape, decimal)) is not None:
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
