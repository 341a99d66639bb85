"""Stand-ins for the text that a recording must not hold: paths, and environment variables."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

_OPEN = "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}"
_CLOSE = "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"


class Aliases:
    """Learnt in the same order when a test is recorded and replayed, so each keeps its meaning.

    The test's folder is ".", and each folder above it has its relative path.
    """

    def __init__(self, folder: Path) -> None:
        self._texts: dict[str, str] = {}  # What each alias stands for.
        self._aliases: dict[str, str] = {}
        self._patterns: dict[str, str] = {}  # Where each text is recognised.
        self._add("", _OPEN, _OPEN)  # So that no text is taken for an alias.
        for height, path in enumerate([folder, *folder.parents]):
            self._add_path("/".join([".."] * height) or ".", path)
        self._add_path("~", Path(os.path.expanduser("~")))  # noqa: PTH111 (Path's may raise)

    def add_fixtures(self, fixtures: Mapping[str, Any]) -> None:
        """Those that are paths, such as tmp_path."""
        for name, value in fixtures.items():
            if isinstance(value, os.PathLike):
                self._add_with_parent(name, Path(value).resolve())

    def add_argument(self, path: Path) -> None:
        """A file keeps its name, unless tempfile made that up. Where it lies does not count."""
        is_named = path.is_file() and path.parent != Path(tempfile.gettempdir()).resolve()
        self._add_with_parent(path.name.replace(_CLOSE, "") if is_named else "path", path)

    def add_variable(self, name: str, value: str | None) -> None:
        if value:
            self._add(f"${name}", value, re.escape(value))

    def hide(self, text: str) -> str:
        longest_first = sorted(self._patterns, key=len, reverse=True)
        pattern = "|".join(self._patterns[known] for known in longest_first)
        return re.sub(pattern, lambda found: self._aliases[found[0]], text)

    def hide_all(self, data: Any) -> Any:
        """In plain data, such as JSON."""
        return self._change(data, self.hide)

    def reveal(self, text: str) -> str:
        alias = f"{_OPEN}[^{_CLOSE}]*{_CLOSE}"
        return re.sub(alias, lambda found: self._texts.get(found[0], found[0]), text)

    def reveal_all(self, data: Any) -> Any:
        return self._change(data, self.reveal)

    def _change(self, data: Any, change: Callable[[str], str]) -> Any:
        if isinstance(data, str):
            return change(data) if self._may_change(data) else data
        if isinstance(data, list):
            return [self._change(item, change) for item in data]
        if isinstance(data, dict):
            return {key: self._change(item, change) for key, item in data.items()}
        return data

    def _may_change(self, text: str) -> bool:
        return any(known in text for known in self._patterns)

    def _add_with_parent(self, name: str, path: Path) -> None:
        if path.as_posix() in self._aliases:
            return
        unique, count = name, 1
        while f"{_OPEN}{unique}{_CLOSE}" in self._texts:
            count += 1
            unique = f"{name} {count}"
        self._add_path(unique, path)
        self._add_path(f"{unique}/..", path.parent)

    def _add_path(self, name: str, path: Path) -> None:
        if path == path.parent:  # The root is a lone slash, which most text does not mean.
            return
        for spelling in (path.as_posix(), str(path)):
            self._add(name, spelling, rf"(?<![\w.-]){re.escape(spelling)}(?![\w-]|\.\w)")

    def _add(self, name: str, text: str, pattern: str) -> None:
        alias = f"{_OPEN}{name}{_CLOSE}"
        self._texts.setdefault(alias, text)
        self._aliases.setdefault(text, alias)
        self._patterns.setdefault(text, pattern)


def paths_in(value: Any) -> Iterator[Path]:
    """The paths in a Python value, as R is given them."""
    if isinstance(value, os.PathLike):
        yield Path(value).resolve()
    elif isinstance(value, Mapping):
        yield from paths_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            if not isinstance(item, float | int | str):
                yield from paths_in(item)
