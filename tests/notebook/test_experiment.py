"""The whole replay against live R, through `verify`."""

import pandas as pd
import pytest

import pyport
from pyport import notebook
from tests.support import assert_parity, train_and_test


@pytest.fixture
def check(R):
    def run(train, test, **options):
        report = pyport.verify(train, test, r_home=R, **options)
        assert len(report.stages) == 9
        assert_parity(report)

    return run


def test_the_example_at_the_notebooks_settings(check):
    check(*pyport.load_example())


@pytest.mark.parametrize("name", ["pima", "synth"])
@pytest.mark.parametrize("kind", ["rejection", "rounding"])
@pytest.mark.parametrize("seed", [1, -5, 31, 2**31 - 1])
def test_ripleys_data(check, datasets, name, kind, seed):
    check(*datasets[name], seed=seed, sample_kind=kind, sizes=[1, 2, 5, 9, 125, 126, 127, 200])


@pytest.mark.parametrize("features", [1, 65, 130, 200])
def test_any_number_of_features(check, features):
    sizes = [3, features + 1, features + 2, features + 3, 2 * features + 20]
    check(*train_and_test(sizes[-1], features, gap=0.3), sizes=sizes, tau_max=60)


@pytest.mark.parametrize(
    "options",
    [
        {"eta": 0.5},
        {"eta": 0},
        {"epsilon": 0},
        {"epsilon": 4},
        {"tau_max": 1},
        {"tau_max": 2500},
        {"c0": -1},
    ],
    ids=str,
)
def test_other_settings(check, options):
    check(*train_and_test(30, 2), sizes=[5, 12, 30], **options)


@pytest.mark.parametrize(
    "labels", [(-1, 1), (0, 1), (-1, 0), ("No", "Yes"), (False, True), ("0", "1")]
)
def test_runs_that_stop_early(check, labels):
    frames = train_and_test(20, 25, gap=8, labels=labels)
    check(*frames, sizes=[3, 5, 20], epsilon=0.01)
    check(*frames, sizes=[3, 5, 20], epsilon=2.5)


def test_that_they_do_stop_early():
    frames = train_and_test(20, 25, gap=8)
    short, long = (
        notebook.replay(*frames, sizes=[5], epsilon=0.1, tau_max=n) for n in (1000, 2000)
    )
    assert short.weights.equals(long.weights)


def test_the_result_and_its_inputs():
    train, test = train_and_test(23, 2)
    originals = train.copy(), test.copy()
    result = notebook.replay(train, test)
    assert result.errors.columns.tolist() == ["Train.len", "Bayesian", "Logistic Regression"]
    assert result.errors["Train.len"].tolist() == result.weights.index.tolist() == [5, 10, 15, 20]
    assert result.weights.columns.tolist() == ["(Intercept)", "x1", "x2"]
    for frame, original in zip((train, test), originals, strict=True):
        pd.testing.assert_frame_equal(frame, original)
    assert notebook.replay(train.to_numpy(), test.to_numpy().tolist()).errors.equals(result.errors)
    assert notebook.replay(train[:3], test).errors["Train.len"].tolist() == [3]
