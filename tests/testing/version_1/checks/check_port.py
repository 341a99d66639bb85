import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pyport import rbase
from pyport.errors import RError, RWarning
from pyport.testing import NamedArray, RList, assert_same

POINTS = Path(__file__).parent / "data" / "points.csv"
X = [0.3, 1.7, 2.2, 9.1]


def test_source_seed_and_stream(R):
    R.source("../R/model.R")
    rng = R.set_seed(7)
    ours = [2 * rbase.mean(rng.sample(X, 3, replace=True)) for _ in range(4)]
    assert_same(ours, R("boot(x, B)", x=X, B=4))
    assert_same(rng, R.stream)
    R.stream = rbase.RandomStream(3)
    assert_same(rbase.RandomStream(3).runif(2), R("runif(2)"))


def test_the_old_sampler(R):
    rng = R.set_seed(1, "rounding")
    assert_same(rng.sample(10), R("sample(10)"))


def test_trace(R):
    R.source("../R/model.R")
    calls = R.trace("resample", "boot(x, 2)", x=X)
    assert [call.arguments["size"] for call in calls] == [3, 3]
    assert_same(X, calls[0].arguments["x"])


def test_files_and_paths(R):
    assert_same(pd.read_csv(POINTS), R("read.csv('data/points.csv')"))
    assert R("sum(read.csv(path)$x)", path=POINTS) == 9
    assert R("file.exists(path)", path=POINTS.with_name("absent.csv")) is False


@pytest.mark.parametrize(
    "value",
    [
        pd.DataFrame({"x": [0.5, np.nan], "n": [1, 2], "f": pd.Categorical(["a", "b"])}),
        pd.DataFrame({"x": [0.5, 1.5], "text": ["é", "b"]}, index=["p", "q"]),
        pd.Series([1.0, 2.0], index=["a", "b"]),
        pd.array([1, None], dtype="Int64"),
        np.arange(6.0).reshape(2, 3),
        NamedArray(np.eye(2), [["a", "b"], ["c", "d"]]),
        {"a": 1, "b": RList([True, "x"])},
        datetime.date(2020, 2, 29),
        pd.Timestamp("2020-02-29 12:30", tz="Europe/Paris"),
    ],
    ids=["frame", "rows", "named", "missing", "matrix", "dimnames", "list", "date", "time"],
)
def test_values_go_there_and_back(R, value):
    assert_same(value, R("x", x=value))


def test_results_with_further_attributes(R):
    assert_same([-1.0, 0.0, 1.0], np.asarray(R("scale(x)", x=[1.0, 2.0, 3.0]))[:, 0])
    assert_same([1.0, 3.0], R("structure(c(1, 3), unit = 'cm')"))
    assert_same([2, 1], np.asarray(R("table(c('a', 'a', 'b'))")))
    assert R("list(found = regexpr('b', 'abc'))")["found"] == 2
    assert R("na.omit(data.frame(x = c(1, NA, 3)))").shape == (2, 1)


def test_results_that_stay_in_r(R):
    R("fit <- lm(y ~ x, list(x = 1:3, y = c(2, 4, 7)))")
    R("invisible(fit)")
    R("invisible(sum)")
    R("invisible(1i)")
    assert_same(2.5, R("coef(fit)[['x']]"), rtol=1e-12)


def test_errors_warnings_and_output(R, capsys):
    with pytest.raises(RError, match="on purpose"):
        R("cat('said'); message('noted'); stop('on purpose')")
    assert capsys.readouterr().out == "said"
    with pytest.warns(RWarning, match="NaNs produced"):
        assert np.isnan(R("sqrt(-1)"))


def test_a_package(R):
    assert_same(1 / (2 * np.pi), R("mvtnorm::dmvnorm(c(0, 0))"), rtol=1e-12)


def test_results_go_back_without_further_attributes(R):
    assert_same([4.0, 2.0], np.asarray(R("x * 2", x=R("table(c(1, 1, 2))"))))
    assert R("nrow(x)", x=R("structure(data.frame(a = 1), home = new.env())")) == 1


def test_a_trace_with_an_unused_default(R):
    R("f <- function(x, fallback = 0) if (is.na(x)) fallback else x")
    assert [call.value for call in R.trace("f", "f(1.5); f(NA)")] == [1.5, 0]
