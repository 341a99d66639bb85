"""Stand-ins for the text that a recording must not hold: paths, and environment variables."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

_OPEN = "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}"
_CLOSE = "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}"
_ALIAS = re.compile(f"{_OPEN}[^{_CLOSE}]*{_CLOSE}")

_Data = TypeVar("_Data")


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

    def hide(self, data: _Data) -> _Data:
        """In text, or in plain data such as JSON."""
        longest_first = sorted(self._patterns, key=len, reverse=True)
        pattern = "|".join(self._patterns[known] for known in longest_first)
        return _replaced(data, re.compile(pattern), self._aliases)

    def reveal(self, data: _Data) -> _Data:
        return _replaced(data, _ALIAS, self._texts)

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
            # Not within a longer name. Looking behind only after the text makes the search fast.
            text = re.escape(spelling)
            self._add(name, spelling, rf"{text}(?<![\w.-]{text})(?![\w-]|\.\w)")

    def _add(self, name: str, text: str, pattern: str) -> None:
        alias = f"{_OPEN}{name}{_CLOSE}"
        self._texts.setdefault(alias, text)
        self._aliases.setdefault(text, alias)
        self._patterns.setdefault(text, pattern)


def _replaced(data: Any, pattern: re.Pattern[str], replacements: Mapping[str, str]) -> Any:
    if isinstance(data, str):
        return pattern.sub(lambda found: replacements.get(found[0], found[0]), data)
    if isinstance(data, list):
        return [_replaced(item, pattern, replacements) for item in data]
    if isinstance(data, dict):
        return {key: _replaced(item, pattern, replacements) for key, item in data.items()}
    return data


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
