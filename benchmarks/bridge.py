"""Calling R, and what the pytest plugin costs a run that does not use it."""

import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Bench, Cost, Measured, command, measure
from pyport.testing import RSession, assert_same

_DOUBLES = 1_000_000
_PLUGIN_SECONDS = 0.020

# The least that rpy2 can do in its own process: copy in, call R, copy out.
_PLAIN_RPY2 = f"""
import timeit
from rpy2 import rinterface
rinterface.initr()
import numpy as np
x = np.random.default_rng().normal(size={_DOUBLES})
def there_and_back():
    rinterface.globalenv["x"] = rinterface.FloatSexpVector.from_memoryview(x.data)
    return np.array(rinterface.evalr("x").memoryview())
print(min(timeit.repeat(there_and_back, number=10, repeat=10)) / 10)
"""


def run(bench: Bench) -> None:
    x = bench.rng.normal(size=_DOUBLES)
    peers = {"assert_array_equal": partial(np.testing.assert_array_equal, x, x.copy())}
    bench.race("assert_same, 1,000,000 doubles", partial(assert_same, x, x.copy()), peers, goal=2)
    with RSession() as R, TemporaryDirectory() as name:
        folder = Path(name)
        environment = R.server.installation.environment(folder)

        def plain_rpy2() -> Cost:
            printed = subprocess.check_output([sys.executable, "-c", _PLAIN_RPY2], env=environment)
            return Cost(float(printed.split()[-1]))

        rpy2 = {"rpy2": Measured(plain_rpy2)}
        # R in a process of its own costs copies through a pipe, a few milliseconds in all.
        bench.race("1,000,000 doubles to R and back", lambda: R("x", x=x), rpy2, goal=0.2)

        def fresh_r() -> None:
            with closing(R.server.fresh(folder)) as process:
                process.evaluate("1")

        rscript = command(R.server.installation.home / "bin" / "Rscript", "-e", 1, env=environment)
        bench.race("a fresh R for one test", fresh_r, {"Rscript": rscript}, goal=2)
        _unused_plugin(bench, folder)


def _unused_plugin(bench: Bench, folder: Path) -> None:
    name = "pytest with the plugin unused"
    if bench.only not in name:
        return
    (folder / "test_sum.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")
    pytest = [sys.executable, "-m", "pytest", "-q"]
    ours = measure(command(*pytest, cwd=folder, runs=20))
    bare = measure(command(*pytest, "-p", "no:pyport.testing.plugin", cwd=folder, runs=20))
    added = ours.seconds - bare.seconds
    goal = bare.seconds / (bare.seconds + _PLUGIN_SECONDS)
    ratio = bare.seconds / ours.seconds
    bench.row(name, ours, bare, ratio, goal, ratio >= goal, f"adds {added * 1e3:.0f} ms")
