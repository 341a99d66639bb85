"""After a pytest run: storing new recordings, and finding those that no test uses."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import msgspec

from pyport.errors import PyportError
from pyport.testing.recordings.storage import FACTORY_PREFIX, Recording, RecordingFolder
from pyport.text import counted

_SHOWN = 20


class Event(msgspec.Struct):
    """What a run learnt of one test, or of one name given to r_factory."""

    source: str  # The file.
    name: str
    passed: bool = False
    called_r: bool = False  # In a session that could be recorded.
    made: Recording | None = None
    is_complete: bool = False  # A test that fails may stop before its last call to R.


class Update:
    """`events` include every collected test. `is_whole` if each file was collected in full."""

    def __init__(self, folder: RecordingFolder, events: Iterable[Event], *, is_whole: bool) -> None:
        self._folder = folder
        self._is_whole = is_whole
        self._events: defaultdict[Path, list[Event]] = defaultdict(list)
        for event in events:
            self._events[Path(event.source)].append(event)
        self._unused: list[str] = []
        self._stored = 0
        self._kept = 0
        self.errors: list[str] = []

    def store(self) -> list[str]:
        """The lines that say what was done."""
        for source in self._sources():
            try:
                made = self._made(source)
                unused = self._find_unused(source)
                if made or unused:
                    self._folder.update(source, made, unused)
                self._stored += len(made)
            except (PyportError, OSError) as error:
                self.errors.append(f"Error: {error}")
        lines = [f"Made {counted(self._stored, 'recording')} in {self._folder.path}."]
        if self._kept:
            lines.append(f"Kept the earlier recording of {counted(self._kept, 'unfinished test')}.")
        return lines + self._list_unused("Removed {}:")

    def inspect(self) -> list[str]:
        for source in self._sources():
            self._find_unused(source)
        return self._list_unused("Found {}, which pytest --r-mode record removes:")

    def _sources(self) -> list[Path]:
        return sorted({*self._events, *self._folder.missing_sources()})

    def _made(self, source: Path) -> dict[str, Recording]:
        made: dict[str, Recording] = {}
        complete: dict[str, Recording] = {}
        for event in self._events[source]:
            if event.made is None:
                continue
            if not event.is_complete:
                if event.name in self._folder.load(source):
                    self._kept += 1
                else:
                    made[event.name] = event.made
            elif complete.setdefault(event.name, event.made) != event.made:
                raise PyportError(
                    f"in {source}, {event.name} made different calls to R at different times, so "
                    "nothing was stored for that file: give each use a name of its own"
                )
        return made | complete

    def _find_unused(self, source: Path) -> set[str]:
        """The recordings that this run shows to be of no use."""
        events = self._events[source]
        if not self._folder.has(source):
            return set()
        unused = set(self._folder.load(source)) - {e.name for e in events if e.called_r}
        if source.exists():
            unused = {name for name in unused if self._is_shown_unused(name, source)}
        self._unused += [f"  {self._folder.from_root(source)}::{name}" for name in sorted(unused)]
        return unused

    def _is_shown_unused(self, name: str, source: Path) -> bool:
        tests = [e for e in self._events[source] if not e.name.startswith(FACTORY_PREFIX)]
        collected = {test.name for test in tests}
        passed = {test.name for test in tests if test.passed}
        is_whole = self._is_whole and bool(collected)
        if not name.startswith(FACTORY_PREFIX):
            return name in passed or (is_whole and name not in collected)
        # Tests in other files may use its fixture.
        is_named = name.removeprefix(FACTORY_PREFIX).encode() in source.read_bytes()
        return is_whole and passed == collected and not is_named

    def _list_unused(self, heading: str) -> list[str]:
        if not self._unused:
            return []
        lines = [heading.format(counted(len(self._unused), "unused recording"))]
        lines += self._unused[:_SHOWN]
        if len(self._unused) > _SHOWN:
            lines.append(f"  and {len(self._unused) - _SHOWN:,} more")
        return lines
