"""From a file, text or spreadsheet, to delimited UTF-8 text with a known separator."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pyport import files
from pyport.errors import InputError

_SEPARATORS = "\t;,| "  # In order of preference, where several fit equally well.
_SAMPLE_LINES, _SAMPLE_BYTES = 200, 2**19
_SPREADSHEET_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Row:
    """A row near the top of the file."""

    cells: list[str]
    line: int
    offset: int  # In bytes.

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Source:
    text: bytes
    separator: str
    remarks: list[str] = field(default_factory=list)

    @cached_property
    def sample(self) -> list[Row]:
        """The first rows that hold anything."""
        starts = [0]

        def first_lines() -> Iterator[str]:
            for line in _lines(self.text):
                if len(starts) > _SAMPLE_LINES or (starts[-1] > _SAMPLE_BYTES and len(starts) > 20):
                    return
                starts.append(starts[-1] + len(line.encode()))
                yield line

        rows, line = [], 0
        for cells in _split(first_lines(), self.separator):
            rows.append(Row([cell.strip() for cell in cells], line + 1, starts[line]))
            line = len(starts) - 1
        return [row for row in rows if row.filled and not is_filler(row.cells[0] or "x")]


def is_filler(line: str) -> bool:
    """Whether a line is only separators, or the code fence around a pasted table."""
    return re.fullmatch(r"[\s,;|\x1a]*|```\w*", line) is not None


def usual_width(rows: list[Row]) -> int:
    """The most common number of cells in a row; in a tie, that of the later row."""
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def open_source(path: files.PathLike) -> Source:
    data = bytes(files.read_bytes(path))
    if data.startswith(_SPREADSHEET_MARKS):
        return _first_sheet(data, path)
    text = files.as_utf8(data, path)
    top = text[:_SAMPLE_BYTES]
    candidates = [Source(text, separator) for separator in _SEPARATORS if separator.encode() in top]
    source = max(candidates, key=_fit, default=None)
    if source is None or _fit(source) <= (0.5 if source.separator == " " else 0):
        return Source(text, "\t")  # A single column.
    separator = source.separator
    # Arrow takes no runs of spaces as one separator, no space before a quote, and no backslashes.
    if (
        separator == " "
        or f'{separator} "'.encode() in top
        or (separator == "\t" and b'\\"' in text)
    ):
        written = ";" if separator == " " else separator
        return Source(_joined(_split(_lines(text), separator), written), written)
    return source


def _fit(source: Source) -> float:
    """The share of rows that this separator cuts into the same number of columns."""
    try:
        rows = source.sample
    except csv.Error:
        return 0
    width = usual_width(rows) if rows else 0
    return sum(len(row.cells) == width for row in rows) / len(rows) if width > 1 else 0


def _lines(text: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", newline="")


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = map(str.strip, lines)
    if separator in " \t":  # R's write.table escapes a quote with a backslash.
        lines = (re.sub(r'\\"(?![\t\r\n]|$)', '""', line) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _joined(rows: Iterable[Iterable[Any]], separator: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def _first_sheet(data: bytes, path: files.PathLike) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            files.check_size(sum(part.file_size for part in parts), f"{path}, unpacked")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a readable spreadsheet ({error}): save it again") from None
    most = max((sheet.height * sheet.width for sheet in sheets), default=0)
    if not most:
        return Source(b"", ",")
    sheet = next(
        sheet for sheet in sheets if sheet.height * sheet.width >= most / 10
    )  # Not a cover.
    rows = (
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in sheet.iter_rows()
    )
    remarks = [f"read sheet {sheet.name!r} only"] if len(book.sheet_names) > 1 else []
    return Source(_joined(rows, ","), ",", remarks)
