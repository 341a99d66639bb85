"""Each platform's long double, against exact arithmetic rounded to that platform's precision.

An x86-64 Linux machine can do the arithmetic of them all, so there the others are faked.
"""

import json
import platform
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from pyport import rbase
from tests.support import ROOT

HERE = platform.system(), platform.machine()
PLATFORMS = {
    ("Linux", "x86_64"): 64,
    ("Linux", "aarch64"): 113,
    ("Windows", "AMD64"): 64,
    ("Windows", "ARM64"): 53,
    ("Darwin", "x86_64"): 64,
    ("Darwin", "arm64"): 53,
}

PROGRAM = """
import ctypes, json, platform, sys
from concurrent.futures import ThreadPoolExecutor
import numba
import numpy as np

system, machine, values = json.load(sys.stdin)
faked_windows = system == "Windows" and platform.system() == "Linux"
platform.system, platform.machine = lambda: system, lambda: machine
from pyport.compiled import kernel
from pyport.rbase import long_double as ld

@kernel(inner=True)
def chain(values, slots, out):
    ld.store(slots, 1, ld.divide(values[0], 3))
    for value in values:
        ld.store(slots, 1, ld.add(ld.load(slots, 1), ld.multiply(value, value)))
    total = ld.add(ld.load(slots, 0), ld.load(slots, 1))
    out[0] = ld.greater(total, ld.to_double(total))
    for part in range(1, 4):  # Three doubles hold every bit.
        out[part] = ld.to_double(total)
        total = ld.subtract(total, out[part])
    out[4] = ld.to_double(ld.subtract(ld.widen(2**62 + 1), ld.add(ld.zero(), 2**62)))

def in_a_new_thread():
    if faked_windows:  # The control word that Windows starts a thread with.
        libm, state = ctypes.CDLL("libm.so.6"), (ctypes.c_uint16 * 16)()
        libm.fegetenv(state)
        state[0] = 0x27F
        libm.fesetenv(state)
    out = np.empty(5)
    outer(np.array(values), np.zeros((2, 2)), out)
    return out.tolist()

outer = numba.njit(lambda values, slots, out: chain(values, slots, out))
for _ in range(2):  # The first thread compiles, and the second only runs.
    with ThreadPoolExecutor() as pool:
        print(pool.submit(in_a_new_thread).result())
"""


def rounded(exact, bits):
    unit = Fraction(2) ** (int(abs(exact)).bit_length() - bits)  # For numbers of 1 or more.
    return round(exact / unit) * unit


@pytest.mark.live_r
def test_sums_have_the_precision_of_this_machines_r(R):
    """1 + 2^-k - 1 is 0 from the length of the significand on."""
    theirs = R("sapply(1:120, function(k) sum(c(1, 2^-k, -1)))")
    assert [rbase.sum([1, 2.0**-k, -1]) for k in range(1, 121)] == theirs.tolist()
    assert np.count_nonzero(theirs) + 1 == PLATFORMS[HERE]


@pytest.mark.parametrize(
    ("system", "machine"), PLATFORMS if HERE == ("Linux", "x86_64") else [HERE]
)
def test_every_step_rounds_to_that_precision_in_every_thread(system, machine):
    bits = PLATFORMS[system, machine]
    longitudes = (-122.42 + 0.01 * np.random.default_rng(0).normal(size=50)).tolist()
    total = rounded(Fraction(longitudes[0]) / 3, bits)
    for value in longitudes:
        total = rounded(total + rounded(Fraction(value) ** 2, bits), bits)

    request = json.dumps([system, machine, longitudes])
    command = [sys.executable, "-c", PROGRAM]
    printed = subprocess.check_output(command, input=request, cwd=ROOT, text=True)
    first, second = map(json.loads, printed.splitlines())
    assert first == second
    is_greater, *parts, last_bit = first
    assert sum(map(Fraction, parts)) == total
    assert is_greater == (total > float(total))
    assert last_bit == (bits > 62)
