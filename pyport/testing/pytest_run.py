"""What the tests of one pytest process share, once one of them has asked for R."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache, cached_property
from pathlib import Path
from types import FrameType

import msgspec
import pytest

from pyport.bridge.launch import find_r
from pyport.bridge.server import RServer
from pyport.errors import InputError, PyportError
from pyport.testing.fixture_sessions import (
    Findings,
    FixtureSession,
    LiveSession,
    RecordingFailure,
    RecordingSession,
    ReplayingSession,
)
from pyport.testing.recordings.dependencies import watcher_code
from pyport.testing.recordings.digests import digest_of_bytes
from pyport.testing.recordings.playback import Context, changed_settings
from pyport.testing.recordings.storage import FACTORY_PREFIX, Recording, RecordingFolder
from pyport.testing.recordings.updates import Event, Update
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
        self._no_r: PyportError | None = None  # Kept, or each test would wait for the network.

    def test_session(self, item: pytest.Item) -> AbstractContextManager[FixtureSession]:
        return self._session(_source(item.path), _name(item), item, is_recorded=not _is_live(item))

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
        with self._session(source, FACTORY_PREFIX + name, None, is_recorded) as session:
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

    @contextmanager
    def _session(
        self, source: Path, name: str, test: pytest.Item | None, is_recorded: bool
    ) -> Iterator[FixtureSession]:
        """One from r_factory belongs to no test, and has passed if its block ends."""
        fixtures = getattr(test, "funcargs", {})
        context = Context(self._root, source.parent, fixtures, dict(os.environ), self._settings)
        try:
            if not is_recorded:
                session: FixtureSession = LiveSession(context, self._findings, self._server, None)
            elif self._mode == "record":
                self._recordings.create()  # Now, since R may list the folder that holds it.
                session = RecordingSession(context, self._findings, self._server)
            else:
                session = self._session_beside(self._recording(source, name, test), context)
        except PyportError as error:
            self._findings.fail(str(error))
        event = Event(str(source), name)
        self._events.append(event)
        with closing(session):
            try:
                yield session
                outcome = "passed" if test is None else self._outcomes.get(test)
                event.is_complete = outcome in ("passed", "xfailed")
                if outcome == "passed":
                    session.check_finished()
            finally:
                event.called_r = is_recorded and session.calls > 0
                if isinstance(session, RecordingSession):
                    event.made = session.recording()

    def _session_beside(self, recording: Recording | None, context: Context) -> FixtureSession:
        if self._mode == "replay":
            return ReplayingSession(context, self._findings, recording)
        # Another R that is chosen on the command line is a trial, and makes no recording stale.
        overridden = {o.partition("=")[0] for o in self._config.getoption("override_ini") or ()}
        if recording is not None and overridden.intersection(changed_settings(recording, context)):
            recording = None
        return LiveSession(context, self._findings, self._server, recording)

    def _recording(self, source: Path, name: str, test: pytest.Item | None) -> Recording | None:
        recording = self._recordings.load(source).get(name)
        if recording is not None or test is None:
            return recording
        # Version 1 went by the node id, which for a test outside the root is not its path.
        file = test.nodeid.partition("::")[0]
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

    @cached_property
    def _server(self) -> RServer:
        if self._no_r is not None:
            raise self._no_r
        getini = self._config.getini
        r_home = self._path("r_home") if getini("r_home") else None
        try:
            installation = find_r(r_home, getini("r_packages"), getini("r_blas"))
        except PyportError as error:
            self._no_r = error
            raise
        server = RServer(installation, setup=watcher_code() if self._mode == "record" else "")
        self._config.add_cleanup(server.close)
        return server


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
