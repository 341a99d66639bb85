"""Verifying whole notebooks: each is experiment.R with some edits."""

import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import pyport
from pyport import example, notebook
from pyport.errors import InputError, RError
from pyport.schema import raw_table
from pyport.tables import ReadOptions
from tests.parity.edits import EDITS
from tests.support import assert_parity, edited

pytestmark = pytest.mark.live_r

EXPERIMENT = Path(__file__).with_name("experiment.R").read_text()
TOP, FUNCTIONS, EXPERIMENT_CELL = re.split(r"\n(?=sigmoid <-|tau\.max <-)", EXPERIMENT)
FIRST_LINE = "library(mvtnorm)"
STEEP = "function(w, X) plogis(2 * drop(w %*% rbind(1, t(X))))"
SCALE_TEST = "scale(test[1:2])"


def renamed(name, edits):
    return {f"{name} <- function": "mine <- function", f"<- {name}(": "<- mine(", **edits}


def test_every_stage_can_be_seen(verify_notebook):
    report = verify_notebook(EXPERIMENT)
    assert_parity(report)
    assert (report.not_checked, report.left_out, report.unfilled_rows) == ([], [], 0)


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_edits_that_fit_any_copy(verify_notebook, edit):
    edit.check(verify_notebook(edit.apply(edited(EXPERIMENT, {"5, 30, 5": "5, 20, 5"}))))


@pytest.mark.parametrize("blank", ["NA", "0"])
def test_it_counts_the_rows_that_were_never_filled(verify_notebook, blank):
    report = verify_notebook(f"{EXPERIMENT}Error[7:9, ] <- {blank}; quit()")
    assert_parity(report)
    assert report.unfilled_rows == 3


def test_what_follows_a_quit_is_listed_as_not_run(verify_notebook):
    report = verify_notebook(EXPERIMENT + "plot(Error)\nquit('no')\nError <- NULL")
    assert_parity(report)
    assert report.left_out == ["copy.R, line 61"]


def test_a_chunk_may_not_tolerate_an_error_in_the_loop(verify_notebook):
    code = edited(EXPERIMENT, {"  w <- logistic": "  stopifnot(n < 15)\n  w <- logistic"})
    report = verify_notebook(f"```{{r, error=TRUE}}\n{code}```", "a.Rmd")
    assert re.search("error at a.Rmd, line 55: n < 15 is not TRUE", report.unverified)


@pytest.mark.parametrize(
    ("edits", "settings"),
    [
        ({"tau.max <- 200": "tau.max <- 20"}, {"tau_max": 20}),
        ({"eta <- 0.01": "eta <- 0.5"}, {"eta": 0.5}),
        ({"c0, epsilon, eta, tau.max)\n": "c0, 2, eta, tau.max)\n"}, {"epsilon": 2}),
        ({FIRST_LINE: f"set.seed(1234); {FIRST_LINE}"}, {"seed": 1234}),
        (
            {
                FIRST_LINE: f"rm(list = ls(all.names = TRUE)); {FIRST_LINE}",
                "c1 <- -1": "c1 <- -1; set.seed(6)",
            },
            {"seed": 6},
        ),
        ({"c1 <- -1": "c1 <- -1; set.seed(3); runif(1); set.seed(4)"}, {"seed": 4}),
        ({"c1 <- -1": "c1 <- -1; RNGversion('3.5.0'); set.seed(2)"}, {"sample_kind": "rounding"}),
        ({"seq(5, 30, 5)": "seq(10, 50, 20)"}, {"sizes": [10, 30, 50]}),
        ({"seq(5, 30, 5)": "c(30, 10)"}, {"sizes": [30, 10]}),
        ({"c0 <- 1\nc1 <- -1": "c0 <- -1\nc1 <- 1"}, {"c0": -1, "c1": 1}),
        (renamed("logistic", {"eta <- 0.01": "eta <- 0.3"}), {"eta": 0.3}),
    ],
)
def test_other_settings_pass_and_are_reported(verify_notebook, edits, settings):
    report = verify_notebook(edited(EXPERIMENT, edits))
    assert_parity(report)
    assert {name: report.settings[name] for name in settings} == settings


@pytest.mark.parametrize(
    "edits",
    [
        {"eta * 0.999": "eta * decay", "c1 <- -1": "c1 <- -1; decay <- 0.999"},
        {"X <- as.matrix(train.data)": "X <- cbind(train.data$x1, train.data$x2)"},
        {"  w <- runif(3)": "  library(MASS)\n  w <- runif(3)"},
        {"epsilon, eta, tau.max)": "tau.max, epsilon, eta)"},
        {
            "for_c0 <- p0.hat *": "delayedAssign('for_c0', p0.hat *",
            "first), pooled)": "first), pooled))",
        },
        {"Error": "results"},
        {FIRST_LINE: f"install.packages('mvtnorm'); {FIRST_LINE}"},
        {
            "logistic(train.data[1:n, ]": "logistic(train.data",
            "(train.data)\n  targets": "(train.data[1:train.len, ])\n  targets",
        },
        {
            "logistic(train.data[1:n, ]": "logistic(2 * train.data[1:n, ]",
            "as.matrix(train.data)": "as.matrix(train.data) / 2",
        },
        {"tau.max) {": "tau.max, unused) {", "tau.max)\n": "tau.max, set.seed(9))\n"},
    ],
)
def test_the_same_experiment_written_otherwise_passes(verify_notebook, edits):
    report = verify_notebook(edited(EXPERIMENT, edits))
    assert_parity(report)
    assert report.not_checked == []


@pytest.mark.parametrize(
    ("edits", "stage", "update"),
    [
        ({"scale(train[1:2])": "train[1:2]", SCALE_TEST: "test[1:2]"}, "scaling", None),
        (
            {SCALE_TEST: "scale(test[1:2], colMeans(train[1:2]), sapply(train[1:2], sd))"},
            "scaling",
            None,
        ),
        ({"train.label <- ": "train <- train[sample(500), ]\ntrain.label <- "}, "scaling", None),
        ({"  w <- logistic": "  set.seed(1)\n  w <- logistic"}, "random stream", None),
        (
            {"tau.max) {": "tau.max, decay) {", "tau.max)\n": "tau.max, 0.9)\n", "0.999": "decay"},
            "weights",
            2,
        ),
        ({", tau.max)": ")", "0.999": "0.99"}, "weights", 2),
        (
            {"tau.max <- 200": f"tau.max <- 200; sigmoid <- compiler::cmpfun({STEEP})"},
            "weights",
            1,
        ),
        ({"pooled + p1.hat *": "pooled + 0.5 *"}, "covariances", None),
        ({"> 0.5": "> 0.9"}, "predictions", None),
        (renamed("logistic", {"0.999": "0.9"}), "error rates", None),
        (renamed("predict", {"> 0.5": "> 0.9"}), "error rates", None),
        (renamed("bayesian", {"for_c0 > for_c1": "for_c0 > 9 * for_c1"}), "error rates", None),
        ({"length(wrong))\n}": "length(wrong))\n}\nError[2, 3] <- 0"}, "error rates", None),
    ],
)
def test_another_experiment_fails_at_its_first_stage(verify_notebook, edits, stage, update):
    report = verify_notebook(edited(EXPERIMENT, edits))
    assert not report.passed
    assert (report.first_difference.stage, report.first_difference.update) == (stage, update)


def test_the_stages_that_could_not_be_seen_are_named(verify_notebook):
    report = verify_notebook(
        edited(EXPERIMENT, renamed("bayesian", {})), data=pyport.load_example()
    )
    assert_parity(report)
    assert report.not_checked == ["reading", "priors and means", "covariances", "densities"]


def test_calls_that_did_not_make_the_table_are_not_compared(verify_notebook):
    inline = (
        "predict(w, train.data, c0, c1)\n  wrong <- ifelse(sigmoid(w, test.data) > 0.5, c1, c0)"
    )
    report = verify_notebook(edited(EXPERIMENT, {"wrong <- predict(w, test.data, c0, c1)": inline}))
    assert_parity(report)
    assert report.not_checked == ["predictions"]


def test_a_setting_that_could_not_be_seen_is_named_and_can_be_given(verify_notebook):
    text = edited(EXPERIMENT, renamed("logistic", {"eta, tau.max)\n": "eta, 20)\n"}))
    assert re.search("could be seen .* --tau-max 200:", verify_notebook(text).unverified)
    assert_parity(verify_notebook(text, tau_max=20))


@pytest.mark.parametrize(
    ("edit", "message"),
    [("try", "too big$"), ("a size is dropped in main", "may have tried others")],
)
def test_a_loop_that_could_not_be_seen_must_still_be_whole(verify_notebook, edit, message):
    names = {"logistic": "fit", "bayesian": "gauss", "predict": "classify"}
    report = verify_notebook(edited(EDITS[edit].apply(EXPERIMENT), names))
    assert re.search(message, report.unverified)


def test_it_says_which_columns_it_took_by_position(verify_notebook):
    report = verify_notebook(EXPERIMENT + "names(Error) <- c('a', 'b', 'c')")
    assert_parity(report)
    assert "'b' was taken for the Bayesian errors, and 'c'" in report.remarks[-1]


def test_lines_that_the_port_skips_are_for_the_notebook_to_drop(verify_notebook, tmp_path):
    lines = example.TRAIN.read_text().splitlines()
    (tmp_path / "a.csv").write_text("\n".join([*lines[:2], "9,9,1", *lines[2:]]))
    data = raw_table(tmp_path / "a.csv", "train", ReadOptions(skip=[3])), example.TEST
    assert verify_notebook(EXPERIMENT, data=data).first_difference.stage == "scaling"
    report = verify_notebook(edited(EXPERIMENT, {'train.csv")': 'train.csv")[-2, ]'}), data=data)
    assert_parity(report)
    assert report.not_checked == ["reading"]
    assert "read.csv finds 501 rows, not 500" in report.remarks[-1]


def test_with_no_error_table_it_has_not_passed(verify_notebook):
    report = verify_notebook(EXPERIMENT + "rm(Error)")
    assert not report.passed
    assert "--functions-only" in report.unverified
    assert "error rates" in report.not_checked


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"eta": 0.5}, "--eta is 0.5, but the notebook uses 0.01"),
        ({"seed": 1}, "--seed is 1, but the notebook uses 9"),
        ({"sizes": [5]}, "--sizes is 5, but the notebook uses 5:30:5"),
        ({"c0": "-1"}, "--c0 is -1, but the notebook uses 1"),
    ],
)
def test_an_option_that_contradicts_the_notebook(verify_notebook, options, message):
    with pytest.raises(InputError, match=message):
        verify_notebook("set.seed(9)\n" + EXPERIMENT, **options)


def test_classes_that_the_data_lack_are_blamed_on_the_notebook(verify_notebook):
    with pytest.raises(InputError, match=r"the notebook's settings: .* c0 = 1 and c1 = 0"):
        verify_notebook(edited(EXPERIMENT, {"c1 <- -1": "c1 <- 0"}))


def test_options_that_agree_with_it_or_that_it_leaves_open(verify_notebook):
    report = verify_notebook(EXPERIMENT, seed=8, c0="1", tau_max=200, sizes=range(5, 31, 5))
    assert_parity(report)
    assert report.settings["seed"] == 8


def test_it_works_in_a_scratch_folder_with_the_data_under_both_names(
    verify_notebook, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    data = [Path("data/a.csv"), Path("b.csv")]
    Path("data").mkdir()
    for frame, path in zip(pyport.load_example(), data, strict=True):
        frame[["y", "x1", "x2"]].to_csv(path, index=False)
    Path("functions.R").write_text(FUNCTIONS)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    top = edited(TOP, {'"train.csv"': '"data/a.csv"', "[1:2]": "[2:3]"})
    writes = "for (name in c('b.csv', 'functions.R', 'out.csv')) write.csv(Error, name)"
    report = verify_notebook(f"{top}source('functions.R')\n{EXPERIMENT_CELL}{writes}", data=data)
    assert_parity(report)
    assert (report.not_checked, report.settings["label"]) == ([], "y")
    Path("copy.R").unlink()
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def jupyter(*sources, language="R"):
    cells = [{"cell_type": "code", "source": text.splitlines(keepends=True)} for text in sources]
    prose = {"cell_type": "markdown", "source": "not R at all"}
    return json.dumps(
        {"cells": [prose, *cells], "metadata": {"kernelspec": {"language": language}}}
    )


MARKDOWN = f"""---
title: "eval=FALSE"
---
Some prose.

```{{r load, fig.cap="eval=FALSE, says the caption"}}
{TOP}```

```{{r, eval=FALSE}}
stop("not to be run")
```

```{{r}}
#| eval: false
stop("not to be run")
```

```r
stop("only shown")
```

```{{r, error=TRUE}}
stop("tolerated")
```

The seed is `r set.seed(5)`.

```{{r}}
{FUNCTIONS}
{EXPERIMENT_CELL}```
"""
CELLS = [TOP, FUNCTIONS, "set.seed(5)\n" + EXPERIMENT_CELL]


@pytest.mark.parametrize(
    ("name", "text", "left_out"),
    [
        ("a.Rmd", MARKDOWN, []),
        ("a.qmd", MARKDOWN.replace("\n", "\r\n"), []),
        ("a.ipynb", jupyter(*CELLS), []),
        (
            "a.ipynb",
            jupyter("import os", *(f"\n%%R -w 500\n{cell}" for cell in CELLS), language="python"),
            ["1 cell in another language"],
        ),
    ],
    ids=["Rmd", "qmd", "R kernel", "Python kernel"],
)
def test_each_format(verify_notebook, name, text, left_out):
    report = verify_notebook(text, name)
    assert_parity(report)
    assert (report.settings["seed"], report.left_out, report.not_checked) == (5, left_out, [])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.R", edited(EXPERIMENT, {"sum(wrong)": "mean(d)"}), r"a\.R, line 57: .*'d' not found"),
        ("a.R", edited(EXPERIMENT, {"runif(3)": "runif(d)"}), r"a\.R, line 31: .*'d' not found"),
        (
            "a.Rmd",
            "Prose\n\n```{r}\nx <- 1\nlog('a')\n```",
            r"a\.Rmd, line 5: in log\(.*non-numeric",
        ),
        ("a.ipynb", jupyter("1", "\nstop('no')"), r"a\.ipynb, cell 3, line 2: no$"),
        ("a.Rmd", "```{r, eval=-1}\nf(1)\n```", "line 2: eval and error must be TRUE or FALSE"),
        ("a.R", "library(tidyverse)", "no package called .*\nAdd --r-package tidyverse"),
        ("a.R", "require(dplyr)\nmutate(1)", "(?s)R warned at a.R, line 1: .*--r-package dplyr"),
        ("a.R", "read.csv('other.csv')", "(?s)cannot open the connection.*No such file"),
    ],
    ids=["loop", "function", "chunk", "cell", "option", "library", "require", "file"],
)
def test_when_r_stops_it_says_why_and_where(verify_notebook, name, text, message):
    with pytest.raises(RError, match=message):
        verify_notebook(text, name)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ipynb", "{", "not a Jupyter notebook"),
        ("a.Rmd", "```{r, child='b.Rmd'}\n```", "line 1: .* by the option child"),
    ],
)
def test_a_file_that_cannot_be_run_as_its_owner_would(verify_notebook, name, text, message):
    with pytest.raises(InputError, match=message):
        verify_notebook(text, name)


def test_rs_warnings_are_shown_even_if_the_notebook_turns_them_off(verify_notebook):
    report = verify_notebook("options(warn = -1)\nas.integer('a')\n" + EXPERIMENT)
    assert report.warnings == ["at copy.R, line 2: NAs introduced by coercion"]


# For each of these, the first is the notebook's own, and the others may stand in its place.
CHOICES = [
    ["tau.max <- 200", "tau.max <- 2", "tau.max <- 37"],
    ["eta <- 0.01", "eta <- 0.4", "eta <- runif(1)"],
    ["epsilon <- 0.01", "epsilon <- 3"],
    ["c0 <- 1\nc1 <- -1", "c1 <- 1\nc0 <- -1", "c0 <- 1\nc1 <- -1\nset.seed(77)"],
    ["seq(5, 30, 5)", "c(20, 10)", "c(10, 10, 15)", "seq(6, 20, 2)"],
    ["0.999", "0.9", "0.9990001", "1"],
    ["runif(3)", "rnorm(3)", "runif(4)[-4]", "c(runif(1), runif(2))"],
    ["sample(train.len)", "sample.int(train.len)", "rev(sample(train.len))"],
    ["> 0.5", ">= 0.5", "> 0.6"],
    ["for_c0 > for_c1", "for_c0 >= for_c1", "for_c0 > 2 * for_c1"],
    [SCALE_TEST, "test[1:2]", "scale(test[2:1])"],
    ["sum(wrong) /", "sum(!wrong) /", "(sum(wrong) + (n == 10)) /"],
    [
        "  wrong <- ",
        "  runif(1)\n  wrong <- ",
        "  w <- -w\n  wrong <- ",
        "  eta <- eta / 2\n  wrong <- ",
    ],
    ["logistic", "fit"],
    ["bayesian", "gauss"],
    ["predict", "classify"],
]
ALTERNATIVES = [(choices[0], new) for choices in CHOICES for new in choices[1:]]


def test_verdicts_agree_with_plain_rscript(R, verify_notebook, tmp_path):
    """The notebook saves its own table and stream, when it is watched and when it is not."""
    saved = tmp_path / "saved.txt"
    save = "writeLines(sprintf('%a', c(runif(1), t(na.omit(Error)))), '{}')"
    for path in (example.TRAIN, example.TEST):
        shutil.copy(path, tmp_path)
    installation = R.server.installation
    rng = random.Random(1)
    verdicts = []
    for _ in range(12):
        edits = dict(rng.sample(ALTERNATIVES, 2))
        text = edited(EXPERIMENT, edits) + save.format(saved.as_posix())
        report = verify_notebook(text)
        watched = saved.read_text()
        saved.unlink()
        (tmp_path / "plain.R").write_text(f"set.seed(1)\n{text}")
        rscript = [installation.home / "bin" / "Rscript", "plain.R"]
        subprocess.run(rscript, cwd=tmp_path, env=installation.environment(tmp_path), check=True)
        assert saved.read_text() == watched, edits

        theirs = np.reshape([float.fromhex(word) for word in watched.split()[1:]], (-1, 3))
        ours = notebook.replay(example.TRAIN, example.TEST, **report.settings).errors.to_numpy()
        same_table = sorted(ours.tolist()) == sorted(theirs.tolist())
        assert (report.stages[-1].verdict == "identical") == same_table, edits
        assert same_table or not report.passed, edits
        verdicts.append(report.passed)
    assert min(verdicts.count(True), verdicts.count(False)) >= 3
