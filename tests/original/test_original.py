"""The port and r_reference against the unchanged notebook: `tox -e original`.

The notebook and these data sets are not part of the project, and are looked for in ../shared.
"""

import numpy as np
import pytest

import pyport
from pyport import BayesianClassifier, example
from pyport.parity.verification import NOTEBOOK_PACKAGES
from pyport.testing import RSession
from tests.parity.edits import EDITS
from tests.support import ROOT, assert_parity, edited, train_and_test, xy

pytestmark = pytest.mark.live_r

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
    options = {"sample_kind": kind, "notebook": NOTEBOOK, "functions_only": True}
    assert_parity(pyport.verify(*paths(name), seed, session=R, **options))


@pytest.mark.parametrize("labels", [(-1, 1), (-1, 0), ("No", "Yes")])
@pytest.mark.parametrize("epsilon", [0.01, 0.3, 2.5])
def test_early_stops_and_tiny_classes(R, labels, epsilon):
    frames = train_and_test(40, 25, gap=8, labels=labels)
    options = {"sizes": [2, 3, 5, 40], "epsilon": epsilon, "notebook": NOTEBOOK}
    assert_parity(pyport.verify(*frames, session=R, functions_only=True, **options))


@pytest.fixture(scope="module")
def plotting_r():
    with RSession(packages=NOTEBOOK_PACKAGES) as session:
        yield session


def test_the_whole_notebook_on_the_example(plotting_r):
    report = pyport.verify(*paths("example"), notebook=NOTEBOOK, session=plotting_r)
    assert_parity(report)
    assert report.not_checked == []


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_edits_that_fit_any_copy(plotting_r, tmp_path, edit):
    shortened = edited(NOTEBOOK.read_text(), {"5,500,5": "5,20,5", "max <- 1000": "max <- 200"})
    (tmp_path / "copy.R").write_text(edit.apply(shortened))
    edit.check(pyport.verify(*paths("example"), notebook=tmp_path / "copy.R", session=plotting_r))


STEEP = "function(w, x) plogis(2 * w %*% t(cbind(1, x)))"
ARGUMENTS = "c0, epsilon, eta, tau.max)"


@pytest.mark.parametrize(
    ("edits", "stage"),
    [
        ({"tau.max <- 1000": "tau.max <- 20"}, None),
        ({"eta <- 0.01": "eta <- 0.5"}, None),
        ({"library(mvtnorm)": "set.seed(1234); library(mvtnorm)"}, None),
        ({"seq(5,30,5)": "seq(10,40,10)"}, None),
        ({"c0=1\nc1=-1": "c0=-1\nc1=1"}, None),
        ({"* 0.999": "* decay", "c0=1": "decay <- 0.999; c0=1"}, None),
        ({"as.matrix(train.data)": "cbind(train.data$x1, train.data$x2)"}, None),
        ({"tau <- 1 ": "library(MASS); tau <- 1 "}, None),
        ({ARGUMENTS: "tau.max, eta, c0, epsilon)"}, None),
        ({"scale(": "("}, "scaling"),
        (
            {"scale(test.data)": "scale(test.data, colMeans(train[1:2]), sapply(train[1:2], sd))"},
            "scaling",
        ),
        ({"train.data = ": "train = train[sample(500), ]; train.data = "}, "scaling"),
        (
            {"tau.max){": "tau.max, decay){", "tau.max)  ": "tau.max, 0.9)", "0.999": "decay"},
            "weights",
        ),
        ({"logistic <-": "fit <-", "= logistic(": "= fit(", "0.999": "0.9"}, "error rates"),
        ({"\npredict <-": "\nlabel <-", "= predict(": "= label(", ">0.5": ">0.9"}, "error rates"),
        ({"bayesian <-": "gda <-", "= bayesian(": "= gda(", ") > p1": ") < p1"}, "error rates"),
        (
            {"c0=1": f"sigmoid <- compiler::cmpfun({STEEP}); c0=1"},
            "weights",
        ),
    ],
)
def test_edited_copies_pass_or_fail_at_their_stage(plotting_r, tmp_path, edits, stage):
    shortened = edited(NOTEBOOK.read_text(), {"seq(5,500,5)": "seq(5,30,5)"})
    (tmp_path / "copy.R").write_text(edited(shortened, edits))
    report = pyport.verify(*paths("example"), notebook=tmp_path / "copy.R", session=plotting_r)
    if stage is None:
        assert_parity(report)
    else:
        assert report.first_difference.stage == stage


@pytest.mark.parametrize("seed", range(2, 12))
def test_sonar_over_seeds_around_its_singular_sizes(R, seed):
    kind = ["rejection", "rounding"][seed % 2]
    assert_parity(
        pyport.verify(*paths("sonar"), seed, sizes=range(56, 67), sample_kind=kind, session=R)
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
