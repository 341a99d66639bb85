import sys

import numpy as np
import pytest

from pyport import rbase
from pyport.errors import InputError
from pyport.rbase import long_double
from tests.rbase.inputs import uniforms, widely_spread
from tests.support import EXACT, assert_same

LARGEST = sys.float_info.max
SUMMARIES = "list(sum = sum(x, na.rm = rm), mean = mean(x, na.rm = rm), sd = sd(x, na.rm = rm))"


def summaries(x, na_rm=False):
    return {"sum": rbase.sum(x, na_rm), "mean": rbase.mean(x, na_rm), "sd": rbase.sd(x, na_rm)}


VECTORS = {
    "empty": np.array([]),
    "one value": np.array([-0.0]),
    "spread": widely_spread(5000),
    "a matrix": widely_spread(70, 30),
    "far from 0": 1e9 + uniforms(5000),
    "drifting": np.full(1_000_000, 0.1),
    "infinite": np.array([np.inf, 1]),
    "both infinities": np.array([np.inf, -np.inf]),
    "missing": np.array([1, np.nan, 4, 9]),
    "truth values": np.array([True, False, True]),
    "integers": np.array([2**31 - 1, 2**31 - 1, -7]),
}


@pytest.mark.parametrize("case", VECTORS)
@pytest.mark.parametrize("na_rm", [False, True])
def test_summaries(R, case, na_rm):
    if case == "drifting" and long_double.BITS != 64:
        pytest.skip("the drift depends on the precision of long double")
    assert_same(summaries(VECTORS[case], na_rm), R(SUMMARIES, x=VECTORS[case], rm=na_rm))


@pytest.mark.skipif(not EXACT, reason="what cancellation leaves depends on long double")
@pytest.mark.parametrize("kind", [float, int])
def test_values_that_cancel(R, kind):
    """The second pass of `mean` shows here, and integers do not get it."""
    for seed in range(10):
        x = (uniforms(3000, seed=seed) * 1000).astype(int).astype(kind)
        assert_same(summaries(x), R(SUMMARIES, x=x, rm=False))
        values = widely_spread(20, 10, seed=seed)
        x = np.r_[values, -values[::-1]]
        assert_same(summaries(x), R(SUMMARIES, x=x, rm=False))


@pytest.mark.skipif(long_double.BITS == 53, reason="long double has no more range than double")
@pytest.mark.parametrize("x", [[1e308, 1e308, -1e308], [LARGEST, 1e291], [-LARGEST, -1e291]])
def test_sums_beyond_the_largest_double(R, x):
    assert_same(summaries(x), R(SUMMARIES, x=np.array(x), rm=False))


def test_the_sum_of_integers_is_an_integer_where_r_has_one():
    assert type(rbase.sum([1, 2])) is int
    assert type(rbase.sum([2**31 - 1, 1])) is float


@pytest.mark.parametrize("function", [rbase.sum, rbase.mean, rbase.sd])
@pytest.mark.parametrize("x", [["a"], [[1], [2, 3]], None])
def test_bad_arguments(function, x):
    with pytest.raises(InputError, match="x must hold numbers"):
        function(x)
