"""Python's values as R's. Users' text crosses as data, never as code."""

import datetime
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.bridge.containers import NamedArray, RList
from pyport.bridge.rvalue import NA_INTEGER, NULL, RValue
from pyport.errors import ConversionError

NA_DOUBLE = np.uint64(0x7FF00000000007A2).view(np.float64)  # The NaN that R shows as NA.
_LARGEST_INTEGER = 2**31 - 1
_LARGEST_EXACT_DOUBLE = 2**53
_SCALARS = (bool, int, float, str, datetime.date, np.generic, type(pd.NA), type(None))


def to_r(value: Any, path: str) -> RValue:
    """`path` names the value in a message."""
    if value is None:
        return NULL
    if isinstance(value, os.PathLike):
        return texts([Path(value).resolve().as_posix()], path)
    if isinstance(value, pd.DataFrame):
        return _frame(value, path)
    if isinstance(value, Mapping):
        return _list(RList(value.values(), list(value)), path)
    if isinstance(value, RList):
        return _list(value, path)
    if isinstance(value, pd.Series):
        vector = _vector(value.array, path)
        if pd.api.types.infer_dtype(value.index) == "string":
            return _with(vector, names=texts(value.index, path))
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
        if value and all(isinstance(item, _SCALARS) for item in value) and _one_kind(value):
            return _from_objects(value, path)
        return _list(RList(value), path)
    raise _refusal(f"a {type(value).__name__}", path)


def texts(items: Iterable[Any], path: str) -> RValue:
    strings: list[str | None] = []
    for item in items:
        if isinstance(item, str) and "\0" not in item:
            strings.append(str(item))
        elif pd.isna(item) is True:
            strings.append(None)
        else:
            raise ConversionError(f"{path} holds {item!r} where R needs text with no NUL in it")
    return RValue("character", strings)


def _refusal(what: str, path: str) -> ConversionError:
    return ConversionError(
        f"{path} is {what}, which cannot cross to R: pass numbers, text, dates, arrays, lists, "
        "dicts or pandas objects"
    )


def _with(value: RValue, **attributes: RValue) -> RValue:
    return RValue(value.kind, value.items, value.attributes | attributes)


def _classed(value: RValue, *classes: str) -> RValue:
    return _with(value, **{"class": RValue("character", list(classes))})


def _memory(kind: str, array: NDArray[Any]) -> RValue:
    dtype = np.float64 if kind == "double" else np.int32
    return RValue(kind, np.ascontiguousarray(array, dtype).data)


def _list(items: RList, path: str) -> RValue:
    keys = items.names or range(len(items))
    converted = [to_r(item, f"{path}[{key!r}]") for key, item in zip(keys, items, strict=True)]
    if items.names is None:
        return RValue("list", converted)
    return RValue("list", converted, {"names": texts(items.names, path)})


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
    attributes = {"names": texts(map(str, frame.columns), path), "row.names": row_names}
    return _classed(RValue("list", columns, attributes), "data.frame")


def _array(array: NDArray[Any], path: str) -> RValue:
    if isinstance(array, np.ma.MaskedArray):
        raise _refusal("a masked array", path)
    vector = _vector(np.asarray(array).ravel(order="F"), path)
    dimnames = array.dimnames if isinstance(array, NamedArray) else None
    if array.ndim < 2 and dimnames is None:  # With a dim attribute, it would fail R's is.vector.
        return vector
    vector = _with(vector, dim=_memory("integer", np.array(array.shape)))
    if dimnames is None:
        return vector
    axes = [NULL if names is None else texts(names, path) for names in dimnames]
    attributes = {}
    if isinstance(dimnames, RList) and dimnames.names is not None:
        attributes["names"] = texts(dimnames.names, path)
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
    if kind not in "biuf" or array.dtype.itemsize > np.dtype(np.float64).itemsize:
        raise _refusal(f"of type {array.dtype}", path)
    if isinstance(array, np.ndarray):
        return _numbers(array, None, path)
    filled = array.to_numpy(array.dtype.numpy_dtype, na_value=0)
    return _numbers(filled, np.asarray(array.isna()), path)


def _numbers(array: NDArray[Any], missing: NDArray[np.bool_] | None, path: str) -> RValue:
    kind = {"b": "logical", "f": "double"}.get(array.dtype.kind, "integer")
    if kind == "integer":
        largest = max(int(array.max(initial=0)), -int(array.min(initial=0)))
        if largest > _LARGEST_EXACT_DOUBLE:
            raise ConversionError(f"{path} holds a whole number too large for R: pass it as text")
        if largest > _LARGEST_INTEGER:
            kind = "double"
    if missing is not None:
        array = np.where(missing, NA_DOUBLE if kind == "double" else np.int32(NA_INTEGER), array)
    return _memory(kind, array)


def _kind_of(item: Any) -> str:
    if isinstance(item, bool | np.bool_):
        return "logical"
    if isinstance(item, int | float | np.integer | np.floating):
        return "number"
    if isinstance(item, datetime.date | np.datetime64):
        return "date"
    return "text" if isinstance(item, str) else type(item).__name__


def _kinds(items: Iterable[Any]) -> set[str]:
    """Missing values fit any kind, and so are left out."""
    return {_kind_of(item) for item in items if pd.isna(item) is not True}


def _one_kind(items: Iterable[Any]) -> bool:
    return len(_kinds(items)) <= 1


def _from_objects(objects: Iterable[Any], path: str) -> RValue:
    items = list(objects)
    kinds = _kinds(items) or {_kind_of(item) for item in items[:1]}
    if kinds <= {"text"}:
        return texts(items, path)
    if kinds == {"date"}:
        return _dates_or_times(_times(items), path)
    if kinds not in ({"logical"}, {"number"}, {"NAType"}, {"NoneType"}):
        raise _refusal(f"made of {' and '.join(sorted(kinds))}", path)
    missing = np.array([item is None or item is pd.NA for item in items])
    filled = np.array([False if absent else v for v, absent in zip(items, missing, strict=True)])
    if filled.dtype.kind == "O":
        raise ConversionError(f"{path} holds a whole number too large for R: pass it as text")
    return _numbers(filled, missing, path)


def _factor(categorical: pd.Categorical, path: str) -> RValue:
    codes = _numbers(categorical.codes.astype(np.int32) + 1, categorical.codes < 0, path)
    factor = _with(codes, levels=texts(map(str, categorical.categories), path))
    if categorical.ordered:
        return _classed(factor, "ordered", "factor")
    return _classed(factor, "factor")


def _times(items: list[Any]) -> Any:
    """Dates and times in one array. Left to itself, pandas 2 holds only the years 1678 to 2261."""
    if any(getattr(item, "tzinfo", None) for item in items):
        return pd.to_datetime(items).array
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
    if (times.nanosecond > 0).any():
        raise ConversionError(f"{path} holds nanoseconds, which R's times cannot: round them")
    seconds = _numbers(times.as_unit("us").asi8 / 1e6, missing, path)
    zone = texts([_zone_name(times.tz)], path)
    return _classed(_with(seconds, tzone=zone), "POSIXct", "POSIXt")
