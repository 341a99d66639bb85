"""What each column holds in a sample of rows, and how well another row fits those columns."""

import re
from dataclasses import dataclass
from functools import cached_property

from pyport.errors import InputError
from pyport.tables.number_format import MISSING_NUMBER, SHEET_ERROR, is_number
from pyport.tables.records import Row, Sample

_TITLE_ROWS = 10  # Rows at the top that may be titles, and so say nothing about the data.
_TYPICAL_ROWS = 20
_EDGE_COLUMNS = 50  # Of a wider table, this many columns at each side are examined.
_ROWS_PER_CATEGORY = 3  # A column with more rows than this for each value holds categories.
_REPEATED_HEADER_SHARE = 0.2  # Fewer copies of a row than this may be a header that repeats.


@dataclass(frozen=True)
class Fit:
    """A row's columns, by what its cells there say. Missing cells and free text say nothing."""

    numbers: list[int]  # A number among numbers.
    known: list[int]  # Text that another row has too.
    words: list[int]  # Other text among numbers.
    novel: list[int]  # Other text among categories, or more words than any other row has.

    @property
    def fitting(self) -> int:
        """The number of cells that speak for data."""
        return len(self.numbers) + len(self.known)


@dataclass(frozen=True)
class Profile:
    separator: str
    width: int
    rows: list[Row]  # The sample's rows of that width.
    has_model: bool  # A model will read each cell, and knows better what its columns hold.

    @classmethod
    def of(cls, sample: Sample, *, has_model: bool = False) -> "Profile":
        """The profile that most of the sample's rows have."""
        rows = [row for row in sample.uncommented if len(row.cells) == sample.width]
        return cls(sample.separator, sample.width, rows, has_model)

    @cached_property
    def typical(self) -> list[Row]:
        """Some rows from below any title and header."""
        first = min(len(self.rows) // 2, _TITLE_ROWS)
        return self.rows[first : first + _TYPICAL_ROWS]

    @cached_property
    def filled(self) -> int:
        """The number of cells that a whole row of data fills."""
        return max(row.filled for row in self.typical)

    @cached_property
    def examined(self) -> list[int]:
        """The positions of the columns that are looked at."""
        columns = range(self.width)
        return sorted({*columns[:_EDGE_COLUMNS], *columns[-_EDGE_COLUMNS:]})

    @cached_property
    def numeric(self) -> list[int]:
        """The examined columns that hold more numbers than words."""
        found = []
        for j in self.examined:
            cells = [row.cells[j] for row in self.typical if row.cells[j] not in MISSING_NUMBER]
            if 2 * sum(map(is_number, cells)) > len(cells):
                found.append(j)
        return found

    @cached_property
    def textual(self) -> list[int]:
        """The other examined columns."""
        return [j for j in self.examined if j not in self.numeric]

    @cached_property
    def categorical(self) -> list[int]:
        """The textual columns whose values, below the first row, repeat a lot."""
        found = []
        for j in self.textual:
            cells = [row.cells[j].casefold() for row in self.rows[1:] if row.cells[j]]
            if cells and len(set(cells)) * _ROWS_PER_CATEGORY <= len(cells):
                found.append(j)
        return found

    @cached_property
    def _below_headings(self) -> list[Row]:
        """The rows from the first that has a number. Two headings may well share a word."""
        for i, row in enumerate(self.rows):
            if any(is_number(row.cells[j]) for j in self.numeric):
                return self.rows[i:]
        return self.rows

    def others(self, row: Row) -> list[Row]:
        """The rows that can vouch for a row's cells."""
        others = [other for other in self._below_headings if other.start != row.start]
        copies = [other for other in others if other.cells == row.cells]
        is_in_run = any(copy.start == row.end or copy.end == row.start for copy in copies)
        if is_in_run or len(copies) >= _REPEATED_HEADER_SHARE * len(others):
            return others
        return [other for other in others if other not in copies]

    def fit(self, row: Row) -> Fit:
        """The one test of a row: which of its cells fit their columns, and which don't."""
        fit = Fit([], [], [], [])
        others = self.others(row)
        for j in self.examined:
            cell = row.cells[j] if j < len(row.cells) else ""
            is_numeric = j in self.numeric
            if not cell or (is_numeric and cell in MISSING_NUMBER):
                continue
            if is_numeric and is_number(cell):
                fit.numbers.append(j)
            elif any(other.cells[j].lower() == cell.lower() for other in others):
                fit.known.append(j)
            elif is_numeric:
                fit.words.append(j)
            elif cell not in MISSING_NUMBER and self._is_novel(cell, j, row):
                fit.novel.append(j)
        return fit

    def _is_novel(self, cell: str, j: int, row: Row) -> bool:
        if j in self.categorical:
            return True
        whole = (other for other in self.typical if other.start != row.start and other.filled > 1)
        return " " in cell and all(other.cells[j].count(" ") < cell.count(" ") for other in whole)

    def is_data(self, row: Row) -> bool:
        """Whether a row's cells show that it is data."""
        if self.at_width(row.cells) is None:
            return False
        fit = self.fit(row)
        if fit.words and not fit.numbers:
            return False  # A column of smokers may be named smoker.
        return fit.fitting > len(fit.words)

    def is_misfit(self, row: Row) -> bool:
        """Whether a row's cells show that it is a heading or a note. Some show neither."""
        fit = self.fit(row)
        if self.at_width(row.cells) is None:
            return fit.fitting <= len(fit.words)
        # Beside numbers, new categories are no surprise.
        misfits = len(fit.words) if fit.numbers else len(fit.words) + len(fit.novel)
        if misfits == 1 and row.filled >= self.filled and (self.has_model or not fit.words):
            return False  # A whole row with a rare value.
        return misfits > fit.fitting

    def is_comment(self, row: Row) -> bool:
        """Whether a row starts with #, and is not data that happen to start so."""
        cells = row.cells
        if not cells or not cells[0].startswith("#"):
            return False
        spaced = re.match(r"#+(\s|$)", cells[0]) is not None
        if self.at_width(cells) is None:
            return spaced or not any(map(is_number, cells))
        fit = self.fit(row)
        if fit.numbers or any(j > 0 for j in fit.known):
            return False
        is_error_value = cells[0] in MISSING_NUMBER or SHEET_ERROR.fullmatch(cells[0])
        return spaced or (0 in self.numeric and not is_error_value)

    def has_words(self, cells: list[str]) -> bool:
        """Whether cells of the table's width have a word in a column of numbers."""
        return any(cells[j] not in MISSING_NUMBER and not is_number(cells[j]) for j in self.numeric)

    def at_width(self, cells: list[str]) -> list[str] | None:
        """Cells at the table's width, if only separators at their end stand in the way."""
        if len(cells) >= self.width:
            return None if any(cells[self.width :]) else cells[: self.width]
        if any(any(row.cells[len(cells) :]) for row in self.rows):
            return None
        return cells + [""] * (self.width - len(cells))

    def ragged(self, row: Row) -> InputError:
        """The refusal of a row that has too few cells or too many."""
        return InputError(
            f"{row} has {len(row.cells)} cells, not {self.width}: complete it and quote any cell "
            f"that holds the separator, or use --skip {row.line}, --separator or --header"
        )
