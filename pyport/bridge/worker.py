"""The process that embeds R: it answers each Request with a Reply.

Apart from pyport, R can load its own C++ runtime, and can crash or be interrupted without harm.
"""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pyport.bridge.wire import Channel, Reply, Request


class EmbeddedR:
    def __init__(self) -> None:
        from rpy2 import rinterface
        from rpy2.rinterface_lib import callbacks

        callbacks.consolewrite_print = _writer(1)
        callbacks.consolewrite_warnerror = _writer(2)
        rinterface.embedded.set_initoptions(("pyport", "--quiet", "--no-save", "--no-restore"))
        rinterface.initr(interactive=False)
        self._rpy2 = rinterface
        runtime = Path(__file__).with_name("runtime.R").read_text(encoding="utf-8")
        self._evaluate = rinterface.evalr(runtime)

    def answer(self, request: Request) -> Reply:
        from pyport.bridge.sexp import build, take_apart

        names = self._rpy2.StrSexpVector(list(request.variables))
        values = self._rpy2.ListSexpVector([build(v) for v in request.variables.values()])
        outcome = self._evaluate(request.code, names, values)
        value, visible, error, warnings, files = outcome
        return Reply(
            value=take_apart(value),
            visible=bool(visible[0]),
            error=error[0] if len(error) else None,
            warnings=list(warnings),
            files=list(files),
        )


def _writer(descriptor: int) -> Callable[[str], object]:
    return lambda text: os.write(descriptor, text.encode(errors="replace"))


def serve(channel: Channel) -> None:
    r = EmbeddedR()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with suppress(EOFError):
        while True:
            channel.send(r.answer(channel.receive(copy=False)))


if __name__ == "__main__":
    # The pipes move aside, so that R can neither read requests nor print among the replies.
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    scratch = Path(sys.argv[1])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(scratch / "output", os.O_WRONLY | os.O_APPEND), 1)
    sys.tracebacklimit = 0  # If R cannot start, the parent shows what was printed.
    if sys.platform == "win32":  # Python does not look for a DLL's own DLLs on the PATH.
        for folder in filter(os.path.isdir, os.environ["PATH"].split(os.pathsep)):
            os.add_dll_directory(Path(folder).resolve())
    serve(Channel(requests, replies, scratch / "vectors"))
