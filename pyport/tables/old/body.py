"""Splitting the rows below the header into cells, with Arrow."""

import re
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pyport.errors import InputError
from pyport.tables.old.source import Source, is_filler
from pyport.text import listing


def read_body(source: Source, offset: int, width: int, numeric: list[int]) -> pa.Table:
    """The cells from `offset` on, null where empty.

    The `numeric` columns come as numbers if all their cells are plain ones, and otherwise as text.
    """
    ragged = []

    def on_ragged(row: Any) -> str:
        if is_filler(row.text):
            return "skip"
        ragged.append(row)
        return "error"

    names = [str(j) for j in range(width)]
    quoted = source.text.find(b'"', offset) >= 0
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(source.text)[offset:],
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**22),
            pyarrow.csv.ParseOptions(
                delimiter=source.separator, newlines_in_values=quoted, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string())
                | {names[j]: pa.float64() for j in numeric},
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        if not ragged and numeric:
            return read_body(source, offset, width, [])
        if not ragged:
            raise
        row = ragged[0]
        found = re.search(rb"[\r\n]" + re.escape(row.text.encode()) + rb"(?![^\r\n])", source.text)
        line = len(source.text[: found.start() + 1].splitlines()) + 1 if found else 1
        raise InputError(
            f"line {line} ({listing([row.text])}) has {row.actual_columns} cells, not {width}: "
            "complete or remove it, and quote any cell that holds the separator"
        ) from None
    if quoted and source.text.count(b'"', offset) % 2:
        _refuse_swallowed_rows(table)
    return table


def _refuse_swallowed_rows(table: pa.Table) -> None:
    for column in (column for column in table.columns if column.type == pa.string()):
        row = pc.index(pc.match_substring_regex(column, r"[\r\n]."), True).as_py()
        if row >= 0:
            raise InputError(f"a quote opened in row {row + 1} is never closed: close it")


def without_empty_rows(table: pa.Table) -> pa.Table:
    def blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
        is_text = column.type == pa.string()
        return pc.utf8_is_space(column).fill_null(True) if is_text else column.is_null()

    if not pc.any(blank(table[0])).as_py():
        return table
    return table.filter(pc.invert(reduce(pc.and_, map(blank, table.columns))))
