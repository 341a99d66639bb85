"""Python's values as R's. Users' text crosses as data, never as code."""

import datetime
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.bridge.containers import NamedArray, Placeholder, RList, origin_of
from pyport.bridge.from_r import from_r, refusal
from pyport.bridge.rvalue import (
    C_TYPES,
    DATA_KINDS,
    LARGEST_EXACT_DOUBLE,
    MAX_DEPTH,
    NA_INTEGER,
    NULL,
    TOO_DEEP,
    RValue,
)
from pyport.errors import ConversionError
from pyport.rbase.arguments import LARGEST_INTEGER

NA_DOUBLE = np.uint64(0x7FF00000000007A2).view(np.float64)  # The NaN that R shows as NA.
_SCALARS = (bool, int, float, complex, str, datetime.date, np.generic, type(pd.NA), type(None))
_NUMBER_TYPES = {"logical": np.int32, "integer": np.int32, "double": float, "complex": complex}
NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")  # UTF-8 has no surrogates, and R's text no NUL.

_Converter = Callable[[Any, str], RValue]


def to_r(value: Any, path: str, *, plain: bool = False, depth: int = 0) -> RValue:
    """`path` names the value in a message.

    A value from R goes back as it came, if it still holds the same data. If it was edited, its
    attributes may no longer be true, so the data go alone. With `plain` they always do.
    """
    if depth > MAX_DEPTH:
        raise refusal(path, TOO_DEEP)
    data = _data(value, path, lambda part, place: to_r(part, place, plain=plain, depth=depth + 1))
    origin = origin_of(value)
    if plain or origin is None or not _identical(data, _data(from_r(origin), path, _as_it_came)):
        return data
    if not _is_whole(origin):
        raise ConversionError(
            f"{path} has an attribute that could not leave R, such as a function, so it cannot go "
            "back as it was: keep it in a variable in R, or pass its .copy() for the data alone"
        )
    return origin


def _as_it_came(value: Any, path: str) -> RValue:
    return origin_of(value) or _data(value, path, _as_it_came)


def _identical(one: RValue, other: RValue) -> bool:
    if one is other:
        return True
    if (one.kind, one.attributes.keys()) != (other.kind, other.attributes.keys()):
        return False
    if not all(_identical(one.attributes[name], other.attributes[name]) for name in one.attributes):
        return False
    if one.kind in C_TYPES:
        return bytes(one.items) == bytes(other.items)
    if one.kind == "list":
        return len(one.items) == len(other.items) and all(map(_identical, one.items, other.items))
    return list(one.items) == list(other.items)


def _is_whole(value: RValue) -> bool:
    """Whether R can build it again."""
    if value.kind == "refused" or not (value.kind in DATA_KINDS or value.items):
        return False
    parts = value.items if value.kind == "list" else []
    return all(map(_is_whole, [*parts, *value.attributes.values()]))


def _data(value: Any, path: str, convert_part: _Converter) -> RValue:
    """What the value's Python type and contents say, and no more."""
    if value is None:
        return NULL
    if isinstance(value, Placeholder):
        raise ConversionError(
            f"{path} stands for {value.what} that never left R, so it cannot go back: keep the "
            'value in a variable in R, as in R("fit <- lm(...)")'
        )
    if isinstance(value, os.PathLike):
        return _texts([Path(value).resolve().as_posix()], path)
    if isinstance(value, pd.DataFrame):
        return _frame(value, path)
    if isinstance(value, Mapping):
        return _list(RList(value.values(), list(value)), path, convert_part)
    if isinstance(value, RList):
        return _list(value, path, convert_part)
    if isinstance(value, pd.Series):
        vector = _vector(value.array, path)
        if pd.api.types.infer_dtype(value.index) == "string":
            return _with(vector, names=_texts(value.index, path))
        return vector
    if isinstance(value, pd.Index):
        return _vector(value.array, path)
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return _vector(value, path)
    if isinstance(value, np.ndarray):
        return _array(value, path)
    if isinstance(value, _SCALARS):
        return _from_objects([value], path)
    if isinstance(value, list | tuple | range):
        if value and all(isinstance(item, _SCALARS) for item in value) and len(_kinds(value)) <= 1:
            return _from_objects(value, path)
        return _list(RList(value), path, convert_part)
    raise _unsupported(f"a {type(value).__name__}", path)


def _texts(items: Iterable[Any], path: str) -> RValue:
    strings: list[str | None] = []
    for item in items:
        if isinstance(item, str) and not NOT_TEXT.search(item):
            strings.append(str(item))
        elif pd.isna(item) is True:
            strings.append(None)
        else:
            raise ConversionError(f"{path} holds {item!r} where R needs text, in UTF-8 with no NUL")
    return RValue("character", strings)


def _unsupported(what: str, path: str) -> ConversionError:
    return ConversionError(
        f"{path} is {what}, which cannot cross to R: pass numbers, text, dates, arrays, lists, "
        "dicts or pandas objects"
    )


def _with(value: RValue, **attributes: RValue) -> RValue:
    return RValue(value.kind, value.items, value.attributes | attributes)


def _classed(value: RValue, *classes: str) -> RValue:
    return _with(value, **{"class": RValue("character", list(classes))})


def _memory(kind: str, array: NDArray[Any]) -> RValue:
    return RValue(kind, np.ascontiguousarray(array, _NUMBER_TYPES[kind]).view(C_TYPES[kind]).data)


def _list(items: RList, path: str, convert_part: _Converter) -> RValue:
    if items.names is not None and len(items.names) != len(items):
        raise ConversionError(f"{path} has {len(items)} items, but {len(items.names)} names")
    keys = items.names or range(len(items))
    converted = [
        convert_part(item, f"{path}[{key!r}]") for key, item in zip(keys, items, strict=True)
    ]
    if items.names is None:
        return RValue("list", converted)
    return RValue("list", converted, {"names": _texts(items.names, path)})


def _frame(frame: pd.DataFrame, path: str) -> RValue:
    columns = [_vector(column.array, f"{path}[{name!r}]") for name, column in frame.items()]
    if frame.index.equals(pd.RangeIndex(len(frame))):
        row_names = _memory("integer", np.array([NA_INTEGER, -len(frame)]))  # R's "automatic".
    else:
        row_names = _vector(frame.index.to_flat_index().array, f"the index of {path}")
        usable = row_names.kind in ("integer", "character") and not row_names.attributes
        if not usable or not frame.index.is_unique or frame.index.hasnans:
            raise ConversionError(
                f"the index of {path} cannot be R's row names, which are distinct text or whole "
                "numbers: use reset_index()"
            )
    attributes = {"names": _texts(map(str, frame.columns), path), "row.names": row_names}
    return _classed(RValue("list", columns, attributes), "data.frame")


def _array(array: NDArray[Any], path: str) -> RValue:
    if isinstance(array, np.ma.MaskedArray):
        raise _unsupported("a masked array", path)
    vector = _vector(np.asarray(array).ravel(order="F"), path)
    dimnames = array.dimnames if isinstance(array, NamedArray) else None
    if array.ndim < 2 and dimnames is None:  # With a dim attribute, it would fail R's is.vector.
        return vector
    vector = _with(vector, dim=_memory("integer", np.array(array.shape)))
    if dimnames is None:
        return vector
    axes = [NULL if names is None else _texts(names, path) for names in dimnames]
    attributes = {}
    if isinstance(dimnames, RList) and dimnames.names is not None:
        attributes["names"] = _texts(dimnames.names, path)
    return _with(vector, dimnames=RValue("list", axes, attributes))


def _vector(array: Any, path: str) -> RValue:
    """From a one-dimensional array of NumPy or pandas."""
    if isinstance(array, pd.Categorical):
        return _factor(array, path)
    if isinstance(array, pd.arrays.NumpyExtensionArray):
        array = array.to_numpy()
    kind = array.dtype.kind
    if kind == "M":
        return _dates_or_times(array, path)
    if kind in "OUT":
        return _from_objects(np.asarray(array, object).tolist(), path)
    if kind not in "biufc":
        raise _unsupported(f"of type {array.dtype}", path)
    if isinstance(array, np.ndarray):
        return _numbers(array, None, path)
    filled = array.to_numpy(array.dtype.numpy_dtype, na_value=0)
    return _numbers(filled, np.asarray(array.isna()), path)


def _numbers(array: NDArray[Any], missing: NDArray[np.bool_] | None, path: str) -> RValue:
    kind = {"b": "logical", "f": "double", "c": "complex"}.get(array.dtype.kind, "integer")
    if not np.can_cast(array.dtype, np.complex128):  # A long double would be rounded.
        raise _unsupported(f"of type {array.dtype}", path)
    if kind == "integer":
        largest = max(int(array.max(initial=0)), -int(array.min(initial=0)))
        if largest > LARGEST_EXACT_DOUBLE:
            raise _too_large(path)
        if largest > LARGEST_INTEGER:
            kind = "double"
    if missing is not None:
        na = np.int32(NA_INTEGER) if C_TYPES[kind] == "i" else NA_DOUBLE
        array = np.where(missing, na, array)
    return _memory(kind, array)


def _kind_of(item: Any) -> str:
    if isinstance(item, bool | np.bool_):
        return "logical"
    if isinstance(item, int | float | complex | np.integer | np.inexact):
        return "number"
    if isinstance(item, datetime.date | np.datetime64):
        return "date"
    return "text" if isinstance(item, str) else type(item).__name__


def _kinds(items: Iterable[Any]) -> set[str]:
    """Missing values fit any kind, and so are left out."""
    return {_kind_of(item) for item in items if pd.isna(item) is not True}


def _from_objects(items: Sequence[Any], path: str) -> RValue:
    kinds = _kinds(items)
    if items and not kinds:  # All are missing, so the type of the first decides.
        kinds = {_kind_of(items[0])}
    if kinds <= {"text"}:
        return _texts(items, path)
    if kinds == {"date"}:
        return _dates_or_times(_times(items), path)
    if kinds not in ({"logical"}, {"number"}, {"NAType"}, {"NoneType"}):
        raise _unsupported(f"made of {' and '.join(sorted(kinds))}", path)
    missing = np.array([item is None or item is pd.NA for item in items])
    filled = np.array([False if absent else v for v, absent in zip(items, missing, strict=True)])
    if filled.dtype.kind == "O":
        raise _too_large(path)
    for item, number in zip(items, filled.tolist(), strict=True):
        if isinstance(item, int | np.integer) and int(item) != number:  # Rounded beside a float.
            raise _too_large(path)
    return _numbers(filled, missing, path)


def _too_large(path: str) -> ConversionError:
    return ConversionError(f"{path} holds a whole number too large for R: pass it as text")


def _factor(categorical: pd.Categorical, path: str) -> RValue:
    codes = _numbers(categorical.codes.astype(np.int32) + 1, categorical.codes < 0, path)
    factor = _with(codes, levels=_texts(map(str, categorical.categories), path))
    if categorical.ordered:
        return _classed(factor, "ordered", "factor")
    return _classed(factor, "factor")


def _times(items: Sequence[Any]) -> Any:
    """Dates and times in one array. Left to itself, pandas 2 holds only the years 1678 to 2261."""
    if any(getattr(item, "tzinfo", None) for item in items):
        return pd.to_datetime(list(items)).array
    missing = np.datetime64("NaT", "s")
    return np.array([missing if pd.isna(t) else pd.Timestamp(t).to_datetime64() for t in items])


def _zone_name(zone: datetime.tzinfo | None) -> str:
    """zoneinfo calls the name `key`, and pytz, which pandas 2 uses, calls it `zone`."""
    return getattr(zone, "key", None) or getattr(zone, "zone", None) or "UTC"


def _dates_or_times(array: Any, path: str) -> RValue:
    """Midnights with no time zone are dates. Other times with no zone are taken as UTC."""
    times = pd.DatetimeIndex(array)
    missing = times.isna()
    if times.tz is None and times.equals(times.normalize()):
        days = times.to_numpy().astype("datetime64[D]").astype(np.float64)
        return _classed(_numbers(days, missing, path), "Date")
    microseconds = np.where(missing, 0, times.as_unit("us").asi8)
    # Beyond the year 2242, doubles lie more than a microsecond apart.
    is_rounded = np.rint(microseconds / 1e6 % 1 * 1e6) != microseconds % 10**6
    if (times.nanosecond > 0).any() or is_rounded.any():
        raise ConversionError(
            f"{path} holds nanoseconds or microseconds that R's times cannot: round them"
        )
    seconds = _numbers(microseconds / 1e6, missing, path)
    zone = _texts([_zone_name(times.tz)], path)
    return _classed(_with(seconds, tzone=zone), "POSIXct", "POSIXt")
