"""The intervals and the verdict, on a classifier that is quick enough to simulate."""

from statistics import NormalDist

import numpy as np
import pytest
from scipy import stats

from pyport.study.validation.intervals import RepeatedScores, Sample, SplitScores, unit_values
from pyport.study.validation.metrics import METRICS
from pyport.study.validation.verdict import judge


def _winner(seed, size, bayes_errors, rows=400):
    """Between two nearest-mean rules, each with its own two features."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    gaps = np.array([2**0.5 * NormalDist().inv_cdf(1 - error) for error in bayes_errors])
    X = rng.normal(size=(2, rows, 2)) + gaps[:, None, None] * y[:, None]
    repeated = RepeatedScores(2, rows, Sample(rows, rows, True), size / rows)
    for _ in range(30):
        zeros, ones = (2 * rng.permutation(rows // 2) + code for code in (0, 1))
        low, high = (X[:, of[: size // 2]].mean(axis=1, keepdims=True) for of in (zeros, ones))
        held_out = np.concatenate([zeros[size // 2 :], ones[size // 2 :]])
        scores = ((X[:, held_out] - (low + high) / 2) * (high - low)).sum(axis=2)
        wrong = (scores > 0) != y[held_out]
        repeated.add(SplitScores(wrong.mean(axis=1), held_out, wrong.astype(np.float32)))
    return judge(repeated, ["first", "second"], 1, METRICS["error"], size).winner


@pytest.mark.parametrize("size", [20, 320])
def test_equal_models_rarely_get_a_winner(size):
    winners = [_winner(seed, size, (0.2, 0.2)) for seed in range(200)]
    assert winners.count(None) >= 185


def test_a_lead_of_0055_is_found_half_the_time_at_320_of_400_rows():
    winners = [_winner(seed, 320, (0.1, 0.155)) for seed in range(400)]
    assert winners.count("first") >= 200


def test_the_interval_is_nadeau_and_bengios_where_the_splits_vary_most():
    by_split = np.random.default_rng(0).normal(0.2, 0.05, 30)
    repeated = RepeatedScores(1, 2, Sample(1e9, 1e9, True), 0.8)
    for score in by_split:
        repeated.add(SplitScores(np.array([score]), np.arange(2), np.zeros((1, 2))))
    expected = stats.t.ppf(0.975, 29) * by_split.std(ddof=1) * (1 / 30 + 80 / 320) ** 0.5
    assert repeated.score(0).margin() == pytest.approx(expected)


def test_the_running_sums_agree_with_keeping_every_value():
    rng = np.random.default_rng(0)
    values = (rng.random((10, 2, 40)) < rng.random((2, 40))).astype(float)
    values[rng.random((10, 1, 40)).repeat(2, axis=1) < 0.5] = np.nan
    repeated = RepeatedScores(2, 40, Sample(40, 40, True), 0.8)
    for split in values:
        units = np.flatnonzero(~np.isnan(split[0]))
        repeated.add(SplitScores(split[:, units].mean(axis=1), units, split[:, units]))
    repeated.add(SplitScores(np.full(2, np.nan), np.arange(2), np.full((2, 2), np.nan)))

    leads = values[:, 0] - values[:, 1]
    by_unit, by_split = np.nanmean(leads, axis=0), np.nanmean(leads, axis=1)
    instability = np.nansum((leads - by_unit) ** 2) / (np.count_nonzero(~np.isnan(leads)) - 40)
    noise = instability * np.mean(1 / np.sum(~np.isnan(leads), axis=0))
    variance = by_split.var(ddof=1) / 10 + (by_unit.var() - noise + 4 * instability) / 40
    assert repeated.difference(0, 1)[:2] == pytest.approx((by_split.mean(), variance))


def test_uneven_groups_keep_the_mean_of_the_rows():
    values = unit_values(np.array([1.0, 1, 1, 0]), np.array([5, 5, 5, 2]))
    assert values.tolist() == [0.375, 1.125]
