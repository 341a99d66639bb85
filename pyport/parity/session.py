"""A running R, which rpy2 embeds in a process of its own."""

import os
import pickle
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from pyport.errors import RError
from pyport.files import PathLike
from pyport.parity.pinned import pinned_home

# A wheel carries the folder inside the package; a checkout keeps it at the top.
_PACKAGED = Path(__file__).with_name("r_reference")
R_REFERENCE = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "r_reference"

_USE_PINNED = "or leave out --r-home to use the pinned R"


class Session:
    """The R in `r_home`, by default the pinned one, with r_reference's stages and judges loaded."""

    def __init__(self, r_home: PathLike | None = None) -> None:
        if not all(map(find_spec, ("rpy2", "rattler", "filelock"))):
            raise RError(
                "comparing with R needs the extra 'r': in a checkout of pyport, run "
                "RPY2_CFFI_MODE=ABI pip install '.[r]'"
            )
        home = pinned_home() if r_home is None else _home_within(Path(r_home).resolve())
        environment = os.environ | {"R_HOME": str(home), "RPY2_CFFI_MODE": "ABI", "PYTHONUTF8": "1"}
        if r_home is None:
            environment["R_LIBS"] = str(home / "library")  # Ahead of the user's own packages.
        self._worker: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", "pyport.parity.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
        )
        with ExitStack() as on_failure:
            on_failure.push(self)
            self._load(home)
            on_failure.pop_all()

    def __call__(self, code: str, /, **variables: Any) -> Any:
        """The value of R code, as arrays and dicts. What it assigns with `<<-` stays."""
        with suppress(BrokenPipeError):  # The reply will say so.
            pickle.dump((code, variables), self._worker.stdin)
            self._worker.stdin.flush()
        return self._reply()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:  # R may be deep in a long call. Otherwise it tidies up and ends.
            self._worker.kill()
        self._worker.communicate()

    def describe(self) -> str:
        [text] = self(
            'sprintf("R %s, mvtnorm %s, %s", getRversion(), packageVersion("mvtnorm"), '
            'basename(extSoftVersion()[["BLAS"]]))'
        )
        return text

    def _load(self, home: Path) -> None:
        try:
            self._reply()
        except RError as error:
            raise RError(
                f"rpy2 cannot load the R in {home} ({error}): use R 4.5 or later, built as a "
                f"shared library, {_USE_PINNED}"
            ) from None
        if not self('requireNamespace("mvtnorm", quietly = TRUE)').all():
            raise RError(
                f'the R in {home} lacks mvtnorm: run install.packages("mvtnorm") in it, '
                + _USE_PINNED
            )
        sources = [str(R_REFERENCE / name) for name in ("stages.R", "judges.R")]
        self("for (path in sources) source(path)", sources=sources)

    def _reply(self) -> Any:
        try:
            error, value = pickle.load(self._worker.stdout)
        except EOFError:
            raise RError("R quit or crashed") from None
        if error is not None:
            raise RError(f"R stopped: {error}")
        return value


def _home_within(folder: Path) -> Path:
    for home in (folder / "lib" / "R", folder):  # A conda environment, or R_HOME itself.
        if shutil.which("Rscript", path=home / "bin"):
            return home
    raise RError(f"{folder} holds no R: name the folder that `R RHOME` prints, {_USE_PINNED}")
