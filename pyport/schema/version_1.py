"""How a model of file format 1 reads numbers, so that it predicts as it did.

Its categories need nothing here: they are matched as the names that a user types are.
"""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from pyport.checks import Floats
from pyport.schema import numbers
from pyport.schema.raw import RawTable
from pyport.tables.number_format import Marks


def read_numbers(raw: RawTable, names: list[str]) -> Floats:
    """As `RawTable.numbers`, but with no doubts about marks, and a sheet's 12% is 0.12."""
    values = raw.numbers(names, _numerals)
    if raw.form is not None and raw.form.sheet is not None:
        for row, name in zip(values, names, strict=True):
            row[numbers.matches(raw.texts(name), "%$")] /= 100
    return values


def _numerals(cells: pa.ChunkedArray, marks: Marks) -> pa.ChunkedArray:
    """A point that could mark thousands is a decimal one, whatever the separator."""
    if pc.any(pc.match_substring(cells, ".")).as_py():
        marks = replace(marks, customary=".")
    cells = numbers.without_missing(cells)
    return numbers.rewritten(cells, numbers.decimal_mark(cells, marks))
