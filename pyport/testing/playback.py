"""Stepping through a recording, and finding where it no longer fits its test."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyport.bridge.server import Description
from pyport.bridge.wire import Reply, Request
from pyport.errors import ConversionError
from pyport.testing import version_1
from pyport.testing.aliases import Aliases, paths_in
from pyport.testing.dependencies import changed_file, variable_state
from pyport.testing.digests import Fingerprint
from pyport.testing.encoding import decode, encode
from pyport.testing.recordings import Answer, Recording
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
        self.request = request
        self.arguments = dict(sorted(arguments.items()))
        self.paths = list(paths_in(self.arguments))
        aliases.add_fixtures(context.fixtures)
        for path in self.paths:
            aliases.add_argument(path)
        self.code = aliases.hide(request.code).split("\n")
        self.inputs = {
            name: Fingerprint(request.variables[name], aliases.hide_all) for name in self.arguments
        }


class Playback:
    def __init__(self, recording: Recording, context: Context) -> None:
        self._recording = recording
        self._context = context
        self._aliases = Aliases(context.folder)
        self._calls = 0
        self.rounded: set[str] = set()  # The variables that differed from the recorded by rounding.

    def as_recorded(self, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        """The arguments, as R would have been given them when the recording was made."""
        if self._recording.version == 1:
            return {name: version_1.argument(value, name) for name, value in arguments.items()}
        return arguments

    def answer(self, request: Request, arguments: Mapping[str, Any]) -> Answer:
        """The next recorded call, if this is that call, and nothing that it read has changed."""
        self._calls += 1
        if self._calls > len(self._recording.answers):
            raise self._stale_by_python("was never recorded")
        recorded = self._recording.answers[self._calls - 1]
        if self._recording.version == 1:
            self._check_version_1(recorded, request, arguments)
            return recorded
        self._check(recorded, Question(request, arguments, self._context, self._aliases))
        return Answer(recorded.code, **self._aliases.reveal_all(_result(recorded)))

    def check_result(self, recorded: Answer, live: Answer, r: Description) -> None:
        """R's last bits depend on its platform, its BLAS and its inputs' last bits."""
        origin = self._recording.origin
        if self.rounded or (origin.platform, origin.blas) != (r.platform, blas_of(r)):
            return
        if self._comparable(recorded) != self._comparable(live):
            raise self._stale(
                f"has another answer in R {r.version} than was recorded in R {origin.r}"
            )

    def check_finished(self) -> None:
        if self._calls < len(self._recording.answers):
            self._calls += 1
            raise self._stale_by_python("is no longer made")

    def _check(self, recorded: Answer, asked: Question) -> None:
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

    def _check_version_1(
        self, recorded: Answer, request: Request, arguments: Mapping[str, Any]
    ) -> None:
        self._check_code(recorded, version_1.code(request.code).split("\n"))
        for name, digest in recorded.files.items():
            if version_1.file_digest(self._context.root / name) != digest:
                raise self._stale_by_file(self._context.root / name)
        inputs = {name: version_1.input_digest(value) for name, value in arguments.items()}
        self._check_inputs({name for name, _ in inputs.items() ^ recorded.inputs.items()})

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
        if self._recording.version == 1:
            return repr((version_1.comparable_value(answer), answer.error))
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


def result_of(reply: Reply | ConversionError) -> dict[str, Any]:
    """The fields of an answer that say what came back."""
    if isinstance(reply, ConversionError):
        return {"conversion_error": str(reply)}
    return {
        "value": encode(reply.value),
        "visible": reply.visible or reply.value.kind == "NULL",
        "error": reply.error,
        "warnings": reply.warnings,
        "output": reply.output,
        "messages": reply.messages,
    }


def reply_from(answer: Answer) -> Reply | ConversionError:
    if answer.conversion_error is not None:
        return ConversionError(answer.conversion_error)
    return Reply(
        value=decode(answer.value),
        visible=answer.visible,
        error=answer.error,
        warnings=answer.warnings,
        output=answer.output,
        messages=answer.messages,
    )


def _result(answer: Answer) -> dict[str, Any]:
    fields = ("value", "visible", "error", "conversion_error", "warnings", "output", "messages")
    return {name: getattr(answer, name) for name in fields}
