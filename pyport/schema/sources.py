"""The two sources of a raw table: a file's cells, and a DataFrame."""

import copy
import json
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from pyport.errors import InputError
from pyport.files import PathLike
from pyport.schema.levels import MISSING, Distinct, Level, as_level
from pyport.schema.numbers import Converted, plain_numbers
from pyport.schema.raw import RawTable, distinct_texts
from pyport.tables import Cells, ReadOptions, read_cells
from pyport.tables.numerals import Marks

if TYPE_CHECKING:
    import pandas as pd

TableLike: TypeAlias = Union[
    PathLike,
    RawTable,
    "pd.DataFrame",
    ArrayLike,
    Mapping[str, ArrayLike],
    Sequence[Mapping[str, object]],
]

READING = "pyport"  # The key under which `read_table` notes in `attrs` how the file was typed.


def raw_table(
    data: TableLike,
    where: str,
    options: ReadOptions | None = None,
    *,
    to_predict: Collection[str] = (),
) -> RawTable:
    """Any table that a user may pass, ready to be read column by column.

    Parameters
    ----------
    data : path, DataFrame, array or list of rows
        The table. A RawTable is passed through.
    where : str
        What messages are to call it.
    options : ReadOptions, optional
        For a path, what is not to be guessed.
    to_predict : collection of str
        For a path, the columns of a model that is to answer for each row, as for `read_cells`.

    Returns
    -------
    RawTable

    Raises
    ------
    InputError
        If `data` is no table, has no rows, or has two columns of one name.
    """
    if isinstance(data, RawTable):
        renamed = copy.copy(data)
        renamed.where = where
        return renamed
    if isinstance(data, str | os.PathLike):
        options = options or ReadOptions()
        return FileTable(read_cells(data, options, to_predict=to_predict), where, options)

    import pandas as pd

    try:
        frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
    except (TypeError, ValueError):
        raise InputError(f"{where} must be a table or a path, not {type(data).__name__}") from None
    if frame.empty:
        raise InputError(f"{where} has no rows")
    return FrameTable(frame, where)


class FileTable(RawTable):
    """A file's cells, all of them text."""

    def __init__(self, cells: Cells, where: str, options: ReadOptions) -> None:
        super().__init__(cells.names, len(cells.columns[0]), where, cells.marks, options.spellings)
        self.form = cells.form
        self.row_names = cells.row_names
        self.remarks = cells.remarks
        self._columns = dict(zip(cells.names, cells.columns, strict=True))
        self._cells = cells
        self._options = options

    def with_columns(self, columns: dict[str, pa.ChunkedArray]) -> "FileTable":
        """Other cells, to be read with this file's marks and options."""
        cells = replace(self._cells, names=list(columns), columns=list(columns.values()))
        return FileTable(cells, self.where, self._options)

    def texts(self, name: str) -> pa.ChunkedArray:
        return self._columns[name]

    def distinct(self, name: str) -> Distinct:
        texts, codes = distinct_texts(self.texts(name))
        # Cells that differ only in their outer spaces are one value, with no remark.
        position: dict[Level, int] = {}
        recode = [position.setdefault(text.strip(), len(position)) for text in texts.to_pylist()]
        return Distinct(list(position), np.array([*recode, MISSING])[codes], typed=True)

    def _convert(self, names: Sequence[str]) -> Converted:
        return plain_numbers([self._columns[name] for name in names], len(self), self.marks)


class FrameTable(RawTable):
    """A DataFrame, whose types say something about its columns."""

    def __init__(self, frame: "pd.DataFrame", where: str) -> None:
        reading = json.loads(frame.attrs.get(READING, "{}"))
        names = [str(name) for name in frame.columns.tolist()]
        marks = Marks(**reading.get("marks", {}))
        super().__init__(names, len(frame), where, marks, reading.get("spellings"))
        self._typed: dict[str, dict[str, str]] = reading.get("typed", {})
        self._frame = frame.copy(deep=False)
        self._frame.attrs = {}  # pandas would copy them for every column that is taken.
        self._dtypes = dict(zip(names, frame.dtypes.tolist(), strict=True))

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
        return pa.table({name: texts})[name].cast(pa.string())

    def distinct(self, name: str) -> Distinct:
        import pandas as pd

        column = self._column(name)
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = [as_level(value) for value in column.cat.categories.tolist()]
            return Distinct(levels, column.cat.codes.to_numpy(np.int64), ordered=True)
        try:
            codes, uniques = pd.factorize(column)
        except TypeError:
            raise InputError(
                f"column {name!r} of {self.where} holds lists or other containers: "
                "give it one value in each cell, or leave it out"
            ) from None
        values = [as_level(value) for value in uniques.tolist()]
        typed = self._typed.get(name)
        if typed is None or column.dtype.kind not in "iuf":
            return Distinct(values, codes)
        texts: list[Level] = [typed.get(str(value), str(value)) for value in values]
        if "" in typed:  # The dash of a missing number, which a model may know as a category.
            codes = np.where(codes == MISSING, len(texts), codes)
            texts.append(typed[""])
        return Distinct(texts, codes, typed=True)

    def _convert(self, names: Sequence[str]) -> Converted:
        done = np.array([self._dtypes[name].kind in "biuf" for name in names], bool)
        chosen = [self._positions[name] for name, ok in zip(names, done, strict=True) if ok]
        numbers = self._frame.take(chosen, axis=1).to_numpy(np.float64, na_value=np.nan)
        values = np.empty((len(names), len(self)))
        values[done] = numbers.T
        return Converted(values, done)
