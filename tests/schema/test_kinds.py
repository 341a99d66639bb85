import datetime

import pandas as pd
import pytest

from pyport.schema import Kind, kinds, raw_table, row_identifiers


def kind(cells, name="x"):
    return kinds(raw_table(pd.DataFrame({name: cells}), "the data"))[name]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([*map(str, range(50)), "5o"], Kind.NUMBER),
        (["0", "1"] * 50 + ["l"], Kind.NUMBER),
        ([*map(str, range(50)), *["<1"] * 10], Kind.NUMBER),
        ([*(f"{i}.5" for i in range(30)), *(f"({i}.5)" for i in range(20))], Kind.NUMBER),
        (["0", "1", "2", "3+"] * 20, Kind.CATEGORY),
        (["10-19", "20-29"] * 3, Kind.CATEGORY),
        (["May", "June"] * 3, Kind.CATEGORY),
        (["1:20", "1:80", "1:160"] * 3, Kind.CATEGORY),
        (["Octane 95", "Marker 10"] * 3, Kind.CATEGORY),
        ([True, False] * 3, Kind.CATEGORY),
        (pd.Categorical([1, 2, 3]), Kind.CATEGORY),
        ([*map(str, range(50)), *(f"PC {i // 2}" for i in range(20))], Kind.TEXT),
        (["Al", "Bo", "Cy"], Kind.IDENTIFIER),
        (pd.date_range("2024-01-01", periods=3), Kind.DATE),
        ([datetime.date(2024, 1, 1)] * 3, Kind.DATE),
    ],
)
def test_kinds_by_content(cells, expected):
    assert kind(cells) is expected


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-01",
        "2024-03-01T10:15:00.5+01:00",
        "1/3/24",
        "01.03.2024 10:15",
        "1-Mar-24",
        "March 1, 2024",
        "Fri, 1 Mar 2024",
        "2024-03",
        "9:05 PM",
    ],
)
def test_dates_and_times(text):
    assert kind([text] * 9 + ["unknown"]) is Kind.DATE


@pytest.mark.parametrize(
    ("name", "values", "is_identifier"),
    [
        ("patient_id", 2, True),
        ("SubjectNo", 2, True),
        ("Subject", 12, True),
        ("patient", 2, False),
        ("index", 12, False),
        ("acid", 12, False),
    ],
)
def test_names_of_identifiers_whose_values_repeat(name, values, is_identifier):
    assert (kind(list(range(values)) * 3, name) is Kind.IDENTIFIER) == is_identifier


def test_columns_that_name_each_row():
    naming = ["X", "id", "PassengerId", "TRIPID", "patient_id", "Unnamed: 0"]
    frame = pd.DataFrame(dict.fromkeys([*naming, "width"], (1, 2, 3, 4))).assign(
        acid=[3, 1, 7, 5],
        name=list("abcd"),
        site_id=[1, 1, 2, 2],
        mistyped=["1.5", "2.5", "3.5", "4.S"],
    )
    assert row_identifiers(raw_table(frame, "the data")) == [*naming, "name"]
