"""Cutting the rows below the header into columns: with Arrow, after mending them if need be."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from pyport.errors import InputError
from pyport.files import Bytes
from pyport.tables.header import Top
from pyport.tables.number_format import ANY_NUMBER, MISSING_TEXT
from pyport.tables.profile import Profile
from pyport.tables.records import Row, Source, joined, read_rows, split
from pyport.text import counted
from pyport.threads import mapper

_BLOCK_BYTES = 2**20
_BLOCK_BYTES_PER_COLUMN = 2**12  # Arrow pays for each column in each block.
_USUAL_CELL_BYTES = 8


@dataclass(frozen=True)
class Body:
    columns: list[pa.ChunkedArray]  # Text, null where the cell is missing.
    remarks: list[str]


@dataclass(frozen=True)
class _Regular:
    """Text that has the same number of cells in every row, in blocks of whole rows."""

    blocks: list[pa.Buffer]
    separator: str
    width: int

    def columns(self, missing: Collection[str]) -> list[pa.ChunkedArray]:
        names = [str(j) for j in range(self.width)]
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.separator,
            ignore_empty_lines=self.width > 1,  # In a single column, they are empty cells.
        )
        converting = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=list(missing),
            strings_can_be_null=True,
            check_utf8=False,
        )

        # Arrow's own threads pass a block from core to core, which can double the time.
        def read(block: pa.Buffer) -> pa.Table:
            reading = pyarrow.csv.ReadOptions(
                column_names=names, block_size=len(block) + 1, use_threads=False
            )
            return pyarrow.csv.read_csv(block, reading, parsing, converting)

        with mapper(len(self.blocks)) as run:
            return pa.concat_tables(run(read, self.blocks)).columns


def read_body(top: Top, end: int, profile: Profile) -> Body:
    """The rows of data down to an offset, without comments and repeats of the header.

    Empty rows go too, unless a model is to answer for each row.
    """
    source, separator = top.first_data.source, profile.separator
    remarks: list[str] = []
    regular = _Regular(_blocks(source, top.start, end, profile.width), separator, profile.width)
    columns = _split_as_it_stands(regular, source.text, top.start)
    if columns is None:
        rows = _mended(read_rows(source, separator, top.start, end), profile, remarks)
        regular = _Regular(_joined_blocks(rows, profile.width), ",", profile.width)
        if not regular.blocks:
            raise InputError("there are no rows below the header")
        columns = regular.columns(MISSING_TEXT)

    others = {"comment": _comments(columns, top, profile)}
    if top.header is not None and profile.width > 1:
        others["repeated header"] = _rows_equal_to(top.names, columns)
    blank = [""] * profile.width
    if not profile.has_model and _rows_equal_to(blank, columns):
        others["empty row"] = _rows_equal_to(blank, regular.columns([""]))  # A row of NA is data.

    keep = np.ones(len(columns[0]), bool)
    for what, found in others.items():
        if found:
            keep[found] = False
            remarks.append(f"skipped {counted(len(found), what)}")
    if not keep.any():
        raise InputError("there are no rows below the header")
    if not keep.all():
        columns = [column.filter(keep) for column in columns]
    return Body(columns, remarks)


def trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells without their outer spaces: the very same object, if no cell can have any."""
    # As signed bytes, all spaces are at most 32, those beyond ASCII included.
    if all(_bytes_of(chunk).min(initial=127) > ord(" ") for chunk in cells.chunks):
        return cells
    return pc.utf8_trim_whitespace(cells)


def _bytes_of(cells: pa.Array) -> NDArray[np.int8]:
    """The text behind the cells, which is far quicker to search than each cell is."""
    return np.frombuffer(cells.buffers()[2] or b"", np.int8)


def _block_bytes(width: int) -> int:
    return max(_BLOCK_BYTES, width * _BLOCK_BYTES_PER_COLUMN)


def _blocks(source: Source, start: int, end: int, width: int) -> list[pa.Buffer]:
    """The text between two offsets, cut at the ends of lines."""
    text, blocks = pa.py_buffer(source.text), []
    while start < end:
        last_line = next(source.lines(min(start + _block_bytes(width), end), end), None)
        stop = end if last_line is None else last_line.end()
        blocks.append(text[start:stop])
        start = stop
    return blocks


def _joined_blocks(rows: Iterator[list[str]], width: int) -> list[pa.Buffer]:
    rows_in_block = 1 + _block_bytes(width) // (width * _USUAL_CELL_BYTES)
    blocks = []
    while text := joined(islice(rows, rows_in_block)):
        blocks.append(pa.py_buffer(text))
    return blocks


def _split_as_it_stands(regular: _Regular, text: Bytes, start: int) -> list[pa.ChunkedArray] | None:
    """The columns, or None if the rows need mending."""
    separator = regular.separator
    is_quoted = text.find(b'"', start) >= 0
    beyond_arrow = [b"  "] if separator == " " else []
    if is_quoted:
        beyond_arrow.append(f'{separator} "'.encode())
    if is_quoted and separator in " \t":
        beyond_arrow.append(b'\\"')
    if any(text.find(pattern, start) >= 0 for pattern in beyond_arrow):
        return None
    try:
        columns = regular.columns(MISSING_TEXT)
    except pa.ArrowInvalid:  # A ragged row.
        return None
    chunks = (chunk for column in columns for chunk in column.chunks)
    if is_quoted and any(map(_has_line_ends, chunks)):  # It may have swallowed rows.
        return None
    return columns


def _has_line_ends(cells: pa.Array) -> bool:
    text = _bytes_of(cells).tobytes()
    return b"\n" in text or b"\r" in text


def _mended(rows: Iterable[Row], profile: Profile, remarks: list[str]) -> Iterator[list[str]]:
    """Each row at the table's width. Ragged comments are skipped, and other ragged rows refused."""
    first_comment = first_doubled = None
    for row in rows:
        refuse_swallowed_rows(row, profile)
        if len(row.cells) == profile.width:
            yield row.cells
        elif row.is_blank:
            if len(row.cells) > 1 or profile.width == 1:
                yield [""] * profile.width
        elif profile.is_comment(row):
            first_comment = first_comment or row
        elif _has_doubled_tabs(row, profile):
            first_doubled = first_doubled or row
            yield [cell for cell in row.cells if cell]
        elif (cells := profile.at_width(row.cells)) is not None:
            yield cells
        else:
            raise profile.ragged(row)
    if first_comment:
        remarks.append(f"skipped lines that start with #, from line {first_comment.line} on")
    if first_doubled:
        remarks.append(f"took runs of tabs for one, from line {first_doubled.line} on")


def _has_doubled_tabs(row: Row, profile: Profile) -> bool:
    """Whether a row is whole, and fits its columns, without the empty cells inside it."""
    if profile.separator != "\t" or row.filled != profile.width:
        return False
    filled = [cell for cell in row.cells if cell]
    return filled != row.cells[: profile.width] and not profile.has_words(filled)


def refuse_swallowed_rows(row: Row, profile: Profile) -> None:
    """A cell may hold several lines, but not lines that are rows of the table."""
    if len(row.lines) == 1:
        return

    def is_whole_row(line: str) -> bool:
        for version in (line, line.replace('"', "")):
            cells = next(split([version], profile.separator), [])
            if len(cells) == profile.width and not profile.has_words(cells):
                return True
        return False

    whole = [line for line in row.lines if is_whole_row(line)]
    never_closed = "".join(row.lines).count('"') % 2 == 1
    if never_closed or (len(whole) >= 2 and profile.width > 1):
        raise InputError(
            f"a quote opened on {row} swallows the rows below it: close it or remove it"
        )


def _comments(columns: list[pa.ChunkedArray], top: Top, profile: Profile) -> list[int]:
    """The rows that are comments, though they have as many cells as any other."""
    source = top.first_data.source
    rows = pc.indices_nonzero(pc.starts_with(trimmed(columns[0]), "#"))
    for j in profile.numeric:  # Most rows of data have a number, which spares a look in Python.
        if len(rows):
            has_number = pc.match_substring_regex(trimmed(columns[j].take(rows)), ANY_NUMBER)
            rows = rows.filter(pc.invert(has_number.fill_null(False)).combine_chunks())
    if len(rows) == 0:
        return []
    cells = zip(*(column.take(rows).fill_null("").to_pylist() for column in columns), strict=True)
    found = (Row(source, list(map(str.strip, row)), [], -1, -1) for row in cells)
    return [i for i, row in zip(rows.to_pylist(), found, strict=True) if profile.is_comment(row)]


def _rows_equal_to(cells: list[str], columns: list[pa.ChunkedArray]) -> list[int]:
    rows = pc.indices_nonzero(_equals(columns[0], cells[0]))
    for cell, column in zip(cells[1:], columns[1:], strict=True):
        if len(rows) == 0:
            break
        rows = rows.filter(_equals(column.take(rows), cell).combine_chunks())
    return rows.to_pylist()


def _equals(cells: pa.ChunkedArray, text: str) -> pa.ChunkedArray:
    return pc.equal(trimmed(cells), text).fill_null(text in MISSING_TEXT)
