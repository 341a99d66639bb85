"""The process that embeds R: it answers each Request with a Reply.

Apart from pyport, R can load its own C++ runtime, and can crash or be interrupted without harm.
"""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pyport.bridge.wire import C_TYPES, NULL, Channel, Reply, Request, RValue

# Other attributes, such as the centres that scale() attaches, stay in R.
_ATTRIBUTES = ("class", "dim", "dimnames", "levels", "names", "row.names", "tzone")


class EmbeddedR:
    def __init__(self) -> None:
        from rpy2 import rinterface
        from rpy2.rinterface_lib import callbacks

        callbacks.consolewrite_print = _writer(1)
        callbacks.consolewrite_warnerror = _writer(2)
        rinterface.embedded.set_initoptions(("pyport", "--quiet", "--no-save", "--no-restore"))
        rinterface.initr(interactive=False)
        self._rpy2 = rinterface
        self._base = rinterface.baseenv
        self._vectors = {
            "double": rinterface.FloatSexpVector,
            "integer": rinterface.IntSexpVector,
            "logical": rinterface.BoolSexpVector,
        }
        self._lent: list[Any] = []  # R must not free these until the reply has been sent.
        runtime = Path(__file__).with_name("runtime.R").read_text(encoding="utf-8")
        self._evaluate = rinterface.evalr(runtime)

    def answer(self, request: Request) -> Reply:
        self._lent.clear()
        names = self._rpy2.StrSexpVector(list(request.variables))
        values = self._rpy2.ListSexpVector([self._build(v) for v in request.variables.values()])
        outcome = self._evaluate(request.code, names, values)
        value, visible, error, warnings, files = outcome
        return Reply(
            value=self._take_apart(value),
            visible=bool(visible[0]),
            error=error[0] if len(error) else None,
            warnings=list(warnings),
            files=list(files),
        )

    def _build(self, value: RValue) -> Any:
        if value.kind == "NULL":
            return self._rpy2.NULL
        if value.kind == "list":
            vector = self._rpy2.ListSexpVector([self._build(item) for item in value.items])
        elif value.kind == "character":
            missing = self._rpy2.NA_Character
            vector = self._rpy2.StrSexpVector([missing if t is None else t for t in value.items])
        else:
            memory = memoryview(value.items).cast("B").cast(C_TYPES[value.kind])  # type: ignore[call-overload]
            vector = self._vectors[value.kind].from_memoryview(memory)
        for name, attribute in value.attributes.items():
            vector = self._base["attr<-"](vector, name, self._build(attribute))
        return vector

    def _take_apart(self, vector: Any) -> RValue:
        kinds = self._rpy2.RTYPES
        items: Any
        if vector.typeof == kinds.NILSXP:
            return NULL
        if vector.typeof == kinds.VECSXP:
            kind = "list"
            items = [self._take_apart(item) for item in vector]
        elif vector.typeof == kinds.STRSXP:
            kind = "character"
            missing = self._rpy2.NA_Character
            items = [None if text is missing else text for text in self._base["enc2utf8"](vector)]
        elif vector.typeof in (kinds.REALSXP, kinds.INTSXP, kinds.LGLSXP):
            kind = next(name for name, cls in self._vectors.items() if isinstance(vector, cls))
            items = self._memory(vector)
        else:
            in_list = self._rpy2.ListSexpVector([vector])  # Bare, a call would be evaluated.
            return RValue(self._base["vapply"](in_list, self._base["typeof"], "")[0])
        present = [name for name in vector.list_attrs() if name in _ATTRIBUTES]
        attributes = {name: self._take_apart(vector.do_slot(name)) for name in sorted(present)}
        return RValue(kind, items, attributes)

    def _memory(self, vector: Any) -> Any:
        if len(vector) == 0:
            return b""
        if "dim" in vector.list_attrs():
            vector = self._base["c"](self._base["unclass"](vector))
        self._lent.append(vector)
        return vector.memoryview()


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
