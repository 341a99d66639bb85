"""Across a whole pytest run: storing new recordings, and finding those that no test uses."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pyport.errors import PyportError
from pyport.text import counted, printable

if TYPE_CHECKING:
    from pyport.testing.recordings import Recording, Shelf

_SHOWN = 20


def split_id(node_id: str) -> tuple[str, str]:
    """The test's file, from the project's root, and its name within that file."""
    module, _, test = node_id.partition("::")
    return module, test


class Ledger:
    """A pytest plugin. Under xdist, each worker tells the main process what it collected."""

    def __init__(self, config: pytest.Config, folder: Path) -> None:
        self._config = config
        self._folder = folder
        self._recording = config.getoption("r_mode") == "record"
        self._collected: defaultdict[str, set[str]] = defaultdict(set)
        self._broken: set[str] = set()
        self._finished: list[pytest.TestReport] = []
        self._lines: list[str] = []

    @cached_property
    def shelf(self) -> "Shelf":
        from pyport.testing.recordings import Shelf

        return Shelf(self._folder)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        module, test = split_id(item.nodeid)
        self._collected[module].add(test)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._broken.add(split_id(report.nodeid)[0])

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        for module, tests in getattr(node, "workeroutput", {}).get("r_collected", {}).items():
            self._collected[module].update(tests)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "r_outcome"):
            self._finished.append(report)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(self._config, "workeroutput"):
            collected = {module: sorted(tests) for module, tests in self._collected.items()}
            self._config.workeroutput["r_collected"] = collected
            return
        asked_for_r = any(hasattr(report, "r_recording") for report in self._finished)
        if not (asked_for_r or self._recording) or self._config.option.collectonly:
            return
        try:
            self._settle()
        except (PyportError, OSError) as error:
            self._lines.append(f"Error: {error}")
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._lines:
            terminalreporter.section("recordings of R")
            for line in self._lines:
                terminalreporter.write_line(printable(line))

    def _settle(self) -> None:
        unused = self._unused()
        names = [f"  {module}::{test}" for module in unused for test in sorted(unused[module])]
        amount = counted(len(names), "unused recording")
        if self._recording:
            self._store(unused)
            heading = f"Removed {amount}:"
        else:
            heading = f"Found {amount}, which pytest --r-mode record removes:"
        if names:
            self._lines += [heading, *names[:_SHOWN]]
        if len(names) > _SHOWN:
            self._lines.append(f"  and {len(names) - _SHOWN:,} more")

    def _store(self, unused: dict[str, set[str]]) -> None:
        from pyport.testing.recordings import from_plain

        fresh: defaultdict[str, dict[str, Recording]] = defaultdict(dict)
        kept = 0
        for report in self._finished:
            module, test = split_id(report.nodeid)
            if not getattr(report, "r_recording", None):
                continue
            # A test that failed may have stopped before its last call to R.
            if report.r_outcome != "passed" and test in self.shelf.load(module):
                kept += 1
                continue
            fresh[module][test] = from_plain(report.r_recording)

        for module in sorted(fresh.keys() | unused.keys()):
            gone = unused.get(module, set())
            earlier = {t: r for t, r in self.shelf.load(module).items() if t not in gone}
            self.shelf.save(module, earlier | fresh[module])
        stored = sum(map(len, fresh.values()))
        self._lines.append(f"Recorded {counted(stored, 'test')} in {self._folder}.")
        if kept:
            self._lines.append(f"Kept the earlier recording of {counted(kept, 'failed test')}.")

    def _unused(self) -> dict[str, set[str]]:
        """By module, the recorded tests that are gone, or that passed without one."""
        idle: defaultdict[str, set[str]] = defaultdict(set)
        for report in self._finished:
            if report.r_outcome == "passed" and getattr(report, "r_recording", None) is None:
                module, test = split_id(report.nodeid)
                idle[module].add(test)

        unused = {}
        for module in self.shelf.modules():
            exists = (self._config.rootpath / module).exists()
            if exists and module not in self._collected:
                continue
            recorded = set(self.shelf.load(module))
            tests = recorded & idle[module]
            if not exists or self._was_collected_whole(module):
                tests |= recorded - self._collected[module]
            if tests:
                unused[module] = tests
        return unused

    def _was_collected_whole(self, module: str) -> bool:
        by_name = any("::" in argument for argument in self._config.args)
        last_failed = self._config.getoption("lf", default=False)
        return not (by_name or last_failed or module in self._broken)
