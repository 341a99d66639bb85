"""The session that a test gets: live R, whose answers are kept, or a recording in its place."""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import pytest

from pyport.bridge.process import RProcess
from pyport.bridge.wire import Reply, Request
from pyport.testing.encoding import decode, digest, digest_of_bytes, encode
from pyport.testing.recordings import Answer, Origin, Recording
from pyport.testing.session import RSession
from pyport.text import listing

_REMEDY = "Run pytest --r-mode record, and commit the result."


@dataclass(frozen=True)
class Place:
    root: Path  # Of the project.
    folder: Path  # Of the test file.


class FixtureSession(RSession):
    """Live R, for a test that is never recorded. The plugin owns the process."""

    _playback: "Playback | None" = None

    def __init__(self, place: Place, process: RProcess) -> None:
        self._folder = place.folder
        self.process = process
        process.reset(place.folder)

    def close(self) -> None:
        """The plugin ends R after the last test."""

    def finish(self) -> None:
        """Called once the test has passed, when it should have made every recorded call."""
        __tracebackhide__ = True
        if self._playback is not None:
            self._playback.finish()

    def recording(self) -> dict[str, Any] | None:
        """As plain data, what is to be stored: empty if nothing, None if none has a use."""
        return None

    def _warn(self, text: str, stacklevel: int = 4) -> None:
        print(f"R warning: {text}", file=sys.stderr)  # Beside the failure, if there is one.
        super()._warn(text, stacklevel + 1)


class Playback:
    """Steps through a recording, and fails the test where that no longer fits it."""

    def __init__(self, recording: Recording, root: Path) -> None:
        self._answers = recording.answers
        self._root = root
        self._calls = 0

    def answer(self, asked: Answer) -> Answer:
        __tracebackhide__ = True
        self._calls += 1
        if self._calls > len(self._answers):
            self.fail("was never recorded")
        recorded = self._answers[self._calls - 1]
        if asked.code != recorded.code:
            self.fail(f"was recorded with other R code: {listing(recorded.code, 2)}")
        names = sorted(asked.inputs | recorded.inputs)
        changed = [name for name in names if asked.inputs.get(name) != recorded.inputs.get(name)]
        for name, file_digest in recorded.files.items():
            if _file_digest(self._root / name) != file_digest:
                self.fail(f"read {name}, which has changed")
        if changed:
            self.fail(f"was recorded with another value of {listing(changed)}")
        return recorded

    def finish(self) -> None:
        __tracebackhide__ = True
        if self._calls < len(self._answers):
            self._calls += 1
            self.fail("is no longer made")

    def fail(self, cause: str) -> NoReturn:
        __tracebackhide__ = True
        message = f"The recording is stale: call {self._calls} to R {cause}.\n{_REMEDY}"
        pytest.fail(message, pytrace=False)


class RecordingSession(FixtureSession):
    """Live R, keeping its answers. If an earlier recording is given, it must be current."""

    def __init__(self, place: Place, process: RProcess, earlier: Recording | None) -> None:
        super().__init__(place, process)
        self._root = place.root
        self._answers: list[Answer] = []
        self._words: set[str] = set()  # Of the R code, to find the packages that it names.
        self._playback = None if earlier is None else Playback(earlier, place.root)
        self._earlier = earlier
        self._description = process.description  # Now, since the test may end R.

    def recording(self) -> dict[str, Any] | None:
        if self._earlier is not None:
            return {}
        if not self._answers:
            return None
        return msgspec.to_builtins(Recording(self._origin(), self._answers))

    def _ask(self, request: Request, variables: Mapping[str, Any]) -> Reply:
        __tracebackhide__ = True
        answer = _question(request, variables)
        reply = self.process.ask(request)
        files = self._project_files(reply)
        answer.files = {
            path.relative_to(self._root).as_posix(): _file_digest(path) for path in files
        }
        answer.value = encode(reply.value)
        answer.visible = reply.visible or reply.value.kind == "NULL"
        answer.error = reply.error
        answer.warnings = reply.warnings
        answer.output = reply.output
        self._answers.append(answer)

        scripts = [
            path.read_text(errors="replace") for path in files if path.suffix in (".R", ".r")
        ]
        code = [request.code, str(variables.get(".code", "")), *scripts]
        self._words.update(re.findall(r"[\w.]+", "\n".join(code)))
        self._check(answer)
        return reply

    def _check(self, answer: Answer) -> None:
        __tracebackhide__ = True
        if self._playback is None or self._earlier is None:
            return
        recorded = self._playback.answer(answer)
        then, now = self._earlier.origin, self._origin()
        if (then.platform, then.blas) != (now.platform, now.blas):
            return  # R's own last bits depend on these.
        # Compared as text, in which 0.0 and -0.0 differ.
        if repr((answer.value, answer.error)) != repr((recorded.value, recorded.error)):
            self._playback.fail(f"has another answer in R {now.r} than was recorded in R {then.r}")

    def _project_files(self, reply: Reply) -> list[Path]:
        r_home = self.process.installation.home.resolve()
        paths = sorted(Path(name).resolve() for name in reply.files)
        return [p for p in paths if p.is_relative_to(self._root) and not p.is_relative_to(r_home)]

    def _origin(self) -> Origin:
        r = self._description
        packages = {name: r.packages[name] for name in sorted(self._words & r.packages.keys())}
        return Origin(r.version, r.platform, f"{r.blas}, LAPACK {r.lapack}", packages)


class ReplayingSession(FixtureSession):
    """A recording in R's place."""

    def __init__(self, place: Place, recording: Recording | None) -> None:
        self._folder = place.folder
        self._playback = None if recording is None else Playback(recording, place.root)

    def recording(self) -> dict[str, Any] | None:
        return {}

    def _ask(self, request: Request, variables: Mapping[str, Any]) -> Reply:
        __tracebackhide__ = True
        if self._playback is None:
            pytest.fail(f"This test has no recording of R.\n{_REMEDY}", pytrace=False)
        answer = self._playback.answer(_question(request, variables))
        return Reply(
            value=decode(answer.value),
            visible=answer.visible,
            error=answer.error,
            warnings=answer.warnings,
            output=answer.output,
        )


def _question(request: Request, variables: Mapping[str, Any]) -> Answer:
    """An answer with only what was asked filled in."""
    inputs = {}
    for name, value in sorted(request.variables.items()):
        if isinstance(variables[name], os.PathLike):  # Where it lies differs between machines.
            inputs[name] = _file_digest(Path(variables[name]))
        else:
            inputs[name] = digest(value)
    return Answer(request.code.split("\n"), inputs)


def _file_digest(path: Path) -> str:
    """Of its contents, whichever line ends the checkout has."""
    if not path.is_file():
        return "no file"
    return digest_of_bytes(path.read_bytes().replace(b"\r\n", b"\n"))
