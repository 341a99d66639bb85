import asyncio
import subprocess
from concurrent.futures import ThreadPoolExecutor

import platformdirs
import pytest
import rattler

from pyport.errors import RError
from pyport.parity import pinned


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """An empty cache, and a stand-in for conda-forge. The list holds each install's outcome."""
    outcomes = []

    async def solve(*_, **__):
        return []

    async def install(_, prefix, **__):
        prefix.mkdir()  # Fails if an earlier attempt left anything.
        await asyncio.sleep(0.2)
        if outcomes.pop(0) == "interrupted":
            raise OSError("cut off")

    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", install)
    return outcomes


def install(build="reference"):
    asyncio.run(pinned._install(build))


def test_an_interrupted_install_starts_afresh(installs):
    installs += ["interrupted", "done"]
    with pytest.raises(OSError, match="cut off"):
        install()
    assert not pinned._receipt("reference").exists()
    install()
    assert pinned._receipt("reference").exists()


def test_concurrent_callers_share_one_install(installs):
    installs += ["done", "spare"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(install, ["reference"] * 3))
    assert installs == ["spare"]


def test_a_failed_install_says_why(installs, monkeypatch):
    failure = subprocess.CompletedProcess([], 0, "no space left\n")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: failure)
    with pytest.raises(RError, match="cannot install R from conda-forge: no space left"):
        pinned.pinned_home()


def test_the_pinned_versions_are_the_ones_running(R):
    versions = R(
        "sapply(c('base', 'mvtnorm', 'MASS', 'e1071'), function(p) packageDescription(p)$Version)"
    )
    pins = [spec.split("==")[1].replace("_", "-") for spec in pinned.BUILDS["reference"][:4]]
    assert versions.tolist() == pins
