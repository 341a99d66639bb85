"""Stepping through a recording, and finding where it no longer fits its test."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pyport.bridge.server import Description
from pyport.bridge.wire import Reply, Request
from pyport.testing.recordings.aliases import Aliases, paths_in
from pyport.testing.recordings.dependencies import changed_file, variable_state
from pyport.testing.recordings.digests import Fingerprint
from pyport.testing.recordings.encoding import decode, encode
from pyport.testing.recordings.storage import Answer, Recording
from pyport.text import listing

_RECORD = "run pytest --r-mode record, and commit the result."


class Stale(Exception):
    """The message has the cause and the remedy."""


@dataclass(frozen=True)
class Context:
    """What a test's calls to R are made in."""

    root: Path  # Of the project.
    folder: Path  # Of the test file.
    fixtures: Mapping[str, Any]  # The test's, as far as they are set up.
    variables: Mapping[str, str]  # Of the environment.
    settings: dict[str, str]  # Those of pytest that choose R.


class Question:
    """A call to R, in the terms that a recording has for it."""

    def __init__(
        self, request: Request, arguments: Mapping[str, Any], context: Context, aliases: Aliases
    ) -> None:
        """`arguments` are the request's variables, before they were converted."""
        names = sorted(arguments)
        self.paths = list(paths_in([arguments[name] for name in names]))
        aliases.add_fixtures(context.fixtures)
        for path in self.paths:
            aliases.add_argument(path)
        self.code = aliases.hide(request.code).split("\n")
        self.inputs = {name: Fingerprint(request.variables[name], aliases.hide) for name in names}


class Playback:
    def __init__(self, recording: Recording, context: Context) -> None:
        self._recording = recording
        self._context = context
        self._aliases = Aliases(context.folder)
        self._calls = 0
        self.rounded: set[str] = set()  # The variables that differed from the recorded by rounding.

    def as_recorded(self, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        """The arguments, as R would have been given them when the recording was made."""
        return arguments

    def answer(self, request: Request, arguments: Mapping[str, Any]) -> Answer:
        """The next recorded call, if this is that call, and nothing that it read has changed."""
        self._calls += 1
        if self._calls > len(self._recording.answers):
            raise self._stale_by_python("was never recorded")
        recorded = self._recording.answers[self._calls - 1]
        return self._checked(recorded, request, arguments)

    def check_result(self, recorded: Answer, reply: Reply, r: Description) -> None:
        """R's last bits depend on its platform, its BLAS and its inputs' last bits."""
        origin = self._recording.origin
        if self.rounded or (origin.platform, origin.blas) != (r.platform, blas_of(r)):
            return
        live = Answer(recorded.code, **result_of(reply))
        if self._comparable(recorded) != self._comparable(live):
            raise self._stale(
                f"has another answer in R {r.version} than was recorded in R {origin.r}"
            )

    def check_finished(self) -> None:
        if self._calls < len(self._recording.answers):
            self._calls += 1
            raise self._stale_by_python("is no longer made")

    def _checked(self, recorded: Answer, request: Request, arguments: Mapping[str, Any]) -> Answer:
        asked = Question(request, arguments, self._context, self._aliases)
        if names := changed_settings(self._recording, self._context):
            raise self._stale(f"was recorded with another setting of {' and '.join(names)}")
        self._check_code(recorded, asked.code)
        self._check_inputs(recorded.inputs.keys() ^ asked.inputs.keys())
        changed = set()
        for name, fingerprint in asked.inputs.items():
            if fingerprint.is_exactly(recorded.inputs[name]):
                continue
            if fingerprint.is_nearly(recorded.inputs[name]):
                self.rounded.add(name)
            else:
                changed.add(name)
        self._check_inputs(changed)
        for name, state in recorded.environment.items():
            if variable_state(name, self._context.variables) != state:
                raise self._stale(f"read the environment variable {name}, which has changed")
            self._aliases.add_variable(name, self._context.variables.get(name))
        if path := changed_file(recorded.files, self._aliases):
            raise self._stale_by_file(path)
        return Answer(recorded.code, **self._aliases.reveal(_result(recorded)))

    def _check_code(self, recorded: Answer, code: list[str]) -> None:
        if code != recorded.code:
            raise self._stale_by_python(
                f"was recorded with other R code: {listing(recorded.code, 2)}"
            )

    def _check_inputs(self, changed: set[str]) -> None:
        if changed:
            raise self._stale_by_python(
                f"was recorded with another value of {listing(sorted(changed))}"
            )

    def _comparable(self, answer: Answer) -> str:
        """As text, in which 0.0 and -0.0 differ."""
        return repr((answer.value, answer.error, answer.conversion_error))

    def _stale_by_file(self, path: Path) -> Stale:
        path = Path(os.path.normpath(path))
        if path.is_relative_to(self._context.root):
            path = path.relative_to(self._context.root)
        return self._stale(f"read {path.as_posix()}, which has changed")

    def _stale_by_python(self, cause: str) -> Stale:
        return self._stale(
            cause, "Either the test has changed, or the port has a bug. If the change is right,"
        )

    def _stale(self, cause: str, advice: str = "If the change is right,") -> Stale:
        return Stale(
            f"The recording is stale: call {self._calls} to R {cause}.\n{advice} {_RECORD}"
        )


def changed_settings(recording: Recording, context: Context) -> list[str]:
    then = recording.origin.settings
    return [name for name in then if then[name] != context.settings.get(name)]


def blas_of(r: Description) -> str:
    return f"{r.blas}, LAPACK {r.lapack}"


def result_of(reply: Reply) -> dict[str, Any]:
    """The fields of an answer that say what came back."""
    visible = reply.visible or reply.value.kind == "NULL"
    return vars(reply) | {"value": encode(reply.value), "visible": visible}


def reply_from(answer: Answer) -> Reply:
    result = _result(answer)
    result["value"] = decode(answer.value)
    return Reply(**result)


def _result(answer: Answer) -> dict[str, Any]:
    return {field.name: getattr(answer, field.name) for field in fields(Reply)}
