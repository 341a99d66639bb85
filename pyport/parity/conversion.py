"""Values between Python and a running R. Users' text crosses as data, never as code."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from rpy2 import rinterface as ri


def to_r(value: Any) -> Any:
    """A dict as a list, an array as a vector or a matrix, and None in text as NA."""
    if isinstance(value, Mapping):
        items = ri.ListSexpVector([to_r(item) for item in value.values()])
        items.names = ri.StrSexpVector(list(value))
        return items
    array = np.asarray(value)
    flat = array.flatten(order="F")
    if array.dtype.kind == "b":
        vector = ri.BoolSexpVector(flat.tolist())
    elif array.dtype == np.int32:
        vector = ri.IntSexpVector.from_memoryview(flat.data)
    elif array.dtype.kind in "iuf":
        vector = ri.FloatSexpVector.from_memoryview(flat.astype(np.float64).data)
    else:
        vector = ri.StrSexpVector(
            [ri.NA_Character if text is None else text for text in flat.tolist()]
        )
    if array.ndim > 1:  # With a dim attribute, a vector would fail R's is.vector.
        vector.do_slot_assign("dim", ri.IntSexpVector(array.shape))
    return vector


def from_r(value: Any) -> Any:
    """A named list as a dict, and a vector or a matrix as an array, with NaN or None for NA."""
    if isinstance(value, ri.ListSexpVector):
        return dict(zip(value.names if len(value) else (), map(from_r, value), strict=True))
    if "factor" in value.rclass:  # Its labels, not its codes.
        labels = ri.baseenv["as.character"](value)
        return from_r(ri.baseenv["::"]("utils", "type.convert")(labels, **{"as.is": True}))
    if isinstance(value, ri.StrSexpVector):
        return np.array([None if text is ri.NA_Character else text for text in value], object)
    if isinstance(value, ri.BoolSexpVector | ri.IntSexpVector | ri.FloatSexpVector):
        numbers = ri.baseenv["as.double"](value)  # An integer NA would read as -2147483648.
        array = np.array(numbers.memoryview()) if len(numbers) else np.empty(0)
        shape = tuple(value.do_slot("dim")) if "dim" in value.list_attrs() else array.shape
        return array.reshape(shape, order="F")
    return None
