"""From a file to its cells as typed."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import pyarrow as pa

from pyport import files, limits
from pyport.errors import InputError
from pyport.tables.body import read_body, refuse_swallowed_rows
from pyport.tables.header import find_top
from pyport.tables.margins import find_foot
from pyport.tables.number_format import Marks, find_marks
from pyport.tables.options import ReadOptions
from pyport.tables.profile import Profile
from pyport.tables.records import Source, take_sample
from pyport.tables.totals import summary_at_foot

_ZIP = b"PK\x03\x04"  # As an .xlsx workbook starts.
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an .xls file, or has a password: save it as plain .xlsx or CSV",
    rb"\x1f\x8b": "compressed with gzip: unpack it first",
    rb"BZh[1-9]1AY&SY": "compressed with bzip2: unpack it first",
    rb"\xfd7zXZ": "compressed with xz: unpack it first",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd: unpack it first",
    rb"PAR1\x15": "a Parquet file: save it as CSV, or in Python pass pandas.read_parquet(path)",
    rb"ARROW1\0": "a Feather file: save it as CSV, or in Python pass pandas.read_feather(path)",
}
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


@dataclass(frozen=True)
class Cells:
    """A table's text. Nothing is known yet of what any column is for."""

    names: list[str]
    columns: list[pa.ChunkedArray]  # Null where the cell is empty, or is NA or the like.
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

    `to_predict` names a model's columns, if it is to answer for each row. They then show which line
    is the header, and rows of empty cells above the last row of data are kept.
    """
    data = files.read_bytes(path)
    options = options or ReadOptions()
    try:
        return _cells(_source(data, options).without(options.skipped), path, options, to_predict)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except pa.ArrowInvalid as error:
        raise InputError(f"{path}: it is not a table ({error})") from None


def _source(data: files.Bytes, options: ReadOptions) -> Source:
    for signature, what in _OTHER_FORMATS.items():
        if re.match(signature, data):
            raise InputError(f"it is {what}")
    if data[: len(_ZIP)] == _ZIP:
        from pyport.tables.sheets import read_sheet

        return read_sheet(bytes(data), options.sheet, options.decimal or ".")
    decoded = files.decode(data, options.encoding)
    return Source(decoded.utf8, options.delimiter, decoded.remarks, decoded.encoding)


def _cells(
    source: Source, path: files.PathLike, options: ReadOptions, to_predict: Collection[str]
) -> Cells:
    first_line = options.header if isinstance(options.header, int) else 1
    sample = take_sample(source, source.offset_of(first_line))
    if not sample.rows:
        raise InputError("the file is empty" if options.header is None else "--header finds no row")
    profile = Profile.of(sample, has_model=bool(to_predict))
    limits.enforce(profile.width, 2 * limits.FEATURES, "columns are in it", "keep fewer columns")
    for row in sample.rows:
        refuse_swallowed_rows(row, profile)

    top = find_top(sample.rows, profile, options, to_predict)
    foot = find_foot(top.first_data, profile, doubting=options.doubts_rows)
    body = read_body(top, foot.end, profile)
    remarks = source.remarks + top.remarks + foot.remarks + body.remarks

    marks = _marks(source, profile, options.decimal)
    decimal = marks.decimal or marks.customary or "."
    columns = body.columns
    while options.doubts_rows and (name := summary_at_foot(columns, profile, decimal)):
        columns = [column[:-1] for column in columns]
        remarks.append(f"skipped the row {name!r} at the foot, which sums up the others")

    names, columns = _named_columns(top.names, columns)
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
        header_line=top.header.line if top.header else None,
        first_data_line=top.first_data.line,
        row_names=row_names is not None,
        sheet=source.sheet,
    )
    return Cells(names, columns, row_names, marks, form, [f"{path}: {text}" for text in remarks])


def _marks(source: Source, profile: Profile, given: str | None) -> Marks:
    if given is not None:
        return Marks(given, given=True)
    if source.marks is not None:
        return source.marks
    rows = profile.rows[1:] or profile.rows
    return find_marks(([row.cells[j] for row in rows] for j in profile.numeric), profile.separator)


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
