import numpy as np
import pandas as pd
import pytest

import pyport
from tests.support import table


def test_train_shows_counts_scores_mistakes_and_the_saved_model():
    frame = table(100, 1, labels=("no", "yes", "no", "no"), gap=0).assign(arm=list("aabbb") * 20)
    result = pyport.train(frame, "y", "logistic")
    words = " ".join(repr(result).split())
    assert "75 of 'no' (75.0%), 25 of 'yes' (25.0%). The positive class is 'yes'." in words
    assert "0.250 AUC" in words  # The baseline's error ends its line.
    assert "true \\ predicted no yes right no 15 0 100.0% yes 5 0 0.0%" in words
    assert f"arm=b {result.coefficients.loc['arm=b', 'estimate']:.4g}" in words
    assert "Reference levels: 'arm=a'." in words


@pytest.mark.parametrize("function", [pyport.train, pyport.compare])
def test_a_printed_result_leads_with_what_was_left_out(function):
    frame = table(90, 1, labels=("low", "N/A", "high")).assign(id=range(90))
    result = function(frame, "y")
    assert str(result).splitlines()[:3] == [
        "Left out 30 of 90 rows of the data: the label 'y' is empty, NA, N/A or the like.",
        "Left out 'id': identifiers of rows or subjects.",
        "",
    ]
    assert str(result).endswith(result.summary)


def test_the_columns_of_categories_share_a_line():
    frame = table(60, 1).assign(arm=list("abc") * 20, site=list("pqrst") * 12)
    result = pyport.train(frame, "y")
    assert result.remarks == []
    assert str(result).startswith("60 rows, 3 feature columns. Categories are in 'arm', 'site'.\n")


def test_compare_shows_the_baseline_though_it_was_not_asked_for():
    result = pyport.compare(table(60, 2), models="lda", sizes=[30], repeats=3)
    assert "(majority) 0.500 0.500 0.693" in " ".join(repr(result).split())


@pytest.mark.parametrize("model", ["lda", "naive-bayes", "logistic"])
def test_of_many_features_those_that_count_are_shown(model):
    frame = table(60, 500, gap=0)
    frame["x77"] = 1e6 * (frame["x77"] + 3 * frame["y"])
    lines = str(pyport.train(frame, model=model)).splitlines()
    assert len(lines) < 45
    assert next(line for line in lines if line.startswith("x")).startswith("x77 ")


def test_a_hundred_classes_fit_on_a_screen():
    labels = np.arange(1000) % 100
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(labels), "y": labels})
    lines = str(pyport.train(frame)).splitlines()
    assert len(lines) < 40
    assert max(map(len, lines)) <= 100
    assert "The most common mistakes:" in lines


def test_a_wide_table_carries_on_below():
    models = {f"a model with a long name, number {number}": "lda" for number in range(5)}
    text = str(pyport.compare(table(60, 2), models=models, sizes=[10, 30], repeats=2))
    headings = [line for line in text.splitlines() if line.startswith("rows ")]
    assert [line.count("number") for line in headings] == [2, 2, 1]
    assert text.count("\n30 ") == 3
