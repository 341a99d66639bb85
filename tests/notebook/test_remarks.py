import numpy as np
import pytest

import pyport
from pyport import notebook
from tests.support import table, train_and_test


def touched(*frames, **options):
    return {remark.defect: remark.sizes for remark in notebook.replay(*frames, **options).remarks}


def test_a_sound_run_has_none():
    assert touched(*pyport.load_example()) == {}


def test_a_missing_class(datasets):
    result = notebook.replay(*datasets["synth"])
    [remark] = result.remarks
    assert str(remark).startswith("Missing class at sizes 5-125: ")
    assert result.errors["Bayesian"].isna().tolist() == [True] * 25 + [False] * 25


def test_a_singular_covariance_even_if_chol_passes():
    train, test = train_and_test(30, 10)
    assert touched(train, test, sizes=range(4, 30))["singular covariance"] == tuple(range(4, 12))
    summed = [frame.assign(x1=frame["x2"] + frame["x3"]) for frame in (train, test)]
    assert touched(*summed, sizes=range(20, 30))["singular covariance"] == tuple(range(20, 30))


def test_underflow():
    train, test = train_and_test(40, 2, gap=200)
    test.loc[0, "x1"] = 100
    assert touched(train, test, sizes=[40])["underflow"] == (40,)


def test_an_inverted_stop_test_only_where_it_changed_the_run():
    def sizes(labels, gap):
        frames = train_and_test(20, 25, gap=gap, labels=labels)
        return touched(*frames, sizes=[10], epsilon=0.3).get("inverted stop test")

    assert sizes(("No", "Yes"), gap=8) == (10,)
    assert sizes((-1, 1), gap=8) is None
    assert sizes(("No", "Yes"), gap=0) is None


def test_a_lopsided_test_set():
    train, test = table(200, 2, gap=3), table(400, 2, seed=1, gap=3)
    lopsided = test[(test["y"] == 1) | (test.index < 40)]
    assert touched(train, lopsided, sizes=[100, 200]) == {"test-set scaling": (100, 200)}


@pytest.mark.parametrize("seed", range(3))
def test_scaling_is_remarked_at_the_sizes_where_either_error_moves(seed):
    train, test = table(120, 4, seed=seed, gap=2), table(300, 4, seed=seed + 10, gap=2)
    for frame in (train, test):
        frame["x2"] += 2 * frame["x1"]
    test["x3"] += 0.6
    steps = []
    result = notebook.replay(train, test, sizes=range(12, 121, 3), on_step=steps.append)
    data = result.data
    X = data.train.unscaled
    as_trained = np.ascontiguousarray((data.test.unscaled - X.mean(0)) / X.std(0, ddof=1))

    def rows_moved(step):
        logistic = notebook.predict(step.weights, as_trained, True, False)
        bayesian = step.gaussians.classify(as_trained).predicts_c0
        pairs = [(logistic, step.logistic_error), (bayesian, step.bayesian_error)]
        return max(abs((c0 != data.test.is_c0).sum() - round(300 * error)) for c0, error in pairs)

    expected = tuple(step.size for step in steps if rows_moved(step) >= 6)
    assert 0 < len(expected) < len(steps)
    assert {one.defect: one.sizes for one in result.remarks} == {"test-set scaling": expected}


def test_a_scaling_that_moves_no_row_across_a_boundary_is_not_remarked():
    train, test = table(200, 2, gap=6), table(200, 2, seed=1, gap=6)
    centre = train[["x1", "x2"]].mean()
    test[["x1", "x2"]] = centre + 200 * (test[["x1", "x2"]] - centre)  # Its densities underflow.
    assert touched(train, test, sizes=[200]) == {}
