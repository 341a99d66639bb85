"""The pytest plugin. pytest imports it on every run, so all else loads when a test asks for R."""

from collections.abc import Generator, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pyport.testing.ledger import Ledger, split_id

if TYPE_CHECKING:
    from pyport.bridge.launch import Installation
    from pyport.bridge.process import RProcess
    from pyport.testing.modes import FixtureSession
    from pyport.testing.session import RSession

_RUN = pytest.StashKey["_Run"]()
_SESSION = pytest.StashKey["FixtureSession"]()
_OUTCOME = pytest.StashKey[str]()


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
    config.addinivalue_line("markers", "r: put on every test that uses the fixture R")
    run = _Run(config)
    config.stash[_RUN] = run
    config.pluginmanager.register(run.ledger)
    config.add_cleanup(run.close)


def pytest_itemcollected(item: pytest.Item) -> None:
    if "R" in getattr(item, "fixturenames", ()):
        item.add_marker("r")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.getoption("r_mode") == "replay":
        live = [item for item in items if item.get_closest_marker("live_r")]
        config.hook.pytest_deselected(items=live)
        items[:] = [item for item in items if not item.get_closest_marker("live_r")]


@pytest.fixture
def R(request: pytest.FixtureRequest) -> Iterator["RSession"]:
    """A clean R session for this test: live, recording or replayed, as --r-mode says."""
    from pyport.errors import PyportError

    item = request.node
    try:
        session = request.config.stash[_RUN].session_for(item)
    except PyportError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    item.stash[_SESSION] = session
    yield session
    if item.stash.get(_OUTCOME, None) == "passed":
        session.finish()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, pytest.TestReport]:
    report = yield
    if report.when == "call":
        item.stash[_OUTCOME] = report.outcome
    if report.when == "teardown" and _OUTCOME in item.stash:
        # On the report, it reaches the one process that writes files under xdist.
        report.r_outcome = item.stash[_OUTCOME]
        if _SESSION in item.stash:
            report.r_recording = item.stash[_SESSION].recording()
            del item.stash[_SESSION]
    return report


class _Run:
    """What the tests of one process share."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._mode = config.getoption("r_mode")
        self._process: RProcess | None = None
        self.ledger = Ledger(config, self._path("r_recordings"))

    def session_for(self, item: pytest.Item) -> "FixtureSession":
        from pyport.testing import modes

        place = modes.Place(self._config.rootpath.resolve(), item.path.parent)
        if item.get_closest_marker("live_r"):
            return modes.FixtureSession(place, self._running())
        module, test = split_id(item.nodeid)
        earlier = self.ledger.shelf.load(module).get(test)
        if self._mode == "replay":
            return modes.ReplayingSession(place, earlier)
        if self._mode == "record":
            return modes.RecordingSession(place, self._running(), None)
        if earlier is None:
            return modes.FixtureSession(place, self._running())
        return modes.RecordingSession(place, self._running(), earlier)

    def close(self) -> None:
        if self._process is not None:
            self._process.close()

    def _path(self, setting: str) -> Path:
        return self._config.rootpath / Path(self._config.getini(setting)).expanduser()

    def _running(self) -> "RProcess":
        """The one R, which is started again if a test has ended it."""
        from pyport.bridge.process import RProcess

        if isinstance(self._installation, Exception):
            raise self._installation
        if self._process is None or not self._process.running:
            self.close()
            self._process = RProcess(self._installation)
        return self._process

    @cached_property
    def _installation(self) -> "Installation | Exception":
        """A failure is kept, so that each test does not wait for the network again."""
        from pyport.bridge.launch import find_r
        from pyport.errors import PyportError

        r_home = self._path("r_home") if self._config.getini("r_home") else None
        try:
            return find_r(r_home, self._config.getini("r_packages"), self._config.getini("r_blas"))
        except PyportError as error:
            return error
