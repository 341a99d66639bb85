import os
import platform
import runpy
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest

from pyport.compiled import cache, kernel
from pyport.errors import PyportError
from tests.support import ROOT

DAY = 24 * 3600


def doubled(x):
    return 2 * x


def squared(x):
    return x * x


def was_compiled(argument=21):
    """Call a new kernel, as a new process would."""
    twice = kernel()(doubled)
    assert twice(argument) == 2 * argument
    return not twice.stats.cache_hits


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_FOLDER", tmp_path / ("0" * 16))
    cache._tidy_once.cache_clear()
    return cache._FOLDER


def test_a_kernel_is_compiled_once_for_each_argument_type(folder):
    assert [was_compiled(x) for x in (1, 1.5, 2, 2.5)] == [True, True, False, False]


def test_code_for_another_kind_of_machine_is_not_loaded(folder, monkeypatch):
    assert was_compiled()
    monkeypatch.setattr(platform, "machine", lambda: "another")
    assert was_compiled()


def test_closures_of_one_function_keep_their_own_values(folder):
    def adder(step):
        return kernel()(lambda x: x + step)

    assert [adder(1)(0), adder(2)(0)] == [1, 2]


def test_closures_over_kernels_are_stored_apart(folder):
    def twice(step):
        return kernel()(lambda x: step(step(x)))

    for is_stored in (False, True):
        kernels = [twice(kernel(inner=True)(step)) for step in (doubled, squared)]
        assert [function(3) for function in kernels] == [12, 81]
        assert [bool(function.stats.cache_hits) for function in kernels] == [is_stored] * 2


def test_an_edited_kernel_is_compiled_again(folder, tmp_path):
    source = tmp_path / "outside.py"
    for step in (1, 2):
        source.write_text(f"def add(x):\n    return x + {step}\n")
        assert kernel()(runpy.run_path(source)["add"])(0) == step


def test_an_edit_to_a_kernel_reaches_its_callers_in_other_files(tmp_path):
    package = tmp_path / "pyport"
    shutil.copytree(ROOT / "pyport", package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "caller.py").write_text(
        "from pyport.callee import kernel, step\nprint(kernel()(lambda x: x + step())(0))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(tmp_path)}
    for step in ("1", "20"):
        (package / "callee.py").write_text(
            f"from pyport.compiled import kernel\n@kernel()\ndef step(): return {step}"
        )
        command = [sys.executable, "-m", "pyport.caller"]
        printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        assert printed.strip() == step


DAMAGE = {
    "empty": lambda stored: b"",
    "cut": lambda stored: stored[: len(stored) // 2],
    "zeroed": lambda stored: stored[:500] + bytes(500) + stored[1000:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_compiled_again_and_mended(folder, damage):
    assert was_compiled()
    [path] = folder.iterdir()
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [was_compiled(), was_compiled()] == [True, False]


def test_kernels_run_when_the_folder_cannot_be_made(folder):
    folder.touch()
    assert [was_compiled(), was_compiled()] == [True, True]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_kernels_run_when_the_disk_is_full(folder, monkeypatch):
    with Path("/dev/full").open("wb", buffering=0) as full_disk:
        monkeypatch.setattr(Path, "write_bytes", lambda path, data: full_disk.write(data))
        assert [was_compiled(), was_compiled()] == [True, True]


def test_only_our_own_long_unused_folders_are_removed(folder):
    ages = {folder.name: 40, "a" * 16: 40, "b" * 16: 20, "notes": 40}
    for name, days in ages.items():
        path = folder.with_name(name)
        path.mkdir()
        (path / "file").touch()
        os.utime(path, (time.time() - days * DAY,) * 2)
    assert was_compiled()
    kept = {path.parent.name for path in folder.parent.glob("*/file")}
    assert kept == {folder.name, "b" * 16, "notes"}


def test_kernels_are_stored_again_if_their_folder_goes_during_a_run(folder):
    assert was_compiled()
    folder.rename(folder.with_name("gone"))
    assert [was_compiled(), was_compiled()] == [True, False]


def test_a_new_process_loads_kernels_without_the_compilers_tables(tmp_path):
    program = (
        "import os, sys; os.environ['NUMBA_CACHE_DIR'] = sys.argv[1]\n"
        "from pyport import rbase\n"
        "print(rbase.RandomStream(1).runif(1)[0], 'numba.np.linalg' in sys.modules)"
    )

    def run():
        command = [sys.executable, "-c", program, tmp_path]
        return subprocess.check_output(command, cwd=ROOT, text=True).split()

    assert [run(), run()] == [["0.2655086631421", "True"], ["0.2655086631421", "False"]]
    assert [path.name for path in tmp_path.iterdir()] == ["pyport-kernels"]


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [("DISABLE_JIT", "NUMBA_DISABLE_JIT to 0"), ("USING_SVML", "NUMBA_DISABLE_INTEL_SVML to 1")],
)
def test_a_numba_that_cannot_give_rs_numbers_is_refused_at_the_call(setting, remedy, monkeypatch):
    monkeypatch.setattr(numba.config, setting, True)
    twice = kernel()(doubled)
    with pytest.raises(PyportError, match=remedy):
        twice(1)
