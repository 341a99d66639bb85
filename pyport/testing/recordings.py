"""The files that hold R's answers: one for each test file, with an entry for each test."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final, Literal

import msgspec

from pyport.errors import InputError
from pyport.files import write_atomically
from pyport.testing.encoding import formatted

FORMAT: Final = "pyport-recording"
VERSION: Final = 1


class Answer(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One call to R: what was asked, and what came back."""

    code: list[str]  # Its lines.
    inputs: dict[str, str] = {}  # A digest of each variable. The values themselves are not stored.
    files: dict[str, str] = {}  # A digest of each of the project's files that R read.
    value: Any = None
    visible: bool = True
    error: str | None = None
    warnings: list[str] = []
    output: str = ""


class Origin(msgspec.Struct, forbid_unknown_fields=True):
    """The R that gave the answers."""

    r: str
    platform: str
    blas: str
    packages: dict[str, str]  # Those that the test's R code names.


class Recording(msgspec.Struct, forbid_unknown_fields=True):
    origin: Origin
    answers: list[Answer]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format: Literal["pyport-recording"]
    version: Literal[1]
    tests: dict[str, Recording]


class Shelf:
    """A folder of recordings. A module is a test file's path from the project's root."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: dict[str, dict[str, Recording]] = {}

    def path(self, module: str) -> Path:
        return self.folder / Path(module).with_suffix(".json")

    def modules(self) -> Iterator[str]:
        for path in sorted(self.folder.rglob("*.json")):
            if _is_recording(path):
                yield path.relative_to(self.folder).with_suffix(".py").as_posix()

    def load(self, module: str) -> dict[str, Recording]:
        if module not in self._read:
            self._read[module] = _load(self.path(module))
        return self._read[module]

    def save(self, module: str, tests: dict[str, Recording]) -> None:
        """With no tests, the file goes."""
        path = self.path(module)
        if path.exists() and not _is_recording(path):
            raise InputError(f"{path} is not a recording: move it, or set r_recordings")
        self._read[module] = tests
        if not tests:
            path.unlink(missing_ok=True)
            return
        contents = msgspec.to_builtins(_File(FORMAT, VERSION, dict(sorted(tests.items()))))
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, f"{formatted(contents)}\n".encode())


def from_plain(data: dict[str, Any]) -> Recording:
    return msgspec.convert(data, Recording)


def _is_recording(path: Path) -> bool:
    with path.open("rb") as file:
        return b"".join(file.read(100).split()).startswith(f'{{"format":"{FORMAT}"'.encode())


def _load(path: Path) -> dict[str, Recording]:
    if not path.exists():
        return {}
    if not _is_recording(path):
        raise InputError(f"{path} is not a recording: move it, or set r_recordings")
    try:
        return msgspec.convert(json.loads(path.read_bytes()), _File).tests
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(
            f"{path} is damaged, or was written by a later pyport ({error}): upgrade pyport, or "
            "delete the file and run pytest --r-mode record"
        ) from None
