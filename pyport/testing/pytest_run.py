"""What the tests of one pytest process share, once one of them has asked for R."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache, cached_property
from pathlib import Path
from types import FrameType
from typing import Any

import msgspec
import pytest

from pyport.bridge.launch import find_r
from pyport.bridge.server import RServer
from pyport.errors import InputError, PyportError
from pyport.testing.dependencies import watcher_code
from pyport.testing.digests import digest_of_bytes
from pyport.testing.fixture_sessions import (
    CheckingSession,
    Findings,
    FixtureSession,
    LiveSession,
    RecordingFailure,
    RecordingSession,
    ReplayingSession,
)
from pyport.testing.playback import Context, changed_settings
from pyport.testing.recordings import FACTORY_PREFIX, Recording, RecordingFolder
from pyport.testing.updates import Event, Update
from pyport.text import listing, printable

_RAN_TO_THE_END = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)


class PytestRun:
    def __init__(self, config: pytest.Config, outcomes: Mapping[pytest.Item, str]) -> None:
        self._config = config
        self._mode = config.getoption("r_mode")
        self._outcomes = outcomes
        self._root = config.rootpath.resolve()
        self._recordings = RecordingFolder(self._path("r_recordings"), self._root)
        self._findings = Findings()
        self._events: list[Event] = []
        self._unsealed: list[RecordingSession] = []

    def test_session(self, item: pytest.Item) -> AbstractContextManager[FixtureSession]:
        return self._session(
            _source(item.path),
            _name(item),
            fixtures=getattr(item, "funcargs", {}),
            is_recorded=not _is_live(item),
            outcome=lambda: self._outcomes.get(item, "not run"),
            node_id=item.nodeid,
        )

    @contextmanager
    def factory_session(
        self, name: str, caller: FrameType, running: pytest.Item
    ) -> Iterator[FixtureSession]:
        """It belongs to its caller's file, whichever test is the first to need it."""
        if not isinstance(name, str) or not name:
            raise InputError(f"r_factory needs a name to record under, not {name!r}")
        source = _source(Path(caller.f_globals.get("__file__", running.path)))
        fixture = caller.f_code.co_name
        users = [item for item in self._outcomes if fixture in getattr(item, "fixturenames", ())]
        is_recorded = not all(map(_is_live, [running, *users]))
        with self._session(source, FACTORY_PREFIX + name, {}, is_recorded) as session:
            if isinstance(session, RecordingSession):
                self._unsealed.append(session)
            yield session

    def judge(
        self, item: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport
    ) -> None:
        """Fail a test for its recording, unless it fails anyway."""
        while self._unsealed:
            self._unsealed.pop().is_sealed = True
        findings = self._findings
        if call.excinfo is not None and call.excinfo.errisinstance(RecordingFailure):
            findings.problem = str(call.excinfo.value)  # Perhaps from a fixture that ran earlier.
        if report.failed and findings.rounded:
            names = listing(sorted(findings.rounded))
            remark = f"The value of {names} differs by rounding from the one that R was given."
            report.sections.append(("recording of R", remark))
        is_under_way = report.when == "setup" and report.passed
        has_failed = report.failed or (report.when != "setup" and self._outcomes[item] == "failed")
        if findings.problem is not None and not (is_under_way or has_failed):
            report.outcome = "failed"
            report.longrepr = printable(findings.problem)
            vars(report).pop("wasxfail", None)
        if report.when == "teardown":
            findings.problem = None
            findings.rounded.clear()

    def events_as_json(self) -> bytes:
        return msgspec.json.encode(self._all_events())

    def finish(
        self, session: pytest.Session, from_workers: list[bytes], is_collected_whole: bool
    ) -> list[str]:
        """Bring the recordings up to date, if the run is to record. Returns the summary."""
        events = self._all_events()
        for data in from_workers:
            events += msgspec.json.decode(data, type=list[Event])
        is_whole = (
            is_collected_whole
            and session.exitstatus in _RAN_TO_THE_END
            and not self._config.getoption("lf", default=False)
            and not any("::" in argument for argument in self._config.args)
        )
        update = Update(self._recordings, events, is_whole=is_whole)
        lines = update.store() if self._mode == "record" else update.inspect()
        if update.errors:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        return [printable(line) for line in lines + update.errors]

    def close(self) -> None:
        server = vars(self).get("_server_or_error")
        if isinstance(server, RServer):
            server.close()

    @contextmanager
    def _session(
        self,
        source: Path,
        name: str,
        fixtures: Mapping[str, Any],
        is_recorded: bool,
        outcome: Callable[[], str] = lambda: "passed",
        node_id: str = "",
    ) -> Iterator[FixtureSession]:
        context = Context(self._root, source.parent, fixtures, dict(os.environ), self._settings)
        try:
            if is_recorded:
                session = self._recorded_session(context, source, name, node_id)
            else:
                session = LiveSession(context, self._findings, self._server())
        except PyportError as error:
            self._findings.fail(str(error))
        event = Event(str(source), name)
        self._events.append(event)
        with closing(session):
            try:
                yield session
                event.is_complete = outcome() in ("passed", "xfailed")
                if outcome() == "passed":
                    session.check_finished()
            finally:
                event.called_r = is_recorded and session.calls > 0
                if isinstance(session, RecordingSession):
                    event.made = session.recording()

    def _recorded_session(
        self, context: Context, source: Path, name: str, node_id: str
    ) -> FixtureSession:
        if self._mode == "record":
            self._recordings.create()  # Now, since R may list the folder that holds it.
            return RecordingSession(context, self._findings, self._server())
        recording = self._recordings.load(source).get(name) or self._by_node_id(node_id, name)
        if self._mode == "replay":
            return ReplayingSession(context, self._findings, recording)
        # Another R that is chosen on the command line is a trial, and makes no recording stale.
        overridden = {o.partition("=")[0] for o in self._config.getoption("override_ini") or ()}
        if recording is None or overridden.intersection(changed_settings(recording, context)):
            return LiveSession(context, self._findings, self._server())
        return CheckingSession(context, self._findings, self._server(), recording)

    def _by_node_id(self, node_id: str, name: str) -> Recording | None:
        """Version 1 went by the node id, which for a test outside the root is not its path."""
        file = node_id.partition("::")[0]
        recording = self._recordings.load(self._root / file).get(name) if file else None
        return recording if recording is not None and recording.version == 1 else None

    def _all_events(self) -> list[Event]:
        source_of = cache(_source)
        return self._events + [
            Event(str(source_of(item.path)), _name(item), passed=outcome == "passed")
            for item, outcome in self._outcomes.items()
        ]

    def _path(self, setting: str) -> Path:
        return self._config.rootpath / Path(self._config.getini(setting)).expanduser()

    @cached_property
    def _settings(self) -> dict[str, str]:
        home = self._config.getini("r_home")
        return {
            "r_blas": self._config.getini("r_blas"),
            "r_home": digest_of_bytes(os.fsencode(home)) if home else "",
            "r_packages": " ".join(sorted(self._config.getini("r_packages"))),
        }

    def _server(self) -> RServer:
        if isinstance(self._server_or_error, PyportError):
            raise self._server_or_error
        return self._server_or_error

    @cached_property
    def _server_or_error(self) -> RServer | PyportError:
        """A failure is kept, so that each test does not wait for the network again."""
        getini = self._config.getini
        r_home = self._path("r_home") if getini("r_home") else None
        try:
            installation = find_r(r_home, getini("r_packages"), getini("r_blas"))
        except PyportError as error:
            return error
        return RServer(installation, setup=watcher_code() if self._mode == "record" else "")


def _source(file: Path) -> Path:
    """A test file that is a link has its own recordings."""
    return file.parent.resolve() / file.name


def _name(item: pytest.Item) -> str:
    """Within its file."""
    names = []
    for node in reversed(item.listchain()):
        if isinstance(node, pytest.File):
            break
        names.append(node.name)
    return "::".join(reversed(names))


def _is_live(item: pytest.Item) -> bool:
    return item.get_closest_marker("live_r") is not None
