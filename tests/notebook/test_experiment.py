"""The whole replay against R."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

import pyport
from pyport import notebook
from pyport.errors import InputError
from tests.notebook.reference import assert_replay_equals_r, source_experiment
from tests.support import train_and_test


@dataclass
class Scenario:
    signs: list[int]  # 1 for each training row of class c0, and -1 for c1.
    features: int
    gap: float
    sizes: list[int]
    defect: str | None = None  # One that the run must show.
    options: dict = field(default_factory=dict)


SCENARIOS = {
    "defaults": Scenario([1, -1, -1, 1, 1] * 8, 2, 1, [3, 5, 27, 40]),
    "rounding": Scenario([1, -1] * 10, 1, 1, [1, 2, 20], None, {"sample_kind": "rounding"}),
    "sorted": Scenario(
        [1] * 8 + [-1] * 8, 2, 1, [2, 8, 9, 16], "missing class", {"c0": "Yes", "c1": "No"}
    ),
    "singular": Scenario(
        [1, -1] * 10, 12, 1, [6, 13, 14, 15, 20], "singular covariance", {"tau_max": 50}
    ),
    "underflow": Scenario([1, -1, 1] * 4, 3, 60, [6, 12], "underflow", {"tau_max": 20}),
    "early stop": Scenario([1, -1] * 6, 4, 3, [4, 12], None, {"eta": 0.9, "epsilon": 0.05}),
    "inverted": Scenario(
        [1, -1] * 5,
        2,
        2,
        [4, 10],
        "inverted stop test",
        {"c0": 0, "c1": 1, "eta": 0.5, "epsilon": 3},
    ),
}


# Gaussian classes for signs of 1 and -1, labelled c0 and c1, to three decimals.
BLOBS = """
direction <- seq(1, 0.5, length.out = features)
noise <- matrix(rnorm(length(signs) * features), ncol = features)
data.frame(round(noise + gap * outer(signs, direction), 3), y = ifelse(signs == 1, c0, c1))
"""


@pytest.fixture
def check(R):
    source_experiment(R)
    return lambda train, test, **options: assert_replay_equals_r(R, train, test, **options)


@pytest.mark.parametrize(("seed", "name"), list(enumerate(SCENARIOS, 1)))
def test_scenarios(R, check, seed, name):
    scenario = SCENARIOS[name]
    options = {"c0": 1, "c1": -1, "seed": seed, "sizes": scenario.sizes} | scenario.options
    R.set_seed(seed + 1000)
    train, test = (
        R(
            BLOBS,
            signs=np.array(signs),
            features=scenario.features,
            gap=scenario.gap,
            c0=options["c0"],
            c1=options["c1"],
        )
        for signs in (scenario.signs, [1, -1] * 4)
    )
    result = check(train, test, **options)

    if scenario.defect is not None:
        assert scenario.defect in [remark.defect for remark in result.remarks]
    if name == "early stop":
        assert notebook.replay(train, test, **options, tau_max=2000).weights.equals(result.weights)


@pytest.mark.live_r
def test_the_example_at_the_notebooks_settings(check):
    assert len(check(*pyport.load_example()).errors) == 100


@pytest.mark.parametrize("name", ["pima", "synth"])
@pytest.mark.parametrize("kind", ["rejection", "rounding"])
@pytest.mark.parametrize("seed", [-5, 2**31 - 1])
def test_ripleys_data(check, datasets, name, kind, seed):
    check(*datasets[name], seed=seed, sample_kind=kind, sizes=[1, 2, 5, 9, 125, 126, 127, 200])


@pytest.mark.live_r
@pytest.mark.parametrize("features", [1, 65, 130, 200])
def test_any_number_of_features(check, features):
    sizes = [3, features + 1, features + 2, features + 3, 2 * features + 20]
    check(*train_and_test(sizes[-1], features, gap=0.3), sizes=sizes, tau_max=60)


@pytest.mark.parametrize(
    "options",
    [{"eta": 0}, {"epsilon": 0}, {"epsilon": 4}, {"tau_max": 1}, {"tau_max": 2500}, {"c0": -1}],
    ids=str,
)
def test_other_settings(check, options):
    train, test = train_and_test(12, 2)
    check(train, test[:6], sizes=[5, 12], **options)


@pytest.mark.live_r
@pytest.mark.parametrize(
    "labels", [(-1, 1), (0, 1), (-1, 0), ("No", "Yes"), (False, True), ("0", "1")], ids=str
)
@pytest.mark.parametrize("epsilon", [0.01, 2.5])
def test_the_stop_test_with_any_labels(check, labels, epsilon):
    check(*train_and_test(20, 25, gap=8, labels=labels), sizes=[3, 5, 20], epsilon=epsilon)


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


def test_a_steps_streams_are_its_own():
    steps = []
    notebook.replay(*train_and_test(10, 2), 7, on_step=steps.append)
    first, second = steps
    assert first.stream_before == pyport.rbase.RandomStream(7) != first.stream_after
    assert first.stream_after == second.stream_before
    first.stream_after.runif(1)
    assert first.stream_after != second.stream_before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on_step": 1}, "on_step must be a function"),
        ({"sizes": 5}, "sizes must be a list"),
        ({"sizes": []}, "sizes is empty"),
        ({"sizes": [2.5]}, "each size must be a whole number"),
        ({"eta": -1}, "eta must be at least 0"),
        ({"c0": [1, 2]}, "c0 must be one label"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(InputError, match=message):
        notebook.replay(*train_and_test(10, 2), **options)
