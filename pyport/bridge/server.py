"""Fresh Rs on demand, each embedded in a worker process of its own."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from pyport.bridge.from_r import from_r
from pyport.bridge.launch import Installation, scratch_folder
from pyport.bridge.rvalue import RValue
from pyport.bridge.to_r import NOT_TEXT, to_r
from pyport.bridge.wire import Channel, Preparation, Reply, Request
from pyport.errors import InputError, RError
from pyport.text import printable

# Windows cannot fork, and macOS's own libraries do not survive it.
_CAN_FORK = sys.platform == "linux"

_SECONDS_TO_DIE = 0.2

_Child = subprocess.Popen[bytes]


@dataclass(frozen=True)
class Description:
    version: str
    platform: str
    blas: str
    lapack: str
    packages: dict[str, str]  # The version of each package that is not part of R itself.


def request_for(code: str, variables: Mapping[str, Any]) -> Request:
    __tracebackhide__ = True
    if not isinstance(code, str) or NOT_TEXT.search(code):
        raise InputError(f"code must be Unicode text with no NUL in it, not {code!r}")
    converted = {
        name: value if isinstance(value, RValue) else to_r(value, name)
        for name, value in variables.items()
    }
    return Request(code, converted)


class RServer:
    """Keeps one R ready, with the installation's packages loaded, which no caller ever touches.

    Each fresh R is a fork of that one. Where forking is not safe, it is handed out itself, and the
    next is launched at once.
    """

    def __init__(self, installation: Installation, setup: str = "") -> None:
        """`setup` is R code that each fresh R will have run."""
        self.installation = installation
        self._setup = setup
        self._ready = self._launch()

    def fresh(self, folder: Path, variables: Mapping[str, str] = os.environ) -> "RProcess":
        """A new R in `folder`, with these environment variables, after `set.seed(0)`."""
        if not self._ready.process.running:
            self._ready.close()
            self._ready = self._launch()
        ready = self._ready
        if ready.forks:
            process = ready.fork()
        else:
            process = ready.process
            self._ready = self._launch()
        then = ready.environment
        now = self.installation.environment(process.scratch, variables)
        changes = {name: now.get(name) for name in then | now if now.get(name) != then.get(name)}
        start = {".folder": RValue("character", [str(folder)])}
        reply = process.ask(Request(".pyport$start(.folder)", start, changes))
        if error := reply.error or reply.conversion_error:
            process.close()
            raise RError(f"R could not start in {folder}: {printable(error)}")
        return process

    @cached_property
    def description(self) -> Description:
        with closing(self.fresh(self.installation.home)) as process:
            return Description(**process.evaluate(".pyport$describe()"))

    def close(self) -> None:
        """The Rs that it has handed out live on, until each is closed."""
        self._ready.close()

    def _launch(self) -> "_ReadyR":
        return _ReadyR(self.installation, self._setup)


class RProcess:
    """One running R."""

    def __init__(self, launch: Callable[[Path, int, int], _Child | None]) -> None:
        """`launch` gets a scratch folder, and the worker's ends of two pipes."""
        self._scratch = scratch_folder()
        self.scratch = Path(self._scratch.name)
        self._output = _follow(self.scratch / "output")
        self._messages = _follow(self.scratch / "messages")
        their_requests, requests = os.pipe()
        replies, their_replies = os.pipe()
        self.channel = Channel(os.fdopen(replies, "rb"), os.fdopen(requests, "wb"))
        try:
            self._child = launch(self.scratch, their_requests, their_replies)
        finally:
            os.close(their_requests)
            os.close(their_replies)

    @property
    def running(self) -> bool:
        has_exited = self._child is not None and self._child.poll() is not None
        return not (has_exited or self._output.closed)

    def evaluate(self, code: str, /, **variables: Any) -> Any:
        """The value of R code. What it prints, and its warnings, are dropped."""
        reply = self.ask(request_for(code, variables))
        reply.raise_error()
        return from_r(reply.value)

    def ask(self, request: Request) -> Reply:
        """R's reply, which may hold an error."""
        __tracebackhide__ = True
        reply = self.receive(after_sending=request)
        return replace(reply, output=self._output.read(), messages=self._messages.read())

    def receive(self, after_sending: object = None) -> Any:
        """The worker's next message. If R is gone or is interrupted, it is closed."""
        __tracebackhide__ = True
        if self._output.closed:
            raise RError("this R session has ended: start another")
        try:
            if after_sending is not None:
                self.channel.send(after_sending)
            return self.channel.receive()
        except EOFError:
            last_words = printable(self._output.read() + self._messages.read())
            self.kill()
            raise RError(f"R quit or crashed\n{last_words.strip()}".strip()) from None
        except BaseException:  # R may be deep in a long call, and its reply would come too late.
            self.kill()
            raise

    def close(self) -> None:
        """End R, once it has finished the files that it was writing."""
        if self.running:
            self.channel.send(None)
            self.channel.incoming.read()
        self.kill()

    def kill(self) -> None:
        with suppress(OSError):
            self.channel.outgoing.close()  # At this the worker ends, and takes its children along.
        if self._child is not None:
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(_SECONDS_TO_DIE)
            self._child.kill()  # One that is still starting does not yet watch its pipe.
            self._child.wait()
        self.channel.incoming.close()
        self._output.close()
        self._messages.close()
        self._scratch.cleanup()


class _ReadyR:
    """A worker that prepares itself in the background."""

    def __init__(self, installation: Installation, setup: str) -> None:
        self._installation = installation
        self._setup = setup
        self._demands: socket.socket | None = None
        if _CAN_FORK:
            self._demands, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self._spawn(theirs.fileno())
        else:
            self._spawn(None)

    @cached_property
    def forks(self) -> bool:
        """Waits until R is prepared."""
        try:
            forks = bool(self.process.receive())
        except RError as error:
            self.close()
            home = self._installation.home
            if self._installation.pinned:
                remedy = f"Delete {home.parents[1]}, and it will be installed afresh."
            else:
                remedy = "It must be R 4.5 or later, built as a shared library."
            raise RError(f"the R in {home} did not start: {error}\n{remedy}") from None
        if self._demands is not None and not forks:
            self._demands.close()
        return forks

    def fork(self) -> RProcess:
        def launch(scratch: Path, *pipes: int) -> None:
            assert self._demands is not None
            socket.send_fds(self._demands, [os.fsencode(scratch)], pipes)

        return RProcess(launch)

    def close(self) -> None:
        if self._demands is not None:
            self._demands.close()
        self.process.kill()

    def _spawn(self, fork_socket: int | None) -> None:
        def launch(scratch: Path, requests: int, replies: int) -> _Child:
            self.environment = self._installation.environment(scratch)
            with (scratch / "messages").open("ab") as messages:
                return subprocess.Popen(
                    [sys.executable, "-P", "-m", "pyport.bridge.worker", scratch],
                    stdin=requests,
                    stdout=replies,
                    stderr=messages,
                    env=self.environment,
                    pass_fds=[] if fork_socket is None else [fork_socket],
                )

        self.process = RProcess(launch)
        pinned, packages = self._installation.pinned, self._installation.packages
        self.process.channel.send(Preparation(pinned, packages, self._setup, fork_socket))


def _follow(path: Path) -> IO[str]:
    path.touch()
    return path.open(encoding="utf-8", errors="backslashreplace")
