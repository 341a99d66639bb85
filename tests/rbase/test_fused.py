"""The primitives on Arm Linux, real or faked, against values that R gave there."""

import platform
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

# The port of on_arm.R.
PROGRAM = """
import platform
import numba, pyarrow

platform.machine = lambda: "aarch64"
from pyport import rbase

def show(name, values):
    print(name, *(float(value).hex() for value in values))

rng = rbase.RandomStream(1)
X = rng.rnorm(120).reshape((20, 6), order="F")
longitudes = rng.runif(120, -122.43, -122.41).reshape((20, 6), order="F")
numerals = [f"{int(uniform * 1e9)}1234567890123e-20" for uniform in rng.runif(2000)]

show("rnorm", X[:8, 0])
show("runif", rng.runif(8, -1.3, 2.9))
show("as_numeric", [rbase.sum(rbase.as_numeric(numerals) % 2**-30)])
show("scale", rbase.scale(longitudes)[0])
show("var", rbase.var(longitudes)[0])
show("matmul", rbase.matmul(X[:8], X[8])[:, 0])
show("dmvnorm", rbase.dmvnorm(X, X[0], rbase.var(X), log=True))

def bits(x):
    return [rbase.sum(x % 2**-40)]

show("rexp", bits(rng.rexp(2000, 0.7)))
show("rgamma", bits(rng.rgamma(5000, [0.3, 0.8, 1.2, 2.7, 7.3], 1.3)))
show("rbeta", bits(rng.rbeta(2000, [0.4, 2.3, 1.7], [5.1, 1.9])))
"""


def by_name(lines):
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {name: list(map(float.fromhex, values)) for name, *values in rows}


@pytest.mark.skipif(platform.system() != "Linux", reason="113-bit arithmetic needs Linux's libgcc")
def test_the_primitives_give_the_bits_of_r_on_arm():
    theirs = Path(__file__).with_name("on_arm.txt").read_text(encoding="utf-8")
    ours = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=ROOT, text=True)
    assert by_name(ours.splitlines()) == by_name(theirs.splitlines())
