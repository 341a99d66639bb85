"""R's values as JSON that is exact, stable to the byte and readable in a diff."""

import json
import math
from typing import Any

import numpy as np

from pyport.bridge.from_r import numbers
from pyport.bridge.rvalue import C_TYPES, NA_INTEGER, NULL, RValue
from pyport.bridge.to_r import NA_DOUBLE

_OF_DOUBLES = ("double", "complex")
_ATTRIBUTE_MARK = "@"  # Keeps an attribute that is called "double" apart from the doubles.
_LINE_WIDTH = 100
_NA_LOW_WORD = 1954  # What tells R's NA from other NaNs.
_WORDS = {"NaN": math.nan, "Inf": math.inf, "-Inf": -math.inf}


def encode(value: RValue) -> Any:
    """Like {"double": [1.5, null], "names": {"character": ["a", "b"]}}, with null for NA."""
    if value.kind == "NULL":
        return None
    if value.kind in _OF_DOUBLES:
        items = _encoded_doubles(value)
    elif value.kind in C_TYPES:
        as_python = bool if value.kind == "logical" else int
        items = [None if n == NA_INTEGER else as_python(n) for n in numbers(value).tolist()]
    elif value.kind == "list":
        items = [encode(item) for item in value.items]
    else:
        items = list(value.items)
    data = {value.kind: items}
    for name, attribute in sorted(value.attributes.items()):
        needs_mark = name == value.kind or name.startswith(_ATTRIBUTE_MARK)
        data[_ATTRIBUTE_MARK + name if needs_mark else name] = encode(attribute)
    return data


def decode(data: Any) -> RValue:
    if data is None:
        return NULL
    (kind, items), *attributes = data.items()
    if kind in _OF_DOUBLES:
        items = np.array([NA_DOUBLE if n is None else _WORDS.get(n, n) for n in items], "d").data
    elif kind in C_TYPES:
        items = np.array([NA_INTEGER if n is None else n for n in items], "i").data
    elif kind == "list":
        items = [decode(item) for item in items]
    decoded = {
        key.removeprefix(_ATTRIBUTE_MARK): decode(attribute) for key, attribute in attributes
    }
    return RValue(kind, items, decoded)


def _encoded_doubles(value: RValue) -> list[Any]:
    """Python writes the shortest digits that read back as the same double."""
    doubles = numbers(value)
    items: list[Any] = doubles.tolist()
    low_words = doubles.view(np.uint64) & np.uint64(0xFFFFFFFF)
    for i in np.flatnonzero(~np.isfinite(doubles)):
        if math.isinf(items[i]):
            items[i] = "Inf" if items[i] > 0 else "-Inf"
        else:
            items[i] = None if low_words[i] == _NA_LOW_WORD else "NaN"
    return items


def formatted(data: Any, indent: str = "", taken: int = 0) -> str:
    """JSON in which what fits stays on one line, and a long vector fills lines."""
    one_line = _dumps(data)
    if len(indent) + taken + len(one_line) < _LINE_WIDTH or not isinstance(data, dict | list):
        return one_line
    inner = indent + " "
    if isinstance(data, dict):
        keys = {key: f"{_dumps(key)}: " for key in data}
        lines = [keys[key] + formatted(item, inner, len(keys[key])) for key, item in data.items()]
        return _block("{", lines, "}", indent)
    if any(isinstance(item, dict | list) for item in data):
        return _block("[", [formatted(item, inner) for item in data], "]", indent)
    return _block("[", _filled_lines(data), "]", indent)


def _filled_lines(items: list[Any]) -> list[str]:
    """A fixed count to a line, so that a changed item changes one line."""
    if any(isinstance(item, str) and item not in _WORDS for item in items):
        per_line = 1
    elif any(isinstance(item, float) for item in items):
        per_line = 4
    else:
        per_line = 8
    return [_dumps(items[i : i + per_line])[1:-1] for i in range(0, len(items), per_line)]


def _block(opening: str, lines: list[str], closing: str, indent: str) -> str:
    body = ",\n".join(f"{indent} {line}" for line in lines)
    return f"{opening}\n{body}\n{indent}{closing}"


def _dumps(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False, allow_nan=False)
