"""Installing the pinned R from conda-forge, once for each user and each set of packages."""

import asyncio
import hashlib
import platform
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from pyport.checks import one_of
from pyport.errors import InputError, RError
from pyport.text import listing, printable

# The packages that affect the numbers: a version for all, and a build for x86-64 Linux, where
# results are promised to the bit. Other platforms name their builds differently.
_R = {
    "r-base ==4.5.3": "h502d0c9_4",
    "r-mvtnorm ==1.4_2": "r45h11cdb10_0",
    "r-mass ==7.3_66": "r45h54b55ab_0",
    "r-e1071 ==1.7_17": "r45h3697838_0",
}
_BLAS = {
    "netlib": {
        "libblas ==3.11.0": "8_hc00574d_netlib",
        "liblapack ==3.11.0": "10_he2a6e96_netlib",
    },
    "openblas": {
        "libblas ==3.11.0": "11_h4a7cf45_openblas",
        "liblapack ==3.11.0": "11_h47877c9_openblas",
    },
}
_OPENBLAS_ITSELF = {"libopenblas ==0.3.34": "pthreads_hf13c14d_2"}

_RECEIPT = "pyport-installed"  # Written last, so a folder without it holds an interrupted install.

_OWN_R = "name an R of your own, with r_home or --r-home"
_NO_BIOCONDUCTOR = (
    "conda-forge has most of CRAN, but not Bioconductor or GitHub. To use a package from there, "
    f"{_OWN_R}, and install it in that."
)


@dataclass(frozen=True)
class Package:
    name: str  # In lower case, as conda has it.
    version: str | None

    @property
    def spec(self) -> str:
        if self.version is None:
            return f"r-{self.name}"
        return f"r-{self.name} =={self.version.replace('-', '_')}"


def pinned_home(packages: Iterable[str] = (), blas: str = "netlib") -> Path:
    """The R_HOME of the pinned R with these further packages, which is fetched if need be."""
    wanted = specs(packages, blas)
    prefix = _prefix(wanted)
    if not (prefix / _RECEIPT).exists():
        # A process of its own, since the caller may be inside an event loop, as in Jupyter.
        command = [sys.executable, "-P", "-m", __name__, *wanted]
        installer = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if not (prefix / _RECEIPT).exists():
            cause = printable(installer.stdout.strip()) or "interrupted"
            raise RError(f"cannot install R from conda-forge: {cause}")
    return prefix / "lib" / "R"


def specs(packages: Iterable[str] = (), blas: str = "netlib") -> list[str]:
    """What conda is asked for. A package is named as in R, with or without "==version"."""
    numerical = _R | _BLAS[one_of("blas", blas, _BLAS)]
    if blas == "openblas":
        numerical |= _OPENBLAS_ITSELF
    if (platform.system(), platform.machine()) == ("Linux", "x86_64"):
        pinned = [f"{version} {build}" for version, build in numerical.items()]
    else:
        pinned = [f"{spec} *{blas}" if spec in _BLAS[blas] else spec for spec in numerical]
    return pinned + sorted({parse_package(package).spec for package in packages})


def parse_package(text: str) -> Package:
    found = re.fullmatch(r"(?:r-)?([A-Za-z][\w.]*)\s*(?:==?\s*(\d[\w.-]*))?", text.strip())
    if found is None and text.lower().startswith(("bioconductor-", "bioc::")):
        raise InputError(f"the pinned R cannot have {text!r}: {_NO_BIOCONDUCTOR}")
    if found is None:
        raise InputError(f"{text!r} is not an R package, such as 'boot' or 'boot==1.3-32'")
    return Package(found[1].lower(), found[2])


def _prefix(wanted: list[str]) -> Path:
    digest = hashlib.sha256(repr(wanted).encode()).hexdigest()[:10]
    return platformdirs.user_cache_path("pyport") / "r" / digest


async def _install(wanted: list[str]) -> None:
    import rattler
    from filelock import FileLock
    from rattler.exceptions import SolverError

    prefix = _prefix(wanted)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.parent / "install.lock"):
        if (prefix / _RECEIPT).exists():
            return
        print(f"Installing R in {prefix} (up to 350 MB to fetch, once).", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        config = rattler.Config.load_from_default_locations("pyport")  # Mirrors and proxies.
        gateway = rattler.Gateway.from_config(config, cache_dir=prefix.parent / "index")
        machine = rattler.VirtualPackage.detect()
        try:
            records = await rattler.solve(
                ["conda-forge"], wanted, gateway=gateway, virtual_packages=machine
            )
        except SolverError as error:
            raise RError(await _why_unsolved(wanted, gateway, error)) from None
        await rattler.install(
            records,
            prefix,
            cache_dir=prefix.parent / "packages",
            client=rattler.Client.from_config(config),
            show_progress=sys.stderr.isatty(),
        )
        if sys.platform != "win32":
            _quote_paths(prefix)
        (prefix / _RECEIPT).touch()


async def _why_unsolved(wanted: list[str], gateway: Any, error: Exception) -> str:
    """The first package that is not on offer as it was asked for, and the remedy."""
    import rattler

    pins = specs(blas="netlib") + specs(blas="openblas")
    platforms = [rattler.Subdir.current(), "noarch"]
    for spec in wanted:
        name = spec.split()[0]
        found = await gateway.query(["conda-forge"], platforms, [name], recursive=False)
        offered = [record for records in found for record in records]
        if any(map(rattler.MatchSpec(spec).matches, offered)):
            continue
        if spec in pins:
            return (
                f"it does not offer {spec} for {platforms[0]}, which this version of pyport pins. "
                "The build has been withdrawn, or your mirror lacks it.\n"
                f"Upgrade pyport, or {_OWN_R}."
            )
        if not offered:
            return f"it has no package {name}.\nCheck the spelling. {_NO_BIOCONDUCTOR}"
        newest_first = sorted((record.version for record in offered), reverse=True)
        versions = dict.fromkeys(str(version).replace("_", "-") for version in newest_first)
        return f"it does not offer {spec}.\nAsk for one of {listing(versions)}, or {_OWN_R}."
    return (
        f"these packages do not go together.\n{str(error).strip()}\n"
        f"Ask for other versions or none, or {_OWN_R}."
    )


def _quote_paths(prefix: Path) -> None:
    """conda writes the folder's name into R's shell launcher unquoted, so a space breaks it."""
    launcher = prefix / "lib" / "R" / "bin" / "R"
    script = launcher.read_text(encoding="utf-8")
    quoted = script.replace(f"={prefix}", f"={shlex.quote(str(prefix))}")
    quoted = quoted.replace("-d ${R_HOME}/etc", '-d "${R_HOME}"/etc')
    quoted = quoted.replace("${SED}", '"${SED}"')
    launcher.write_text(quoted, encoding="utf-8")


if __name__ == "__main__":
    try:
        asyncio.run(_install(sys.argv[1:]))
    except (RError, KeyboardInterrupt) as error:  # The parent process reports what is printed.
        print(error)
    except Exception as error:
        print(f"{error}\nCheck the network and the free disk space, or {_OWN_R}.")
