"""From a file to a DataFrame."""

import csv
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pandas as pd
import pyarrow as pa

from pyport.columns import as_frame
from pyport.errors import InputError
from pyport.files import PathLike
from pyport.tables.old.body import read_body, without_empty_rows
from pyport.tables.old.cells import decimal_marks, number_texts, values
from pyport.tables.old.layout import find_layout
from pyport.tables.old.source import Source, open_source
from pyport.text import counted

_ROW_NAMES = re.compile(r"|Unnamed: 0(\.\d+)*|\.\.\.1")  # Blank, or as pandas and readr rename it.


def read_table(path: PathLike) -> pd.DataFrame:
    """Read a CSV, other delimited text or a spreadsheet, however it was saved.

    Row names become the index. `attrs["remarks"]` lists what was skipped or assumed.
    """
    return _read(path, as_text=False)


def read_number_texts(path: PathLike) -> pd.DataFrame:
    """`read_table`, with each number left as its digits for another reader to convert."""
    return _read(path, as_text=True)


def _read(path: PathLike, *, as_text: bool) -> pd.DataFrame:
    try:
        table, names, marks, remarks = _parse(open_source(path), path, as_text)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(f"{path}: not a table, or a quote is never closed ({error})") from None
    named = [
        (name, cells)
        for name, cells in zip(names, table.columns, strict=True)
        if name or cells.null_count < len(table)
    ]
    convert = partial(number_texts if as_text else values, marks=marks)
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        columns = list(pool.map(convert, [cells for _, cells in named]))
    names = [name or ("" if j == 0 else f"V{j + 1}") for j, (name, _) in enumerate(named)]

    index = None
    while len(names) > 1 and _ROW_NAMES.fullmatch(names[0]):
        index, names, columns = pd.Index(columns[0]), names[1:], columns[1:]
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
    frame.columns = names
    if index is not None:
        frame.index = index
        remarks.append("left out the unnamed first column, as row names")
    frame.attrs["remarks"] = [f"{path}: {remark}" for remark in remarks]
    return as_frame(frame, str(path))


def _parse(
    source: Source, path: PathLike, as_text: bool
) -> tuple[pa.Table, list[str], str, list[str]]:
    """The cells, the column names, the decimal marks and the remarks."""
    try:
        layout = find_layout(source.sample)
        marks = decimal_marks(layout.numerals(), source.separator)
        numeric = layout.numeric if "." in marks and not as_text else []
        every_row = read_body(source, layout.body[0].offset, len(layout.names), numeric)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    table, remarks = without_empty_rows(every_row), [*source.remarks, *layout.remarks]
    if len(table) < len(every_row):
        remarks.append(f"skipped {counted(len(every_row) - len(table), 'empty row')}")
    return table, layout.names, marks, remarks
