"""Comparing two arrays cell by cell. No number is rounded on its way."""

import datetime
import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.bridge.rvalue import LARGEST_EXACT_DOUBLE
from pyport.checks import Bools
from pyport.testing.comparing.differences import Difference, distance, value_hints
from pyport.testing.comparing.names import Axis, plain
from pyport.testing.comparing.ulps import Gaps, gaps

_MUCH_LARGER = 10  # A gap that is this many times the first one is worth a line of its own.


class Tolerance(NamedTuple):
    """Each is one number, or one for each column."""

    rtol: Any
    atol: Any


@dataclass(frozen=True, eq=False)
class _Unknown:
    """A cell of a type that is not accepted. It equals no other."""

    type_name: str


def cells_of(value: Any) -> NDArray[Any]:
    """Numbers that doubles hold exactly keep their array. Other cells become objects."""
    if isinstance(value, pd.DataFrame) and value.size:  # As one array, it might be rounded.
        return np.column_stack([cells_of(column) for _, column in value.items()])
    if isinstance(value, list | tuple | range):  # NumPy would round [2**53 + 1, 0.5].
        array = np.array(value, object)
    elif isinstance(getattr(value, "dtype", None), pd.api.extensions.ExtensionDtype):
        array = np.asarray(value.astype(object))
    else:
        array = value if np.ma.is_masked(value) else np.asarray(value)

    if array.dtype.kind in "iu":
        fits = bool(((array >= -LARGEST_EXACT_DOUBLE) & (array <= LARGEST_EXACT_DOUBLE)).all())
    else:
        fits = array.dtype.kind in "bfc" and np.can_cast(array.dtype, np.complex128)
    if fits and not np.ma.is_masked(array):
        return array
    return np.fromiter(map(_accepted, array.flat), object, array.size).reshape(array.shape)


def _accepted(cell: Any) -> Any:
    """One type for each kind of cell. A real number that no double holds is a Fraction."""
    if isinstance(cell, str):
        return str.__str__(cell)
    if isinstance(cell, float):
        return float(cell)
    if cell is np.ma.masked or pd.isna(cell) is True:
        return None
    if isinstance(cell, bool | np.bool_ | complex | np.complex64):
        return plain(cell)
    if isinstance(cell, np.datetime64 | datetime.date):
        time = pd.Timestamp(cell)
        return time if time.tz is None else time.tz_convert(None)
    if isinstance(cell, int | np.integer) and not isinstance(cell, np.timedelta64):
        return int(cell) if abs(int(cell)) <= LARGEST_EXACT_DOUBLE else Fraction(int(cell))
    if isinstance(cell, np.floating | Decimal):
        return float(cell) if float(cell) == cell else Fraction(*cell.as_integer_ratio())
    return cell if isinstance(cell, Fraction) else _Unknown(type(cell).__name__)


def compare_cells(
    ours: NDArray[Any], theirs: NDArray[Any], tolerance: Tolerance, path: str, axes: list[Axis]
) -> Iterator[Difference]:
    """The arrays are from `cells_of`, and have one shape."""
    shape = theirs.shape
    if _have_same_bits(ours, theirs):
        return
    ours, theirs = ours.ravel(), theirs.ravel()
    rtol, atol = (np.broadcast_to(each, shape or 1).ravel() for each in tolerance)

    are_doubles = _are_doubles(ours) & _are_doubles(theirs)
    our_numbers, their_numbers = _doubles(ours, are_doubles), _doubles(theirs, are_doubles)
    gap = _gaps(our_numbers, their_numbers)
    size = np.where(np.isfinite(their_numbers), np.abs(their_numbers), 0.0)
    with np.errstate(over="ignore"):
        is_tolerated = ((rtol > 0) | (atol > 0)) & (gap.absolute <= atol + rtol * size)
    differs = (gap.ulps > 0) & ~(is_tolerated & np.isfinite(gap.ulps))
    for i in np.flatnonzero(~are_doubles):
        differs[i] = not _agree(plain(ours[i]), plain(theirs[i]), rtol[i], atol[i])
    if not differs.any():
        return

    def described(i: int) -> str:
        both = f"Python has {_shown(ours[i])}, R has {_shown(theirs[i])}"
        apart = distance(gap.ulps[i], gap.absolute[i], size[i]) if are_doubles[i] else ""
        return f"{_subscript(i, shape, axes)}: {both}{apart}."

    absolute = np.where(are_doubles, gap.absolute, math.inf)
    first = int(differs.argmax())
    worst = int(np.where(differs, absolute, -1).argmax())
    hints = []
    if absolute[worst] / _MUCH_LARGER > absolute[first]:
        hints.append(f"The largest gap is at {described(worst)}")
    are_logicals = isinstance(plain(theirs[first]), bool)
    if are_doubles.all() and not are_logicals:
        hints += value_hints(our_numbers.reshape(shape), their_numbers.reshape(shape), rtol.max())
    elif sorted(map(_shown, ours)) == sorted(map(_shown, theirs)) and not _any_unknown(ours):
        hints.append("The values are in another order.")
    with np.errstate(all="ignore"):
        relative = np.where(absolute > 0, absolute / size, 0.0)
    yield Difference(
        path + described(first),
        hints,
        cells=int(differs.sum()),
        absolute=float(absolute[worst]),
        relative=float(relative[differs].max()),
        scale=float(size.max()),
    )


def _have_same_bits(ours: NDArray[Any], theirs: NDArray[Any]) -> bool:
    """The quick answer, for real numbers of one type."""
    if ours.dtype != theirs.dtype or ours.dtype.kind not in "biuf":
        return False
    bits = f"u{ours.itemsize}"
    return np.array_equal(ours.view(bits), theirs.view(bits))


def _are_doubles(cells: NDArray[Any]) -> Bools:
    if cells.dtype != object:
        return np.ones(cells.shape, bool)
    return np.array([isinstance(cell, int | float | complex | None) for cell in cells], bool)


def _doubles(cells: NDArray[Any], are_doubles: Bools) -> NDArray[Any]:
    """Real, or complex if any is. The other cells are left as zero."""
    cells = np.where(are_doubles, cells, 0)
    if cells.dtype == object:
        cells = np.array([math.nan if cell is None else cell for cell in cells])
    return cells.astype(complex if cells.dtype.kind == "c" else float)


def _gaps(ours: NDArray[Any], theirs: NDArray[Any]) -> Gaps:
    if not (np.iscomplexobj(ours) or np.iscomplexobj(theirs)):
        return gaps(ours, theirs)
    ours, theirs = (np.where(np.isnan(z), math.nan, z) for z in (ours, theirs))
    real, imaginary = gaps(ours.real, theirs.real), gaps(ours.imag, theirs.imag)
    return Gaps(np.hypot(real.absolute, imaginary.absolute), np.maximum(real.ulps, imaginary.ulps))


def _agree(ours: Any, theirs: Any, rtol: float, atol: float) -> bool:
    """For text and times, and in exact arithmetic for numbers that no double holds."""
    if _is_finite_real(ours) and _is_finite_real(theirs):
        ours, theirs = Fraction(ours), Fraction(theirs)
        return bool(abs(ours - theirs) <= Fraction(atol) + Fraction(rtol) * abs(theirs))
    return isinstance(ours, str | pd.Timestamp) and type(ours) is type(theirs) and ours == theirs


def _is_finite_real(cell: Any) -> bool:
    return isinstance(cell, int | Fraction) or (isinstance(cell, float) and math.isfinite(cell))


def _any_unknown(cells: NDArray[Any]) -> bool:
    return any(isinstance(cell, _Unknown) for cell in cells)


def _shown(cell: Any) -> str:
    if isinstance(cell, _Unknown):
        return f"a value of type {cell.type_name} that cannot be compared"
    if isinstance(cell, Fraction):
        return str(Decimal(cell.numerator) / cell.denominator)
    if isinstance(cell, pd.Timestamp):
        return str(cell)
    return "NA" if cell is None else repr(plain(cell))


def _subscript(position: int, shape: tuple[int, ...], axes: list[Axis]) -> str:
    """By R's names where it has them, and otherwise as Python counts."""
    if not shape:
        return ""
    steps = []
    indices = np.unravel_index(position, shape)
    for i, axis in zip(indices, axes or [Axis()] * len(shape), strict=True):
        label = plain(axis.labels[i]) if axis.labels else None
        steps.append(repr(label) if isinstance(label, str) and label else str(i))
    return f"[{', '.join(steps)}]"
