"""R's values as Python's. docs/testing-your-port.md has the table."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyport.bridge.containers import NamedArray, RList
from pyport.bridge.rvalue import C_TYPES, NA_INTEGER, RValue
from pyport.errors import ConversionError

_PLAIN_CLASSES = {"AsIs", "array", "matrix", "table", "xtabs"}  # They add nothing to the numbers.
_LAST_DAY = 2_932_896  # 9999-12-31, where Python's dates end.
_FIRST_DAY = -719_162  # 0001-01-01.


def from_r(value: RValue, path: str = "the value") -> Any:
    """`path` names the value in a message."""
    if value.kind == "NULL":
        return None
    if "data.frame" in _classes(value):
        return _frame(value, path)
    if value.kind == "list":
        return _list(value, path)

    vector = _vector(value, path)
    if "dim" in value.attributes:
        return _array(vector, value, path)
    if "names" in value.attributes:
        return pd.Series(vector, index=value.attributes["names"].items)
    if len(vector) == 1 and not isinstance(vector, pd.Categorical):
        return _scalar(vector[0])
    return vector


def numbers(value: RValue) -> NDArray[Any]:
    """The memory of a double, integer or logical vector, as it is."""
    return np.frombuffer(value.items, C_TYPES[value.kind])


def _classes(value: RValue) -> list[str]:
    classes = value.attributes["class"].items if "class" in value.attributes else []
    return [name for name in classes if name not in _PLAIN_CLASSES]


def _refusal(value: RValue, path: str) -> ConversionError:
    classes = _classes(value)
    what = f"of class {classes[0]!r}" if classes else f"of type {value.kind!r}"
    return ConversionError(
        f"{path} is {what}, which cannot cross from R: take the parts that you need, or convert "
        "it in R, for example with unclass() or as.character()"
    )


def _list(value: RValue, path: str) -> dict[str, Any] | RList:
    if _classes(value) or "dim" in value.attributes:
        raise _refusal(value, path)
    names = value.attributes["names"].items if "names" in value.attributes else None
    items = []
    for i, item in enumerate(value.items):
        step = f"${names[i]}" if names and names[i] else f"[[{i + 1}]]"
        items.append(from_r(item, path + step))
    if names is not None and all(names) and len(set(names)) == len(names):
        return dict(zip(names, items, strict=True))
    return RList(items, names)


def _frame(value: RValue, path: str) -> pd.DataFrame:
    names = value.attributes["names"].items
    columns = []
    for name, column in zip(names, value.items, strict=True):
        if column.kind == "list" or len(_shape(column)) > 1:
            raise ConversionError(f"{path}${name} is a list or a matrix: return it on its own")
        columns.append(_vector(column, f"{path}${name}"))

    row_names = _vector(value.attributes["row.names"], path)
    index: pd.Index = pd.RangeIndex(len(row_names))
    if not np.array_equal(row_names, np.arange(1, len(row_names) + 1)):
        index = pd.Index(row_names)
    frame = pd.DataFrame(dict(enumerate(columns)), index=index)
    return frame.set_axis(names, axis=1)


def _vector(value: RValue, path: str) -> Any:
    """A one-dimensional NumPy array, or a pandas array where NumPy has no such type."""
    classes = _classes(value)
    if "factor" in classes:
        return _factor(value, path, ordered="ordered" in classes)
    if "Date" in classes:
        return _dates(value, path)
    if "POSIXct" in classes:
        return _times(value, path)
    if classes or value.kind not in ("character", *C_TYPES):
        raise _refusal(value, path)
    if value.kind == "character":
        return np.array(value.items, object)
    if value.kind == "double":
        return np.require(numbers(value), requirements="W")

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


def _shape(value: RValue) -> list[int]:
    return numbers(value.attributes["dim"]).tolist() if "dim" in value.attributes else []


def _array(vector: Any, value: RValue, path: str) -> NDArray[Any]:
    if _classes(value):
        raise _refusal(value, path)
    if not isinstance(vector, np.ndarray):  # pandas' arrays with NA have one dimension only.
        vector = vector.to_numpy(object, na_value=None)
    array = vector.reshape(_shape(value), order="F")
    if "dimnames" not in value.attributes:
        return array
    dimnames = value.attributes["dimnames"]
    axes = [None if axis.kind == "NULL" else axis.items for axis in dimnames.items]
    if "names" not in dimnames.attributes:
        return NamedArray(array, axes)
    return NamedArray(array, RList(axes, dimnames.attributes["names"].items))


def _factor(value: RValue, path: str, *, ordered: bool) -> pd.Categorical:
    levels = value.attributes["levels"].items
    if None in levels:
        raise ConversionError(f"{path} is a factor with NA as a level: give that level a name")
    codes = numbers(value)
    positions = np.where(codes == NA_INTEGER, 0, codes) - 1
    return pd.Categorical.from_codes(positions, pd.Index(levels, dtype="str"), ordered=ordered)


def _doubles(value: RValue) -> NDArray[np.float64]:
    if value.kind == "double":
        return numbers(value)
    return np.where(numbers(value) == NA_INTEGER, np.nan, numbers(value))


def _dates(value: RValue, path: str) -> NDArray[np.datetime64]:
    days = _doubles(value)
    known = days[~np.isnan(days)]
    if ((known != np.rint(known)) | (known < _FIRST_DAY) | (known > _LAST_DAY)).any():
        raise ConversionError(f"{path} holds a date that is no calendar day: use unclass()")
    with np.errstate(invalid="ignore"):  # NA becomes NaT.
        return days.astype("datetime64[D]")


def _times(value: RValue, path: str) -> Any:
    seconds = _doubles(value)
    with np.errstate(invalid="ignore"):
        microseconds = np.rint(seconds * 1e6)
        times = microseconds.astype("datetime64[us]")
        exact = np.isnan(seconds) | ((microseconds / 1e6 == seconds) & ~np.isnat(times))
    if not exact.all():
        raise ConversionError(
            f"{path} holds a time that is no whole number of microseconds: use as.numeric()"
        )
    zone = value.attributes["tzone"].items[0] if "tzone" in value.attributes else ""
    return pd.array(times).tz_localize("UTC").tz_convert(zone or "UTC")
