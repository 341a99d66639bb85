import datetime
import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyport.rbase import RandomStream
from pyport.testing import Call, NamedArray, RList, assert_same

NEXT = float(np.nextafter(1, 2))


class Fit(NamedTuple):
    slope: float
    steps: int


def failure(ours, theirs, **tolerances):
    with pytest.raises(AssertionError) as caught:
        assert_same(ours, theirs, **tolerances)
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
        ("1", 1, "Python has '1', R has 1."),
        (None, 1, "type NoneType, R has int"),
        ([1, 2], {"a": 1}, "type list, R has dict"),
        (1, np.ones(3), "the shape (), R has (3,)"),
        (np.ones((2, 3)), np.ones((3, 2)), "the shape (2, 3), R has (3, 2)"),
        ({"a": 1}, {"a": 1, "b": 2}, "only R has 'b'"),
        ([[1], [2]], RList([1]), "the length 2, R has 1"),
        (pd.Series({"a": 1}), pd.Series({"b": 1}), "the name 'a', R has 'b'"),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]}), "the columns 'a', R has 'b'"),
        (pd.DataFrame({"a": [1]}), NamedArray([[1]], [None, ["b"]]), "the name 'a', R has 'b'"),
        (pd.Categorical(["a"], ["a", "b"]), pd.Categorical(["a"], ["b", "a"]), "the levels"),
        ([Call({"n": 1}, 2)], [Call({"n": 1}, 3)], "value[0]['value']: Python has 2.0, R has 3.0"),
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
        "2 of 5 values differ.",
        "It would pass with rtol=0.0011 or atol=0.0021.",
    ]


def test_no_tolerance_hides_a_missing_or_infinite_value():
    assert "No tolerance would pass" in failure([NEXT, np.nan], [1, 1])
    assert "R has inf" in failure(1.0, np.inf, rtol=1e300)


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.floats(-1e150, 1e150), st.floats(-1e150, 1e150)), min_size=1))
def test_the_tolerance_that_it_names_would_pass(pairs):
    ours, theirs = np.array([*pairs, (NEXT, 1)]).T
    named = re.findall(r"([ra]tol)=(\S+?)(?= or|\.$)", failure(ours, theirs))
    assert named
    for name, tolerance in named:
        assert_same(ours, theirs, **{name: float(tolerance)})


def test_a_stray_draw_is_counted():
    ahead = RandomStream(1)
    ahead.rnorm(400)
    assert "Python's stream is 800 uniforms ahead of R's" in failure(ahead, RandomStream(1))
    assert "R's stream is 800 uniforms ahead of Python's" in failure(RandomStream(1), ahead)
