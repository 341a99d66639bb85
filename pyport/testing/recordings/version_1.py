"""What a recording of version 1 knew of a call: exact digests, and fewer of R's attributes."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pyport.bridge.from_r import numbers
from pyport.bridge.rvalue import RValue
from pyport.bridge.to_r import to_r
from pyport.bridge.wire import Request
from pyport.testing.recordings.digests import digest_of_bytes
from pyport.testing.recordings.encoding import decode, encode
from pyport.testing.recordings.playback import Playback
from pyport.testing.recordings.storage import Answer

_KINDS = {"NULL", "character", "double", "integer", "list", "logical"}
_ATTRIBUTES = {"class", "dim", "dimnames", "levels", "names", "row.names", "tzone"}


class Version1Playback(Playback):
    def as_recorded(self, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        """A value from R went back without its further attributes."""
        return {
            name: v if isinstance(v, os.PathLike | RValue) else to_r(v, name, plain=True)
            for name, v in arguments.items()
        }

    def _checked(self, recorded: Answer, request: Request, arguments: Mapping[str, Any]) -> Answer:
        # `set_seed` always named the sampler.
        code = re.sub(r"^(\.pyport\$seed\(-?\d+)\)$", r'\1, "rejection")', request.code)
        self._check_code(recorded, code.split("\n"))
        for name, digest in recorded.files.items():
            if _file_digest(self._context.root / name) != digest:
                raise self._stale_by_file(self._context.root / name)
        inputs = {name: _input_digest(value) for name, value in arguments.items()}
        self._check_inputs({name for name, _ in inputs.items() ^ recorded.inputs.items()})
        return recorded

    def _comparable(self, answer: Answer) -> str:
        """Of a trace, only the calls' values, since it also held arguments that were never used."""
        value = decode(answer.value)
        if answer.code[0].startswith(".pyport$trace_calls("):
            value = RValue("list", [call.items[1] for call in value.items])
        return repr((encode(_held(value)), answer.error))


def _input_digest(argument: os.PathLike[str] | RValue) -> str:
    return _digest(argument) if isinstance(argument, RValue) else _file_digest(Path(argument))


def _file_digest(path: Path) -> str:
    if not path.is_file():
        return "no file"
    return digest_of_bytes(path.read_bytes().replace(b"\r\n", b"\n"))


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
