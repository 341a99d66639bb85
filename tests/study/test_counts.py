from itertools import product

import numpy as np
import pandas as pd
import pytest

import pyport
from pyport.errors import InputError
from tests.support import table

CELLS = product(["in", "out"], ["f", "m"], "ABC")
COUNTED = pd.DataFrame(CELLS, columns=["admit", "sex", "dept"]).assign(
    Freq=[50, 20, 0, 61, 33, 9, 12, 25, 40, 14, 30, 77]
)
ROWS = COUNTED.loc[COUNTED.index.repeat(COUNTED["Freq"])].drop(columns="Freq")
QUICK = {"models": ["lda"], "sizes": [100], "repeats": 3}


@pytest.mark.parametrize("function", [pyport.train, pyport.compare])
@pytest.mark.parametrize("drop", [[], ["dept"]])
def test_a_table_of_counts_stops(function, drop):
    with pytest.raises(InputError, match=r"--counts Freq .*--keep Freq"):
        function(COUNTED, "admit", drop=drop)


def test_keep_makes_the_counts_a_feature():
    assert "Freq" in pyport.train(COUNTED, "admit", keep="Freq").weights.index


def test_a_measured_count_is_a_feature():
    frame = table(60, 1).assign(count=np.arange(60) % 7)
    assert "count" in pyport.train(frame, "y").weights.index


def test_each_row_is_that_many_rows():
    counted = pyport.train(COUNTED, "admit", "logistic", counts="freq")
    written_out = pyport.train(ROWS, "admit", "logistic")
    assert counted.coefficients.equals(written_out.coefficients)
    assert counted.scores.equals(written_out.scores)
    curve = pyport.compare(COUNTED, "admit", test=COUNTED, counts="Freq", **QUICK).curve
    assert curve.equals(pyport.compare(ROWS, "admit", test=ROWS, **QUICK).curve)


def test_the_counts_are_not_the_default_label_and_predict_needs_none(pyport_command):
    COUNTED[["sex", "dept", "admit", "Freq"]].to_csv("a.csv", index=False)
    printed = pyport_command("train", "a.csv", "--counts", "Freq", "--save", "model.json").stdout
    assert "371 rows, 2 feature columns" in printed
    assert "Label 'admit'" in printed
    assert len(pyport.load_model("model.json").predict(ROWS)) == 371


@pytest.mark.parametrize(
    ("count", "message"),
    [
        (-1, "row 1 of the data is not a count"),
        (2.5, "row 1 of the data is not a count"),
        (np.nan, "row 1 of the data is not a count"),
        (0, "every count"),
        (1e300, "the limit is 20,000,000"),
    ],
)
def test_impossible_counts(count, message):
    with pytest.raises(InputError, match=message):
        pyport.train(COUNTED.assign(Freq=count), "admit", counts="Freq")


@pytest.mark.live_r
def test_the_admissions_equal_glm_with_weights(R):
    R("admissions <- as.data.frame(UCBAdmissions)")
    R("fit <- glm(Admit ~ Gender + Dept, binomial, admissions, Freq, epsilon = 1e-14)")
    R("fit <- update(fit, start = coef(fit))")  # glm's errors are from its last step but one.
    ours = pyport.train(R("admissions"), "Admit", "logistic", counts="Freq").coefficients
    np.testing.assert_allclose(ours.iloc[:, :3], R("coef(summary(fit))[, -3]"), rtol=1e-6)
