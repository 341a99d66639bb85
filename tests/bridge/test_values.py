"""Values cross both ways with their names and types, to the bit."""

import datetime

import numpy as np
import pandas as pd
import pytest

from pyport.errors import ConversionError
from pyport.testing import NamedArray, RList

R_VALUES = [
    "NULL",
    "c(0.1, -0, 5e-324, .Machine$double.xmax, Inf, -Inf, NaN, NA)",
    "NA_real_",
    "NA",
    "c(3L, NA, -.Machine$integer.max)",
    "c(TRUE, NA, FALSE)",
    "c('a', NA, 'NA', '', '\\u00e9\\u640f\\U1F600')",
    "numeric()",
    "integer()",
    "logical()",
    "character()",
    "c(a = 1, b = 2, a = 3)",
    "c(a = 'x')",
    "matrix(1:6, 2)",
    "matrix(0.5)",
    "matrix(numeric(), 0, 3)",
    "matrix(c(1L, NA, 3L, 4L), 2)",
    "matrix(c(TRUE, NA), 1)",
    "matrix(letters[1:4], 2)",
    "matrix(1:4 / 3, 2, dimnames = list(NULL, c('a', 'b')))",
    "array(1:8, c(2, 2, 2), list(x = c('a', 'b'), NULL, z = c('c', 'd')))",
    "list()",
    "list(1, 2)",
    "list(a = 1, 2, 3)",
    "list(a = 1, a = 2)",
    "list(a = NULL, b = list(c = 'd', e = list(1L, NULL)))",
    "factor(c('01', '1', NA), c('1', '01', 'unused'))",
    "factor('a')",
    "ordered(c('low', 'high'), c('low', 'high'))",
    "as.Date(c('1969-12-31', NA, '2027-01-02'))",
    "as.Date('1500-03-01')",
    "as.POSIXct(c('2024-03-31 12:00:00.25', NA), tz = 'Europe/Paris')",
    "as.POSIXct('2024-01-01', tz = 'UTC')",
    "data.frame(x = c(0.5, NA), n = c(NA, 2L), ok = c(TRUE, NA), text = c(NA, 'b'),"
    " f = factor(c('01', '1')), day = as.Date(c('2020-02-29', NA)))",
    "data.frame(x = 1:2, row.names = c('a', 'b'))",
    "data.frame(x = 1:5)[c(4, 2), , drop = FALSE]",
    "data.frame(x = numeric(), text = character())",
    "data.frame(x = 1, x = 2, check.names = FALSE)",
]


@pytest.mark.parametrize("code", R_VALUES, ids=range(len(R_VALUES)))
def test_rs_value_goes_back_identical(R, code):
    assert R(f"identical(x, {code}, num.eq = FALSE)", x=R(code)) is True


@pytest.mark.parametrize(
    ("value", "code"),
    [
        (1, "1L"),
        (2**31, "2^31"),
        (np.array([-(2**31), 1]), "c(-2^31, 1)"),
        (np.float32(0.5), "0.5"),
        (True, "TRUE"),
        ([1, 2.5], "c(1, 2.5)"),
        ([1, None], "c(1L, NA)"),
        (range(3), "0:2"),
        (("a", None), "c('a', NA)"),
        ([1, "a"], "list(1L, 'a')"),
        ([[1, 2], [3]], "list(1:2, 3L)"),
        (np.array(["a", "b"]), "c('a', 'b')"),
        (np.arange(6.0).reshape(2, 3), "rbind(c(0, 1, 2), c(3, 4, 5))"),
        (np.arange(6.0)[::2], "c(0, 2, 4)"),
        (np.array([1.5], ">f8"), "1.5"),
        (pd.Series([0.5, None], dtype="Float64"), "c(0.5, NA)"),
        (pd.Series([1, 2], [7, 8]), "1:2"),
        (datetime.date(2027, 1, 2), "as.Date('2027-01-02')"),
        (pd.Categorical([2, 1]), "factor(c(2, 1))"),
        (pd.DataFrame({"a": ["x", "y"]}), "data.frame(a = c('x', 'y'))"),
    ],
    ids=lambda item: item if isinstance(item, str) else "",
)
def test_pythons_value_arrives(R, value, code):
    assert R(f"identical(x, {code})", x=value) is True


def test_the_types_that_python_gets(R):
    value = R(
        "list(n = 2L, x = 0.5, ok = TRUE, text = 'a', day = as.Date('2027-01-02'), none = NULL,"
        " na = NA_integer_, counts = c(3L, NA), f = factor(c('01', '1')),"
        " mixed = list(a = 1, 2, 3),"
        " X = matrix(1:4, 2, dimnames = list(c('a', 'b'), NULL)), t = table(c('p', 'q', 'p')))"
    )
    scalars = [value[name] for name in ("n", "x", "ok", "text", "day", "none")]
    assert repr(scalars) == "[2, 0.5, True, 'a', datetime.date(2027, 1, 2), None]"
    assert value["na"] is pd.NA
    assert value["counts"].tolist() == [3, pd.NA]
    assert value["f"].tolist() == ["01", "1"]
    assert (value["mixed"], value["mixed"].names) == ([1, 2, 3], ["a", "", ""])
    assert (value["X"].tolist(), value["X"].dimnames) == ([[1, 3], [2, 4]], [["a", "b"], None])
    assert (value["t"].tolist(), value["t"].dimnames) == ([2, 1], [["p", "q"]])


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("list(a = list(1, sum))", r"the value\$a\[\[2\]\] is of type 'builtin'"),
        ("quote(stop('ran'))", "of type 'language'"),
        ("1i", "of type 'complex'"),
        ("globalenv()", "of type 'environment'"),
        ("as.difftime(1, units = 'mins')", "of class 'difftime'"),
        ("structure(list(1), class = 'fit')", "of class 'fit'"),
        ("addNA(factor(NA))", "NA as a level"),
        ("as.Date(0.5)", "no calendar day"),
        ("as.POSIXct(1 / 3)", "no whole number of microseconds"),
        ("data.frame(a = I(list(1)))", "is a list or a matrix"),
    ],
)
def test_anything_else_from_r_is_a_clear_error(R, code, message):
    with pytest.raises(ConversionError, match=message):
        R(code)


@pytest.mark.live_r
@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"a": [{1}]}, r"x\['a'\]\[0\] is a set"),
        (np.array([1j]), "of type complex128"),
        (2**53 + 1, "too large"),
        (10**30, "too large"),
        ("a\0b", "no NUL"),
        ({1: 2}, "needs text"),
        (np.array([1, "a"], object), "made of number and text"),
        (pd.DataFrame({"a": [1, 2]}, [0, 0]), "reset_index"),
        (pd.Timestamp("2020-01-01 00:00:00.000000001"), "nanoseconds"),
    ],
    ids=lambda item: item if isinstance(item, str) and "\0" not in item else "",
)
def test_anything_else_from_python_is_a_clear_error(R, value, message):
    with pytest.raises(ConversionError, match=message):
        R("x", x=value)


def test_text_stays_text(R):
    text = "\"); stop('ran'); (\"é搏\\"
    assert R("x", x=text) == text
    assert R("nchar(x)", x=text) == len(text)


@pytest.mark.live_r
def test_long_vectors_keep_every_bit_and_can_be_edited(R):
    x = np.random.default_rng(0).integers(0, 2**63, 500_000).view(np.float64)
    back = R("x", x=x)
    assert back.tobytes() == x.tobytes()
    back[0] = 1


def test_names_must_fit():
    with pytest.raises(ValueError, match="do not fit"):
        NamedArray(np.eye(2), [["a"], None])
    with pytest.raises(ValueError, match="2 items cannot have 1 names"):
        RList([1, 2], ["a"])
