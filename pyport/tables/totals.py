"""Telling a row of totals or means at the foot of a table from a row of data."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyport.errors import InputError
from pyport.tables.number_format import MISSING_NUMBER, decimals_in, value_of
from pyport.tables.profile import Profile
from pyport.text import listing

_TOTAL = r"(?i)^\s*(.*\s)?((sub)?totals?|totale|sum|summe|gesamt)(\s.*|:)?\s*$"
_MEAN = r"(?i)^\s*(overall |grand )?(mean|average|mittelwert):?\s*$"
_FEWEST_ROWS = 3  # With fewer, a row may equal their sum or mean by chance.
_COLUMNS_CHECKED = 5
_SUMMING_ERROR = 1e-9


@dataclass(frozen=True)
class _Figure:
    """A number in the last row, beside those of the rows of data above it."""

    value: float
    decimals: int  # As it was typed.
    above: list[float]

    @property
    def is_sum(self) -> bool:
        # Each fraction may have been rounded after the total was taken.
        is_whole = all(value.is_integer() for value in self.above)
        return self._agrees(sum(self.above), 0 if is_whole else math.sqrt(len(self.above)))

    @property
    def is_mean(self) -> bool:
        return bool(self.above) and self._agrees(sum(self.above) / len(self.above), 1)

    @property
    def is_largest(self) -> bool:
        return self.value > max(self.above, default=math.inf)

    def _agrees(self, exact: float, roundings: float) -> bool:
        """Whether it is within so many roundings, at its own last digit, of `exact`."""
        beyond_rounding = abs(self.value - exact) - roundings * 0.5 * 10.0**-self.decimals
        return beyond_rounding <= _SUMMING_ERROR * abs(exact)


def summary_at_foot(columns: list[pa.ChunkedArray], profile: Profile, decimal: str) -> str | None:
    """The last row's name, if that says total or mean and the arithmetic bears it out.

    Raises InputError if the row seems to be a summary, but that is not sure enough to skip it.
    """
    row = len(columns[0]) - 1
    if row < _FEWEST_ROWS:
        return None
    last = {j: (columns[j][row].as_py() or "").strip() for j in profile.examined}
    values = {j: value_of(last[j], decimal) for j in profile.numeric[:_COLUMNS_CHECKED]}
    numbers = {j: value for j, value in values.items() if value is not None}
    texts = [j for j in profile.textual if last[j] not in MISSING_NUMBER]

    def recurs(j: int) -> bool:
        return bool(pc.any(pc.equal(columns[j][:row], last[j])).as_py())

    def figures(summaries: list[int]) -> list[_Figure]:
        return [
            _Figure(value, decimals_in(last[j], decimal), _numbers(columns[j], summaries, decimal))
            for j, value in numbers.items()
        ]

    named = next((j for j in last if re.match(_TOTAL, last[j]) or re.match(_MEAN, last[j])), None)
    if named is None:
        is_telling = len(numbers) > 1 or not all(last.values())  # One sum may agree by chance.
        if not is_telling or not _may_be_sums(numbers, profile, decimal) or any(map(recurs, texts)):
            return None
        if all(figure.is_sum for figure in figures([row])):
            raise _doubt(columns, row)
        return None

    is_summary = pc.match_substring_regex(columns[named], f"{_TOTAL}|{_MEAN}")
    summaries = pc.indices_nonzero(is_summary).to_pylist()
    checked = figures(summaries)
    is_alone = not recurs(named) and set(texts) <= {named}
    if re.match(_MEAN, last[named]):
        if not checked or not is_alone or not all(figure.is_mean for figure in checked):
            return None  # A category, such as Average.
        if all(figure.value.is_integer() for figure in checked):
            raise _doubt(columns, row)  # Whole numbers often agree by chance.
        return last[named]

    if not checked:  # Formulas that were never worked out leave the name alone.
        return last[named] if is_alone else None
    if all(figure.is_sum for figure in checked):
        has_subtotals = summaries[0] + len(summaries) <= row
        if has_subtotals or recurs(named):
            raise _doubt(columns, summaries[0])
        return last[named]
    is_like_total = any(one.is_sum for one in checked) or all(one.is_largest for one in checked)
    if is_like_total and not recurs(named):
        raise _doubt(columns, row)
    return None


def _may_be_sums(numbers: dict[int, float], profile: Profile, decimal: str) -> bool:
    """Whether no typical row has a larger number. This spares adding up an ordinary table."""
    return any(numbers.values()) and all(
        abs(value_of(row.cells[j], decimal) or 0) <= abs(value)
        for j, value in numbers.items()
        for row in profile.typical
    )


def _numbers(column: pa.ChunkedArray, without: list[int], decimal: str) -> list[float]:
    is_data = np.ones(len(column), bool)
    is_data[without] = False
    cells = column.filter(is_data).drop_null().to_pylist()
    values = (value_of(cell.strip(), decimal) for cell in cells)
    return [value for value in values if value is not None and math.isfinite(value)]


def _doubt(columns: list[pa.ChunkedArray], row: int) -> InputError:
    cells = listing([column[row].as_py() or "" for column in columns[:4]])
    return InputError(
        f"row {row + 1} ({cells}) looks like a total or a mean: give --skip its line, or use "
        "--skip none if it is data"
    )
