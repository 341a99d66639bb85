import platform

import numba
import pytest
from gibbs import gibbs, simulate

from pyport.testing import assert_same

# The recordings are from x86-64 Linux. Elsewhere R's own last bits differ, and so do the port's.
RTOL = 0 if (platform.system(), platform.machine()) == ("Linux", "x86_64") else 1e-12


@pytest.mark.parametrize("sampler", [gibbs, numba.njit(gibbs)], ids=["plain", "compiled"])
def test_the_chain_is_that_of_r(R, sampler):
    R.source("gibbs.R")
    rng = R.set_seed(7)
    assert_same(sampler(simulate(200, rng), 300, rng), R("gibbs(simulate(200), 300)"), rtol=RTOL)
    assert_same(rng, R.stream)
