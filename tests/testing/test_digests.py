"""Inputs that differ by rounding are recognised, and any larger change is not."""

import numpy as np
import pandas as pd
import pytest

from pyport.bridge.to_r import to_r
from pyport.testing.recordings.digests import Fingerprint

EPS = np.finfo(float).eps
SHAPES = [(), (2,), (30,), (200, 5), (3, 400), (20_000,)]


def fingerprint(value):
    return Fingerprint(to_r(value, "x"), hide=lambda text: text)


def matches(recorded, given):
    digest = fingerprint(recorded).digest()
    return fingerprint(given).is_exactly(digest) or fingerprint(given).is_nearly(digest)


def cases(shape):
    """Numbers of any size, which differs by column."""
    for seed in range(25):
        rng = np.random.default_rng(seed)
        scales = 1e20 ** rng.integers(-10, 10, shape[1:]).astype(float)
        yield rng, rng.normal(size=shape), scales


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_rounding_is_no_change_even_where_digits_cancelled(shape):
    for rng, x, scales in cases(shape):
        rounded = x + 8 * EPS * rng.uniform(-1, 1, shape)
        assert matches(x * scales, rounded * scales)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_small_change_in_any_one_cell_is_a_change(shape):
    for rng, x, scales in cases(shape):
        changed = np.array(x)
        changed.flat[rng.integers(changed.size)] += 1e-9
        assert not matches(x * scales, changed * scales)


def test_one_cell_in_a_million():
    x = np.random.default_rng(0).normal(size=10**6)
    changed = np.nextafter(x, 0)
    assert matches(x, changed)
    changed[123_456] += 1e-9
    assert not matches(x, changed)


@pytest.mark.parametrize(
    ("recorded", "given"),
    [
        ([0.5, 0.7, 1e-30], [0.5, 0.7, 1.001e-30]),
        ([0.5, 0.7, 0.0], [0.5, 0.7, 1e-300]),
        ([0.5, 0.7], [0.7, 0.5]),
        ([0.5, 0.7], [0.5, -0.7]),
        ([0.5, 0.7], [1.0, 1.4]),
        ([0.5, np.nan], [np.nan, 0.5]),
        ([0.5, np.nan], [0.5, None]),
        ([0.5, np.inf], [0.5, -np.inf]),
        ([1.0, 2.0], [1, 2]),
        ([10**15, 1], [10**15 + 1, 1]),
        (np.ones((2, 3)), np.ones((3, 2))),
        ({"a": [0.5, 0.7], "b": [0.9]}, {"a": [0.5], "b": [0.7, 0.9]}),
        (pd.DataFrame({"x": [0.5], "g": ["a"]}), pd.DataFrame({"x": [0.5], "g": ["b"]})),
        (pd.Series([0.5], ["a"]), pd.Series([0.5], ["b"])),
        (pd.Timestamp("2020-01-01 01:00:00.5"), pd.Timestamp("2020-01-01 01:00:00.500001")),
    ],
)
def test_these_are_other_values(recorded, given):
    assert matches(recorded, recorded)
    assert not matches(recorded, given)


def test_whole_numbers_and_nans_may_be_rounded_otherwise_too():
    assert matches([3.0, 0.0, np.nan], [0.1 * 3 * 10, -0.0, -np.nan])


def test_a_digest_holds_no_more_than_four_digits_beside_its_hashes():
    assert [len(word) for word in fingerprint(0.123456789).digest().split()] == [16, 4, 16]
