"""What a recording of version 1 knew of a call: exact digests, and fewer of R's attributes."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pyport.bridge.from_r import numbers
from pyport.bridge.rvalue import RValue
from pyport.bridge.to_r import to_r
from pyport.testing.digests import digest_of_bytes
from pyport.testing.encoding import decode, encode
from pyport.testing.recordings import Answer

_KINDS = {"NULL", "character", "double", "integer", "list", "logical"}
_ATTRIBUTES = {"class", "dim", "dimnames", "levels", "names", "row.names", "tzone"}


def code(asked: str) -> str:
    """`set_seed` always named the sampler."""
    return re.sub(r"^(\.pyport\$seed\(-?\d+)\)$", r'\1, "rejection")', asked)


def argument(value: Any, name: str) -> os.PathLike[str] | RValue:
    """A value from R went back without its further attributes."""
    return value if isinstance(value, os.PathLike | RValue) else to_r(value, name, plain=True)


def input_digest(argument: os.PathLike[str] | RValue) -> str:
    return _digest(argument) if isinstance(argument, RValue) else file_digest(Path(argument))


def file_digest(path: Path) -> str:
    if not path.is_file():
        return "no file"
    return digest_of_bytes(path.read_bytes().replace(b"\r\n", b"\n"))


def comparable_value(answer: Answer) -> Any:
    """Of a trace, only the calls' values, since it also held arguments that were never used."""
    value = decode(answer.value)
    if answer.code[0].startswith(".pyport$trace_calls("):
        value = RValue("list", [call.items[1] for call in value.items])
    return encode(_held(value))


def _held(value: RValue) -> RValue:
    """The part of a value that was stored. Of other kinds, that was only that they are no data."""
    if value.kind not in _KINDS:
        return RValue("other")
    items = list(map(_held, value.items)) if value.kind == "list" else value.items
    names = _ATTRIBUTES & value.attributes.keys()
    return RValue(value.kind, items, {name: _held(value.attributes[name]) for name in names})


def _digest(value: RValue) -> str:
    return digest_of_bytes(b"".join(_parts(value)))


def _parts(value: RValue) -> Iterator[bytes]:
    if value.kind == "double" and np.isfinite(numbers(value)).all():
        yield f"{len(numbers(value))} doubles".encode()
        yield numbers(value).tobytes()
    elif value.kind == "list":
        yield f"{len(value.items)} items".encode()
        yield from (_digest(item).encode() for item in value.items)
    else:
        yield json.dumps(encode(RValue(value.kind, value.items))).encode()
    for name, attribute in sorted(value.attributes.items()):
        yield f"{name}={_digest(attribute)}".encode()
