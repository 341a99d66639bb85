"""A user's table before any column's kind is decided, whether it came from a file or a frame."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyport.checks import Floats, Ints
from pyport.errors import InputError
from pyport.schema import numbers
from pyport.schema.levels import (
    MISSING,
    Distinct,
    Factor,
    Level,
    Spellings,
    as_factor,
    find_levels,
    positions,
)
from pyport.schema.numbers import BadCell, Converted
from pyport.tables import Form
from pyport.tables.numerals import MISSING_TEXT, SHEET_ERROR, Marks
from pyport.text import listing

_MISSING_TEXTS = pa.array(sorted(MISSING_TEXT))


class RawTable(ABC):
    """Named columns, each of which can be read as numbers or as levels.

    Attributes
    ----------
    names : list of str
        The columns, in order.
    where : str
        What messages call the table, such as "the test data".
    remarks : list of str
        What was skipped or assumed in reading a file.
    form : Form or None
        How the file was laid out, if the table came from one.
    """

    form: Form | None = None
    row_names: pa.ChunkedArray | None = None

    def __init__(
        self, names: list[str], rows: int, where: str, marks: Marks, spellings: Spellings | None
    ) -> None:
        self.names = names
        self.where = where
        self.marks = marks
        self.spellings = spellings  # None unless the user chose.
        self.remarks: list[str] = []
        self._rows = rows
        self._identities: dict[str, Ints] = {}
        self._positions = {name: j for j, name in enumerate(names)}
        if len(self._positions) < len(names):
            repeated = Counter(names).most_common(1)[0][0]
            raise InputError(f"{where} has two columns named {repeated!r}: rename one")

    def __len__(self) -> int:
        return self._rows

    @abstractmethod
    def texts(self, name: str) -> pa.ChunkedArray:
        """A column's cells as text, null where empty."""

    @abstractmethod
    def distinct(self, name: str) -> Distinct:
        """A column's different values."""

    @abstractmethod
    def _convert(self, names: Sequence[str]) -> Converted:
        """Those of the columns that are numbers with no need for the grammar."""

    def declared_kind(self, name: str) -> str | None:
        """The value of the `Kind` that a DataFrame's type settles, if it does."""
        return None

    @cached_property
    def plain(self) -> Converted:
        """Every column that is plainly numbers, converted."""
        return self._convert(self.names)

    def find(self, wanted: Iterable[object]) -> list[str]:
        """The table's own spelling of each wanted column's name."""
        wanted = list(wanted)
        found = find_levels(wanted, self.names)
        uses = Counter(found)
        absent = [name for name, j in zip(wanted, found, strict=True) if j < 0 or uses[j] > 1]
        if absent:
            hint = ""
            if self.form is not None and len(self.names) == 1:
                hint = ". If that should be several, set --separator"
            elif self.form is not None and self.form.header_line is None:
                hint = ". If the file has a header, set --header"
            raise InputError(
                f"{self.where} has no column {listing(absent)}: use or add that name. "
                f"Its columns are {listing(self.names, 12)}{hint}"
            )
        return [self.names[j] for j in found]

    def label_column(self, label: object, ignored: Collection[str]) -> str:
        """The column named `label`, or by default the last that is not ignored."""
        if label is not None:
            return self.find([label])[0]
        return next((name for name in reversed(self.names) if name not in ignored), self.names[-1])

    def place(self, name: str, row: int) -> str:
        """The place of a cell, for a message. Rows count from 1, below the header."""
        return f"column {name!r}, row {row + 1} of {self.where}"

    def numbers(self, names: Sequence[str], *, lenient: bool = False) -> Floats:
        """A new array of shape (columns, rows): finite numbers, and NaN where missing."""
        if "plain" in vars(self):
            chosen = [self._positions[name] for name in names]
            converted = Converted(self.plain.values[chosen], self.plain.done[chosen])
        else:
            converted = self._convert(names)
        values = converted.values
        for j in np.flatnonzero(~converted.done).tolist():
            values[j] = numbers.as_floats(self._numerals(names[j], lenient))
        infinite = np.isinf(values)
        if infinite.any():
            j, row = np.argwhere(infinite)[0]
            raise InputError(
                f"{self.place(names[j], row)} is infinite: correct it or remove the row"
            )
        return values

    def numerals(self, name: str) -> pa.ChunkedArray | None:
        """A file's column written like -1234.50, with its digits as typed. None for a frame."""
        if self.form is None:
            return None
        if self.form.decimal == "." and self.plain.done[self._positions[name]]:
            return numbers.without_missing(self.texts(name))
        return self._numerals(name, lenient=False)

    def _numerals(self, name: str, lenient: bool) -> pa.ChunkedArray:
        try:
            return numbers.numerals(self.texts(name), self.marks, lenient=lenient)
        except BadCell as bad:
            raise self.refusal(name, bad) from None

    def refusal(self, name: str, bad: BadCell) -> InputError:
        """The error that names a bad cell, and shows it."""
        cell = listing([self.texts(name)[bad.row].as_py().strip()])
        return InputError(f"{self.place(name, bad.row)} holds {cell}, which {bad.problem}")

    def factor(self, name: str) -> Factor:
        """A column as sorted levels and codes, with the spellings of one value merged."""
        return as_factor(self._checked_distinct(name), name, self.spellings or "auto")

    def codes(self, name: str, known: Sequence[Level], spellings: Spellings = "auto") -> Ints:
        """Each cell's position among the `known` levels, or MISSING, or UNKNOWN."""
        column = self._checked_distinct(name)
        found = positions(column.values, known, self.spellings or spellings)
        return np.array([*found, MISSING])[column.codes]

    def _checked_distinct(self, name: str) -> Distinct:
        column = self.distinct(name)
        for k, value in enumerate(column.values):
            if isinstance(value, str) and SHEET_ERROR.fullmatch(value):
                row = int(np.argmax(column.codes == k))
                raise self.refusal(name, BadCell(row, "is a spreadsheet's error: correct the cell"))
        return column

    def words(self, name: str) -> pa.ChunkedArray:
        """A column's cells without their outer spaces, null where missing."""
        trimmed = pc.utf8_trim_whitespace(self.texts(name))
        return pc.if_else(pc.is_in(trimmed, _MISSING_TEXTS), None, trimmed)

    def identities(self, name: str) -> Ints:
        """A code for each subject that a column names, in order of appearance, or MISSING."""
        if name not in self._identities:
            words, codes = distinct_texts(self.words(name))
            subjects = pc.replace_substring_regex(pc.utf8_lower(words), r"\.0$", "")
            _, recode = distinct_texts(pa.chunked_array([subjects]))
            self._identities[name] = np.append(recode, MISSING)[codes]
        return self._identities[name]


def distinct_texts(cells: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """The different texts in order of appearance, and each cell's position or MISSING."""
    encoded = cells.dictionary_encode().combine_chunks()
    return encoded.dictionary, encoded.indices.fill_null(MISSING).to_numpy().astype(np.int64)
