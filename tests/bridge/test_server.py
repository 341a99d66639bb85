"""Each R is as new, whether it is forked or launched ahead of need, and none is left behind."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from pyport.bridge import server as server_module
from pyport.bridge.launch import Installation, find_r
from pyport.bridge.server import RServer
from pyport.errors import RError

pytestmark = pytest.mark.live_r

WAYS = ["launched", *(["forked"] if sys.platform == "linux" else [])]

# Each change, with what shows it.
CHANGES = {
    "options(my.tol = 0.5)": "getOption('my.tol')",
    ".S3method('median', 'numeric', function(x, ...) 42)": "median(c(1, 2))",
    "setClass('Mine', representation(x = 'numeric'))": "isClass('Mine')",
    "setMethod('summary', 'logical', function(object, ...) 42)": "summary(TRUE)",
    "assignInNamespace('dmvt', function(...) 42, 'mvtnorm')": "mvtnorm::dmvt(0)",
    "trace('sd', quote(0), print = FALSE)": "class(sd)",
    "Sys.setlocale('LC_CTYPE', 'C')": "Sys.getlocale('LC_CTYPE')",
    "palette('R3')": "palette()",
    "setHook('plot.new', identity)": "length(getHook('plot.new'))",
    "file.create(file.path(tempdir(), 'mine'))": "list.files(tempdir())",
    "file.create(file.path(Sys.getenv('TMPDIR'), 'x'))": "dir(Sys.getenv('TMPDIR'), '^x$')",
    "detach('package:datasets')": "search()",
    "loadNamespace('MASS')": "sort(loadedNamespaces())",
    "Sys.setenv(MINE = 1)": "Sys.getenv('MINE')",
    "RNGkind('Wichmann-Hill')": "runif(1)",
    "mine <- 1": "ls(globalenv())",
    "setwd(R.home())": "getwd()",
    "Sys.umask('123')": "Sys.umask()",
    "plot(1)": "dev.list()",
}
STATE = f"lapply(list({', '.join(CHANGES.values())}), function(x) toString(deparse(x)))"


@pytest.fixture(scope="module", params=WAYS)
def server(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(server_module, "_CAN_FORK", request.param == "forked")
        with closing(RServer(find_r(None))) as server:
            yield server


def after(server, folder, *changes):
    with closing(server.fresh(folder)) as r:
        r.evaluate("\n".join([*changes, "NULL"]))
        return list(r.evaluate(STATE))


def test_no_run_of_changes_reaches_the_next_r(server, tmp_path):
    with closing(RServer(server.installation)) as unused:
        new = after(unused, tmp_path)
    changed = after(server, tmp_path, *CHANGES)
    assert [c for c, then, now in zip(CHANGES, new, changed, strict=True) if then == now] == []
    assert after(server, tmp_path) == new

    rng = random.Random(17)
    for _ in range(3):
        after(server, tmp_path, *rng.sample(list(CHANGES), rng.randint(1, len(CHANGES))))
        assert after(server, tmp_path) == new


def test_rs_live_side_by_side_and_a_crash_ends_only_one(server, tmp_path):
    with closing(server.fresh(tmp_path)) as first, closing(server.fresh(tmp_path)) as second:
        first.evaluate("x <- 1; writeLines('kept', file.path(tempdir(), 'x'))")
        assert second.evaluate("exists('x') || file.exists(file.path(tempdir(), 'x'))") is False
        with pytest.raises(RError, match="quit or crashed"):
            second.evaluate("tools::pskill(Sys.getpid())")
        assert first.evaluate("readLines(file.path(tempdir(), 'x'))") == "kept"


def test_each_r_has_the_environment_that_it_is_given(server, tmp_path):
    with closing(server.fresh(tmp_path, os.environ | {"NBOOT": "5"})) as r:
        assert r.evaluate("Sys.getenv('NBOOT')") == "5"
    # This variable was set when the server was launched.
    without = {name: text for name, text in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    with closing(server.fresh(tmp_path, without)) as r:
        assert r.evaluate("Sys.getenv(c('NBOOT', 'PYTEST_CURRENT_TEST'))").tolist() == ["", ""]


def test_closing_finishes_rs_files_and_leaves_no_others(server, tmp_path):
    with closing(server.fresh(tmp_path)) as r:
        r.evaluate("pdf('a.pdf'); plot(1); sink('a.txt'); cat('said')")
    assert (tmp_path / "a.txt").read_text() == "said"
    assert b"%%EOF" in (tmp_path / "a.pdf").read_bytes()
    assert not r.scratch.exists()


def test_packages_and_set_up_come_first(tmp_path):
    installation = Installation(find_r(None).home, pinned=True, packages=("mass",))
    with (
        closing(RServer(installation, setup="x <- isNamespaceLoaded('MASS')")) as server,
        closing(server.fresh(tmp_path)) as r,
    ):
        assert r.evaluate("x && !'package:MASS' %in% search()")


@pytest.mark.skipif(sys.platform != "linux", reason="R is forked on Linux only")
@pytest.mark.parametrize("threads", [False, True])
def test_an_r_with_threads_is_not_forked(tmp_path, monkeypatch, threads):
    if threads:
        thread = "import threading, time; threading.Thread(target=time.sleep, args=[60]).start()"
        (tmp_path / "sitecustomize.py").write_text(thread)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with (
        closing(RServer(find_r(None), setup="prepared_in <- Sys.getpid()")) as server,
        closing(server.fresh(tmp_path)) as r,
    ):
        assert r.evaluate("prepared_in == Sys.getpid()") == threads


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(sys.platform == "win32", reason="it has neither these signals nor mcparallel")
@pytest.mark.parametrize(
    ("way", "ending"),
    [*((way, "SIGKILL") for way in WAYS), (WAYS[-1], "SIGTERM"), (WAYS[-1], "SIGINT")],
)
def test_no_r_outlives_its_pytest(tmp_path, way, ending):
    (tmp_path / "test_loop.py").write_text(f"""
import signal
from pyport.bridge import server
server._CAN_FORK = {way == "forked"}
signal.signal(signal.SIGINT, signal.default_int_handler)

def test_loop(R):
    R("parallel::mcparallel(repeat Sys.sleep(1)); file.create('looping'); repeat {{}}")
""")
    (tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.DEVNULL) as run:
        rs = []
        try:
            wait_until((tmp_path / "looping").exists)
            rs = psutil.Process(run.pid).children(recursive=True)
            assert len(rs) >= 3  # The one kept ready, the test's, and its own child.
            run.send_signal(getattr(signal, ending))
            wait_until(lambda: all(map(has_ended, rs)))
            assert list((tmp_path / "tmp").glob("pyport-*")) == []
        finally:
            run.kill()
            for r in rs:
                if not has_ended(r):
                    r.kill()
