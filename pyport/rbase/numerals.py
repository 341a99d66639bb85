"""R's reader of numbers, which `as.numeric`, `read.csv` and `scan` share.

It gathers the digits in long double, and then scales once by a power of ten. That rounds several
times, so about one long numeral in 6,000 ends 1 ulp from the nearest double.
"""

import math
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pyport.checks import Floats, Ints
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.rbase import long_double as ld
from pyport.threads import for_each, row_blocks

if TYPE_CHECKING:
    import pyarrow as pa

Bytes = NDArray[np.uint8]

# R skips ASCII spaces before a number, and after it any that Unicode allows a line to break at.
_LEADING_SPACES = " \t\n\v\f\r"
_TRAILING_SPACES = _LEADING_SPACES + (
    "\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u2028\u2029\u205f\u3000"
)
_INFINITY = r"^[+-]?[iI][nN][fF]([iI][nN][iI][tT][yY])?$"
# Anything that may follow "0x" makes it a number, even a point or a space.
_HEXADECIMAL = (
    f"^[{_LEADING_SPACES}]*[+-]?0[xX]"
    f"([0-9a-fA-F.]*[pP][+-]?[0-9]+|[0-9a-fA-F.]+|[{_TRAILING_SPACES}])[{_TRAILING_SPACES}]*$"
)

_ZERO, _NINE, _POINT, _PLUS, _MINUS, _LETTER_A, _LETTER_E, _LETTER_P = b"09.+-aep"
_LOWER_CASE = 0x20  # The bit that turns an ASCII capital into its small letter.

_LARGEST = sys.float_info.max
_EXPONENT_CAP = 9999  # R ignores an exponent's further digits once it has reached this.
_TINY_MAGNITUDE = -300  # Below this power of ten, R first shifts the digits behind the point.
_LOWEST_DIVISOR = -307  # Below this exponent, R multiplies by a reciprocal and does not divide.
_LOWEST_BINARY_EXPONENT = -122  # Below this, R places a hexadecimal point before it scales.


def as_numeric(texts: str | Iterable[str | None]) -> Floats:
    """`as.numeric(texts)`: the number that R reads in each text.

    R accepts decimal and hexadecimal numerals, "Inf" and "infinity", with spaces around them.

    Parameters
    ----------
    texts : str or iterable of str
        One text, or a list, array, pandas Series or Arrow array of texts. None is R's NA.

    Returns
    -------
    ndarray of shape (texts,)
        The numbers, with NaN for "NA", "NaN", a missing text, and a text that is no number.

    Raises
    ------
    InputError
        If `texts` holds anything but text.
    """
    if isinstance(texts, str):  # Arrow would take ten times as long over one plain numeral.
        numeral = np.frombuffer(texts.encode(errors="replace"), np.uint8)
        number = np.empty(1)
        _read_decimals(numeral, np.array([0, len(numeral)]), number)
        if not math.isnan(number[0]):
            return number
        texts = [texts]
    cells = _arrow_strings(texts)
    text, offsets = _buffers(cells)
    numbers = np.empty(len(cells))

    def read(block: slice) -> None:
        _read_decimals(text, offsets[block.start :], numbers[block])

    for_each(read, row_blocks(len(cells), 1))
    unread = np.isnan(numbers)
    if unread.any():
        numbers[unread] = _read_unusual(cells.filter(unread))
    return numbers


def _arrow_strings(texts: Iterable[str | None]) -> "pa.LargeStringArray":
    import pyarrow as pa  # Here, so that a program that only draws numbers need not load it.

    try:
        cells = texts
        if not isinstance(cells, pa.Array | pa.ChunkedArray):
            cells = pa.array(texts, from_pandas=True)
    except (TypeError, ValueError, OverflowError, pa.ArrowException) as error:
        raise InputError(f"texts must be a vector of text: {error}") from None
    assert isinstance(cells, pa.Array | pa.ChunkedArray)
    kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    is_text = kind in (pa.string(), pa.large_string(), pa.string_view())
    if not is_text and cells.null_count < len(cells):
        raise InputError(f"texts must be a vector of text, not of {kind}")
    strings = cells.cast(pa.large_string())
    if isinstance(strings, pa.ChunkedArray):
        strings = strings.chunk(0) if strings.num_chunks == 1 else strings.combine_chunks()
    return strings.fill_null("") if strings.null_count else strings


def _buffers(cells: "pa.LargeStringArray") -> tuple[Bytes, Ints]:
    """The bytes of all the cells, and where each cell starts, with the end of the last."""
    _, offset_buffer, text_buffer = cells.buffers()
    text = np.frombuffer(text_buffer or b"", np.uint8)
    offsets = np.frombuffer(offset_buffer or b"", np.int64)[cells.offset :]
    text.flags.writeable = offsets.flags.writeable = False  # Or Numba compiles for both kinds.
    return text, offsets


def _read_unusual(padded: "pa.LargeStringArray") -> Floats:
    """Read cells that are not bare decimals: padded, infinite, hexadecimal, or no number."""
    import pyarrow.compute as pc

    cells = pc.utf8_rtrim(pc.utf8_ltrim(padded, _LEADING_SPACES), _TRAILING_SPACES)
    numbers = np.empty(len(cells))
    _read_decimals(*_buffers(cells), numbers)
    if not np.isnan(numbers).any():
        return numbers

    infinite = np.asarray(pc.match_substring_regex(cells, _INFINITY))
    negative = np.asarray(pc.starts_with(cells, "-"))
    numbers[infinite] = np.where(negative[infinite], -np.inf, np.inf)

    hexadecimal = np.asarray(pc.match_substring_regex(padded, _HEXADECIMAL))
    if hexadecimal.any():
        _read_hexadecimals(*_buffers(cells), hexadecimal, numbers)
    return numbers


@kernel()
def _read_decimals(text: Bytes, offsets: Ints, out: Floats) -> None:
    """Read each cell that is like -12.5e3, and give NaN for the others."""
    for cell in range(len(out)):
        at, end = offsets[cell], offsets[cell + 1]
        sign, at = _read_sign(text, at, end)

        value = ld.zero()
        digits, point = 0, -1
        while at < end:
            if _ZERO <= text[at] <= _NINE:
                value = ld.add(ld.multiply(value, 10), text[at] - _ZERO)
                digits += 1
            elif text[at] == _POINT and point < 0:
                point = digits
            else:
                break
            at += 1

        exponent = 0.0
        if at < end:
            exponent = math.nan
            if text[at] | _LOWER_CASE == _LETTER_E:
                exponent = _read_exponent(text, at + 1, end)
        if digits == 0 or math.isnan(exponent):
            out[cell] = math.nan
        else:
            decimals = digits - point if point >= 0 else 0
            out[cell] = sign * _scaled(value, digits, int(exponent) - decimals)


@kernel(inner=True)
def _read_sign(text: Bytes, at: int, end: int) -> tuple[float, int]:
    """The sign that may stand at `at`, as 1 or -1, and the position after it."""
    if at == end:
        return 1.0, at
    negative = text[at] == _MINUS
    # No branch: half the numbers of a column may be negative, in no order.
    return 1.0 - 2.0 * negative, at + (negative | (text[at] == _PLUS))


@kernel(inner=True)
def _read_exponent(text: Bytes, at: int, end: int) -> float:
    """The signed whole number that runs from `at` to `end`, or NaN if there is none."""
    sign, at = _read_sign(text, at, end)
    exponent = 0.0 if at < end else math.nan
    while at < end:
        if not _ZERO <= text[at] <= _NINE:
            return math.nan
        if exponent < _EXPONENT_CAP:
            exponent = 10 * exponent + (text[at] - _ZERO)
        at += 1
    return sign * exponent


@kernel(inner=True)
def _scaled(value: ld.LongDouble, digits: int, exponent: int) -> float:
    """`value`, which has `digits` digits, times 10 to the `exponent`."""
    if ld.to_double(value) == 0:
        return 0.0
    if exponent + digits < _TINY_MAGNITUDE:
        for _ in range(digits):
            value = ld.divide(value, 10)
        exponent += digits

    reciprocal = exponent < _LOWEST_DIVISOR
    power, square = ld.widen(1), ld.widen(10)
    bits = -exponent if exponent < 0 else exponent
    while bits:  # Exponentiation by squaring.
        if bits & 1:
            power = ld.divide(power, square) if reciprocal else ld.multiply(power, square)
        square = ld.multiply(square, square)
        bits >>= 1

    if exponent < 0 and not reciprocal:
        return to_double_or_infinity(ld.divide(value, power))
    return to_double_or_infinity(ld.multiply(value, power))


@kernel(inner=True)
def to_double_or_infinity(value: ld.LongDouble) -> float:
    """The nearest double, but infinity for anything beyond the largest, however slightly."""
    if ld.greater(value, _LARGEST):
        return math.inf
    if ld.greater(-_LARGEST, value):
        return -math.inf
    return ld.to_double(value)


@kernel()
def _read_hexadecimals(text: Bytes, offsets: Ints, chosen: NDArray[np.bool_], out: Floats) -> None:
    """Read the `chosen` cells, which are known to be like -0x1.8p3."""
    for cell in range(len(out)):
        if not chosen[cell]:
            continue
        end = offsets[cell + 1]
        sign, at = _read_sign(text, offsets[cell], end)
        at += len("0x")

        value = ld.zero()
        fraction_bits, after_point = 0, False
        while at < end and text[at] | _LOWER_CASE != _LETTER_P:
            if text[at] == _POINT:
                fraction_bits, after_point = 0, True  # Of several points, the last counts.
            else:
                letter = (text[at] | _LOWER_CASE) - _LETTER_A
                digit = letter + 10 if letter >= 0 else text[at] - _ZERO
                value = ld.add(ld.multiply(value, 16), digit)
                fraction_bits += 4 if after_point else 0
            at += 1
        exponent = _read_exponent(text, at + 1, end) if at < end else 0.0
        is_zero = ld.to_double(value) == 0

        # R's powers of two are doubles, which overflow: it reads 0x1p-1024 as 0.
        if exponent - fraction_bits < _LOWEST_BINARY_EXPONENT:
            value = ld.divide(value, 2.0**fraction_bits)
        else:
            exponent -= fraction_bits
        if exponent < 0:
            value = ld.divide(value, 2.0**-exponent)
        elif not is_zero:
            value = ld.multiply(value, 2.0**exponent)
        out[cell] = sign * ld.to_double(value)
