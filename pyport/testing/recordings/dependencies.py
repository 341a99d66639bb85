"""The files, folders and environment variables that R's answers depend on."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyport.bridge.server import RProcess
from pyport.testing.recordings.aliases import Aliases
from pyport.testing.recordings.digests import digest_of_bytes

# They come and go by themselves.
_LITTER = {"__pycache__", ".pytest_cache", ".DS_Store"}

# R takes these for no file's name.
_NOT_A_PATH = re.compile(r"\w\w+://|clipboard|X11_")


class Unfollowed(Exception):
    """R did something that a recording could not stand for. The message says what."""


@dataclass(frozen=True)
class Dependencies:
    files: dict[str, str]  # The state of each, by the way in which R used it and its name.
    environment: dict[str, str]  # The state of each variable.


def watcher_code() -> str:
    """What an R must have run before a `Watch` can be set on it."""
    return Path(__file__).with_name("dependencies.R").read_text(encoding="utf-8")


class Watch:
    """Follows one R, which was started with these environment `variables`."""

    def __init__(self, process: RProcess, aliases: Aliases, variables: Mapping[str, str]) -> None:
        self._process = process
        self._aliases = aliases
        self._variables = variables
        own_folders = process.evaluate(".pyport$dependencies$start()")
        self._libraries: list[str] = own_folders["libraries"]
        self._temporary: list[str] = own_folders["temporary"]
        self.packages: list[str] = []  # Those that are loaded.

    def dependencies(self, given: Iterable[Path]) -> Dependencies:
        """Those of the call that R has just answered, which was `given` these paths."""
        report = self._process.evaluate(".pyport$dependencies$report()")
        if report["refused"]:
            raise Unfollowed(f"{report['refused'][0]}, which a recording cannot follow")
        self.packages = list(report["packages"])
        for package, path in report["packages"].items():
            if not _is_within(Path(path), self._libraries):
                raise Unfollowed(f"loaded {package} from outside its installation")

        environment = {}
        for name in sorted(report["variables"]):
            environment[name] = variable_state(name, self._variables)
            self._aliases.add_variable(name, self._variables.get(name))
        files = dict(self._files(report["uses"]))
        for path in given:  # Compiled code may have read it unseen.
            files[f"text {self._aliases.hide(path.as_posix())}"] = file_state("text", path)
        return Dependencies(dict(sorted(files.items())), environment)

    def check_answer(self, data: Any) -> None:
        """In a replay R's own folders do not exist, so no answer may name one."""
        text = repr(data).replace("\\\\", "/")
        own = [str(self._process.scratch), *self._temporary, *self._libraries]
        if any(folder.replace("\\", "/") in text for folder in own):
            raise Unfollowed("gave the path of a file of its own, which a replay will not have")

    def _files(self, uses: list[list[str]]) -> Iterator[tuple[str, str]]:
        for way, folder, given in uses:
            path = Path(folder, given)
            if _NOT_A_PATH.match(given) and not path.exists():
                raise Unfollowed(f"opened {given}, which is not a file")
            if given.removesuffix(":") == os.devnull or _is_within(path, self._temporary):
                continue
            if way == "write":
                raise Unfollowed(f"wrote {path}, which a replay would not")
            if _is_within(path, self._libraries):
                continue
            if Path(given).is_absolute():
                name = self._aliases.hide(path.as_posix())
            else:
                name = "/".join(map(self._aliases.hide, [folder, Path(given).as_posix()]))
            if Path(name).is_absolute():
                raise Unfollowed(f"read {path} by an absolute path: pass it as a pathlib.Path")
            way = "bytes" if way == "argument" else way
            state = file_state(way, path)
            if state == "special":
                raise Unfollowed(f"read {path}, which is not an ordinary file")
            yield f"{way} {name}", state


def changed_file(files: Mapping[str, str], aliases: Aliases) -> Path | None:
    """The first of the recorded `files` that is no longer as it was."""
    for key, state in files.items():
        way, name = key.split(" ", 1)
        path = Path(aliases.reveal(name))
        if file_state(way, path) != state:
            return path
    return None


def variable_state(name: str, variables: Mapping[str, str]) -> str:
    if name not in variables:
        return "unset"
    return digest_of_bytes(os.fsencode(f"{name}={variables[name]}"))


def file_state(way: str, path: Path) -> str:
    """All that R can have learnt of a path.

    It read "text" or "bytes", or listed the "names" in a folder or its whole "tree". With hidden
    files, those are "all-names" and "all-tree".
    """
    try:
        if path.is_dir() and way in ("text", "bytes"):
            return "folder"
        if path.is_dir():
            return digest_of_bytes(os.fsencode("\0".join(sorted(_entries(path, way)))))
        if not path.is_file():
            return "special" if path.exists() else "absent"
        contents = path.read_bytes()
    except OSError:
        return "unreadable"
    if way == "text" and b"\0" not in contents:  # A checkout may have changed the line ends.
        contents = contents.replace(b"\r\n", b"\n")
    return digest_of_bytes(contents)


def _entries(folder: Path, way: str) -> Iterator[str]:
    for entry in folder.iterdir():
        if entry.name in _LITTER or (entry.name.startswith(".") and not way.startswith("all")):
            continue
        yield f"{entry.name}/" if entry.is_dir() else entry.name
        if way.endswith("tree") and entry.is_dir():
            yield from (f"{entry.name}/{name}" for name in _entries(entry, way))


def _is_within(path: Path, folders: Iterable[str]) -> bool:
    return any(map(Path(os.path.normpath(path)).is_relative_to, folders))
