"""Comparing a port's value with R's, and naming the first difference."""

import dataclasses
import datetime
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.bridge.containers import NamedArray, RList
from pyport.checks import Bools, Floats, real_number
from pyport.rbase import RandomStream
from pyport.testing.gaps import gaps
from pyport.text import counted, listing

_TINY = float(np.finfo(np.float64).smallest_subnormal)


def assert_same(ours: Any, theirs: Any, *, rtol: float = 0.0, atol: float = 0.0) -> None:
    """Assert that Python's value is R's, to the bit unless a tolerance is given.

    Dicts, lists, records, arrays and data frames are walked to any depth. Shapes must agree,
    except that a single value may be a scalar or an array. Names must agree where both sides have
    them. Whole numbers equal the same doubles, and every missing value equals every other.

    Parameters
    ----------
    ours : Python's value, or a `RandomStream`
    theirs : R's value, or its stream
    rtol, atol : float
        Two numbers agree if they are within `atol + rtol * abs(theirs)` of each other.

    Raises
    ------
    AssertionError
        Naming the first difference: its path, both values, the ulps between them, how many values
        differ, and the tolerance that would pass. For streams, how many uniforms apart they are.
    InputError
        If a tolerance is not a number from 0 up.
    """
    __tracebackhide__ = True
    walk = _Walk(real_number("rtol", rtol, 0), real_number("atol", atol, 0))
    mismatches = list(walk.compare(ours, theirs, "value"))
    if not mismatches:
        return
    lines = [mismatches[0].text]
    differing = sum(mismatch.count for mismatch in mismatches)
    if walk.values > 1 and all(mismatch.count for mismatch in mismatches):
        lines.append(f"{differing:,} of {walk.values:,} values differ.")
    if mismatches[0].numeric:
        lines.append(_remedy(mismatches))
    raise AssertionError("\n".join(lines))


@dataclass(frozen=True)
class _Mismatch:
    """The first difference in one array, or a difference of structure, which has no count."""

    text: str
    count: int = 0
    numeric: bool = False
    rtol: float = math.inf  # Either of these would let the whole array pass.
    atol: float = math.inf


@dataclass
class _Walk:
    rtol: float
    atol: float
    values: int = 0

    def compare(self, ours: Any, theirs: Any, path: str) -> Iterator[_Mismatch]:
        if isinstance(ours, RandomStream) and isinstance(theirs, RandomStream):
            yield from _streams(ours, theirs, path)
            return
        ours, theirs = _as_mapping(ours, theirs), _as_mapping(theirs, ours)
        if isinstance(ours, Mapping) and isinstance(theirs, Mapping):
            yield from self._mappings(ours, theirs, path)
        elif isinstance(ours, pd.DataFrame) and isinstance(theirs, pd.DataFrame):
            yield from self._frames(ours, theirs, path)
        elif _is_nested(ours) or _is_nested(theirs):
            yield from self._sequences(ours, theirs, path)
        elif _is_array_like(ours) and _is_array_like(theirs):
            yield from self._arrays(ours, theirs, path)
        elif not (ours is None and theirs is None):
            yield _unlike(ours, theirs, path)

    def _mappings(
        self, ours: Mapping[Any, Any], theirs: Mapping[Any, Any], path: str
    ) -> Iterator[_Mismatch]:
        for side, names in (("Python", ours.keys() - theirs), ("R", theirs.keys() - ours)):
            if names:
                yield _Mismatch(f"{path}: only {side} has {listing(sorted(names, key=str))}.")
        for name in theirs:
            if name in ours:
                yield from self.compare(ours[name], theirs[name], f"{path}[{name!r}]")

    def _frames(self, ours: pd.DataFrame, theirs: pd.DataFrame, path: str) -> Iterator[_Mismatch]:
        our_columns = list(map(str, ours.columns))
        their_columns = list(map(str, theirs.columns))
        if our_columns != their_columns:
            yield _contrast(path, "the columns", listing(our_columns), listing(their_columns))
            return
        for j, name in enumerate(their_columns):
            yield from self.compare(ours.iloc[:, j], theirs.iloc[:, j], f"{path}[{name!r}]")

    def _sequences(self, ours: Any, theirs: Any, path: str) -> Iterator[_Mismatch]:
        if not (_has_items(ours) and _has_items(theirs)):
            yield _unlike(ours, theirs, path)
            return
        yield from _names(ours, theirs, path)
        for i, (our_item, their_item) in enumerate(zip(ours, theirs, strict=False)):
            yield from self.compare(our_item, their_item, f"{path}[{i}]")
        if len(ours) != len(theirs):  # Last, since an earlier item may show why.
            yield _contrast(path, "the length", len(ours), len(theirs))

    def _arrays(self, ours: Any, theirs: Any, path: str) -> Iterator[_Mismatch]:
        our_cells, their_cells = _cells(ours), _cells(theirs)
        if our_cells.shape != their_cells.shape and not our_cells.size == their_cells.size == 1:
            yield _contrast(path, "the shape", our_cells.shape, their_cells.shape)
            return
        yield from _names(ours, theirs, path)
        yield from _levels(ours, theirs, path)
        self.values += their_cells.size
        shape = their_cells.shape
        our_cells, their_cells = our_cells.ravel(), their_cells.ravel()

        our_numbers, their_numbers = _doubles(our_cells), _doubles(their_cells)
        if our_numbers is not None and their_numbers is not None:
            yield from self._numbers(our_numbers, their_numbers, shape, path)
            return
        pairs = zip(map(_plain, our_cells), map(_plain, their_cells), strict=True)
        differs = np.array([a != b for a, b in pairs], bool)
        if differs.any():
            i = int(differs.argmax())
            text = f"Python has {_plain(our_cells[i])!r}, R has {_plain(their_cells[i])!r}."
            yield _Mismatch(f"{_place(path, i, shape)}: {text}", int(differs.sum()))

    def _numbers(
        self, ours: Floats, theirs: Floats, shape: tuple[int, ...], path: str
    ) -> Iterator[_Mismatch]:
        if np.array_equal(ours.view(np.int64), theirs.view(np.int64)):
            return
        gap = gaps(ours, theirs)
        differs: Bools = gap.ulps > 0
        size = np.where(np.isfinite(theirs), np.abs(theirs), 0.0)
        if self.rtol or self.atol:
            with np.errstate(over="ignore"):
                allowed = self.atol + self.rtol * size
            differs &= np.isinf(gap.ulps) | (gap.absolute > allowed)
        if not differs.any():
            return
        i = int(differs.argmax())
        text = (
            f"{_place(path, i, shape)}: Python has {ours[i].item()!r}, R has {theirs[i].item()!r}"
        )
        if math.isfinite(gap.ulps[i]):
            text += f", {counted(int(gap.ulps[i]), 'ulp')} apart"
        apart = gap.absolute > 0
        with np.errstate(all="ignore"):
            rtol = np.max(gap.absolute[apart] / size[apart], initial=_TINY)
        atol = np.max(gap.absolute, initial=_TINY)
        count = int(differs.sum())
        yield _Mismatch(f"{text}.", count, numeric=True, rtol=float(rtol), atol=float(atol))


def _remedy(mismatches: list[_Mismatch]) -> str:
    tolerances = {
        "rtol": max(mismatch.rtol for mismatch in mismatches),
        "atol": max(mismatch.atol for mismatch in mismatches),
    }
    passing = [f"{name}={_rounded_up(t)}" for name, t in tolerances.items() if math.isfinite(t)]
    if not passing:
        return "No tolerance would pass."
    return f"It would pass with {' or '.join(passing)}."


def _rounded_up(tolerance: float) -> str:
    """To two digits. Rounding to the nearest takes off a twentieth at most."""
    return f"{tolerance * 1.06:.2g}"


def _streams(ours: RandomStream, theirs: RandomStream, path: str) -> Iterator[_Mismatch]:
    if ours.sample_kind != theirs.sample_kind:
        yield _contrast(path, "the sampler", ours.sample_kind, theirs.sample_kind)
        return
    lead = ours.uniforms_ahead_of(theirs)
    if lead is None:
        yield _Mismatch(f"{path}: the streams have different seeds, or are very far apart.")
    elif lead > 0:
        yield _Mismatch(f"{path}: Python's stream is {counted(lead, 'uniform')} ahead of R's.")
    elif lead < 0:
        yield _Mismatch(f"{path}: R's stream is {counted(-lead, 'uniform')} ahead of Python's.")


def _as_mapping(value: Any, other: Any) -> Any:
    """A record as a dict. So too a named vector or a data frame, if `other` is a dict."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if not (isinstance(other, Mapping) or dataclasses.is_dataclass(other)):
        return value
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()
    if isinstance(value, pd.Series) and value.index.is_unique:
        return dict(value.items())
    if isinstance(value, pd.DataFrame) and value.columns.is_unique:
        return dict(value.items())
    return value


def _is_scalar(value: Any) -> bool:
    return value is not None and pd.api.types.is_scalar(value)


def _is_nested(value: Any) -> bool:
    """Whether it is a list to be walked, and not simply a vector."""
    if isinstance(value, RList):
        return True
    if not isinstance(value, list | tuple):
        return False
    return not all(item is None or _is_scalar(item) for item in value)


def _has_items(value: Any) -> bool:
    vectors = list | tuple | range | pd.Series | pd.Index | pd.api.extensions.ExtensionArray
    return isinstance(value, vectors) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _is_array_like(value: Any) -> bool:
    return _is_scalar(value) or _has_items(value) or isinstance(value, np.ndarray | pd.DataFrame)


def _cells(value: Any) -> NDArray[Any]:
    if isinstance(value, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(value), None, value.data.astype(object))  # type: ignore[call-overload]
    if isinstance(value, list | tuple):  # NumPy would turn [1, "a"] into text.
        return np.array(value, object)
    if isinstance(getattr(value, "dtype", None), pd.api.extensions.ExtensionDtype):
        return np.asarray(value.astype(object))
    return np.asarray(value)


def _doubles(cells: NDArray[Any]) -> Floats | None:
    """The cells as doubles, or None if some are not numbers that a double holds exactly."""
    if cells.dtype.kind in "bf":
        return cells.astype(np.float64, copy=False)
    if cells.dtype.kind in "iu":
        return cells.astype(np.float64) if (np.abs(cells) <= 2**53).all() else None
    plain = list(map(_plain, cells))
    if all(cell is None or (isinstance(cell, Real) and float(cell) == cell) for cell in plain):
        return np.array(plain, np.float64)
    return None


def _plain(cell: Any) -> Any:
    """None if it is missing, and one type for all dates and times."""
    if pd.isna(cell) is True:
        return None
    if isinstance(cell, np.datetime64 | datetime.date):
        time = pd.Timestamp(cell)
        return time if time.tz is None else time.tz_convert(None)
    return cell.item() if isinstance(cell, np.generic) else cell


def _axis_names(value: Any) -> Sequence[Sequence[str] | None]:
    """For each axis its names, or None if it has none."""
    if isinstance(value, NamedArray):
        return value.dimnames or []
    if isinstance(value, RList):
        return [value.names]
    if isinstance(value, pd.Series | pd.DataFrame):
        return [list(axis) if axis.inferred_type == "string" else None for axis in value.axes]
    return []


def _names(ours: Any, theirs: Any, path: str) -> Iterator[_Mismatch]:
    for our_names, their_names in zip(_axis_names(ours), _axis_names(theirs), strict=False):
        if our_names is None or their_names is None:
            continue
        for our_name, their_name in zip(our_names, their_names, strict=False):
            if our_name != their_name:
                yield _contrast(path, "the name", repr(our_name), repr(their_name))
                return


def _levels(ours: Any, theirs: Any, path: str) -> Iterator[_Mismatch]:
    dtypes = [getattr(value, "dtype", None) for value in (ours, theirs)]
    levels = [list(dtype.categories) for dtype in dtypes if isinstance(dtype, pd.CategoricalDtype)]
    if len(levels) == 2 and levels[0] != levels[1]:
        yield _contrast(path, "the levels", listing(levels[0]), listing(levels[1]))


def _place(path: str, position: int, shape: tuple[int, ...]) -> str:
    if not shape:
        return path
    return f"{path}[{', '.join(map(str, np.unravel_index(position, shape)))}]"


def _contrast(path: str, what: str, ours: object, theirs: object) -> _Mismatch:
    return _Mismatch(f"{path}: Python has {what} {ours}, R has {theirs}.")


def _unlike(ours: Any, theirs: Any, path: str) -> _Mismatch:
    return _contrast(path, "a value of type", type(ours).__name__, type(theirs).__name__)
