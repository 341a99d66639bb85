"""Cutting the rows below the header into cells: with Arrow, after mending them if need be."""

from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.csv

from pyport.errors import InputError
from pyport.files import Bytes
from pyport.tables.layout import Layout, ragged
from pyport.tables.rows import Row, is_filler, joined, records, split
from pyport.tables.shape import Shape

_FOOT_BYTES = 2**14  # How much of the end of a file may be notes.
_BLOCK_BYTES = 2**22
_BLOCK_BYTES_PER_COLUMN = 2**12  # Arrow pays for each column in each block.
_LONGEST_BLOCK = 2**30


@dataclass(frozen=True)
class Body:
    columns: list[pa.ChunkedArray]  # Text, null where the cell is empty.
    remarks: list[str]
    mended: bool


def read_body(text: Bytes, separator: str, layout: Layout, shape: Shape) -> Body:
    """The cells from the first row of data down to any notes under the table."""
    start = _start(text, separator, layout)
    end, remarks = _end(text, separator, layout.first_data.offset, shape)
    if _arrow_can_split(text, separator, start):
        columns = _split_regular(text, separator, start, end, shape.width)
        if columns is not None:
            return Body(columns, remarks, mended=False)

    regular = joined(_mended(text[:end], start, separator, shape, remarks))
    if not regular.strip():
        raise InputError("there are no rows below the header")
    columns = _with_arrow(pa.py_buffer(regular), ",", shape.width, quoted=True)
    return Body(columns, remarks, mended=True)


def _start(text: Bytes, separator: str, layout: Layout) -> int:
    """Where the rows start. Empty ones straight below a header count."""
    header, first = layout.header, layout.first_data
    if header is None:
        return first.offset
    below_header = header.offset + len("".join(header.lines).encode())
    between = text[below_header : first.offset].decode()
    return below_header if is_filler(between) and separator in between else first.offset


def _end(text: Bytes, separator: str, start: int, shape: Shape) -> tuple[int, list[str]]:
    """Where the last row of data ends, and a remark if notes follow it."""
    foot = text[max(start, len(text) - _FOOT_BYTES) :].splitlines(keepends=True)
    end, notes = len(text), []
    for i in range(len(foot) - 1, 0, -1):  # The first line is cut short, or is the first of data.
        line = foot[i].decode()
        if not is_filler(line):
            if line.count('"') % 2:  # The end of a cell of several lines.
                break
            cells = [cell.strip() for cell in next(split([line], separator))]
            set_apart = _gap_above(foot, i, separator, shape)
            if not (shape.is_comment(cells) or shape.is_note(cells, set_apart=set_apart)):
                break
            notes.append(line.strip())
        end -= len(foot[i])
    if not notes:
        return end, []
    return end, [f"skipped the text under the table, from {notes[-1][:40]!r} on"]


def _gap_above(lines: list[bytes], i: int, separator: str, shape: Shape) -> bool:
    """Whether an empty line lies between line `i` and the last row of data above it."""
    for line in reversed(lines[1:i]):
        if is_filler(line.decode()):
            return True
        cells = [cell.strip() for cell in next(split([line.decode()], separator))]
        if shape.is_data(cells) or len(cells) - cells.count("") == shape.width:
            return False
    return False


def _arrow_can_split(text: Bytes, separator: str, start: int) -> bool:
    """Arrow takes no runs of spaces as one separator, no space before a quote, and no escapes."""
    if separator == " " and text.find(b"  ", start) >= 0:
        return False
    if text.find(b'"', start) < 0:
        return True
    if separator in " \t" and text.find(b'\\"', start) >= 0:
        return False
    return text.find(f'{separator} "'.encode(), start) < 0


def _split_regular(
    text: Bytes, separator: str, start: int, end: int, width: int
) -> list[pa.ChunkedArray] | None:
    """The columns, or None if some row is ragged or runs over several lines."""
    quoted = text.find(b'"', start, end) >= 0
    try:
        columns = _with_arrow(pa.py_buffer(text)[start:end], separator, width, quoted=quoted)
    except pa.ArrowInvalid:
        return None
    if quoted and any(map(_has_line_ends, columns)):
        return None
    return columns


def _has_line_ends(column: pa.ChunkedArray) -> bool:
    """Searching the bytes behind the cells is far quicker than searching each cell."""
    for chunk in column.chunks:
        data = chunk.buffers()[2].to_pybytes()
        if b"\n" in data or b"\r" in data:
            return True
    return False


def _with_arrow(
    text: pa.Buffer, separator: str, width: int, *, quoted: bool
) -> list[pa.ChunkedArray]:
    names = [str(j) for j in range(width)]
    block_size = min(max(_BLOCK_BYTES, width * _BLOCK_BYTES_PER_COLUMN), _LONGEST_BLOCK)
    table = pyarrow.csv.read_csv(
        text,
        pyarrow.csv.ReadOptions(
            column_names=names, block_size=block_size, use_threads=len(text) > block_size
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=quoted,
            ignore_empty_lines=width > 1,  # In a single column, an empty line is an empty cell.
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return table.columns


def _mended(
    text: Bytes, start: int, separator: str, shape: Shape, remarks: list[str]
) -> Iterator[list[str]]:
    """Each row at the table's width. Ragged comments are skipped, and other ragged rows refused."""
    comments, doubled = [], []
    line = len(text[:start].splitlines()) + 1
    for cells, lines in records(text, separator, start, line):
        if len(cells) == shape.width and len(lines) == 1:  # Nearly every row.
            line += 1
            yield cells
            continue

        cells = [cell.strip() for cell in cells]
        row = Row(cells, line, lines)
        line += len(lines)
        refuse_swallowed_rows(row, separator, shape)
        if len(cells) == shape.width:
            yield cells
        elif is_filler(row.lines[0]):
            if len(cells) > 1 or shape.width == 1:
                yield [""] * shape.width
        elif shape.is_comment(cells):
            comments.append(row.line)
        elif separator == "\t" and _has_doubled_tabs(row, shape):
            doubled.append(row.line)
            yield [cell for cell in cells if cell]
        elif (fitted := shape.fitted(cells)) is not None:
            yield fitted
        else:
            raise ragged(row, shape.width)
    if comments:
        remarks.append(f"skipped lines that start with #, from line {comments[0]} on")
    if doubled:
        remarks.append(f"took runs of tabs for one, from line {doubled[0]} on")


def _has_doubled_tabs(row: Row, shape: Shape) -> bool:
    """Whether a row is whole, and fits its columns, without the empty cells inside it."""
    filled = [cell for cell in row.cells if cell]
    if len(filled) != shape.width or filled == row.cells[: shape.width]:
        return False
    return not shape.words_in(filled)


def refuse_swallowed_rows(row: Row, separator: str, shape: Shape) -> None:
    """A cell may hold several lines, but not lines that are rows of the table."""
    if len(row.lines) == 1:
        return

    def is_whole_row(line: str) -> bool:
        for version in (line, line.replace('"', "")):
            cells = [cell.strip() for cell in next(split([version], separator), [])]
            if len(cells) == shape.width and not shape.words_in(cells):
                return True
        return False

    whole = [line for line in row.lines if is_whole_row(line)]
    never_closed = "".join(row.lines).count('"') % 2 == 1
    if never_closed or (len(whole) >= 2 and shape.width > 1):
        raise InputError(
            f"a quote opened on {row} swallows the rows below it: close it or remove it"
        )
