import datetime
import functools
import math
import re
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from pyport.errors import InputError
from pyport.rbase import RandomStream
from pyport.testing import Call, NamedArray, RList, assert_same

NEXT = float(np.nextafter(1, 2))


class Fit(NamedTuple):
    slope: float
    steps: int


class Interval(NamedTuple):
    lo: float
    hi: float


def failure(ours, theirs, **options):
    with pytest.raises(AssertionError) as caught:
        assert_same(ours, theirs, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (None, None),
        (np.array([2]), 2.0),
        ([1, None], pd.array([1, None])),
        (np.nan, pd.NA),
        ([], np.empty(0)),
        ([np.inf, np.nan], np.array([np.inf, np.nan])),
        (np.array(["a", "b"]), pd.Categorical(["a", "b"])),
        ([[1, 2], [3, 4]], np.array([[1, 2], [3, 4]])),
        (np.array([1, 2]), RList([1, 2])),
        ({"b": 2, "a": 1}, {"a": 1, "b": 2}),
        ({"a": 1}, pd.Series({"a": 1})),
        ({"a": [1, 2]}, pd.DataFrame({"a": [1, 2]})),
        (Fit(0.5, 3), {"slope": 0.5, "steps": 3}),
        (np.eye(2), NamedArray(np.eye(2), [None, ["a", "b"]])),
        (datetime.date(2027, 1, 2), np.array(["2027-01-02"], "datetime64[D]")),
        (Fit(0.5, 3), np.array([0.5, 3])),
        (Counter([2, 1, 2]), NamedArray([1, 2], [["1", "2"]])),
        (pd.DataFrame(np.eye(2)), pd.DataFrame(np.eye(2), ["p", "q"], ["a", "b"])),
        (np.ma.array([1, 2], mask=[False, True]), pd.array([1, None])),
        ([Fraction(1, 2), Decimal("0.25"), 2**80], np.array([0.5, 0.25, 2.0**80])),
        ([1, 2j], np.array([1, 2j])),
        ({}, RList()),
    ],
)
def test_the_same(ours, theirs):
    assert_same(ours, theirs)


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (0.0, -0.0, "Python has 0.0, R has -0.0, 1 ulp apart"),
        (np.nan, 1.0, "Python has nan, R has 1.0."),
        (2**53 + 1, 2.0**53, "Python has 9007199254740993"),
        ([2**53 + 1, 0.5], np.array([2.0**53, 0.5]), "Python has 9007199254740993"),
        (pd.DataFrame({"n": [2**53 + 1], "x": [0.5]}), np.array([[2.0**53, 0.5]]), "993,"),
        (np.array([-(2**63) + 1]), -(2.0**63), "Python has -9223372036854775807"),
        (10**400, 1, "0E+400, R has 1."),
        (Decimal("0.1"), 0.1, "Python has 0.1, R has 0.1"),
        (1 + 1j, 1.0, "Python has (1+1j), R has 1.0"),
        (np.timedelta64(1, "ns"), 1, "type timedelta64 that cannot be compared"),
        (np.array([1], "M8[ns]"), 1, "Python has 1970-01-01"),
        ([Interval(1, 2)], NamedArray([[1, 2]], [None, ["hi", "lo"]]), "value[0]['hi']"),
        (pd.Series({"b": 1}), NamedArray([[1]], [None, ["a"]]), "the name 'b', R has 'a'"),
        (pd.Series([1], [NEXT]), pd.Series([1], [1.0]), "the name 1.0000000000000002"),
        (pd.DataFrame({"n": pd.Categorical([2**53 + 1, None])}), np.c_[[2.0**53, np.nan]], "993,"),
        ({1: 5, "1": 6}, {"1": 5}, "only Python has '1'"),
        (pd.Series([5], [1]), pd.Series([5], ["01"]), "the name 1, R has '01'"),
        (pd.Series([5], pd.RangeIndex(1, name="k")), pd.Series([5], ["a"]), "the name 0"),
        (pd.DataFrame(index=range(2)), pd.DataFrame(index=range(3)), "the shape (2, 0)"),
        ("1", 1, "Python has '1', R has 1."),
        (None, 1, "cannot compare Python's None with R's int"),
        ([1, 2], {"a": 1}, "cannot compare Python's list with R's dict"),
        (1, np.ones(3), "the shape (), R has (3,)"),
        (np.ones((2, 3)), np.ones((3, 2)), "the shape (2, 3), R has (3, 2)"),
        ({"a": 1}, {"a": 1, "b": 2}, "only R has 'b'"),
        ([[1], [2]], RList([1]), "the length 2, R has 1"),
        (pd.Series({"a": 1}), pd.Series({"b": 1}), "the name 'a', R has 'b'"),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]}), "the name 'a', R has 'b'"),
        (pd.DataFrame({"a": [1]}), NamedArray([[1]], [None, ["b"]]), "the name 'a', R has 'b'"),
        (pd.Categorical(["a"], ["a", "b"]), pd.Categorical(["a"], ["b", "a"]), "the levels"),
        ([Call({"n": 1}, 2)], [Call({"n": 1}, 3)], "value[0]['value']: Python has 2, R has 3"),
        (RandomStream(1), RandomStream(2), "different seeds"),
        (RandomStream(1), RandomStream(1, "rounding"), "the sampler rejection, R has rounding"),
    ],
)
def test_different(ours, theirs, message):
    assert message in failure(ours, theirs)


def test_the_whole_message():
    ours = {"fit": {"w": np.array([[1, 1], [NEXT, 1]])}, "se": 2.002}
    theirs = {"fit": {"w": np.ones((2, 2))}, "se": 2.0}
    assert failure(ours, theirs).splitlines() == [
        "value['fit']['w'][1, 0]: Python has 1.0000000000000002, R has 1.0, 1 ulp apart.",
        "value['se']: Python has 2.002, R has 2.0, a relative gap of 0.001.",
        "2 of 5 values differ.",
        "It would pass with rtol=0.0011 or atol=0.0021.",
    ]


def test_no_tolerance_hides_a_missing_or_infinite_value():
    assert "would pass" not in failure([NEXT, np.nan], [1, 1])
    assert "Python has nan" in failure(np.nan, 1e308, rtol=1e300)
    assert "R has inf" in failure(1.0, np.inf, rtol=1e300)


class Agreeable:
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    "value",
    [
        Agreeable(),
        {1},
        b"a",
        len,
        iter([1]),
        datetime.timedelta(1),
        np.array([Agreeable()]),
        np.zeros(1, [("a", float)]),
        pd.Series([pd.Period("2020")]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_type_that_is_not_understood_fails_even_against_itself(value):
    assert re.search("cannot (be )?compare", failure(value, value))
    assert re.search("cannot (be )?compare", failure(value, 1.0, check_names=False))


def test_numbers_that_no_double_holds_are_compared_exactly():
    assert_same(math.factorial(25), float(math.factorial(25)), rtol=1e-15)
    assert_same(2**53 + 1, 2.0**53, atol=1)
    failure(2**53 + 1, 2.0**53, atol=0.5)
    third = np.array([1], np.longdouble) / 3
    assert_same(third, 1 / 3, rtol=1e-15)
    if np.finfo(np.longdouble).nmant > 52:
        failure(third, 1 / 3)


def test_a_complex_tolerance_is_relative_to_the_modulus():
    assert_same(1 + 1e-17j, 1 + 0j, rtol=1e-15)
    failure(1 + 1e-14j, 1 + 0j, rtol=1e-15)


def test_an_item_beyond_a_lists_names_still_counts():
    longer = RList([1], ["a"])
    longer.append(2)
    assert "the length 2" in failure(longer, RList([1], ["a"]))


def test_deep_nesting_is_a_clear_error():
    deep = functools.reduce(lambda inner, _: [inner], range(3000), 1)
    with pytest.raises(InputError, match="nested more than 100 deep"):
        assert_same(deep, deep)


MEANS = pd.Series([1.0, 2.0]).groupby(pd.Categorical(["a", "b"]), observed=True).mean()
CONFUSION = pd.crosstab(pd.Series([0, 0, 1], name="truth"), pd.Series([0, 1, 1], name="pred"))
DAYS = pd.Series([1, 2], pd.to_datetime(["2020-01-01", "2020-01-02"]))
COUNTS = "as.table(matrix(c(1, 0, 1, 1), 2, dimnames = list({} = 0:1, {} = 0:1)))"


@pytest.mark.parametrize(
    ("ours", "true", "false"),
    [
        (
            pd.Series([True, True, False]).value_counts(),
            "rev(table(c(TRUE, TRUE, FALSE)))",
            "table(c(FALSE, FALSE, TRUE))",
        ),
        (
            pd.Series([1, 1, 1, 2, 2, 3]).value_counts(),
            "table(c(1, 1, 1, 2, 2, 3))",
            "table(c(7, 7, 7, 8, 8, 9))",
        ),
        (pd.Series([0, 0, 1]).value_counts(), "table(c(0, 0, 1))", "table(c(1, 1, 2))"),
        (
            pd.Series([1, 1, 1, 1], [1e-5, 0.1 + 0.2, 1e5, np.nan]),
            "table(c(1e-5, 0.1 + 0.2, 1e5, NA), useNA = 'ifany')",
            "table(c(1e-5, 0.30000000000001, 1e5, NA), useNA = 'ifany')",
        ),
        (DAYS, "table(as.Date('2020-01-01') + c(0, 1, 1))", "table(as.Date(c(0, 1, 1)))"),
        (MEANS, "c(a = 1, b = 2)", "c(b = 1, a = 2)"),
        (MEANS, "array(list(1, 2), 2, list(c('a', 'b')))", "array(list(1, 2), 2, list(2:1))"),
        (
            pd.DataFrame({"x": [1, 2]}, [7, 9]),
            "data.frame(x = 1:2, row.names = c(7L, 9L))",
            "data.frame(x = 1:2, row.names = c(3L, 5L))",
        ),
        (Interval(lo=1.0, hi=2.0), "c(hi = 2, lo = 1)", "c(hi = 1, lo = 2)"),
        (CONFUSION, COUNTS.format("truth", "pred"), COUNTS.format("pred", "truth")),
        (pd.Categorical(["a", "b"]), "factor(c('a', 'b'))", "ordered(c('a', 'b'))"),
        (pd.Categorical([2, 1], ordered=True), "ordered(2:1)", "ordered(1:2)"),
        (None, "(function() NULL)()", "(function() m <- lm(y ~ 1, list(y = 1)))()"),
        (None, "plot(1)", "hist(1:10)"),
        (None, "invisible(NULL)", "invisible(sum)"),
    ],
    ids=lambda item: item[:30] if isinstance(item, str) else "",
)
def test_rs_true_twin_passes_and_its_false_one_fails(R, ours, true, false):
    assert_same(ours, R(true))
    failure(ours, R(false))


# Each kind of label, and how R writes it.
LABELS = [
    [(text, text) for text in ("a", "b", "1", "01", "", "NA")],
    [(n, str(n)) for n in range(5)],
    [(0.5, "0.5"), (1.0, "1"), (1e5, "1e+05"), (-1.5, "-1.5"), (np.nan, None)],
    [(True, "TRUE"), (False, "FALSE"), (None, None), ("x", "x")],
    [(pd.Timestamp(2020, 1, day), f"2020-01-0{day}") for day in range(1, 6)],
]
# From cells with row and column labels: Python's forms, and R's.
VECTORS = (
    [
        lambda cells, rows, _: pd.Series(cells[:, 0], rows),
        lambda cells, rows, _: pd.Series(cells[:, 0], pd.CategoricalIndex(rows)),
        lambda cells, rows, _: dict(zip(rows, cells[:, 0], strict=True)),
    ],
    [
        lambda cells, rows, _: pd.Series(cells[:, 0], rows),
        lambda cells, rows, _: NamedArray(cells[:, 0], [rows]),
        lambda cells, rows, _: RList(cells[:, 0], rows),
    ],
)
TABLES = (
    [
        pd.DataFrame,
        lambda cells, rows, columns: dict(pd.DataFrame(cells, rows, columns).items()),
    ],
    [pd.DataFrame, lambda cells, rows, columns: NamedArray(cells, [rows, columns])],
)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.data())
def test_a_labelled_value_with_one_label_or_cell_changed_never_passes(data):
    forms = data.draw(st.sampled_from([VECTORS, TABLES]))
    our_form, their_form = (data.draw(st.sampled_from(side)) for side in forms)
    pools = [data.draw(st.sampled_from(LABELS).flatmap(st.permutations)) for _ in range(2)]
    shape = data.draw(st.integers(1, 3)), data.draw(st.integers(1, 3)) if forms is TABLES else 1
    cells = np.full(shape, data.draw(st.sampled_from([0.0, 1.0, 1e300])))  # Only labels tell apart.
    axes = [pool[:length] for pool, length in zip(pools, shape, strict=True)]
    ours = our_form(cells.copy(), *([label for label, _ in axis] for axis in axes))

    def theirs():
        return their_form(cells, *([text for _, text in axis] for axis in axes))

    assert_same(ours, theirs())
    place = tuple(data.draw(st.integers(0, length - 1)) for length in shape)
    axis = data.draw(st.sampled_from([None, 0, 1] if forms is TABLES else [None, 0]))
    if axis is None:
        cells[place] = np.nextafter(cells[place], np.inf)
    else:
        axes[axis][place[axis]] = pools[axis][-1]
    failure(ours, theirs())
    failure({"part": [ours]}, {"part": RList([theirs()]), "other": 1}, subset=True)


FIT = {
    "coefficients": NamedArray([[1.0, 0.5], [2.0, 0.25]], [["a", "b"], ["Estimate", "SE"]]),
    "sigma": 3.0,
    "inner": {"sigma": 4.0, "rank": 2},
}


def test_a_subset_compares_the_fields_and_columns_that_python_gives():
    assert_same({"sigma": 3, "inner": {"rank": 2}}, FIT, subset=True)
    assert_same({"coefficients": {"SE": [0.5, 0.25]}}, FIT, subset=True)
    assert_same(pd.DataFrame({"SE": [0.5, 0.25]}), FIT["coefficients"], subset=True)
    assert "pass subset=True" in failure({"sigma": 3}, FIT)
    assert "['inner']['rank']" in failure({"inner": {"rank": 1}}, FIT, subset=True)
    rows = pd.DataFrame({"SE": [0.5, 0.25]}, ["b", "a"])
    assert "another order" in failure(rows, FIT["coefficients"], subset=True)
    assert "the shape" in failure(pd.Series({"a": 1}), pd.Series({"a": 1, "b": 2}), subset=True)


@pytest.mark.parametrize("check_names", [True, False])
def test_a_field_that_r_lacks_fails(check_names):
    message = failure({"sd": 3}, {"sigma": 3}, subset=True, check_names=check_names)
    assert message == "value: only Python has 'sd'.\n  R's other fields are 'sigma'."


@pytest.mark.parametrize("ours", [{}, {"sigma": 3, "inner": {}}, {"coefficients": {}}])
def test_an_empty_subset_is_an_error(ours):
    with pytest.raises(InputError, match="nothing is compared"):
        assert_same(ours, FIT, subset=True)


def test_a_tolerance_by_field_leaves_the_others_exact():
    ours = FIT | {"sigma": 3.001, "inner": {"sigma": 4.001, "rank": 2}}
    assert_same(ours, FIT, rtol={"sigma": 1e-3})
    assert failure(ours, FIT, rtol={"inner": 1e-3}).startswith("value['sigma']")
    assert "['inner']['sigma']" in failure(ours, FIT, atol={"inner": 1, "sigma": 0})

    table = np.array([[1.0, 0.501], [2.0, 0.25]])
    assert_same(table, FIT["coefficients"], rtol={"SE": 0.01})
    assert "value['a', 'SE']" in failure(table, FIT["coefficients"], rtol={"Estimate": 0.01})
    frames = pd.DataFrame({"a": [1.001], "b": [1.001]}), pd.DataFrame({"a": [1], "b": [1]})
    assert_same(frames[0][["a"]], 1, rtol={"a": 0.01})
    assert failure(*frames, rtol={"a": 0.01}).startswith("value['b'][0]")
    assert "R has -0.0" in failure({"a": 1, "b": 0.0}, {"a": 1, "b": -0.0}, rtol={"a": 0.1})


@pytest.mark.parametrize(
    ("ours", "options", "message"),
    [
        (FIT, {"rtol": {"sgima": 0.1}}, "for 'sgima', but no such field"),
        (FIT | {"sigma": 3.1}, {"atol": {"sgima": 0.2}}, "for 'sgima', but no such field"),
        ({"sigma": 3}, {"rtol": {"rank": 0.1}, "subset": True}, "for 'rank', but no such field"),
        (FIT, {"rtol": {"sigma": -1}}, "at least 0"),
        (FIT, {"rtol": {"sigma": math.inf}}, "finite"),
    ],
)
def test_a_tolerance_that_cannot_be_meant_is_an_error(ours, options, message):
    with pytest.raises(InputError, match=message):
        assert_same(ours, FIT, **options)


def test_without_names_values_go_by_position():
    theirs = pd.Series({"(Intercept)": 1.0, "x": 2.0})
    assert "check_names=False" in failure(pd.Series({"const": 1, "x": 2}), theirs)
    for ours in (pd.Series({"const": 1, "x": 2}), {"const": 1, "x": 2}, Interval(1, 2)):
        assert_same(ours, theirs, check_names=False)
        failure(ours, theirs[::-1], check_names=False)
    assert_same([1, 2], {"a": 1, "b": 2}, check_names=False)
    assert_same(pd.DataFrame({"a": [1]}, [7]), pd.DataFrame({"b": [1]}, [3]), check_names=False)
    failure({"a": 1, "b": 2}, {"b": 1, "a": 2}, check_names=False)
    failure({"a": 1}, {"b": 1, "c": 2}, check_names=False)
    failure(pd.Categorical(["a"]), pd.Categorical(["b"]), check_names=False)


def test_without_names_a_whole_table_in_a_subset_goes_by_position():
    table = pd.DataFrame([[1.0, 0.5], [2.0, 0.25]], ["const", "x"], ["Coef.", "Std.Err."])
    assert "check_names=False" in failure({"coefficients": table}, FIT, subset=True)
    options = {"subset": True, "check_names": False}
    assert_same({"coefficients": table}, FIT, **options)
    assert "another order" in failure({"coefficients": table.iloc[:, ::-1]}, FIT, **options)
    assert "only Python has 'Coef.'" in failure({"coefficients": table[["Coef."]]}, FIT, **options)


def test_scipys_results_are_records():
    result = stats.ttest_1samp([1, 2, 4], 0)
    assert_same(result, {"df": 2, "pvalue": result.pvalue, "statistic": result.statistic})


def test_a_hint_allows_for_the_tolerance():
    assert "another order" in failure([2.0001, 1.5], [1.5, 2], rtol=1e-3)


def test_a_small_gap_hides_no_large_one():
    assert "value['b']: Python has 20" in failure({"a": 1 + 1e-7, "b": 20}, {"a": 1, "b": 2})
    assert "largest gap is at [1]: Python has 20" in failure([1 + 1e-7, 20], [1, 2])
    ours = dict.fromkeys("abcdefgh", NEXT) | {"g": 19}
    lines = failure(ours, dict.fromkeys(ours, 1.0)).splitlines()
    assert [line[7] for line in lines[:5]] == list("abcdg")
    assert lines[5:] == ["There are differences in 3 more places.", "8 of 8 values differ."]


SQUARE = np.array([[1.5, 2.5], [3.5, 4.5]])
WIDE = np.arange(6.0)


@pytest.mark.parametrize(
    ("ours", "theirs", "hint"),
    [
        ([2, 0, 1], [3, 1, 2], "off by one: Python's are lower"),
        ([3, 1], [2, 0], "off by one: Python's are higher"),
        (pd.Series([5, 6], [2, 4]), pd.Series([5, 6], [3, 5]), "labels are off by one"),
        (SQUARE.T * NEXT, SQUARE, "transposed"),
        (np.ones((2, 3)), np.ones((3, 2)), "transposed"),
        (CONFUSION.T, CONFUSION, "transposed"),
        (-SQUARE * NEXT, SQUARE, "values are opposite in sign"),
        (SQUARE * [1, -1], SQUARE, "Some columns are opposite in sign"),
        (WIDE.reshape(2, 3), WIDE.reshape(2, 3, order="F"), "R fills by column"),
        ([0.5, 2.5, 1.5], [0.5, 1.5, 2.5], "values are in another order"),
        (["b", "a"], ["a", "b"], "values are in another order"),
        (MEANS[::-1], MEANS, "labels are in another order"),
        (np.ones(2), np.ones((2, 1)), "squeeze"),
    ],
)
def test_a_usual_slip_is_named(ours, theirs, hint):
    assert hint in failure(ours, theirs)


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (1.8, 1e-12, "value: Python has 1.8, R has 1e-12."),
        (False, True, "value: Python has False, R has True."),
        (0.25, 0.0, "value: Python has 0.25, R has 0.0."),
        (np.array(["a"]), np.array(["b"]), "value[0]: Python has 'a', R has 'b'."),
        ({np.str_("a"): 1}, RList(), "value: only Python has 'a'."),
        (1e-17, 0.0, "value: Python has 1e-17, R has 0.0.\nIt would pass with atol=1.1e-17."),
    ],
)
def test_no_advice_is_silly(ours, theirs, message):
    assert failure(ours, theirs) == message


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.floats(-1e150, 1e150), st.floats(-0.005, 0.005)), min_size=1))
def test_the_tolerance_that_it_names_would_pass(pairs):
    theirs, error = np.array([*pairs, (1, 1e-15)]).T
    ours = theirs * (1 + error)
    named = re.findall(r"([ra]tol)=(\S+?)(?= or|\.$)", failure(ours, theirs))
    assert named
    for name, tolerance in named:
        assert_same(ours, theirs, **{name: float(tolerance)})


def test_a_stray_draw_is_counted():
    ahead = RandomStream(1)
    ahead.rnorm(400)
    assert "Python's stream is 800 uniforms ahead of R's" in failure(ahead, RandomStream(1))
    assert "R's stream is 800 uniforms ahead of Python's" in failure(RandomStream(1), ahead)
