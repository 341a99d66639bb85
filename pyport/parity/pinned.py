"""Installing the pinned R from conda-forge, once for each user."""

import asyncio
import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from pyport.errors import RError

_R = ("r-base ==4.5.3", "r-mvtnorm ==1.4_2", "r-mass ==7.3_66", "r-e1071 ==1.7_17")
_REFERENCE_BLAS = ("libblas ==3.11.0 *netlib", "liblapack ==3.11.0 *netlib")
BUILDS = {
    "reference": (*_R, *_REFERENCE_BLAS),
    "openblas": (*_R, "libblas ==3.11.0 *openblas", "libopenblas ==0.3.34"),
    "plotting": (*_R, *_REFERENCE_BLAS, "r-ggplot2 ==4.0.3", "r-reshape2 ==1.4.5"),
}


def pinned_home(build: str = "reference") -> Path:
    """The R_HOME of a pinned R, which is fetched if need be."""
    if not _receipt(build).exists():
        # A process of its own, since the caller may be inside an event loop, as in Jupyter.
        command = [sys.executable, "-P", "-m", __name__, build]
        installer = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if not _receipt(build).exists():
            raise RError(
                f"cannot install R from conda-forge: {installer.stdout.strip() or 'interrupted'}\n"
                "Check the network and the free disk space, or name an R of your own with --r-home."
            )
    return _prefix(build) / "lib" / "R"


def _prefix(build: str) -> Path:
    digest = hashlib.sha256(repr(BUILDS[build]).encode()).hexdigest()[:8]
    return platformdirs.user_cache_path("pyport") / "r" / f"{build}-{digest}"


def _receipt(build: str) -> Path:
    """Written last, so a folder without it holds an interrupted install."""
    return _prefix(build) / "pyport-installed"


async def _install(build: str) -> None:
    import rattler
    from filelock import FileLock

    prefix = _prefix(build)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.parent / "install.lock"):
        if _receipt(build).exists():
            return
        print(f"Installing R in {prefix} (300 MB to fetch, once).", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        records = await rattler.solve(
            ["conda-forge"],
            BUILDS[build],
            gateway=rattler.Gateway(cache_dir=prefix.parent / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=prefix.parent / "packages")
        _receipt(build).touch()


if __name__ == "__main__":
    try:
        asyncio.run(_install(sys.argv[1]))
    except (Exception, KeyboardInterrupt) as error:  # The parent process reports it.
        print(error)
