"""Verifying functions, which pyport drives, and R's own reading of the files."""

from pathlib import Path

import numpy as np
import pytest

import pyport
from pyport import notebook, rbase
from pyport.errors import InputError, RError
from pyport.parity.r_side import R_REFERENCE
from tests.support import assert_parity, edited, table, train_and_test

pytestmark = pytest.mark.live_r

HERE = Path(__file__).parent
REFERENCE = (R_REFERENCE / "classifiers.R").read_text()
EXPERIMENT = (HERE / "experiment.R").read_text()
READER = [HERE.parent / "notebook" / "reader" / name for name in ("train.csv", "test.csv")]


@pytest.fixture
def against(verify_notebook):
    return lambda text, **options: verify_notebook(
        text, data=train_and_test(20, 2), sizes=[7, 20], **options
    )


def test_another_decay_shows_at_the_second_update(against):
    report = against(edited(REFERENCE, {"0.999": "0.998"}))
    first = report.first_difference
    assert (first.stage, first.size, first.update) == ("weights", 7, 2)
    assert 0 < abs(first.r - first.port) < 1e-4
    assert [stage.verdict for stage in report.stages if "random" in stage.name] == ["identical"]


def test_a_late_change_at_a_later_size_is_traced(against):
    late = {"0.999 * eta": "eta * (0.999 - (rows > 7 && eta < 0.006) / 10)"}
    first = against(edited(REFERENCE, late)).first_difference
    # 0.01 * 0.999**511 is the first rate below 0.006.
    assert (first.size, first.update) == (20, 513)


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
    report = against(edited(REFERENCE, {old: new}))
    assert not report.passed
    assert report.first_difference.stage == stage


@pytest.mark.parametrize(
    "edits",
    [
        {"eta * 0.999": "eta * decay", "library(mvtnorm)": "decay <- 0.999"},
        {"X <- as.matrix(train.data)": "X <- cbind(train.data$x1, train.data$x2)"},
        {"c0, epsilon, eta, tau.max) {": "tau.max, eta, epsilon, c0) {"},
        {"library(mvtnorm)": "library(absent); stop('ran')"},
    ],
)
def test_a_whole_notebooks_functions_on_other_data(against, edits):
    report = against(edited(EXPERIMENT, edits), functions_only=True, eta=0.2)
    assert_parity(report)
    assert report.not_checked == ["reading", "priors and means", "covariances", "densities"]
    assert report.left_out[-1] == "copy.R, lines 46 to 58"


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("x <- 1", InputError, "neither logistic nor bayesian"),
        ("\nlogistic <- function( {", RError, r"at copy\.R:2:23: unexpected"),
        ("\nlogistic <- function(...) {\n decay\n}", RError, "line 3: .*'decay' not found"),
    ],
)
def test_a_broken_copy(against, code, error, message):
    with pytest.raises(error, match=message):
        against(code)


def test_a_singular_covariance_is_named_as_the_cause(verify_notebook):
    # A nudge to the diagonal stands in for another BLAS.
    nudged = edited(REFERENCE, {"mean, covariance)": "mean, covariance + diag(1e-15, ncol(X)))"})
    report = verify_notebook(nudged, data=[table(40, 6)] * 2, sizes=[6, 40], tau_max=2)
    assert report.singular_sizes == report.differing_sizes == [6]


def test_files_on_which_one_ulp_in_reading_decides_the_errors(R):
    report = pyport.verify(*READER, sizes=range(5, 31, 5), session=R)
    assert_parity(report)
    assert report.not_checked == []


def test_r_goes_on_from_its_own_numbers(R, monkeypatch):
    read_as_r = rbase.as_numeric

    def misread(texts):
        numbers = read_as_r(texts)
        return np.where(numbers % 1 == 0, numbers, np.nextafter(numbers, 0))

    monkeypatch.setattr(rbase, "as_numeric", misread)
    report = pyport.verify(*READER, sizes=range(5, 31, 5), session=R)
    assert [stage.verdict for stage in report.stages[:2]] == ["within rounding"] * 2
    assert not report.passed


@pytest.mark.parametrize(
    "form",
    [
        {"index": False},
        {"sep": ";", "decimal": ","},
        {"sep": "\t", "index": False, "encoding": "utf-16"},
        {"sep": " ", "index": False, "encoding": "utf-8-sig"},
        {"index": False, "header": False},
    ],
    ids=str,
)
def test_r_reads_the_files_itself(R, tmp_path, form):
    table(3000, 3, labels=("né", "sí")).to_csv(tmp_path / "a.csv", **form)
    report = pyport.verify(tmp_path / "a.csv", tmp_path / "a.csv", sizes=[20], session=R)
    assert_parity(report)
    assert report.not_checked == []


def test_logical_labels_meet_the_stop_test_as_one(R, tmp_path):
    paths = tmp_path / "train.csv", tmp_path / "test.csv"
    for frame, path in zip(
        train_and_test(20, 2, gap=3, labels=("FALSE", "TRUE")), paths, strict=True
    ):
        frame.to_csv(path, index=False)
    report = pyport.verify(*paths, epsilon=2, sizes=[5], session=R)
    assert_parity(report)
    assert report.settings["c0"] is True
    early, late = (notebook.replay(*paths, epsilon=e, sizes=[5]).weights for e in (2, 0))
    assert not early.equals(late)


def test_spellings_that_r_keeps_apart_are_a_difference(R, tmp_path):
    frame = table(20, 2, labels=("no", "yes"))
    frame.loc[5, "y"] = "Yes"
    frame.to_csv(tmp_path / "a.csv", index=False)
    first = pyport.verify(*[tmp_path / "a.csv"] * 2, sizes=[20], session=R).first_difference
    assert (first.stage, first.row) == ("reading", 6)


def test_reading_is_not_checked_where_read_csv_cannot_do_it(R, tmp_path):
    frame = table(20, 2)
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    frame.assign(x1=[f"{i}%" for i in range(20)]).to_csv(tmp_path / "a.csv", index=False)
    for name, cause in (("a.xlsx", "a spreadsheet"), ("a.csv", "numbers for text")):
        report = pyport.verify(tmp_path / name, tmp_path / name, sizes=[20], session=R)
        assert_parity(report)
        assert report.not_checked == ["reading"]
        assert cause in report.remarks[-1]
