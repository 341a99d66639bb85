import json

import pytest

import pyport
from pyport.errors import InputError, RError
from pyport.parity.session import R_REFERENCE
from tests.support import EXACT, assert_parity, table, train_and_test

REFERENCE = (R_REFERENCE / "classifiers.R").read_text()


@pytest.fixture
def against(R, tmp_path):
    def run(code, name="copy.R"):
        (tmp_path / name).write_text(code)
        return pyport.verify(
            *train_and_test(20, 2), sizes=[7, 20], notebook=tmp_path / name, r_home=R
        )

    return run


def edited(old, new):
    assert old in REFERENCE
    return REFERENCE.replace(old, new)


def test_another_decay_shows_at_the_second_update(against):
    report = against(edited("0.999", "0.998"))
    first = report.first_difference
    assert (first.stage, first.size, first.update) == ("weights", 7, 2)
    assert 0 < abs(first.r - first.port) < 1e-4
    assert report.stage("random stream").verdict == "identical"


def test_a_late_change_at_a_later_size_is_traced(against):
    first = against(
        edited("0.999 * eta", "eta * (0.999 - (rows > 7 && eta < 0.006) / 10)")
    ).first_difference
    assert (first.size, first.update) == (
        20,
        513,
    )  # 0.01 * 0.999**511 is the first rate below 0.006.


@pytest.mark.parametrize(
    ("old", "new", "stage"),
    [
        ("sample.int(rows)", "seq_len(rows)", "random stream"),
        ("counts / nrow(X)", "c(0.5, 0.5)", "priors and means"),
        ("priors[k] * var", "var", "covariances"),
        ("mean, covariance)", "mean, covariance, log = TRUE)", "densities"),
        ("> 0.5", "> 0.6", "predictions"),
        ("/ length(test_labels)", "", "error rates"),
    ],
)
def test_each_stage_can_fail(against, old, new, stage):
    report = against(edited(old, new))
    assert not report.passed
    assert report.first_difference.stage == stage


def test_only_function_definitions_are_run(against):
    code = (
        "stop('ran')\ndata <- read.csv('absent.csv')\n"
        + REFERENCE[: REFERENCE.index("# Everything")]
    )
    cells = [
        {"cell_type": "markdown", "source": "not R at all"},
        {"cell_type": "code", "source": code.splitlines(keepends=True)},
    ]
    report = against(json.dumps({"cells": cells}), "copy.ipynb")
    assert_parity(report)
    exposed = ["reading", "scaling", "random stream", "weights", "predictions", "error rates"]
    assert [stage.name for stage in report.stages] == exposed


@pytest.mark.parametrize(
    ("code", "name", "error", "message"),
    [
        ("x <- 1", "copy.R", InputError, "neither logistic nor bayesian"),
        ("logistic <- function( {", "copy.R", RError, "unexpected"),
        ("logistic <- function(...) decay", "copy.R", RError, "at size 7.*'decay' not found"),
        ("logistic <- function(...) 1", "copy.R", RError, "1 values for the weights, not 3"),
        ("{", "copy.ipynb", InputError, "not a Jupyter notebook"),
    ],
)
def test_a_broken_copy(against, code, name, error, message):
    with pytest.raises(error, match=message):
        against(code, name)


def test_rs_reader_shows_in_the_first_row_alone(R, tmp_path):
    path = tmp_path / "long_digits.csv"
    table(10_000, 3).to_csv(path, index=False)
    report = pyport.verify(path, path, sizes=[20], tau_max=5, r_home=R)
    assert_parity(report)
    assert report.stages[0].verdict == "within rounding" or not EXACT


def test_a_singular_covariance_is_named_as_the_cause(R, tmp_path):
    copy = tmp_path / "copy.R"  # A nudge to the diagonal stands in for another BLAS.
    copy.write_text(edited("mean, covariance)", "mean, covariance + diag(1e-15, ncol(X)))"))
    report = pyport.verify(*[table(40, 6)] * 2, sizes=[6, 40], tau_max=2, notebook=copy, r_home=R)
    assert report.singular_sizes == report.differing_sizes == [6]
