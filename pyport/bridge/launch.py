"""Which R to start, and in what surroundings."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from pyport.bridge.pinned import parse_package, pinned_home
from pyport.errors import InputError, RError

# Through these, the user's settings would change what R computes or says.
_FOREIGN_PREFIXES = ("R_", "_R_", "LC_")


@dataclass(frozen=True)
class Installation:
    home: Path
    pinned: bool
    packages: tuple[str, ...] = ()  # The further ones that were asked for, in lower case.

    def environment(self, scratch: Path, given: Mapping[str, str] = os.environ) -> dict[str, str]:
        """The environment variables that R starts with. `scratch` is a folder of its own."""
        variables = dict(given)
        no_settings = scratch / "empty"
        no_settings.touch()
        if self.pinned:
            variables = {k: v for k, v in variables.items() if not k.startswith(_FOREIGN_PREFIXES)}
            for name in ("R_ENVIRON", "R_ENVIRON_USER", "R_PROFILE"):
                variables[name] = str(no_settings)
            for name in ("R_LIBS_USER", "R_LIBS_SITE"):
                variables[name] = str(self.home / "library")
        variables.pop("LC_ALL", None)
        variables |= {
            "R_HOME": str(self.home),
            "R_PROFILE_USER": str(no_settings),
            "TMPDIR": str(scratch),
            "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            "LANGUAGE": "en",
            "LC_COLLATE": "C",  # The order of a factor's levels depends on it.
            "TZ": "UTC",
            "RPY2_CFFI_MODE": "ABI",
            "PYTHONUTF8": "1",
            "CLI_NO_THREAD": "1",  # The timer of the tidyverse's progress bars would bar forking.
        }
        if sys.platform == "win32":  # conda keeps the DLLs that R needs apart from R.
            library = self.home.parent.parent / "Library"
            folders = [str(library / name) for name in ("bin", "mingw-w64/bin", "usr/bin")]
            variables["PATH"] = os.pathsep.join([*folders, variables.get("PATH", "")])
        return variables


def find_r(
    r_home: str | os.PathLike[str] | None, packages: Iterable[str] = (), blas: str = "netlib"
) -> Installation:
    """The R in `r_home`, or else the pinned one with these further packages."""
    if not all(map(find_spec, ("rpy2", "rattler", "filelock"))):
        # Where rpy2 has no wheel, it installs without an R on the PATH only in this mode.
        setting = "" if sys.platform == "win32" else "RPY2_CFFI_MODE=ABI "
        raise RError(
            "calling R needs the extra 'r': in a checkout of pyport, run "
            f'{setting}pip install ".[r]"'
        )
    if isinstance(packages, str):
        raise InputError(f"packages must be a list of names, such as [{packages!r}]")
    if r_home is None:
        packages = list(packages)
        names = tuple(parse_package(package).name for package in packages)
        return Installation(pinned_home(packages, blas), pinned=True, packages=names)
    folder = Path(r_home).expanduser().resolve()
    for home in (folder / "lib" / "R", folder):  # A conda environment, or R_HOME itself.
        if shutil.which("Rscript", path=home / "bin"):
            return Installation(home, pinned=False)
    raise RError(
        f'{folder} holds no R: name the folder that `Rscript -e "R.home()"` prints, '
        "or name none to use the pinned R"
    )


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """A temporary folder that R accepts: it refuses one with a space in its path."""
    parent = tempfile.gettempdir()
    if " " in parent and sys.platform != "win32":  # On Windows, R uses the short name instead.
        parent = "/tmp"
    return tempfile.TemporaryDirectory(prefix="pyport-", dir=parent, ignore_cleanup_errors=True)
