"""The sessions that a test may get: live R, which is recorded or checked, or a replay."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

import pytest

from pyport.bridge.server import RServer, request_for
from pyport.bridge.wire import Reply, Request
from pyport.errors import ConversionError, RError
from pyport.testing.recordings.aliases import Aliases
from pyport.testing.recordings.dependencies import Unfollowed, Watch
from pyport.testing.recordings.playback import (
    Context,
    Playback,
    Question,
    Stale,
    blas_of,
    reply_from,
    result_of,
)
from pyport.testing.recordings.storage import VERSION, Answer, Origin, Recording
from pyport.testing.recordings.version_1 import Version1Playback
from pyport.testing.session import RSession
from pyport.text import printable


class RecordingFailure(pytest.fail.Exception):  # type: ignore[name-defined]
    """A failure of the recording, which is never the one that xfail expects."""

    def __init__(self, message: str) -> None:
        super().__init__(message, pytrace=False)


@dataclass
class Findings:
    """What the sessions have to say about the test that is running."""

    problem: str | None = None  # It fails the test, even one that caught the exception.
    rounded: set[str] = field(default_factory=set)

    def fail(self, problem: str) -> NoReturn:
        __tracebackhide__ = True
        self.problem = self.problem or problem
        raise RecordingFailure(problem) from None


class FixtureSession(RSession):
    """What the plugin needs of a session."""

    def __init__(self, context: Context, findings: Findings, recording: Recording | None) -> None:
        self._folder = context.folder
        self._context = context
        self._findings = findings
        self._playback: Playback | None = None
        if recording is not None:
            kind = Version1Playback if recording.version == 1 else Playback
            self._playback = kind(recording, context)
        self.calls = 0

    def check_finished(self) -> None:
        """Called once the test has passed, when it should have made every recorded call."""
        try:
            if self._playback is not None:
                self._playback.check_finished()
        except Stale as stale:
            self._findings.problem = str(stale)

    def close(self) -> None:
        """There is no R to end."""

    def _ask(self, code: str, variables: Mapping[str, Any]) -> Reply:
        __tracebackhide__ = True
        if self._playback is not None:
            variables = self._playback.as_recorded(variables)
        request = request_for(code, variables)
        self.calls += 1
        return self._reply(request, variables)

    def _reply(self, request: Request, arguments: Mapping[str, Any]) -> Reply:
        """`arguments` are the request's variables, before they were converted."""
        raise NotImplementedError

    def _show(self, reply: Reply) -> None:
        super()._show(reply)
        for text in reply.warnings:  # Beside the failure, if there is one.
            print(f"R warning: {printable(text)}", file=sys.stderr)


class LiveSession(FixtureSession):
    """A fresh R, beside any recording. If that is stale the test goes on, to show any bug first."""

    def __init__(
        self, context: Context, findings: Findings, server: RServer, recording: Recording | None
    ) -> None:
        super().__init__(context, findings, recording)
        self.server = server
        self.process = server.fresh(context.folder, context.variables)

    def close(self) -> None:
        self.process.close()

    def _reply(self, request: Request, arguments: Mapping[str, Any]) -> Reply:
        __tracebackhide__ = True
        reply = self.process.ask(request)
        try:
            if self._playback is not None:
                recorded = self._playback.answer(request, arguments)
                self._playback.check_result(recorded, reply, self.server.description)
        except Stale as stale:
            self._findings.problem = str(stale)
            self._playback = None
        return reply


class RecordingSession(LiveSession):
    """A fresh R, whose answers are kept with all that they depend on."""

    def __init__(self, context: Context, findings: Findings, server: RServer) -> None:
        super().__init__(context, findings, server, recording=None)
        self._aliases = Aliases(context.folder)
        self._watch = Watch(self.process, self._aliases, context.variables)
        self._answers: list[Answer] = []
        self.is_sealed = False  # Once it is, further calls would depend on which tests are run.

    def recording(self) -> Recording | None:
        """None if there were no calls, or one could not be recorded."""
        if not self._answers or len(self._answers) < self.calls:
            return None
        r = self.server.description
        loaded = {name: r.packages[name] for name in self._watch.packages if name in r.packages}
        origin = Origin(r.version, r.platform, blas_of(r), loaded, self._context.settings)
        return Recording(version=VERSION, origin=origin, answers=self._answers)

    def _reply(self, request: Request, arguments: Mapping[str, Any]) -> Reply:
        __tracebackhide__ = True
        if self.is_sealed:
            self._findings.fail(
                "An R from r_factory is recorded only until its fixture returns or yields.\n"
                "Let the fixture give values, and let tests ask for the fixture R."
            )
        asked = Question(request, arguments, self._context, self._aliases)
        try:
            reply = self.process.ask(request)
            dependencies = self._watch.dependencies(asked.paths)
            result = result_of(reply)
            self._watch.check_answer(result)
        except (Unfollowed, RError, ConversionError) as error:
            cause = error if isinstance(error, Unfollowed) else f"could not be followed: {error}"
            self._findings.fail(
                f"This test cannot be recorded: in call {self.calls}, R {cause}.\n"
                "Pass what R needs as a variable and have it return the value, or mark the test "
                "with @pytest.mark.live_r."
            )
        inputs = {name: fingerprint.digest() for name, fingerprint in asked.inputs.items()}
        hidden = self._aliases.hide(result)
        self._answers.append(
            Answer(asked.code, inputs, dependencies.files, dependencies.environment, **hidden)
        )
        return reply


class ReplayingSession(FixtureSession):
    """A recording in R's place."""

    def _reply(self, request: Request, arguments: Mapping[str, Any]) -> Reply:
        __tracebackhide__ = True
        if self._playback is None:
            self._findings.fail(
                "This test has no recording of R.\n"
                "Run pytest --r-mode record, and commit the result."
            )
        try:
            answer = self._playback.answer(request, arguments)
        except Stale as stale:
            self._findings.fail(str(stale))
        self._findings.rounded |= self._playback.rounded
        return reply_from(answer)
