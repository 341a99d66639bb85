"""What a table's rows of data look like, so that other lines can be told from them."""

import re
from dataclasses import dataclass
from functools import cached_property

from pyport.tables.numerals import MISSING_NUMBER, SHEET_ERROR, is_number
from pyport.tables.rows import Sample

_TITLE_ROWS = 10  # Rows at the top that may be titles, and so say nothing about the data.
_TYPICAL_ROWS = 20
_EDGE_COLUMNS = 50  # Of a wider table, this many columns at each side are examined.
_ROWS_PER_CATEGORY = 3  # A column with more rows than this for each value holds categories.
_REPEATED_HEADER_SHARE = 0.2  # Fewer copies of a row than this may be a header that repeats.
_NOTE_OPENING = re.compile(r"(?i)(sources?|notes?|quelle|fuente)\b.*\s|[*†©]+\s*\w|\(\d+ rows?\b")
_SENTENCE_WORDS = 3


@dataclass(frozen=True)
class Shape:
    width: int
    rows: list[list[str]]  # The sample's rows of that width.

    @classmethod
    def of(cls, sample: Sample) -> "Shape":
        """The shape that most of the sample's rows have."""
        width = sample.width
        return cls(width, [row.cells for row in sample.uncommented if len(row.cells) == width])

    @cached_property
    def typical(self) -> list[list[str]]:
        """Some rows from below any title and header."""
        first = min(len(self.rows) // 2, _TITLE_ROWS)
        return self.rows[first : first + _TYPICAL_ROWS]

    @cached_property
    def examined(self) -> list[int]:
        """The positions of the columns that are looked at."""
        columns = list(range(self.width))
        return sorted({*columns[:_EDGE_COLUMNS], *columns[-_EDGE_COLUMNS:]})

    @cached_property
    def numeric(self) -> list[int]:
        """The examined columns that hold more numbers than words."""
        found = []
        for j in self.examined:
            cells = [row[j] for row in self.typical if row[j] not in MISSING_NUMBER]
            if 2 * sum(map(is_number, cells)) > len(cells):
                found.append(j)
        return found

    @cached_property
    def textual(self) -> list[int]:
        """The other examined columns."""
        return [j for j in self.examined if j not in self.numeric]

    def holds_categories(self, j: int) -> bool:
        """Whether the values of a column below its first row repeat a lot."""
        cells = [row[j].casefold() for row in self.rows[1:]]
        return len(set(cells)) * _ROWS_PER_CATEGORY <= len(cells)

    def numbers_in(self, cells: list[str]) -> list[int]:
        """The numeric columns where a row has a number."""
        return [j for j in self.numeric if j < len(cells) and is_number(cells[j])]

    def words_in(self, cells: list[str]) -> list[int]:
        """The numeric columns where a row has a word."""
        filled = [j for j in self.numeric if j < len(cells) and cells[j] not in MISSING_NUMBER]
        return [j for j in filled if not is_number(cells[j])]

    def recurring(self, cells: list[str], columns: list[int]) -> list[int]:
        """Those of the columns where another row has the same value, as no name would."""
        others = [row for row in self.rows if row is not cells]
        different = [row for row in others if row != cells]
        if len(others) - len(different) < _REPEATED_HEADER_SHARE * len(others):
            others = different
        filled = [j for j in columns if j < len(cells) and cells[j]]
        return [j for j in filled if any(row[j].lower() == cells[j].lower() for row in others)]

    def fitted(self, cells: list[str]) -> list[str] | None:
        """A row at the table's width, if only separators at its end stand in the way."""
        if len(cells) >= self.width:
            return None if any(cells[self.width :]) else cells[: self.width]
        if any(any(row[len(cells) :]) for row in self.rows):
            return None
        return cells + [""] * (self.width - len(cells))

    def is_data(self, cells: list[str]) -> bool:
        """Whether a row has numbers where numbers belong, or values that other rows share."""
        if self.fitted(cells) is None:
            return False
        numbers, words = self.numbers_in(cells), self.words_in(cells)
        if len(numbers) > len(words):
            return True
        if words and self.recurring(cells, words) == words:  # Such as 5+.
            return True
        if words and not numbers:
            return False
        return bool(self.recurring(cells, self.textual))

    def is_comment(self, cells: list[str]) -> bool:
        """Whether a row starts with #, and is not data that happen to start so."""
        if not cells or not cells[0].startswith("#"):
            return False
        spaced = re.match(r"#+(\s|$)", cells[0]) is not None
        if self.fitted(cells) is None:
            return spaced or not any(map(is_number, cells))
        if self.numbers_in(cells) or self.recurring(cells, self.textual[1:]):
            return False
        is_error_value = cells[0] in MISSING_NUMBER or SHEET_ERROR.fullmatch(cells[0])
        return spaced or (0 in self.numeric and not is_error_value)

    def is_note(self, cells: list[str], *, set_apart: bool) -> bool:
        """Whether a row under the table is prose. `set_apart` says that a gap lies above it."""
        filled = [cell for cell in cells if cell]
        if self.is_data(cells) or len(self.numbers_in(cells)) > len(self.words_in(cells)):
            return False
        if _NOTE_OPENING.match(" ".join(filled)):
            return True
        words = len(" ".join(filled).split())
        if len(cells) == self.width and len(filled) > 1:
            return False
        if self.width == 1 and not set_apart:
            return False
        if self.words_in(cells):
            return set_apart or words > len(filled) or words >= _SENTENCE_WORDS
        # The first column holds text, so this may be a name whose other cells are missing.
        is_ragged = len(cells) != self.width
        return words >= _SENTENCE_WORDS and (set_apart or (is_ragged and len(filled) == 1))
