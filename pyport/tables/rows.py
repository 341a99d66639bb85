"""Cutting lines into cells in Python, and finding the separator from the first of them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from pyport.errors import InputError
from pyport.files import Bytes
from pyport.tables.numerals import Marks, is_number
from pyport.text import listing

_SEPARATORS = "\t;,| "  # In order of preference, where several fit equally well.
_CLOSE_FIT = 0.25  # Titles and notes can explain so great a difference in fit.
_SAMPLE_ROWS = 40
_WIDE_SAMPLE_ROWS = 12  # Enough, once the sample has reached _SAMPLE_BYTES.
_SAMPLE_BYTES = 2**18
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_COMMENT = re.compile(r'(?!"?# \d+["\t;,|])(?:"?# |##)')  # But "# 12" numbers a row of data.
_ESCAPED_QUOTE = re.compile(r'\\"(?![\t\r\n]|$)')
_FILLER = re.compile(r"[\s,;|\x1a]*|```\w*\s*")


@dataclass(frozen=True)
class Source:
    """A file as delimited UTF-8 text, with what is already known about it."""

    text: Bytes
    separator: str | None
    remarks: list[str]
    encoding: str = "utf-8"
    sheet: str | None = None
    marks: Marks | None = None


@dataclass(frozen=True)
class Row:
    """One record of the file. A quoted cell may carry it over several lines."""

    cells: list[str]  # Without the spaces around them.
    line: int  # Counting from 1.
    lines: list[str]
    offset: int = 0  # In bytes. Known only for the rows of a sample.

    @property
    def filled(self) -> int:
        """The number of cells that hold anything."""
        return len(self.cells) - self.cells.count("")

    def __str__(self) -> str:
        return f"line {self.line} ({listing([self.lines[0].strip()])})"


@dataclass(frozen=True)
class Sample:
    """A file's separator, and its first rows that hold anything."""

    separator: str
    rows: list[Row]

    @cached_property
    def uncommented(self) -> list[Row]:
        """The rows that can say what the table is like."""
        return [row for row in self.rows if not _starts_as_comment(row)] or self.rows

    @cached_property
    def width(self) -> int:
        """The most common number of cells in a row; in a tie, that of the later row."""
        widths = Counter(len(row.cells) for row in reversed(self.uncommented))
        return widths.most_common(1)[0][0]

    @cached_property
    def fit(self) -> float:
        """The share of rows that the separator cuts into the same two or more columns."""
        if not self.rows or (width := self.width) == 1:
            return 0
        rows = self.uncommented
        return sum(len(row.cells) == width for row in rows) / len(rows)


def is_filler(line: str) -> bool:
    """Whether a line is only separators, or the code fence around a pasted table."""
    return _FILLER.fullmatch(line) is not None


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The cells of each record. A run of spaces is one separator."""
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    if separator in " \t":  # R's write.table escapes a quote with a backslash.
        lines = (_ESCAPED_QUOTE.sub('""', line) if "\\" in line else line for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def records(
    text: Bytes, separator: str, offset: int, line: int
) -> Iterator[tuple[list[str], list[str]]]:
    """The cells and the lines of each record from a place in the text on, empty ones included."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for found in _LINE.finditer(text, offset):
            one = found[0].decode()
            is_comment = not taken and one.startswith("# ") and _COMMENT.match(one)
            taken.append(one)
            if is_comment:  # Its quotes must not swallow the next line.
                one = one.replace('"', "")
            yield one

    try:
        for cells in split(lines(), separator):
            yield cells, taken
            line += len(taken)
            taken = []
    except csv.Error:
        raise InputError(
            f"a cell on line {line} runs on for over {csv.field_size_limit():,} characters: "
            "close its quote, or name the right --separator"
        ) from None


def joined(rows: Iterable[Iterable[object]]) -> bytes:
    """Rows as regular CSV."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\r\n").writerows(rows)
    return text.getvalue().encode()


def take_sample(text: Bytes, separator: str | None, first_line: int = 1) -> Sample:
    """The top of the text from `first_line` on, cut at the separator given or else the best."""
    offset = 0
    for skipped in islice(_LINE.finditer(text), min(first_line - 1, len(text))):
        offset = skipped.end()
    if separator is not None:
        return _sample(text, separator, offset, first_line)

    top = text[offset : offset + _SAMPLE_BYTES]
    samples = []
    for candidate in _SEPARATORS:
        if candidate.encode() in top:
            with suppress(InputError):
                samples.append(_sample(text, candidate, offset, first_line))
    # Any text has some spaces, so they must fit most rows.
    samples = [one for one in samples if one.fit > (0.5 if one.separator == " " else 0)]
    if not samples:
        return _sample(text, "\t", offset, first_line)  # A single column.

    best, *rivals = sorted(samples, key=lambda sample: -sample.fit)
    for rival in rivals:
        if best.separator == "," and _commas_are_in_numbers(best, rival):
            return rival
    return best


def _commas_are_in_numbers(by_comma: Sample, rival: Sample) -> bool:
    """Whether commas fit only because every row has as many decimal commas as the next."""
    if rival.fit < by_comma.fit - _CLOSE_FIT:
        return False
    for row in by_comma.uncommented:
        unquoted = re.sub(r'"[^"]*"', "", row.lines[0])
        if len(row.cells) == by_comma.width and re.search(r"(?<!\d),|,(?!\d)", unquoted):
            return False
    cells = [cell for row in rival.uncommented for cell in row.cells if re.search(r"\d,\d", cell)]
    return all(map(is_number, cells))


def _sample(text: Bytes, separator: str, offset: int, line: int) -> Sample:
    rows, count, size = [], 0, 0
    for cells, lines in records(text, separator, offset, line):
        row = Row([cell.strip() for cell in cells], line, lines, offset)
        line += len(lines)
        offset += len("".join(lines).encode())
        if not row.filled or is_filler(row.lines[0]):
            continue
        rows.append(row)
        if not _starts_as_comment(row):
            count += 1
            size += len(row.lines[0])
        if count >= (_SAMPLE_ROWS if size < _SAMPLE_BYTES else _WIDE_SAMPLE_ROWS):
            break
    return Sample(separator, rows)


def _starts_as_comment(row: Row) -> bool:
    return _COMMENT.match(row.lines[0]) is not None
