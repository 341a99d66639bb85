"""The process that embeds R. It either answers requests, or stays untouched and is forked.

Apart from pyport, R can load its own C++ runtime, and can crash or be interrupted without harm.
"""

import os
import shutil
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import NoReturn

from pyport.bridge.embedded import EmbeddedR
from pyport.bridge.wire import Channel, Preparation, Request

_SECONDS_TO_QUIT = 5
_LONGEST_PATH = 4096


def main(scratch: Path) -> None:
    # The pipes move aside, so that R can neither read requests nor print among the replies.
    channel = _connect(scratch, os.dup(0), os.dup(1))
    preparation: Preparation = channel.receive()
    r = EmbeddedR(preparation)
    if preparation.fork_socket is not None and _is_safe_to_fork():
        channel.send(True)
        _fork_on_demand(r, channel, scratch, preparation.fork_socket)
    else:
        channel.send(False)
        _serve(r, channel, scratch)


def _connect(scratch: Path, requests: int, replies: int) -> Channel:
    if sys.platform != "win32":
        os.setsid()  # What R starts is then in this process's group, and ends with it.
    for descriptor, path in enumerate([Path(os.devnull), scratch / "output", scratch / "messages"]):
        opened = os.open(path, os.O_RDWR | os.O_APPEND)
        os.dup2(opened, descriptor)
        os.close(opened)
    os.set_inheritable(requests, False)
    os.set_inheritable(replies, False)
    return Channel(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))


def _is_safe_to_fork() -> bool:
    """A fork keeps one thread, so a package that runs others, as Java does, would hang in it."""
    trial = os.fork()  # OpenBLAS puts its threads away at the first fork.
    if trial == 0:
        os._exit(0)
    os.waitpid(trial, 0)
    return len(list(Path("/proc/self/task").glob("*"))) == 1


def _fork_on_demand(r: EmbeddedR, channel: Channel, scratch: Path, descriptor: int) -> NoReturn:
    """Each demand brings the scratch folder and the two pipes that a child is to serve."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system then clears up after each child.
    demands = socket.socket(fileno=descriptor)
    while True:
        folder, pipes, _, _ = socket.recv_fds(demands, _LONGEST_PATH, maxfds=2)
        if not folder:
            _end(scratch)
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for inherited in (demands, channel.incoming, channel.outgoing):
                inherited.close()
            its_scratch = Path(os.fsdecode(folder))
            _serve(r, _connect(its_scratch, *pipes), its_scratch)
        for pipe in pipes:
            os.close(pipe)


def _serve(r: EmbeddedR, channel: Channel, scratch: Path) -> NoReturn:
    messages: SimpleQueue[Request | None] = SimpleQueue()

    def listen() -> None:
        """However the caller dies, its pipe closes. This thread sees that even while R is busy."""
        with suppress(EOFError):
            while message := channel.receive():
                messages.put(message)
            messages.put(None)
            time.sleep(_SECONDS_TO_QUIT)
        _end(scratch)

    threading.Thread(target=listen, daemon=True).start()
    while message := messages.get():
        channel.send(r.answer(message))
    r.quit()
    _end(scratch)


def _end(scratch: Path) -> NoReturn:
    shutil.rmtree(scratch, ignore_errors=True)
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


if __name__ == "__main__":
    sys.tracebacklimit = 0  # If R cannot start, the caller shows what was printed.
    main(Path(sys.argv[1]))
