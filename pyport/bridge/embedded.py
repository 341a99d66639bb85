"""R inside this process, through rpy2. Nothing may import rpy2 before EmbeddedR does."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from pyport.bridge.wire import Preparation, Reply, Request

# The tools are attached, so that rm(list = ls()) spares them. They see only base R, so that no
# function of the user's can stand in for R's own.
_NEW_TOOLS = 'attach(list(.pyport = new.env(parent = baseenv())), name = "pyport")$.pyport'


class EmbeddedR:
    def __init__(self, preparation: Preparation) -> None:
        self._rpy2 = _start_rpy2()
        self._tools = self._rpy2.evalr(_NEW_TOOLS)
        for name in ("runtime.R", "sexp.R", "tracing.R"):
            code = Path(__file__).with_name(name).read_text(encoding="utf-8")
            self._rpy2.evalr(code, envir=self._tools)
        packages = self._rpy2.StrSexpVector(preparation.packages)
        self._tools["prepare"](preparation.pinned, packages, preparation.setup)
        # rpy2 loads a parser of C for the first value that crosses, which no fork should repeat.
        self.answer(Request("list(0, 0L, NA, '')"))

    def answer(self, request: Request) -> Reply:
        from pyport.bridge.sexp import build, take_apart

        for name, text in request.environment.items():
            if text is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = text
        try:
            values = self._rpy2.ListSexpVector([build(v) for v in request.variables.values()])
        except Exception as error:  # Whatever went wrong, R itself is sound.
            return Reply(conversion_error=f"R cannot take a variable: {error}")
        names = self._rpy2.StrSexpVector(list(request.variables))
        try:
            outcome = self._tools["evaluate"](request.code, names, values)
        except self._rpy2.embedded.RRuntimeError:
            return Reply(error="the code jumped to R's top level, and has no value")
        sexp, visible, errors, warnings = outcome
        try:
            value = take_apart(sexp)
        except Exception as error:
            return Reply(conversion_error=f"R's value cannot cross: {error}")
        r_error = errors[0] if len(errors) else None
        return Reply(value, bool(visible[0]), r_error, warnings=list(warnings))

    def quit(self) -> None:
        self._tools["finish"]()


def _start_rpy2() -> Any:
    if sys.platform == "win32":  # Python does not look for a DLL's own DLLs on the PATH.
        for folder in filter(os.path.isdir, os.environ["PATH"].split(os.pathsep)):
            os.add_dll_directory(Path(folder).resolve())
    _skip_probes()

    from rpy2 import rinterface
    from rpy2.rinterface_lib import callbacks

    callbacks._CCHAR_ENCODING = "latin-1"  # It maps bytes one to one, so any output gets through.
    callbacks.consolewrite_print = _writer(1)
    callbacks.consolewrite_warnerror = _writer(2)
    rinterface.embedded.set_initoptions(("pyport", "--quiet", "--no-save", "--no-restore"))
    # Given 0, R finds the limit of its stack itself, and endless recursion is only an error.
    rinterface.initr(interactive=False, _c_stack_limit=None if sys.platform == "win32" else 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return rinterface


def _skip_probes() -> None:
    """As it is imported, rpy2 runs R's commands to learn what it can do without."""
    from rpy2 import situation

    def fail(home: str, flags: str) -> NoReturn:
        raise subprocess.CalledProcessError(1, f"R CMD config {flags}")

    # On Windows it seeks R.dll with `R CMD config`, whose output is empty where there is no make.
    # That stops rpy2, whereas after a failure it looks in R's own folder.
    situation.get_r_flags = fail
    situation.r_ld_library_path_from_subprocess = lambda home: ""  # It never reads the result.


def _writer(descriptor: int) -> Callable[[str], object]:
    return lambda text: os.write(descriptor, text.encode("latin-1"))
