"""The pytest plugin.

pytest imports it on every run, so all else loads when a test asks for R. Until then it uses nothing
that an old pytest lacks.
"""

from __future__ import annotations

import sys
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator
    from contextlib import AbstractContextManager

    from pyport.testing.pytest_run import PytestRun
    from pyport.testing.session import RSession

_HOOKS = "pyport.testing.hooks"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("pyport").addoption(
        "--r-mode",
        choices=("live", "record", "replay"),
        default="live",
        help="live calls R and checks any recordings (the default); record stores R's answers; "
        "replay uses them, with no R.",
    )
    parser.addini("r_recordings", "The folder of R's recorded answers.", default="r_recordings")
    parser.addini("r_packages", "Further R packages, from conda-forge.", type="args")
    parser.addini("r_blas", "The pinned R's BLAS: netlib or openblas.", default="netlib")
    parser.addini("r_home", "An R of your own, in place of the pinned one.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "live_r: never recorded, and left out by --r-mode replay")
    config.addinivalue_line("markers", "r: put on every test that uses the fixture R or r_factory")
    config.pluginmanager.register(_Hooks(config), _HOOKS)


@pytest.fixture
def R(request: pytest.FixtureRequest) -> Iterator[RSession]:
    """A fresh R for this test: live, recording or replayed, as --r-mode says."""
    with _hooks(request).run.test_session(request.node) as session:
        yield session


@pytest.fixture(scope="session")
def r_factory(request: pytest.FixtureRequest) -> Callable[[str], AbstractContextManager[RSession]]:
    """A fresh R for a fixture of any scope: `with r_factory(name) as R`, recorded as `name`."""
    hooks = _hooks(request)

    def session(name: str) -> AbstractContextManager[RSession]:
        return hooks.run.factory_session(name, sys._getframe(1), hooks.running)

    return session


def _hooks(request: pytest.FixtureRequest) -> _Hooks:
    return request.config.pluginmanager.get_plugin(_HOOKS)  # type: ignore[return-value]


class _Hooks:
    """Notes what becomes of each test. Under xdist, each worker tells the main process."""

    running: pytest.Item

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._mode = config.getoption("r_mode")
        self._outcomes: dict[pytest.Item, str] = {}  # Of every collected test.
        self._is_collected_whole = True
        self._is_used = False
        self._from_workers: list[bytes] = []
        self._summary: list[str] = []

    @cached_property
    def run(self) -> PytestRun:
        from pyport.testing.pytest_run import PytestRun

        self._is_used = True
        return PytestRun(self._config, self._outcomes)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._outcomes[item] = "not run"
        if {"R", "r_factory"} & set(getattr(item, "fixturenames", ())):
            item.add_marker("r")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed or (report.skipped and "::" in report.nodeid):
            self._is_collected_whole = False

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._mode == "replay":
            live = [item for item in items if item.get_closest_marker("live_r")]
            self._config.hook.pytest_deselected(items=live)
            items[:] = [item for item in items if not item.get_closest_marker("live_r")]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.running = item

    # The outermost wrapper, so that it has the last word after xfail. pluggy 1.0 has no other kind.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo is not None:
            return
        report = outcome.get_result()
        if self._is_used:
            self.run.judge(item, call, report)
        if report.when == "setup" and report.passed:
            self._outcomes[item] = "running"
        elif report.when == "call" or not report.passed:
            is_xfail = report.skipped and hasattr(report, "wasxfail")
            self._outcomes[item] = "xfailed" if is_xfail else report.outcome

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if events := getattr(node, "workeroutput", {}).get("r_events"):
            self._from_workers.append(events)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        is_concerned = self._is_used or self._from_workers or self._mode == "record"
        if not is_concerned or self._config.option.collectonly:
            return
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput["r_events"] = self.run.events_as_json()
        else:
            self._summary = self.run.finish(session, self._from_workers, self._is_collected_whole)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._summary:
            terminalreporter.section("recordings of R")
            for line in self._summary:
                terminalreporter.write_line(line)
