"""Reading the numerals of a long table in one compiled pass, where each number has one spelling.

A *plain* numeral is like -12.5: it has at most 15 digits, and no zero that could be left out. So
it is never a code, and no two of them are the same number. Its digits and its power of ten are both
exact in a double, which makes their quotient correctly rounded (Clinger, 1990).
"""

import math

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pyport.checks import Floats
from pyport.compiled import kernel
from pyport.schema.numbers import pooled
from pyport.tables.number_format import EXACT_DIGITS

Text = NDArray[np.uint8]
Position = np.uint64  # Numba tests a signed index for being negative, which doubles the time.

_ONE = Position(1)
_ZERO, _NINE, _MINUS = b"09-"
_POWERS_OF_TEN = np.array([float(10**exponent) for exponent in range(EXACT_DIGITS)])


def read_plain(cells: pa.ChunkedArray, decimal: str) -> Floats:
    """The number in each plain cell, and NaN for every other."""
    joined = cells.combine_chunks()
    _, offset_buffer, text_buffer = joined.buffers()
    offsets = np.frombuffer(offset_buffer, np.uint32)[joined.offset :]
    text = np.frombuffer(text_buffer or b"", np.uint8)
    values = pooled(len(cells), np.float64)
    _read_cells(text, offsets, ord(decimal), values)
    return values


@kernel()
def _read_cells(text: Text, offsets: NDArray[np.uint32], mark: int, out: Floats) -> None:
    for cell in range(len(out)):
        out[cell] = _read_cell(text, Position(offsets[cell]), Position(offsets[cell + 1]), mark)


@kernel(inner=True)
def _read_cell(text: Text, start: Position, end: Position, mark: int) -> float:
    if start == end:
        return math.nan
    is_negative = text[start] == _MINUS
    start += Position(is_negative)  # No branch: the signs of a column come in no order.

    digits, point = _gather_digits(0, text, start, end)
    decimals = Position(0)
    if point < end:
        if text[point] != mark:
            return math.nan
        decimals = end - point - _ONE
        digits, stop = _gather_digits(digits, text, point + _ONE, end)
        has_spare_zero = decimals > 1 and text[end - _ONE] == _ZERO  # 1.0 is the same level as 1.
        if stop < end or decimals == 0 or has_spare_zero:
            return math.nan
    places = point - start
    if places == 0 or places + decimals > EXACT_DIGITS or (places > 1 and text[start] == _ZERO):
        return math.nan
    return (1.0 - 2.0 * is_negative) * digits / _POWERS_OF_TEN[decimals]


@kernel(inner=True)
def _gather_digits(number: int, text: Text, at: Position, end: Position) -> tuple[int, Position]:
    """`number` followed by the digits that start at `at`, and the position after them."""
    while at < end and _ZERO <= text[at] <= _NINE:
        number = 10 * number + (text[at] - _ZERO)
        at += _ONE
    return number, at
