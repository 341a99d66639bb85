import numpy as np
import pandas as pd
import pytest

from pyport import columns


@pytest.mark.parametrize(
    ("cells", "levels", "codes"),
    [
        (["Yes", " yes", "NO", "Yes", "No", "No", None], ["No", "Yes"], [1, 1, 0, 1, 0, 0, -1]),
        ([1.0, 0.0, np.nan], [0, 1], [1, 0, -1]),
        (["Aa", "aa", "AA"], ["AA", "Aa", "aa"], [1, 2, 0]),
        (["b", "", "a", "NA"], ["a", "b"], [1, -1, 0, -1]),
    ],
)
def test_levels_and_codes(cells, levels, codes):
    assert columns.levels(pd.Series(cells)) == levels
    assert columns.encode(pd.Series(cells), levels).tolist() == codes


@pytest.mark.parametrize(
    ("cells", "numeric"),
    [
        ([*map(str, range(50)), "5o"], True),
        (["0", "1"] * 50 + ["l"], True),
        ([*map(str, range(50)), *["<1"] * 10], True),
        ([*(f"{i}.5" for i in range(30)), *(f"({i}.5)" for i in range(20))], True),
        (["0", "1", "2", "3+"] * 20, False),
        ([*map(str, range(50)), *(f"PC {i}" for i in range(20))], False),
    ],
)
def test_a_typo_does_not_turn_numbers_into_categories(cells, numeric):
    assert columns.holds_numbers(pd.Series(cells)) == numeric


def test_identifiers():
    serial = [1, 2, 3, 4]
    frame = pd.DataFrame(
        {
            **dict.fromkeys(
                ["X", "id", "PassengerId", "patient_id", "Unnamed: 0", "acid", "width"], serial
            ),
            "name": list("abcd"),
            "site_id": [1, 1, 2, 2],
            "mistyped": ["1.5", "2.5", "3.5", "4.S"],
        }
    )
    assert columns.identifiers(frame) == [
        "X",
        "id",
        "PassengerId",
        "patient_id",
        "Unnamed: 0",
        "name",
    ]
