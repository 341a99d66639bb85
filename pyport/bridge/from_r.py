"""R's values as Python's. docs/testing-your-port.md has the table.

There is one rule for all classes: a value crosses as its data, and remembers what it was in R.
"""

import zoneinfo
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.bridge.containers import (
    NamedArray,
    Placeholder,
    RDict,
    RFloat,
    RInt,
    RList,
    RStr,
    dict_or_list,
    remember,
)
from pyport.bridge.rvalue import C_TYPES, DATA_KINDS, NA_INTEGER, NULL, RValue
from pyport.errors import ConversionError

_LAST_DAY = 2_932_896  # 9999-12-31, where Python's dates end.
_FIRST_DAY = -719_162  # 0001-01-01.
_SCALARS_THAT_REMEMBER = {float: RFloat, int: RInt, str: RStr}
_FAMILIAR_NAMES = {
    "builtin": "a function",
    "closure": "a function",
    "special": "a function",
    "language": "a call",
    "environment": "an environment",
    "S4": "an S4 object",
}
_LONGEST_PATH = 80


def from_r(value: RValue, path: str = "the value") -> Any:
    """`path` names the value in a message. Whatever is not data becomes a Placeholder."""
    if value.kind == "NULL":
        return None
    data = _data(value, path)
    if isinstance(data, Placeholder):
        return data
    if _type_says_it_all(value):
        return _scalar(data[0]) if data.shape == (1,) else data

    holder = _holder(data, value)
    attributes = {
        name: from_r(attribute, f"attr({path}, {name!r})")
        for name, attribute in value.attributes.items()
    }
    remember(holder, value, attributes)
    return holder


def numbers(value: RValue) -> NDArray[Any]:
    """The memory of a vector of one of the C_TYPES, as it is."""
    return np.frombuffer(value.items, C_TYPES[value.kind])


def refusal(path: str, reason: str) -> ConversionError:
    shown = path if len(path) <= _LONGEST_PATH else f"{path[:_LONGEST_PATH]}..."
    return ConversionError(f"{shown} {reason}")


def _type_says_it_all(value: RValue) -> bool:
    """Whether it is a bare vector or matrix, or one day."""
    if value.kind == "list":
        return False
    if value.attributes.keys() == {"dim"}:
        return len(_shape(value)) > 1
    if value.attributes.keys() == {"class"} and value.kind in C_TYPES:
        return _classes(value) == ["Date"] and len(numbers(value)) == 1
    return not value.attributes


def _holder(data: Any, value: RValue) -> Any:
    """The data in an object that can remember. A bool or NA cannot, and stays in its array."""
    is_vector = isinstance(data, np.ndarray | pd.arrays.DatetimeArray)
    if is_vector and data.shape == (1,) and "dim" not in value.attributes:
        scalar = _scalar(data[0])
        if isinstance(scalar, pd.Timestamp):
            return scalar
        if type(scalar) in _SCALARS_THAT_REMEMBER:
            return _SCALARS_THAT_REMEMBER[type(scalar)](scalar)
    return data.view(NamedArray) if type(data) is np.ndarray else data


def _data(value: RValue, path: str) -> Any:
    if value.kind == "list":
        return _frame(value, path) if _is_frame(value) else _list(value, path)
    vector = _vector(value, path)
    if isinstance(vector, Placeholder):
        return vector
    if "dim" in value.attributes:
        return _array(vector, value, path)
    if "names" in value.attributes:
        return pd.Series(vector, index=_texts(value, "names", path))
    return vector


def _classes(value: RValue) -> list[str]:
    return list(value.attributes["class"].items) if "class" in value.attributes else []


def _shape(value: RValue) -> list[int]:
    return numbers(value.attributes["dim"]).tolist() if "dim" in value.attributes else []


def _texts(value: RValue, attribute: str, path: str) -> list[Any] | None:
    texts = value.attributes.get(attribute, NULL)
    if texts.kind not in ("character", "refused"):
        return None
    return list(_vector(texts, f"{attribute}({path})"))


def _list(value: RValue, path: str) -> RDict | RList:
    names = _texts(value, "names", path)
    if len(_shape(value)) == 1 and "dimnames" in value.attributes:  # As by() and tapply() give.
        [names] = _dimnames(value, path)
    items = []
    for i, item in enumerate(value.items):
        step = f"${names[i]}" if names and names[i] else f"[[{i + 1}]]"
        items.append(from_r(item, path + step))
    return dict_or_list(items, names)


def _is_frame(value: RValue) -> bool:
    return "data.frame" in _classes(value) and "row.names" in value.attributes


def _frame(value: RValue, path: str) -> pd.DataFrame | RDict | RList:
    """One that holds a list or a matrix, as no DataFrame can, is a list of its columns."""
    row_names = _vector(value.attributes["row.names"], f"row.names({path})")
    index: pd.Index = pd.RangeIndex(len(row_names))
    if not np.array_equal(row_names, np.arange(1, len(row_names) + 1)):
        index = pd.Index(row_names)

    names = _texts(value, "names", path)
    columns = {}
    for j, column in enumerate(value.items):
        if column.kind not in ("NULL", "list") and len(_shape(column)) <= 1:
            vector = _vector(column, f"{path}${names[j]}" if names else f"{path}[[{j + 1}]]")
            if not isinstance(vector, Placeholder) and len(vector) == len(index):
                columns[j] = vector
    if len(columns) == len(value.items):
        frame = pd.DataFrame(columns, index=index)
        return frame.set_axis(pd.RangeIndex(len(columns)) if names is None else names, axis=1)

    parts: Any = _list(value, path)
    keys = list(parts) if isinstance(parts, dict) else range(len(parts))
    for j, vector in columns.items():
        parts[keys[j]] = pd.Series(vector, index)
    return parts


def _vector(value: RValue, path: str) -> Any:
    """A one-dimensional NumPy array, or a pandas array where NumPy has no such type.

    It never shares the value's memory, so that an edit cannot reach what the value remembers.
    """
    if value.kind == "refused":
        raise refusal(path, value.items[0])
    if value.kind not in DATA_KINDS:
        return Placeholder(path, _FAMILIAR_NAMES.get(value.kind, f"a value of type {value.kind!r}"))
    if value.kind == "character":
        return np.array(value.items, object)
    if value.kind == "complex":
        return numbers(value).view(np.complex128).copy()

    classes = _classes(value)
    if "factor" in classes:
        return _factor(value, path, ordered="ordered" in classes)
    if "Date" in classes:
        return _dates(value, path)
    if "POSIXct" in classes:
        return _times(value, path)
    if value.kind == "double":
        return numbers(value).copy()

    missing = numbers(value) == NA_INTEGER
    if value.kind == "logical":
        flags = numbers(value) != 0
        return pd.arrays.BooleanArray(flags, missing) if missing.any() else flags
    integers = numbers(value).astype(np.int64)
    return pd.arrays.IntegerArray(integers, missing) if missing.any() else integers


def _scalar(item: Any) -> Any:
    if item is None:
        return pd.NA
    if isinstance(item, np.datetime64) and np.isnat(item):
        return pd.NaT
    return item.item() if isinstance(item, np.generic) else item


def _array(vector: Any, value: RValue, path: str) -> NDArray[Any]:
    if not isinstance(vector, np.ndarray):  # pandas' arrays have one dimension only.
        vector = np.where(vector.isna(), None, vector.astype(object))
    array = vector.reshape(_shape(value), order="F")
    if "dimnames" not in value.attributes:
        return array
    return NamedArray(array, _dimnames(value, path))


def _dimnames(value: RValue, path: str) -> list[Any]:
    dimnames = value.attributes["dimnames"]
    place = f"dimnames({path})"
    axes = [None if axis.kind == "NULL" else list(_vector(axis, place)) for axis in dimnames.items]
    axis_names = _texts(dimnames, "names", place)
    return axes if axis_names is None else RList(axes, axis_names)


def _factor(value: RValue, path: str, *, ordered: bool) -> pd.Categorical | Placeholder:
    levels = pd.Index(_texts(value, "levels", path) or [], dtype="str")
    if levels.hasnans:
        return Placeholder(path, "a factor with NA as a level", "give that level a name")
    codes = numbers(value)
    positions = np.where(codes == NA_INTEGER, 0, codes) - 1
    try:
        return pd.Categorical.from_codes(positions, levels, ordered=ordered)
    except ValueError:
        return Placeholder(path, "a malformed factor", "use unclass()")


def _doubles(value: RValue) -> NDArray[np.float64]:
    if value.kind == "double":
        return numbers(value)
    return np.where(numbers(value) == NA_INTEGER, np.nan, numbers(value))


def _dates(value: RValue, path: str) -> NDArray[np.datetime64] | Placeholder:
    days = _doubles(value)
    known = days[~np.isnan(days)]
    if ((known != np.rint(known)) | (known < _FIRST_DAY) | (known > _LAST_DAY)).any():
        return Placeholder(path, "a date that is no calendar day", "use unclass()")
    with np.errstate(invalid="ignore"):  # NA becomes NaT.
        return days.astype("datetime64[D]")


def _times(value: RValue, path: str) -> Any:
    """In R's zone if Python knows it by name. Otherwise the same instants are shown in UTC."""
    seconds = _doubles(value)
    with np.errstate(invalid="ignore"):
        microseconds = np.rint(seconds * 1e6)
        times = microseconds.astype("datetime64[us]")
        exact = np.isnan(seconds) | ((microseconds / 1e6 == seconds) & ~np.isnat(times))
    if not exact.all():
        what = "a time that is no whole number of microseconds"
        return Placeholder(path, what, "use as.numeric()")
    zone, *_ = _texts(value, "tzone", path) or ["UTC"]
    return pd.array(times).tz_localize("UTC").tz_convert(zone if zone in _zones() else "UTC")


_zones = cache(zoneinfo.available_timezones)
