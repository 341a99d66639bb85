import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pyport
from pyport.study.validation.intervals import Sample, of_one_split
from tests.support import table


@pytest.mark.parametrize(("wrong", "rows"), [(0, 20), (1, 20), (7, 50), (3, 3), (0, 1)])
def test_the_interval_for_an_error_is_clopper_and_pearsons(wrong, rows):
    errors = (np.arange(rows) < wrong).astype(float)
    interval = of_one_split(errors, Sample(rows, rows, is_share=True)).interval()
    assert interval == pytest.approx(tuple(stats.binomtest(wrong, rows).proportion_ci()))


def noise(seed, rows, events):
    frame = table(rows, 3, seed, gap=0)
    return frame.assign(y=frame.index < events)


@pytest.mark.parametrize(("rows", "events"), [(100, 5), (200, 10)])
def test_on_noise_with_a_rare_outcome_the_interval_for_auc_holds_a_half(rows, events):
    tables = (noise(seed, rows, events) for seed in range(100))
    limits = pd.DataFrame([pyport.train(frame).intervals.loc["auc"] for frame in tables])
    assert limits.eval("low <= 0.5 <= high").sum() >= 92


def test_so_does_that_of_a_comparison():
    options = {"models": "lda", "sizes": [80], "metric": "auc", "repeats": 10}
    curves = pd.concat(pyport.compare(noise(seed, 100, 5), **options).curve for seed in range(50))
    assert curves.eval("low <= 0.5 <= high").sum() >= 46


def test_log_loss_allows_for_mistakes_that_the_held_out_rows_lack():
    new = table(4000, 1, seed=999, gap=4, labels=(0, 1))
    held = 0
    for seed in range(50):
        result = pyport.train(table(100, 1, seed, gap=4, labels=(0, 1)))
        truth = -np.log(result.model.predict_proba(new)[new.index, new["y"]]).mean()
        low, high = result.intervals.loc["log_loss"]
        held += low <= truth <= high
    assert held >= 46


def test_with_many_rows_the_intervals_are_narrow():
    intervals = pyport.train(table(20_000, 2)).intervals
    assert intervals.eval("high - low").max() < 0.05


def test_scores_on_the_training_rows_have_no_interval():
    result = pyport.train(table(60, 2), holdout=0)
    assert result.intervals.isna().all(axis=None)


def test_log_loss_has_no_interval_from_three_groups():
    frame = table(60, 2).assign(site=np.arange(60) // 20)
    result = pyport.compare(frame, "y", group="site", models="lda", repeats=3, metric="log-loss")
    assert result.curve[["low", "high"]].isna().all(axis=None)
    assert result.plot().axes


def test_the_baselines_log_loss_is_not_certain_where_the_classes_happen_to_be_even():
    curve = pyport.compare(table(100, 1), models="majority", metric="log-loss", sizes=[80]).curve
    # Fitted to 80 rows of evenly likely classes, it costs about 1 / (2 x 80) more than log 2.
    assert curve["high"].item() > np.log(2) + 1 / 160
