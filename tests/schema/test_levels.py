import numpy as np
import pandas as pd
import pytest

from pyport.errors import InputError
from pyport.schema import MISSING, UNKNOWN, find_levels, raw_table, read_table
from pyport.schema.levels import positions
from pyport.tables import ReadOptions


def factor(cells):
    return raw_table(pd.DataFrame({"y": cells}), "the data").factor("y")


@pytest.mark.parametrize(
    ("cells", "levels", "codes"),
    [
        (["Yes", " yes", "NO", "Yes", "No", "No", None], ["No", "Yes"], [1, 1, 0, 1, 0, 0, -1]),
        (["M", "m", "M", "F"], ["F", "M"], [1, 1, 1, 0]),
        (["m", "M", "Male", "male", "M"], ["M", "Male"], [0, 0, 1, 1, 0]),
        (["Mill Road", "Mill road", "Mill Road"], ["Mill Road"], [0, 0, 0]),
        (["Old Mill Road", "Old Mill road", "Quay"], ["Old Mill Road", "Quay"], [0, 0, 1]),
        (["café", "cafe\u0301", "café", "tea"], ["café", "tea"], [0, 0, 0, 1]),
        (["1", "1.0", "+1", "1", "-1"], ["-1", "1"], [1, 1, 1, 1, 0]),
        ([1.0, 0.0, np.nan], [0, 1], [1, 0, -1]),
        (["Aa", "aa", "AA"], ["AA", "Aa", "aa"], [1, 2, 0]),
        (["hid", "hId", "hod", "hOd"], ["hId", "hid", "hOd", "hod"], [1, 0, 3, 2]),
        (["b", "", "a", "NA"], ["a", "b"], [1, -1, 0, -1]),
        (["10", "-", "9"], ["9", "10"], [1, -1, 0]),
        (["+", "-"], ["+", "-"], [0, 1]),
        (pd.Categorical(["hi", "lo"], ["lo", "mid", "hi"]), ["lo", "hi"], [1, 0]),
    ],
)
def test_levels_and_codes(cells, levels, codes):
    found = factor(cells)
    assert (found.levels, found.codes.tolist()) == (levels, codes)
    groups = raw_table(pd.DataFrame({"y": cells}), "the data").identities("y")
    assert (np.equal.outer(groups, groups) == np.equal.outer(codes, codes)).all()
    assert ((groups == MISSING) == (found.codes == MISSING)).all()


@pytest.mark.parametrize(
    "cells",
    [
        ["a", "A", "b"],
        ["CO", "Co", "Fe"],
        ["AABB", "aabb", "x"],
        ["mW", "MW", "kW"],
        ["m", "M", "k"],
    ],
)
def test_codes_that_differ_in_case_stop_until_the_user_says(tmp_path, cells):
    with pytest.raises(InputError, match=f"{cells[0]!r}.*--spellings"):
        factor(cells)
    assert raw_table({"y": cells}, "the data").identities("y").tolist() == [0, 0, 1]
    path = tmp_path / "data.csv"
    pd.DataFrame({"x": [1, 5, 2], "y": cells}).to_csv(path, index=False)
    for spellings, count in (("merge", 2), ("keep", 3)):
        for raw in (
            raw_table(path, "the data", ReadOptions(spellings=spellings)),
            raw_table(read_table(path, spellings=spellings), "the data"),
        ):
            assert len(raw.factor("y").levels) == raw.identities("y").max() + 1 == count


@pytest.mark.parametrize(
    ("value", "known", "position"),
    [
        ("YES", ["no", "yes"], 1),
        ("TRUE", [False, True], 1),
        ("1.0", [0, 1], 1),
        ("1,5", [0.5, 1.5], 1),
        ("1,500", [0.5, 1.5], UNKNOWN),
        ("aa", ["AA", "BB"], UNKNOWN),
        ("HAD", ["had", "hId", "hid"], UNKNOWN),
        ("1.10", [1.1, 1.2], UNKNOWN),
        ("7", ["007", "008"], UNKNOWN),
        (7, ["007", "008"], 0),
        ("-", [1, 2], MISSING),
        ("-", ["+", "-"], 1),
    ],
)
def test_a_new_value_among_known_levels(value, known, position):
    assert positions([value], known, "auto") == [position]


def test_a_name_that_the_user_types_need_only_fit_one_level():
    levels = ["1.1", "1.10", "AA", "Aa", "b"]
    assert find_levels(["1.10", "B", "aa", "NA"], levels) == [1, 4, UNKNOWN, UNKNOWN]


def test_a_spreadsheets_error_is_no_level():
    with pytest.raises(InputError, match="row 2 of the data holds '#REF!'"):
        factor(["a", "#REF!", "b"])
