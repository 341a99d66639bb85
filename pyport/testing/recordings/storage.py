"""The files that hold R's answers: one for each test file, with an entry for each test."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, Literal

import msgspec

from pyport.errors import InputError
from pyport.files import write_atomically
from pyport.testing.recordings.digests import digest_of_bytes
from pyport.testing.recordings.encoding import formatted

FORMAT: Final = "pyport-recording"
VERSION: Final = 2

FACTORY_PREFIX = "r_factory "  # No test's name begins so.


class Answer(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """One call to R: what was asked, what that depended on, and what came back."""

    code: list[str]  # Its lines.
    inputs: dict[str, str] = {}  # A digest of each variable.
    files: dict[str, str] = {}
    environment: dict[str, str] = {}
    value: Any = None
    visible: bool = True
    error: str | None = None
    conversion_error: str | None = None
    warnings: list[str] = []
    output: str = ""
    messages: str = ""


class Origin(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """The R that gave the answers."""

    r: str
    platform: str
    blas: str
    packages: dict[str, str]  # The version of each that was loaded.
    settings: dict[str, str] = {}  # Those of pytest that chose it.


class Recording(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    version: Literal[1, 2] = 1  # A file keeps its older entries until each is recorded again.
    origin: Origin
    answers: list[Answer]


class _File(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    format: Literal["pyport-recording"] = FORMAT
    version: Literal[1, 2] = VERSION
    source: str | None = None  # The test file, from the folder of recordings. Not in version 1.
    tests: dict[str, Recording] = {}


class RecordingFolder:
    """Recordings by their source, the test file. Other projects may keep theirs here too."""

    def __init__(self, path: Path, root: Path) -> None:
        self.path = path.resolve()
        self._root = root.resolve()
        self._read: dict[Path, _File] = {}

    def create(self) -> None:
        with suppress(OSError):  # Storing will say why.
            self.path.mkdir(parents=True, exist_ok=True)

    def from_root(self, source: Path) -> str:
        return _route(self._root, source)

    def has(self, source: Path) -> bool:
        """Whether it has a file here that can be read."""
        try:
            return bool(self.load(source))
        except (InputError, OSError):
            return False

    def load(self, source: Path) -> dict[str, Recording]:
        return self._file(self._path_for(source)).tests

    def update(self, source: Path, made: dict[str, Recording], unused: set[str]) -> None:
        """Left with no tests, the file goes."""
        self._read.clear()  # Another run may have written since.
        path = self._path_for(source)
        kept = {name: old for name, old in self._file(path).tests.items() if name not in unused}
        tests = dict(sorted((kept | made).items()))
        self._read.clear()
        if not tests:
            path.unlink(missing_ok=True)
            return
        contents = msgspec.to_builtins(_File(source=self._route_to(source), tests=tests))
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, f"{formatted(contents)}\n".encode())

    def missing_sources(self) -> Iterator[Path]:
        """The test files of this project that have recordings, and are gone."""
        for path in sorted(self.path.rglob("*.json")):
            with suppress(InputError, OSError):  # What cannot be read is not ours to remove.
                source = self._source_of(path)
                if source and not source.exists() and self._path_for(source) == path:
                    yield source

    def _path_for(self, source: Path) -> Path:
        """Its path from the root, with a mark if another test file has taken that name."""
        parts = [part for part in self.from_root(source).split("/") if part != ".."]
        plain = self.path.joinpath(*parts).with_suffix(".json")
        marked = plain.with_suffix(f".{digest_of_bytes(os.fsencode(self._route_to(source)))}.json")
        if marked.exists():
            return marked
        owner = self._source_of(plain)
        is_taken = owner is not None and owner != source and owner.exists()
        return marked if is_taken else plain

    def _route_to(self, source: Path) -> str:
        return _route(self.path, source)

    def _source_of(self, path: Path) -> Path | None:
        route = self._file(path).source
        return None if route is None else Path(os.path.normpath(self.path / route))

    def _file(self, path: Path) -> _File:
        if path not in self._read:
            self._read[path] = _load(path)
        return self._read[path]


def _route(start: Path, end: Path) -> str:
    """Windows has no relative path from one drive to another, so drives are left out."""
    route = os.path.relpath(os.path.splitdrive(end)[1], os.path.splitdrive(start)[1])
    return Path(route).as_posix()


def _load(path: Path) -> _File:
    if not path.exists():
        return _File()
    with path.open("rb") as file:
        opening = b"".join(file.read(100).split())
    if not opening.startswith(f'{{"format":"{FORMAT}"'.encode()):
        raise InputError(f"{path} is not a recording: move it, or set r_recordings")
    try:
        return msgspec.convert(json.loads(path.read_bytes()), _File)
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(
            f"{path} is damaged, or was written by a later pyport ({error}): upgrade pyport, or "
            "delete the file and run pytest --r-mode record"
        ) from None
