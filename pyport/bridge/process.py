"""A running R, which rpy2 embeds in a process of its own."""

import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from pyport.bridge.from_r import from_r
from pyport.bridge.launch import Installation, scratch_folder
from pyport.bridge.to_r import to_r
from pyport.bridge.wire import Channel, Reply, Request
from pyport.errors import RError

_SECONDS_TO_QUIT = 5


@dataclass(frozen=True)
class Description:
    version: str
    platform: str
    blas: str
    lapack: str
    packages: dict[str, str]  # The version of each package that is not part of R itself.


class RProcess:
    def __init__(self, installation: Installation) -> None:
        self.installation = installation
        self._scratch = scratch_folder()
        folder = Path(self._scratch.name)
        (folder / "output").touch()
        with (folder / "messages").open("ab") as messages:
            self._worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "pyport.bridge.worker", folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=messages,
                env=installation.environment(folder),
            )
        requests = cast(IO[bytes], self._worker.stdin)
        replies = cast(IO[bytes], self._worker.stdout)
        self._channel = Channel(replies, requests, folder / "vectors")
        self._output = (folder / "output").open(encoding="utf-8", errors="replace")
        self._messages = (folder / "messages").open(encoding="utf-8", errors="replace")
        self._start()

    @property
    def running(self) -> bool:
        return self._worker.poll() is None

    @cached_property
    def description(self) -> Description:
        return Description(**from_r(self.ask(Request(".pyport$describe()")).value))

    def ask(self, request: Request) -> Reply:
        """R's reply, which may hold an error. If R is gone or is interrupted, it is closed."""
        if not self.running:
            raise RError("this R session has ended: start another")
        try:
            with suppress(BrokenPipeError):  # R is gone, which reading the reply will show.
                self._channel.send(request)
            reply: Reply = self._channel.receive(copy=True)
        except (EOFError, pickle.UnpicklingError):
            last_words = (self._output.read() + self._messages.read()).strip()
            self.close()
            raise RError(f"R quit or crashed\n{last_words}".strip()) from None
        except BaseException:  # R may be deep in a long call, and its reply would come too late.
            self._worker.kill()
            self.close()
            raise
        reply.output = self._output.read()
        reply.messages = self._messages.read()
        return reply

    def reset(self, folder: Path) -> None:
        """Undo what earlier code did, go to `folder`, and call set.seed(0)."""
        reply = self.ask(Request(".pyport$reset(.folder)", {".folder": to_r(folder, "folder")}))
        if reply.error is not None:
            raise RError(f"R could not be made clean: {reply.error}")

    def close(self) -> None:
        if self._output.closed:
            return
        try:
            self._worker.communicate(timeout=_SECONDS_TO_QUIT)
        except subprocess.TimeoutExpired:
            self._worker.kill()
            self._worker.wait()
        self._channel.close()
        self._output.close()
        self._messages.close()
        self._scratch.cleanup()

    def _start(self) -> None:
        pinned = self.installation.pinned
        protection = ".pyport$protect_library()" if pinned else ""
        try:
            self.ask(Request(f"{protection}\n.pyport$remember(); NULL"))
        except RError as error:
            home = self.installation.home
            if pinned:
                remedy = f"Delete {home.parents[1]}, and it will be installed afresh."
            else:
                remedy = "It must be R 4.5 or later, built as a shared library."
            raise RError(f"the R in {home} did not start: {error}\n{remedy}") from None
