"""Cutting text into rows of cells in Python, and finding the separator from the first of them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from pyport.errors import InputError
from pyport.files import Bytes
from pyport.tables.number_format import Marks, is_number
from pyport.text import counted, listing

SAMPLE_ROWS = 40

_SEPARATORS = "\t;,| "  # In order of preference, where several fit equally well.
_CLOSE_FIT = 0.25  # Titles and notes can explain so great a difference in fit.
_WIDE_SAMPLE_ROWS = 12  # Enough, once the sample has reached _SAMPLE_BYTES.
_SAMPLE_BYTES = 2**18
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_SHEET_ROW = re.compile(rb"[^\r]*+\r\n|[^\r]+")  # A line feed alone is inside a cell.
# Not "# 12", which numbers a row of data, nor "#ff0000".
_COMMENT = re.compile(r'(?!"?# \d+["\t;,|])(?:"?# |##|#[^\t;,|\d]*$)')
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
    skipped: tuple[int, ...] = ()  # Lines that are gone from the text, but still count.

    def lines(self, start: int = 0, end: int | None = None) -> Iterator[re.Match[bytes]]:
        """The lines between two offsets. In a sheet, each row is one line."""
        pattern = _LINE if self.sheet is None else _SHEET_ROW
        return pattern.finditer(self.text, start, len(self.text) if end is None else end)

    def line_at(self, offset: int) -> int:
        """The number that the line at an offset has in the file, counting from 1."""
        number = 1 + sum(1 for _ in self.lines(end=offset))
        for skipped in self.skipped:
            if skipped <= number:
                number += 1
        return number

    def offset_of(self, number: int) -> int:
        """Where the file's line of that number starts."""
        above = number - 1 - sum(skipped < number for skipped in self.skipped)
        lines = islice(self.lines(), min(above, len(self.text)))
        return max((line.end() for line in lines), default=0)

    def without(self, numbers: list[int]) -> "Source":
        """The text without some lines, whose numbers are in order."""
        if not numbers:
            return self
        wanted = set(numbers)
        lines = enumerate(islice(self.lines(), min(numbers[-1], len(self.text))), start=1)
        dropped = [line for number, line in lines if number in wanted]
        if len(dropped) < len(numbers):
            raise InputError(f"--skip names line {numbers[len(dropped)]}, which is past its end")
        starts = [0, *(line.end() for line in dropped)]
        ends = [*(line.start() for line in dropped), len(self.text)]
        text = b"".join(self.text[start:end] for start, end in zip(starts, ends, strict=True))
        first = listing([dropped[0][0].decode().strip()])
        remark = f"skipped {counted(len(numbers), 'line')} as asked, from {first} on"
        return replace(self, text=text, remarks=[*self.remarks, remark], skipped=tuple(numbers))


@dataclass(slots=True, eq=False)
class Row:
    """One record of the file. A quoted cell may carry it over several lines."""

    source: Source
    cells: list[str]  # Without the spaces around them.
    lines: list[str]
    start: int  # Both are offsets in the text.
    end: int

    @property
    def line(self) -> int:
        """The number of its first line. Counting them takes a pass over the text above."""
        return self.source.line_at(self.start)

    @property
    def filled(self) -> int:
        """The number of cells that hold anything."""
        return len(self.cells) - self.cells.count("")

    @property
    def is_blank(self) -> bool:
        """Whether it is only separators, or the code fence around a pasted table."""
        return not self.filled or _FILLER.fullmatch(self.lines[0]) is not None

    def __str__(self) -> str:
        return f"line {self.line} ({listing([self.lines[0].strip()])})"


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The cells of each record, without their outer spaces. A run of spaces is one separator."""
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    if separator in " \t":  # R's write.table escapes a quote with a backslash.
        lines = (_ESCAPED_QUOTE.sub('""', line) if "\\" in line else line for line in lines)
    for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield list(map(str.strip, cells))


def read_rows(source: Source, separator: str, start: int, end: int | None = None) -> Iterator[Row]:
    """The rows between two offsets, blank ones included."""
    taken: list[str] = []
    reached = start

    def lines() -> Iterator[str]:
        nonlocal reached
        for found in source.lines(start, end):
            line = found[0].decode()
            is_comment = not taken and line.startswith("# ") and _COMMENT.match(line)
            taken.append(line)
            reached = found.end()
            yield line.replace('"', "") if is_comment else line  # Its quotes swallow nothing.

    try:
        for cells in split(lines(), separator):
            yield Row(source, cells, taken, start, reached)
            taken, start = [], reached
    except csv.Error:
        raise InputError(
            f"a cell on line {source.line_at(start)} runs on for over "
            f"{csv.field_size_limit():,} characters: close its quote, or name the right --separator"
        ) from None


def rows_upwards(source: Source, separator: str, top: int) -> Iterator[Row]:
    """The rows from the last up to an offset, or up to one that has several lines."""
    end, window = len(source.text), 2**8
    while end > top:
        window *= 2
        start = max(top, end - window)
        lines = list(source.lines(start, end))
        for line in reversed(lines if start == top else lines[1:]):  # The first may be cut short.
            if line[0].count(b'"') % 2 and not line[0].startswith(b"# "):
                return
            yield next(read_rows(source, separator, *line.span()))
            end = line.start()


def joined(rows: Iterable[Iterable[object]]) -> bytes:
    """Rows as regular CSV."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\r\n").writerows(rows)
    return text.getvalue().encode()


@dataclass(frozen=True)
class Sample:
    """A file's separator, and its first rows that hold anything."""

    separator: str
    rows: list[Row]
    uncommented: list[Row]  # Those that can say what the table is like.

    @cached_property
    def width(self) -> int:
        """The most common number of cells in a row; in a tie, that of the later row."""
        widths = Counter(len(row.cells) for row in reversed(self.uncommented))
        return widths.most_common(1)[0][0]

    @cached_property
    def fit(self) -> float:
        """The share of rows that the separator cuts into the same two or more columns."""
        if not self.rows or self.width == 1:
            return 0
        return sum(len(row.cells) == self.width for row in self.uncommented) / len(self.uncommented)


def take_sample(source: Source, start: int = 0) -> Sample:
    """The top of the text from an offset on, cut at the source's separator or else the best."""
    if source.separator is not None:
        return _sample(source, source.separator, start)

    uncommented = (line for line in source.lines(start) if not _COMMENT.match(line[0].decode()))
    first = next((line.start() for line in uncommented if line[0].strip()), start)
    top = source.text[start : first + _SAMPLE_BYTES]
    samples = []
    for candidate in _SEPARATORS:
        if candidate.encode() in top:
            with suppress(InputError):
                samples.append(_sample(source, candidate, start))
    # Any text has some spaces, so they must fit most rows.
    samples = [one for one in samples if one.fit > (0.5 if one.separator == " " else 0)]
    if not samples:
        return _sample(source, "\t", start)  # A single column.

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


def _sample(source: Source, separator: str, start: int) -> Sample:
    rows, uncommented = [], []
    size = 0
    for row in read_rows(source, separator, start):
        if row.is_blank:
            continue
        rows.append(row)
        if not _COMMENT.match(row.lines[0]):
            uncommented.append(row)
            size += row.end - row.start
        if len(uncommented) >= (SAMPLE_ROWS if size < _SAMPLE_BYTES else _WIDE_SAMPLE_ROWS):
            break
    return Sample(separator, rows, uncommented or rows)
