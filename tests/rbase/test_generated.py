"""Generated cases against live R. PYPORT_CASES and PYPORT_SEED ask for more, or for others."""

import os

import numpy as np
import pytest

from pyport import rbase
from pyport.rbase.covariance import is_symmetric
from tests.rbase.test_numerals import halfway_numerals, in_r, x87_only
from tests.support import EXACT, assert_same

pytestmark = pytest.mark.live_r

CASES = int(os.environ.get("PYPORT_CASES", "100"))


@pytest.fixture
def cases():
    """A generator for each case."""
    return np.random.default_rng(int(os.environ.get("PYPORT_SEED", "1"))).spawn(CASES)


def pick(draw, *choices):
    return choices[draw.integers(len(choices))]


def seeded(R, draw):
    return R.set_seed(int(draw.integers(1 - 2**31, 2**31)), pick(draw, "rejection", "rounding"))


def test_runif_and_rnorm(R, cases):
    for draw in cases:
        rng, n = seeded(R, draw), draw.uniform(0, 700)
        low = draw.normal(size=pick(draw, 1, 3, 700)) * 10.0 ** draw.integers(-3, 4)
        width = draw.exponential(size=len(low)) * (draw.random(len(low)) < 0.8)
        assert_same(rng.runif(n, low, low + width), R("runif(n, a, b)", n=n, a=low, b=low + width))
        assert_same(rng.rnorm(n, low, width), R("rnorm(n, a, b)", n=n, a=low, b=width))
        assert rng == R.stream


def test_rmvnorm(R, cases):
    for draw in cases:
        rng, features = seeded(R, draw), draw.integers(1, 12)
        loadings = draw.normal(size=(3 * features, features))
        given = {"n": int(draw.integers(1, 50)), "mean": draw.normal(size=features)}
        given["sigma"] = loadings.T @ loadings
        r = R("mvtnorm::rmvnorm(n, mean, sigma)", **given)
        assert_same(rng.rmvnorm(**given), r, exact=False)
        assert rng == R.stream


def test_sample(R, cases):
    for draw in cases:
        rng, replace = seeded(R, draw), pick(draw, True, False)
        n = 2 ** pick(draw, draw.uniform(0, 18), draw.uniform(24, 51.9))
        n = pick(draw, n, n // 1)
        size = draw.uniform(0, 300 if replace else min(n, 300))
        r = R("sample(n, size, replace)", n=n, size=size, replace=replace)
        assert_same(rng.sample(n, size, replace), r, exact=True)
        assert rng == R.stream


def test_sample_with_prob(R, cases):
    for draw in cases:
        rng, replace = seeded(R, draw), pick(draw, True, False)
        n = int(2 ** draw.uniform(0, 12))
        prob = pick(draw, draw.random(n), draw.integers(0, 4, n) + 0.0, draw.random(n) ** 40)
        prob[draw.integers(n)] = 1
        most = 1000 if replace else np.count_nonzero(prob)
        size = int(pick(draw, most, draw.integers(most + 1)))
        r = R("sample(n, size, replace, prob)", n=n, size=size, replace=replace, prob=prob)
        assert_same(rng.sample(n, size, replace, prob), r, exact=True)
        assert rng == R.stream


def test_summaries(R, cases):
    for draw in cases:
        n = int(2 ** draw.uniform(0, 13))
        x = draw.normal(size=n) * 10.0 ** draw.integers(-100, 100)
        x = pick(draw, x, np.abs(x), draw.integers(0, 1000, n))
        if EXACT:  # What cancellation leaves cannot be held to a relative tolerance.
            x = pick(draw, x, x - x.mean())
        r = R("list(sum = sum(x), mean = mean(x), sd = sd(x))", x=x)
        assert_same({"sum": rbase.sum(x), "mean": rbase.mean(x), "sd": rbase.sd(x)}, r)


def test_matmul(R, cases):
    for draw in cases:
        rows, depth, columns = (2 ** draw.uniform(0, 7.5, 3)).astype(int)
        A = np.asarray(draw.normal(size=(rows, depth)), order=pick(draw, "C", "F"))
        B = np.asarray(draw.normal(size=(depth, columns)), order=pick(draw, "C", "F"))
        assert_same(rbase.matmul(A, B), R("A %*% B", A=A, B=B))


def test_the_test_of_symmetry(R, cases):
    code = "!inherits(try(mvtnorm::dmvnorm(S[1, ], sigma = S), silent = TRUE), 'try-error')"
    for draw in cases:
        features = draw.integers(1, 9)
        half = draw.normal(size=(features, features))
        sigma = (half + half.T) * 10.0 ** draw.integers(-9, 3)
        for i, j in draw.integers(features, size=(draw.integers(1, 6), 2)):
            sigma[i, j] *= 1 + 10 ** draw.uniform(-10, -6)
        assert is_symmetric(sigma) == R(code, S=sigma)


@x87_only
def test_as_numeric(R, cases):
    pieces = ["0x", "0", "1", "9999", ".", "e", "E", "p", "-", "+", " ", "inf", "inity", "NA", "f"]
    for draw in cases:
        rng = rbase.RandomStream(draw.integers(2**31))
        magnitude = pick(draw, draw.integers(-323, 308), draw.integers(-310, -280), 0)
        texts = halfway_numerals(rng, 50, magnitude, pick(draw, 17, 19, 21, 30, 330))
        texts += [f"{x:.{draw.integers(1, 18)}g}" for x in draw.normal(size=200)]
        texts += [x.hex() for x in draw.normal(size=20) * 10.0 ** (magnitude - 1)]
        texts += ["".join(draw.choice(pieces, draw.integers(1, 7))) for _ in range(100)]
        assert_same(rbase.as_numeric(texts), in_r(R, texts), exact=True)
