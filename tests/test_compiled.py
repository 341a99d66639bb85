import os
import subprocess
import sys

from tests.support import ROOT

PROGRAM = """
from pyport import rbase
from pyport.rbase.twister import fill_uniform
print(rbase.RandomStream(1).runif(1)[0], sum(fill_uniform.stats.cache_hits.values()))
"""


def run(**variables):
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
    return subprocess.check_output(
        [sys.executable, "-c", PROGRAM], env=environment, cwd=ROOT, text=True
    ).split()


def test_kernels_are_cached_outside_the_package(tmp_path):
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    assert [run(**home), run(**home)] == [["0.2655086631421", "0"], ["0.2655086631421", "1"]]
    assert list(tmp_path.rglob("*fill_uniform*"))


def test_kernels_run_when_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    nowhere = {
        "NUMBA_CACHE_DIR": str(tmp_path / "file"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    assert run(**nowhere) == ["0.2655086631421", "0"]
