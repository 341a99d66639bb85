"""The port and r_reference against the unchanged notebook: `tox -e original`.

The notebook and these data sets are not part of the project, and are looked for in ../shared.
"""

import shutil
import subprocess

import numpy as np
import pytest

import pyport
from pyport import BayesianClassifier, example, notebook
from pyport.parity.pinned import pinned_home
from pyport.parity.session import R_REFERENCE
from tests.support import ROOT, assert_parity, assert_same, train_and_test, xy

SHARED = ROOT.parent / "shared"
NOTEBOOK = SHARED / "original" / "notebook.R"
NAMES = ["example", "pima", "synth", "sonar"]


def paths(name):
    if name == "example":
        return example.TRAIN, example.TEST
    return [SHARED / "data" / f"{name}_{part}.csv" for part in ("train", "test")]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("seed", "kind"), [(1, "rejection"), (2, "rounding")])
def test_the_port_equals_the_notebooks_functions(R, name, seed, kind):
    assert_parity(pyport.verify(*paths(name), seed, sample_kind=kind, notebook=NOTEBOOK, r_home=R))


@pytest.mark.parametrize("labels", [(-1, 1), (-1, 0), ("No", "Yes")])
@pytest.mark.parametrize("epsilon", [0.01, 0.3, 2.5])
def test_early_stops_and_tiny_classes(R, labels, epsilon):
    frames = train_and_test(40, 25, gap=8, labels=labels)
    options = {"sizes": [2, 3, 5, 40], "epsilon": epsilon, "notebook": NOTEBOOK}
    assert_parity(pyport.verify(*frames, r_home=R, **options))


@pytest.mark.parametrize("name", NAMES)
def test_r_reference_equals_the_notebooks_functions(R, name):
    data = notebook.replay(*map(pyport.read_table, paths(name)), sizes=[5]).data
    code = """
        run <- new_experiment(load_engine(readLines(path)), X, y, new, new_y, c0, c1, settings)
        stages_at(run, size, seeded_state(size, "rejection"))"""
    inputs = {
        "X": data.train.unscaled,
        "y": data.train.is_c0,
        "new": data.test.unscaled,
        "new_y": data.test.is_c0,
        "c0": data.c0,
        "c1": data.c1,
        "settings": {"eta": 0.01, "epsilon": 0.01, "tau_max": 1000},
    }
    for size in (2, 5, 27, 62, 126, 140):
        original, ours = (
            R(code, path=str(path), size=size, **inputs)
            for path in (NOTEBOOK, R_REFERENCE / "classifiers.R")
        )
        assert len(original) == 5
        for stage, values in original.items():
            assert_same(ours[stage], values)


def test_the_whole_script_on_the_example(tmp_path):
    for path in (example.TRAIN, example.TEST, NOTEBOOK):
        shutil.copy(path, tmp_path)
    script = "set.seed(1); source('notebook.R'); writeLines(sprintf('%.17g', as.matrix(Error)))"
    rscript = pinned_home("plotting") / "bin" / "Rscript"
    printed = subprocess.check_output([rscript, "--vanilla", "-e", script], cwd=tmp_path)
    errors = np.array([float(word) for word in printed.split()]).reshape(3, 100).T
    assert_same(notebook.replay(*pyport.load_example()).errors, errors)


@pytest.mark.parametrize("seed", range(2, 12))
def test_sonar_over_seeds_around_its_singular_sizes(R, seed):
    kind = ["rejection", "rounding"][seed % 2]
    assert_parity(
        pyport.verify(*paths("sonar"), seed, sizes=range(56, 67), sample_kind=kind, r_home=R)
    )


@pytest.mark.parametrize("covariance", ["shared", "per_class"])
@pytest.mark.parametrize("size", [40, 50, 60, 62, 80, 100, 120, 124, 130, 140])
def test_shrinkage_keeps_sonar_learnable(covariance, size):
    (X, y), test = (xy(pyport.read_table(path)) for path in paths("sonar"))
    samples = (np.random.default_rng(seed).permutation(140)[:size] for seed in range(20))
    model = BayesianClassifier(covariance=covariance)
    assert 1 - np.mean([model.fit(X[rows], y[rows]).score(*test) for rows in samples]) < 0.30


def test_the_articles_store_run():
    store = pyport.read_table(SHARED / "data" / "store.csv")
    options = {"classes": [0, 1], "categorical": ["time_of_day"], "holdout": 100}
    runs = [
        pyport.train(store, "user_action", "batch", seed=seed, **options) for seed in range(100)
    ]
    assert 0.955 < np.mean([run.holdout_accuracy for run in runs]) < 0.97

    kept = store[store["user_action"] < 2]
    p = runs[0].model.predict_proba(kept)[np.arange(398), kept["user_action"]]
    assert round(-2 * np.log(p).sum(), 2) == 145.31  # The deviance of R's glm.
