"""Values cross both ways with their names and types, to the bit."""

import copy
import datetime
import functools
import pickle

import numpy as np
import pandas as pd
import pytest

from pyport.bridge.to_r import to_r
from pyport.errors import ConversionError
from pyport.testing import NamedArray, Placeholder, RList, assert_same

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
    "unname(data.frame(a = 1))",
    "data.frame(n = 1:2, l = I(list(1, 'a')), m = I(diag(2)))",
    "iconv('\\u00e9', 'UTF-8', 'latin1')",
    "as.POSIXct('2024-01-01', tz = 'UTC+3')",
    "c(1.5 - 2i, NA, complex(real = -0, imaginary = Inf))",
    "matrix(1i, 2, 2)",
    "complex()",
    "list(a = NA_character_, b = NA_integer_)",
    "matrix(list(1, 'a'), 1)",
    "tapply(1:3, c('a', 'b', 'b'), range)",
    "t.test(c(1, 2, 4))",
    "summary(1:10)",
    "table(a = c(1, 1, 2), b = c('x', 'y', NA), useNA = 'ifany')",
    "ts(c(1, 2, 4), start = c(2000, 2), frequency = 4)",
    "dist(c(a = 1, b = 2, c = 4))",
    "scale(cbind(c(1, 2, 3)))",
    "as.difftime(1, units = 'mins')",
    "as.POSIXlt('2024-01-01', tz = 'UTC')",
    "noquote('a')",
    "structure(TRUE, why = 'x')",
    "structure(NA_integer_, class = 'k')",
    "structure(1, double = 2, `@double` = 3)",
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
        ([1, 2j], "c(1, 2i)"),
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


def test_a_classed_value_is_its_data_with_its_class_and_attributes(R):
    R("fit <- lm(y ~ x, list(x = 1:4, y = c(1, 3, 2, 5)))")
    fit = R("fit")
    assert isinstance(fit, dict)
    assert (fit.r_class, fit["df.residual"]) == (["lm"], 2)
    assert list(fit["coefficients"].index) == ["(Intercept)", "x"]
    likelihood = R("logLik(fit)")
    assert isinstance(likelihood, float)
    assert (likelihood.r_class, likelihood.r_attributes["df"]) == (["logLik"], 3)
    series = R("ts(c(2, 4, 8), start = 2000)")
    assert (series.tolist(), series.r_class) == ([2, 4, 8], ["ts"])
    assert series.r_attributes["tsp"].tolist() == [2000, 2002, 1]
    assert R("summary(1:3)").r_class == ["summaryDefault", "table"]
    assert R("c(1 + 2i, -1i)").tolist() == [1 + 2j, -1j]


@pytest.mark.live_r
def test_every_data_set_that_ships_with_r_goes_back_identical(R):
    names = R("""
        sets <- data(package = c("datasets", "MASS"))$results
        paste0(sets[, "Package"], "::", sub(" .*", "", sets[, "Item"]))
    """)
    assert len(names) > 190
    assert [name for name in names if not R(f"identical(x, {name}, FALSE)", x=R(name))] == []


def test_row_names_that_were_automatic_stay_so(R):
    assert R("rownames(as.matrix(x))", x=R("data.frame(a = 1:3)")) is None


def set_item(key, item):
    def edit(value):
        value[key] = item
        return value

    return edit


def rename_first(value):
    value.dimnames[0][0] = "z"
    return value


def edit_inner(value):
    value["a"][0] = 9
    return value


@pytest.mark.parametrize(
    ("code", "edit", "expected"),
    [
        ("ts(c(1, 2))", set_item(0, 9), "c(9, 2)"),
        ("ts(c(1, 2))", lambda x: x[:1], "1"),
        ("ts(c(1, 2))", lambda x: x + 0, "c(1, 2)"),
        ("ts(c(0, 2))", set_item(0, -0.0), "c(-0, 2)"),
        ("structure(2, class = 'k')", lambda x: x * 1, "2"),
        ("structure(c(a = 1), class = 'k')", set_item("a", 9.0), "c(a = 9)"),
        ("structure(c(a = 1), class = 'k')", lambda x: x * 1, "c(a = 1)"),
        ("table('a')", rename_first, "array(1L, 1, setNames(list('z'), ''))"),
        ("structure(list(a = 1), class = 'k')", set_item("b", 2.0), "list(a = 1, b = 2)"),
        ("structure(list(a = c(1, 2)), class = 'k')", edit_inner, "list(a = c(9, 2))"),
        ("structure(list(a = ts(1)), class = 'k')", set_item("a", 1.0), "list(a = 1)"),
        ("structure(list(a = ts(1)), k = 1)", set_item("b", 2.0), "list(a = ts(1), b = 2)"),
        ("structure(data.frame(a = 1), k = 1)", set_item("a", 9.0), "data.frame(a = 9)"),
        ("structure(data.frame(a = 1), k = 1)", lambda x: x.copy(), "data.frame(a = 1)"),
        ("structure(factor(1:2), k = 1)", set_item(0, "2"), "factor(c(2, 2), 1:2)"),
    ],
    ids=lambda item: item if isinstance(item, str) else "",
)
def test_what_was_edited_or_derived_goes_back_without_its_old_attributes(R, code, edit, expected):
    assert R(f"identical(x, {expected}, num.eq = FALSE)", x=edit(R(code))) is True


def test_a_value_survives_copying_and_pickling(R):
    value = R("structure(list(a = c(1, 2), f = factor('x')), class = 'k')")
    for again in (copy.deepcopy(value), pickle.loads(pickle.dumps(value))):
        assert R("class(x)", x=again) == "k"


@pytest.mark.parametrize(
    ("code", "what"),
    [
        ("sum", "a function"),
        ("quote(stop('ran'))", "a call"),
        ("y ~ x", "a call"),
        ("globalenv()", "an environment"),
        ("setClass('k', contains = 'numeric')(1)", "an S4 object"),
        ("as.raw(1)", "a value of type 'raw'"),
        ("addNA(factor(NA))", "a factor with NA as a level"),
        ("structure(2L, levels = 'a', class = 'factor')", "a malformed factor"),
        ("as.Date(0.5)", "a date that is no calendar day"),
        ("as.POSIXct(1 / 3)", "a time that is no whole number of microseconds"),
    ],
)
def test_a_part_that_cannot_cross_is_a_placeholder(R, code, what):
    value = R(f"list(a = list(1, {code}))")
    part = value["a"][1]
    assert isinstance(part, Placeholder)
    assert repr(part) == f"<the value$a[[2]], {what}>"
    assert part != part
    with pytest.raises(ConversionError, match="cannot cross from R"):
        bool(part)
    with pytest.raises(AssertionError, match="equals nothing"):
        assert_same(value, value)
    with pytest.raises(ConversionError, match=r"x\['a'\]\[1\] stands for .* cannot go back"):
        R("x", x=value)


def test_code_in_an_attribute_goes_back_and_is_never_run(R):
    code = "structure(1, a = quote(stop('ran')), b = quote(`odd name`), f = y ~ x)"
    assert R(f"identical(x, {code})", x=R(code)) is True


@pytest.mark.parametrize("code", ["function() 1", "call('f', 1 / 3)", "new.env()"])
def test_a_value_never_goes_back_with_an_attribute_missing_or_rounded(R, code):
    value = R(f"structure(1:2, f = {code})")
    assert isinstance(value.r_attributes["f"], Placeholder)
    with pytest.raises(ConversionError, match="cannot go back as it was"):
        R("x", x=value)
    assert R("attributes(x)", x=value.copy()) is None


def test_a_frame_with_a_list_in_it_is_a_dict_of_labelled_columns(R):
    frame = R("data.frame(n = 1:2, l = I(list(1, 'a')), row.names = c('p', 'q'))")
    assert (frame["n"].to_dict(), frame["l"]) == ({"p": 1, "q": 2}, [1, "a"])


def test_a_zone_that_python_reads_otherwise_keeps_its_instant(R):
    """To R, as to POSIX, UTC+3 lies behind UTC."""
    assert R("as.POSIXct('2024-01-01', tz = 'UTC+3')") == pd.Timestamp("2024-01-01 03:00Z")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("list(a = list(1, sum))$a[[2]]", "the value is a function"),
        ("structure(5e-324, class = 'integer64')", "stored numbers are not its values"),
        (
            "as.double.cents <- function(x, ...) unclass(x) / 100\n"
            "list(price = structure(150L, class = 'cents'))",
            r"the value\$price is of class 'cents', whose stored numbers",
        ),
        ("data.frame(town = 'Orl\\xe9ans')", r"the value\$town holds text that is not UTF-8"),
        ("setNames(1, '\\xe9')", r"names\(the value\) holds text that is not UTF-8"),
        ("x <- '\\xe9'; Encoding(x) <- 'UTF-8'; factor(x, x)", "not UTF-8"),
        ("x <- '\\xe9'; Encoding(x) <- 'bytes'; x", "not UTF-8"),
        ("Reduce(function(x, i) list(x), 1:300, 1)", "nested more than 100 deep"),
        ("Reduce(function(x, i) structure(1, a = x), 1:300, 1)", "nested more than 100 deep"),
    ],
)
def test_what_is_refused_is_a_clear_error_and_r_goes_on(R, code, message):
    with pytest.raises(ConversionError, match=message):
        R(code)
    assert R("1") == 1


def nested(depth):
    return functools.reduce(lambda inner, _: {"a": inner}, range(depth), 1.0)


@pytest.mark.live_r
def test_nesting_up_to_the_limit_crosses_both_ways(R):
    assert_same(nested(100), R("x", x=nested(100)))


@pytest.mark.live_r
@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"a": [{1}]}, r"x\['a'\]\[0\] is a set"),
        (np.array([1], "m8[s]"), "of type timedelta64"),
        ([2**53 + 1, 0.5], "too large"),
        ([np.uint64(2**63 + 1), -1], "too large"),
        (pd.Series([2**53 + 1, 0.5], dtype=object), "too large"),
        (datetime.datetime(9999, 1, 1, microsecond=1), "microseconds that R's times cannot"),
        ("Orl\udce9ans", "in UTF-8"),
        (nested(3000), "nested more than 100 deep"),
        (2**53 + 1, "too large"),
        (10**30, "too large"),
        ("a\0b", "no NUL"),
        ({1: 2}, "needs text"),
        (np.array([1, "a"], object), "made of number and text"),
        (pd.DataFrame({"a": [1, 2]}, [0, 0]), "reset_index"),
        (pd.Timestamp("2020-01-01 00:00:00.000000001"), "nanoseconds"),
    ],
    ids=lambda item: item if isinstance(item, str) and item.isprintable() else "",
)
def test_anything_else_from_python_is_a_clear_error(R, value, message):
    with pytest.raises(ConversionError, match=message):
        R("x", x=value)
    assert R("1") == 1


@pytest.mark.skipif(np.finfo(np.longdouble).nmant == 52, reason="a long double is a double here")
@pytest.mark.parametrize("wrap", [np.array, list])
def test_a_long_double_is_not_rounded(wrap):
    with pytest.raises(ConversionError, match="of type float"):
        to_r(wrap([np.longdouble(1) / 3]), "x")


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
