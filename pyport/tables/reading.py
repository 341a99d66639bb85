"""From a file to a DataFrame."""

import csv
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pyport import limits
from pyport.columns import MISSING_TEXT, as_frame, listing
from pyport.errors import InputError
from pyport.files import PathLike
from pyport.tables.layout import Layout, find_layout
from pyport.tables.numerals import decimal_mark, plain_numerals
from pyport.tables.source import Source, is_filler, open_source, usual_width
from pyport.text import counted

_ROW_NAMES = re.compile(r"|Unnamed: 0(\.\d+)*|\.\.\.1")  # Blank, or as pandas and readr rename it.


def read_table(path: PathLike) -> pd.DataFrame:
    """Read a CSV, other delimited text or a spreadsheet, however it was saved.

    Row names become the index. `attrs["remarks"]` lists what was skipped or assumed.
    """
    return _read(path, _values)


def read_number_texts(path: PathLike) -> pd.DataFrame:
    """`read_table`, with each number left as its digits for another reader to convert."""
    return _read(path, _numerals)


def _read(path: PathLike, convert: Any) -> pd.DataFrame:
    try:
        source = open_source(path)
        layout, mark, every_row = _parse(source, path)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(f"{path}: not a table, or a quote is never closed ({error})") from None
    table = _without_empty_rows(every_row)
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        columns = list(pool.map(partial(convert, mark=mark), table.columns))

    remarks = [*source.remarks, *layout.remarks]
    if len(table) < len(every_row):
        remarks.append(f"skipped {counted(len(every_row) - len(table), 'empty row')}")
    named = [
        (name, j) for j, name in enumerate(layout.names) if name or table[j].null_count < len(table)
    ]
    index = None
    while len(named) > 1 and _ROW_NAMES.fullmatch(named[0][0]):
        index = pd.Index(columns[named.pop(0)[1]])
    if index is not None:
        remarks.append("left out the unnamed first column, as row names")
    frame = pd.DataFrame({j: columns[j] for _, j in named}, copy=False)
    frame.columns = [name or f"V{j + 1}" for name, j in named]
    if index is not None:
        frame.index = index
    frame.attrs["remarks"] = [f"{path}: {remark}" for remark in remarks]
    return as_frame(frame, str(path))


def _parse(source: Source, path: PathLike) -> tuple[Layout, str, pa.Table]:
    try:
        sample = source.sample()
        width = usual_width(sample) if sample else 0
        limits.enforce(width, 2 * limits.FEATURES, "columns are in it", "keep fewer columns")
        layout = find_layout(sample)
        cells = [
            row.cells[j] for row in layout.body if len(row.cells) == width for j in layout.numeric
        ]
        mark = decimal_mark(cells, source.separator)
        return layout, mark, _texts(source, layout.body[0].offset, width)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _texts(source: Source, offset: int, width: int) -> pa.Table:
    """Every cell below the header as text, null where it is empty."""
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
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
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
    for column in table.columns:
        row = pc.index(pc.match_substring_regex(column, r"[\r\n]."), True).as_py()
        if row >= 0:
            raise InputError(f"a quote opened in row {row + 1} is never closed: close it")


def _without_empty_rows(table: pa.Table) -> pa.Table:
    def blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.fill_null(pc.utf8_is_space(column), True)

    if not pc.any(blank(table[0])).as_py():
        return table
    return table.filter(pc.invert(reduce(pc.and_, map(blank, table.columns))))


def _values(texts: pa.ChunkedArray, mark: str) -> Any:
    values = _floats(texts, mark)
    if values is None:
        return _words(texts)
    for part in (values[:100], values):
        if not ((np.abs(part) <= 2**53) & (part == np.rint(part))).all():
            return values
    return values.astype(np.int64)


def _floats(texts: pa.ChunkedArray, mark: str) -> Any:
    if mark == ".":
        with suppress(pa.ArrowInvalid):
            pc.cast(texts[:100], pa.float64())  # A failing cast is slow: try a few cells first.
            return _writable(pc.cast(texts, pa.float64()))
    numerals = plain_numerals(texts, mark)
    return None if numerals is None else _writable(pc.cast(numerals, pa.float64()))


def _writable(numbers: pa.ChunkedArray) -> Any:
    return np.require(numbers.to_numpy(), requirements="W")


def _numerals(texts: pa.ChunkedArray, mark: str) -> pd.Series:
    numerals = plain_numerals(texts, mark)
    return _words(texts if numerals is None else numerals)


def _words(texts: pa.ChunkedArray) -> pd.Series:
    words = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.is_in(words, pa.array(MISSING_TEXT)), None, words).to_pandas()
