"""Telling a row of totals or means at the foot of a table from a row of data."""

import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyport.errors import InputError
from pyport.tables.numerals import MISSING_NUMBER, value_of
from pyport.tables.shape import Shape
from pyport.text import listing

_TOTAL = r"(?i)^\s*(.*\s)?((sub)?totals?|totale|sum|summe|gesamt)(\s.*|:)?\s*$"
_MEAN = r"(?i)^\s*(overall |grand )?(mean|average|mittelwert):?\s*$"
_FEWEST_ROWS = 3  # With fewer, a row may equal their sum or mean by chance.
_COLUMNS_CHECKED = 5
_FOOT_ROWS = 3  # So many rows of summaries may stand together at the foot.


def summary_at_foot(columns: list[pa.ChunkedArray], shape: Shape, decimal: str) -> str | None:
    """The last row's name, if that says total or mean and the arithmetic bears it out.

    Raises InputError if the row seems to be a summary, but that is not sure enough to skip it.
    """
    if len(columns[0]) <= _FEWEST_ROWS:
        return None
    foot = _Foot(columns, shape, decimal)
    for j, cell in foot.last.items():
        if re.match(_TOTAL, cell):
            return cell if foot.is_named_total(j) else None
        if re.match(_MEAN, cell):
            return cell if foot.is_named_mean(j) else None
    if foot.is_unnamed_total():
        raise InputError(f"row {len(columns[0])}, the last, is the total of the others: remove it")
    return None


class _Foot:
    """The last row, beside the rows above it."""

    def __init__(self, columns: list[pa.ChunkedArray], shape: Shape, decimal: str) -> None:
        self.columns = columns
        self.shape = shape
        self.decimal = decimal
        self.row = len(columns[0]) - 1
        self.last = {j: (columns[j][self.row].as_py() or "").strip() for j in shape.examined}
        self.numbers: dict[int, float] = {}
        for j in shape.numeric:
            value = value_of(self.last[j], decimal)
            if value is not None and len(self.numbers) < _COLUMNS_CHECKED:
                self.numbers[j] = value

    def is_named_total(self, named: int) -> bool:
        if not self.numbers:  # Formulas that were never worked out leave the name alone.
            return self._has_no_other_text(named) and not self._recurs(named)
        summaries = self._summary_rows(named)
        above = {j: self._values(j, summaries) for j in self.numbers}
        add_up = [self._is_sum(j, values) for j, values in above.items()]
        subtotals = [i for i in summaries if i < self.row - _FOOT_ROWS]
        if all(add_up) and not subtotals and not self._recurs(named):
            return True
        if all(add_up):
            raise self._doubt(summaries[0])
        is_largest = all(self.numbers[j] > max(above[j], default=math.inf) for j in above)
        if (any(add_up) or is_largest) and not self._recurs(named):
            raise self._doubt(self.row)
        return False

    def is_named_mean(self, named: int) -> bool:
        if not self.numbers or self._recurs(named) or not self._has_no_other_text(named):
            return False  # A category, such as Average.
        summaries = self._summary_rows(named)
        if not all(self._is_mean(j, self._values(j, summaries)) for j in self.numbers):
            return False
        if all(value.is_integer() for value in self.numbers.values()):
            raise self._doubt(self.row)  # Whole numbers often agree by chance.
        return True

    def is_unnamed_total(self) -> bool:
        if not any(self.numbers.values()):
            return False
        if len(self.numbers) == 1 and all(self.last.values()):
            return False
        for j, value in self.numbers.items():  # This spares adding up an ordinary table.
            for cells in self.shape.typical:
                if abs(value_of(cells[j], self.decimal) or 0) > abs(value):
                    return False
        if any(self.last[j] and self._recurs(j) for j in self.shape.textual):
            return False
        return all(self._is_sum(j, self._values(j, [])) for j in self.numbers)

    def _recurs(self, j: int) -> bool:
        return bool(pc.any(pc.equal(self.columns[j][: self.row], self.last[j])).as_py())

    def _has_no_other_text(self, named: int) -> bool:
        return all(self.last[j] in MISSING_NUMBER for j in self.shape.textual if j != named)

    def _summary_rows(self, named: int) -> list[int]:
        """The rows, the last among them, that are named like totals or means."""
        matches = pc.match_substring_regex(self.columns[named], f"{_TOTAL}|{_MEAN}")
        return pc.indices_nonzero(matches).to_pylist()

    def _values(self, j: int, summaries: list[int]) -> list[float]:
        """A column's numbers, other than the last and those in the rows of summaries."""
        is_data = np.ones(self.row + 1, bool)
        is_data[[*summaries, self.row]] = False
        cells = self.columns[j].filter(is_data).drop_null().to_pylist()
        values = (value_of(cell.strip(), self.decimal) for cell in cells)
        return [value for value in values if value is not None and math.isfinite(value)]

    def _is_sum(self, j: int, values: list[float]) -> bool:
        # Each fraction may have been rounded after the total was taken.
        is_whole = all(value.is_integer() for value in values)
        return self._agrees(j, sum(values), 0 if is_whole else math.sqrt(len(values)))

    def _is_mean(self, j: int, values: list[float]) -> bool:
        return bool(values) and self._agrees(j, sum(values) / len(values), 1)

    def _agrees(self, j: int, exact: float, roundings: float) -> bool:
        """Whether the last cell is within so many roundings, at its own last digit, of `exact`."""
        fraction = re.search(rf"[{self.decimal}]([0-9]+)", self.last[j])
        half_unit = 0.5 * 10.0 ** -len(fraction[1]) if fraction else 0.5
        error = abs(self.numbers[j] - exact)
        return error <= half_unit * roundings + 1e-9 * abs(exact)

    def _doubt(self, row: int) -> InputError:
        cells = listing([column[row].as_py() or "" for column in self.columns[:4]])
        return InputError(
            f"row {row + 1} ({cells}) looks like a total or a mean: remove it, or rename it if it "
            "is data"
        )
