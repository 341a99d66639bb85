"""A user's table before any column's kind is decided, whether it came from a file or a frame."""

import copy
import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from pyport.checks import Floats, Ints
from pyport.errors import InputError
from pyport.files import PathLike
from pyport.schema import numbers
from pyport.schema.levels import (
    AMBIGUOUS,
    MISSING,
    Distinct,
    Factor,
    Level,
    Spellings,
    as_factor,
    as_level,
    find_levels,
    identity_codes,
    positions,
    recoded,
)
from pyport.schema.numbers import BadCell, CommaAmongPoints, Word
from pyport.tables import Cells, Form, ReadOptions, read_cells
from pyport.tables.body import trimmed
from pyport.tables.number_format import MISSING_TEXT, SHEET_ERROR, Marks
from pyport.text import listing

if TYPE_CHECKING:
    import pandas as pd

TableLike: TypeAlias = Union[
    PathLike,
    "RawTable",
    "pd.DataFrame",
    ArrayLike,
    Mapping[str, ArrayLike],
    Sequence[Mapping[str, object]],
]

_Rewrite = Callable[[pa.ChunkedArray, Marks], pa.ChunkedArray]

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
    marks = Marks()
    spellings: Spellings | None = None  # None unless the user chose.

    def __init__(self, names: list[str], rows: int, where: str) -> None:
        self.names = names
        self.where = where
        self.remarks: list[str] = []
        self._rows = rows
        self._identities: dict[str, Ints] = {}
        self._positions = {name: j for j, name in enumerate(names)}
        if len(self._positions) < len(names):
            repeated = Counter(names).most_common(1)[0][0]
            raise InputError(f"{where} has two columns named {repeated!r}: rename one")

    def __len__(self) -> int:
        return self._rows

    @property
    @abstractmethod
    def matching(self) -> Spellings:
        """How a model that is trained on this table is to match new cells to its levels."""

    @abstractmethod
    def texts(self, name: str) -> pa.ChunkedArray:
        """A column's cells as text, null where missing."""

    @abstractmethod
    def distinct(self, name: str) -> Distinct:
        """A column's different values."""

    @abstractmethod
    def is_plain(self, name: str) -> bool:
        """Whether a column is numbers with no need for the grammar."""

    @abstractmethod
    def _plain_numbers(self, names: list[str]) -> Floats:
        """A new array of such columns, of shape (columns, rows)."""

    def declared_kind(self, name: str) -> str | None:
        """The value of the `Kind` that a DataFrame's type settles, if it does."""
        return None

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

    def shown(self, name: str, row: int) -> str:
        """A filled cell's text, for a message."""
        return listing([self.texts(name)[row].as_py().strip()])

    def numbers(self, names: Sequence[str], rewrite: _Rewrite = numbers.numerals) -> Floats:
        """A new array of shape (columns, rows): finite numbers, and NaN where missing."""
        is_plain = np.array([self.is_plain(name) for name in names], bool)
        values = self._plain_numbers(list(compress(names, is_plain)))
        if not is_plain.all():
            plain, values = values, np.empty((len(names), len(self)))
            values[is_plain] = plain
        for j in np.flatnonzero(~is_plain).tolist():
            values[j] = numbers.as_floats(self._numerals(names[j], rewrite))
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
        if self.form.decimal == "." and self.is_plain(name):
            return numbers.without_missing(self.texts(name))
        return self._numerals(name, numbers.numerals)

    def _numerals(self, name: str, rewrite: _Rewrite) -> pa.ChunkedArray:
        try:
            return rewrite(self.texts(name), self.marks)
        except BadCell as bad:
            raise self.refusal(name, bad) from None

    def refusal(self, name: str, bad: BadCell) -> InputError:
        """The error that names a bad cell, and shows it."""
        cell = self.shown(name, bad.row)
        message = f"{self.place(name, bad.row)} holds {cell}, which {bad.problem}"
        if isinstance(bad, Word | CommaAmongPoints):
            message += ". To train on its values as categories, name it with --categorical"
        return InputError(message)

    def factor(self, name: str) -> Factor:
        """A column as sorted levels and codes, with the spellings of one value merged."""
        return as_factor(self._checked_distinct(name), name, self.spellings or "auto")

    def codes(self, name: str, known: Sequence[Level], spellings: Spellings = "auto") -> Ints:
        """Each cell's position among the `known` levels, or MISSING, or UNKNOWN."""
        column = self._checked_distinct(name)
        found = positions(column.values, known, self.spellings or spellings)
        codes = recoded(column.codes, found)
        if AMBIGUOUS in found and (codes == AMBIGUOUS).any():
            problem = "is the number of several categories: pass the file's path, or text"
            raise self.refusal(name, BadCell(int(np.argmax(codes == AMBIGUOUS)), problem))
        return codes

    def _checked_distinct(self, name: str) -> Distinct:
        column = self.distinct(name)
        for k, value in enumerate(column.values):
            if isinstance(value, str) and SHEET_ERROR.fullmatch(value):
                row = int(np.argmax(column.codes == k))
                raise self.refusal(name, BadCell(row, "is a spreadsheet's error: correct the cell"))
        return column

    def words(self, name: str) -> pa.ChunkedArray:
        """A column's cells without their outer spaces, null where missing."""
        cells = self.texts(name)
        words = trimmed(cells)
        return cells if words is cells else _nulled(words)

    def identities(self, name: str) -> Ints:
        """A code for each subject that a column names, in order of appearance, or MISSING."""
        if name not in self._identities:
            self._identities[name] = identity_codes(self.distinct(name), self.spellings or "auto")
        return self._identities[name]


class FileTable(RawTable):
    """A file's cells, all of them text."""

    def __init__(self, cells: Cells, where: str, spellings: Spellings | None) -> None:
        super().__init__(cells.names, len(cells.columns[0]), where)
        self.form = cells.form
        self.row_names = cells.row_names
        self.marks = cells.marks
        self.spellings = spellings
        self.remarks = cells.remarks
        self.columns = dict(zip(cells.names, cells.columns, strict=True))

    @property
    def matching(self) -> Spellings:
        return self.spellings or "auto"

    def texts(self, name: str) -> pa.ChunkedArray:
        return self.columns[name]

    def distinct(self, name: str) -> Distinct:
        texts, codes = distinct_texts(self.words(name))
        return Distinct(texts.to_pylist(), codes, typed=True)

    def is_plain(self, name: str) -> bool:
        return name in self._plain

    def _plain_numbers(self, names: list[str]) -> Floats:
        return np.array([self._plain[name] for name in names]).reshape(len(names), len(self))

    @cached_property
    def _plain(self) -> dict[str, Floats]:
        """Every column of bare numbers, since to recognise them is to convert them."""
        batches = numbers.in_batches(self._converted, self.columns)
        return {name: values for batch in batches for name, values in batch.items()}

    def _converted(self, names: list[str]) -> dict[str, Floats]:
        cells = numbers.end_to_end([self.columns[name] for name in names])
        values = numbers.bare_numbers(cells, self.marks)
        if values is not None:
            return dict(zip(names, values.reshape(len(names), -1), strict=True))
        if len(names) == 1:
            return {}
        return {name: row for one in names for name, row in self._converted([one]).items()}


class FrameTable(RawTable):
    """A DataFrame, whose types say something about its columns."""

    def __init__(self, frame: "pd.DataFrame", where: str) -> None:
        names = [str(name) for name in frame.columns.tolist()]
        super().__init__(names, len(frame), where)
        self._frame = frame
        self._dtypes = dict(zip(names, frame.dtypes.tolist(), strict=True))

    @property
    def matching(self) -> Spellings:
        return "frame"

    def _column(self, name: str) -> "pd.Series":
        return self._frame.iloc[:, self._positions[name]]

    def declared_kind(self, name: str) -> str | None:
        dtype = self._dtypes[name]
        if dtype.kind in "mM" or str(dtype).startswith("period"):
            return "date"
        if dtype.kind == "b" or str(dtype) == "category":
            return "category"
        return None

    def texts(self, name: str) -> pa.ChunkedArray:
        try:
            texts = pa.array(self._column(name).astype("string"))
        except UnicodeError:
            raise InputError(
                f"column {name!r} of {self.where} holds bytes that are not text: decode or drop it"
            ) from None
        return _nulled(pa.table({name: texts})[name].cast(pa.string()))

    def distinct(self, name: str) -> Distinct:
        import pandas as pd

        column = self._column(name)
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = [as_level(value) for value in column.cat.categories.tolist()]
            codes = column.cat.codes.to_numpy(np.int64)
            return Distinct(levels, codes, ordered=True, exact=column.cat.ordered)
        try:
            codes, uniques = pd.factorize(column)
        except TypeError:
            raise InputError(
                f"column {name!r} of {self.where} holds lists or other containers: "
                "give it one value in each cell, or leave it out"
            ) from None
        return Distinct([as_level(value) for value in uniques.tolist()], codes)

    def is_plain(self, name: str) -> bool:
        return self._dtypes[name].kind in "biuf"

    def _plain_numbers(self, names: list[str]) -> Floats:
        chosen = self._frame.take([self._positions[name] for name in names], axis=1)
        return np.array(chosen.to_numpy(np.float64, na_value=np.nan).T, order="C")


def raw_table(
    data: TableLike,
    where: str,
    options: ReadOptions | None = None,
    *,
    to_predict: Collection[str] = (),
) -> RawTable:
    """Any table that a user may pass, ready to be read column by column.

    `where` is what messages are to call it. The other arguments are for a path, as in `read_cells`.
    """
    if isinstance(data, RawTable):
        renamed = copy.copy(data)
        renamed.where = where
        return renamed
    if isinstance(data, str | os.PathLike):
        options = options or ReadOptions()
        return FileTable(read_cells(data, options, to_predict=to_predict), where, options.spellings)

    import pandas as pd

    try:
        frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
    except (TypeError, ValueError):
        raise InputError(f"{where} must be a table or a path, not {type(data).__name__}") from None
    if frame.empty:
        raise InputError(f"{where} has no rows")
    return FrameTable(frame, where)


def _nulled(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(pc.is_in(cells, _MISSING_TEXTS), None, cells)


def distinct_texts(cells: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """The different texts in order of appearance, and each cell's position or MISSING."""
    encoded = cells.dictionary_encode().combine_chunks()
    return encoded.dictionary, encoded.indices.fill_null(MISSING).to_numpy().astype(np.int64)
