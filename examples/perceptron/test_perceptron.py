import platform

import numpy as np
import perceptron
import pytest

from pyport.testing import assert_same

# The recordings are from x86-64 Linux. Elsewhere R's own last bits differ, and so do the port's.
RTOL = 0 if (platform.system(), platform.machine()) == ("Linux", "x86_64") else 1e-12


@pytest.mark.parametrize("seed", [1, 7, 2027])
def test_study(R, seed):
    R.source("perceptron.R")
    rng = R.set_seed(seed)
    assert_same(perceptron.study(rng), R("study()"), rtol=RTOL)
    assert_same(rng, R.stream)


def test_each_resample(R):
    R.source("perceptron.R")
    rng = R.set_seed(7)
    x = np.array([0.3, 1.7, 2.2, 9.1, 4.4])
    calls = R.trace("resample", "boot_se(x, 5)", x=x)
    ours = [perceptron.resample(x, rng) for _ in range(5)]
    assert_same(ours, [call.value for call in calls], rtol=RTOL)
