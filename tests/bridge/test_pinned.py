import asyncio
import json
import platform
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import platformdirs
import pytest

from pyport.bridge import pinned
from pyport.errors import InputError, RError
from pyport.testing import RSession

SPECS = pinned.specs()


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """An empty cache, and a stand-in for conda-forge. The list holds each install's outcome."""
    import rattler

    outcomes = []

    async def solve(*_, **__):
        return []

    async def install(_, prefix, **__):
        (prefix / "lib" / "R" / "bin").mkdir(parents=True)  # Fails if an attempt left anything.
        (prefix / "lib" / "R" / "bin" / "R").touch()
        await asyncio.sleep(0.2)
        if outcomes.pop(0) == "interrupted":
            raise OSError("cut off")

    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", install)
    return outcomes


def install(specs=SPECS):
    asyncio.run(pinned._install(specs))


@pytest.mark.live_r
def test_an_interrupted_install_starts_afresh(installs):
    installs += ["interrupted", "done"]
    with pytest.raises(OSError, match="cut off"):
        install()
    install()
    assert installs == []
    assert pinned.pinned_home().is_dir()


@pytest.mark.live_r
def test_concurrent_callers_share_one_install(installs):
    installs += ["done", "spare"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(install, [SPECS] * 3))
    assert installs == ["spare"]


def test_a_failed_install_says_why(tmp_path, monkeypatch):
    failure = subprocess.CompletedProcess([], 0, "no space left\n")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: failure)
    with pytest.raises(RError, match="cannot install R from conda-forge: no space left"):
        pinned.pinned_home()


@pytest.mark.live_r
@pytest.mark.skipif(sys.platform != "linux", reason="XDG variables move the folders on Linux only")
def test_the_users_mirror_is_asked(tmp_path, monkeypatch):
    asked = []

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        import rattler

        channel = rattler.Channel("conda-forge").base_url
        mirror = f"http://127.0.0.1:{server.server_port}/mine"
        (tmp_path / "rattler").mkdir()
        (tmp_path / "rattler" / "config.toml").write_text(f'[mirrors]\n"{channel}" = ["{mirror}"]')
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        threading.Thread(target=server.serve_forever).start()
        try:
            with pytest.raises(RError, match="cannot install R"):
                pinned.pinned_home()
        finally:
            server.shutdown()
    assert any(path.startswith("/mine/noarch/") for path in asked)


@pytest.mark.live_r
@pytest.mark.skipif(sys.platform != "linux", reason="XDG variables move the folders on Linux only")
def test_a_space_in_the_cache_path(tmp_path, monkeypatch):
    fetched = pinned.pinned_home().parents[2] / "packages"
    cache = tmp_path / "my cache"
    (cache / "pyport" / "r").mkdir(parents=True)
    (cache / "pyport" / "r" / "packages").symlink_to(fetched)
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    with RSession() as R:
        assert "my cache" in R("R.home()")
        assert R("mvtnorm::dmvnorm(0) == dnorm(0) && nzchar(Sys.which('sh'))")
    shutil.rmtree(cache)


@pytest.mark.live_r
def test_the_pinned_versions_and_builds_are_the_ones_installed():
    records = (pinned.pinned_home().parents[1] / "conda-meta").glob("*.json")
    installed = {r["name"]: r for r in (json.loads(path.read_bytes()) for path in records)}
    for spec in SPECS:
        name, version, *build = spec.replace("==", "").split()
        assert installed[name]["version"] == version
        if (platform.system(), platform.machine()) == ("Linux", "x86_64"):
            assert [installed[name]["build"]] == build


def test_further_packages_are_named_as_in_r():
    further = pinned.specs(["data.table", "boot == 1.3-32", "r-Matrix"])[len(SPECS) :]
    assert further == ["r-boot ==1.3_32", "r-data.table", "r-matrix"]
    with pytest.raises(InputError, match="not an R package"):
        pinned.specs(["elsewhere::boot"])
