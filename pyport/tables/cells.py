"""From a file to its cells as typed."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import pyarrow as pa

from pyport import files, limits
from pyport.errors import InputError
from pyport.tables.body import read_body, refuse_swallowed_rows
from pyport.tables.layout import find_layout
from pyport.tables.numerals import Marks, find_marks
from pyport.tables.options import ReadOptions
from pyport.tables.rows import Source, take_sample
from pyport.tables.shape import Shape
from pyport.tables.strays import without_strays

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ROW_NAMES = re.compile(r"|Unnamed: 0(\.\d+)*|\.\.\.1")  # Blank, or as pandas and readr rename it.


@dataclass(frozen=True)
class Form:
    """How a file was laid out, so that another reader can be told."""

    path: files.PathLike
    separator: str  # A space stands for any run of spaces.
    decimal: str
    encoding: str  # As Python names it.
    header_line: int | None  # Lines count from 1.
    first_data_line: int
    row_names: bool
    sheet: str | None  # None for a text file.
    regular: bool  # False if rows below the header were skipped or mended.


@dataclass(frozen=True)
class Cells:
    """A table's text. Nothing is known yet of what any column is for."""

    names: list[str]
    columns: list[pa.ChunkedArray]  # Null where the cell is empty.
    row_names: pa.ChunkedArray | None
    marks: Marks
    form: Form
    remarks: list[str]


def read_cells(
    path: files.PathLike,
    options: ReadOptions | None = None,
    *,
    to_predict: Collection[str] = (),
) -> Cells:
    """Find the table in a text file or a spreadsheet.

    Parameters
    ----------
    path : str or PathLike
        The file.
    options : ReadOptions, optional
        What is not to be guessed.
    to_predict : collection of str
        A model's columns, if it is to answer for each row. They then show which line is the header,
        and rows of empty cells above the last row of data are kept.

    Returns
    -------
    Cells
        The names and the text of each column, with remarks on what was skipped or assumed.

    Raises
    ------
    InputError
        If the file cannot be read, or its layout is unclear.
    """
    data = files.read_bytes(path)
    try:
        return _cells(data, path, options or ReadOptions(), to_predict)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except pa.ArrowInvalid as error:
        raise InputError(f"{path}: it is not a table ({error})") from None


def _source(data: files.Bytes, options: ReadOptions) -> Source:
    if data[:4] == _OLD_OFFICE:
        raise InputError("it is an .xls file, or has a password: save it as plain .xlsx or CSV")
    if data[:4] == _ZIP:
        from pyport.tables.sheets import read_sheet

        return read_sheet(bytes(data), options.sheet, options.decimal or ".")
    decoded = files.decode(data, options.encoding)
    return Source(decoded.utf8, options.delimiter, decoded.remarks, decoded.encoding)


def _cells(
    data: files.Bytes, path: files.PathLike, options: ReadOptions, to_predict: Collection[str]
) -> Cells:
    source = _source(data, options)
    text = source.text
    first_line = options.header if isinstance(options.header, int) else 1
    sample = take_sample(text, source.separator, first_line)
    if not sample.rows:
        raise InputError("the file is empty" if options.header is None else "--header finds no row")
    shape = Shape.of(sample)
    limits.enforce(shape.width, 2 * limits.FEATURES, "columns are in it", "keep fewer columns")
    for row in sample.rows:
        refuse_swallowed_rows(row, sample.separator, shape)
    layout = find_layout(sample, shape, options.header, to_predict)

    if options.decimal is not None:
        marks = Marks(options.decimal, given=True)
    elif source.marks is not None:
        marks = source.marks
    else:
        below = shape.rows[1:] or shape.rows
        marks = find_marks(([row[j] for row in below] for j in shape.numeric), sample.separator)
    decimal = marks.decimal or marks.customary or "."

    body = read_body(text, sample.separator, layout, shape)
    header = layout.names if layout.header else None
    kept = without_strays(body.columns, header, shape, decimal, keep_empty_rows=bool(to_predict))
    if len(kept.columns[0]) == 0:
        raise InputError("there are no rows below the header")
    remarks = source.remarks + layout.remarks + body.remarks + kept.remarks

    names, columns = _named_columns(layout.names, kept.columns)
    row_names = None
    while len(names) > 1 and _ROW_NAMES.fullmatch(names[0]):
        row_names, names, columns = columns[0], names[1:], columns[1:]
    if row_names is not None:
        remarks.append("left out the unnamed first column, as row names")

    form = Form(
        path=path,
        separator=sample.separator,
        decimal=decimal,
        encoding=source.encoding,
        header_line=layout.header.line if layout.header else None,
        first_data_line=layout.first_data.line,
        row_names=row_names is not None,
        sheet=source.sheet,
        regular=not (body.mended or body.remarks or kept.remarks),
    )
    return Cells(names, columns, row_names, marks, form, [f"{path}: {text}" for text in remarks])


def _named_columns(
    names: list[str], columns: list[pa.ChunkedArray]
) -> tuple[list[str], list[pa.ChunkedArray]]:
    """Without the columns that have neither name nor cells. Only the first may stay unnamed."""
    kept_names: list[str] = []
    kept_columns = []
    for name, column in zip(names, columns, strict=True):
        if not name and column.null_count == len(column):
            continue
        if not name and kept_names:
            name = f"V{len(kept_names) + 1}"
        kept_names.append(name)
        kept_columns.append(column)
    return kept_names, kept_columns
