import pytest

from tests.support import assert_same


@pytest.mark.parametrize("kind", ["rejection", "rounding"])
@pytest.mark.parametrize(
    ("n", "size", "replace"),
    [
        (1, 1, False),
        (5, 0, False),
        (5, -0.5, False),
        (12, 12, False),
        (5.5, 5.7, False),
        (2.5, 20, True),
        (32_769, 5, False),
        (70_000, 70_000, False),
        (65_536, 100, True),
        (10**7, 20_000, False),
        (10**7 + 0.5, 20_000, False),
        (10**7 + 1, 20_000, False),
        (2**24 + 0.5, 50, True),
        (2**31 - 1, 50, False),
        (2**31, 50, True),
        (2**32 + 0.5, 50, True),
        (2**49 + 1, 50, True),
        (4 * 10**15, 50, False),
    ],
)
def test_sample(R, kind, n, size, replace):
    rng = R.set_seed(3, kind)
    r = R("tail(sample(n, size, replace), 12)", n=float(n), size=size, replace=replace)
    assert_same(rng.sample(n, size, replace)[-12:], r, exact=True)
    assert rng.runif(1)[0] == R("runif(1)")
