import asyncio
import json
import platform
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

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


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The user's mirror of conda-forge. It lists the given specs, and serves no package."""
    import rattler

    if sys.platform != "linux":
        pytest.skip("XDG variables move the folders on Linux only")

    def offer(specs):
        records = {}
        for spec in specs:
            name, version, *rest = spec.replace("==", "").split()
            build = rest[0].replace("*", "0_") if rest else "0"
            records[f"{name}-{version}-{build}.conda"] = {
                "name": name,
                "version": version,
                "build": build,
                "build_number": 0,
                "depends": ["r-base <4"] if name == "r-old" else [],
            }
        for platform_name, listed in [(rattler.Subdir.current(), records), ("noarch", {})]:
            folder = tmp_path / "mine" / str(platform_name)
            folder.mkdir(parents=True)
            (folder / "repodata.json").write_text(json.dumps({"packages.conda": listed}))

    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        channel = rattler.Channel("conda-forge").base_url
        address = f"http://127.0.0.1:{server.server_port}/mine"
        (tmp_path / "rattler").mkdir()
        (tmp_path / "rattler" / "config.toml").write_text(f'[mirrors]\n"{channel}" = ["{address}"]')
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        threading.Thread(target=server.serve_forever).start()
        yield offer
        server.shutdown()


@pytest.mark.live_r
@pytest.mark.parametrize(
    ("offered", "packages", "message"),
    [
        (SPECS, ["limma"], "no package r-limma.*not Bioconductor.*r_home"),
        ([*SPECS, "r-boot 1.3_9", "r-boot 1.3_32"], ["boot==1.2"], "one of '1.3-32', '1.3-9'"),
        (["r-base 4.5.4", *SPECS[1:]], [], "not offer r-base ==4.5.3.*withdrawn.*Upgrade pyport"),
        ([*SPECS, "r-old 1"], ["old"], "do not go together.*r-base <4.*other versions"),
        (SPECS, [], "Check the network"),
    ],
    ids=["bioconductor", "no such version", "withdrawn", "too old", "download fails"],
)
def test_a_failed_install_gives_its_cause_and_a_remedy(mirror, offered, packages, message):
    mirror(offered)
    with pytest.raises(RError, match=f"(?s)cannot install R from conda-forge: .*{message}"):
        pinned.pinned_home(packages)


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
    with pytest.raises(InputError, match=r"not Bioconductor.*r_home"):
        pinned.specs(["bioconductor-limma"])
