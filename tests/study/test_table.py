import numpy as np
import pandas as pd
import pytest

from pyport import limits
from pyport.errors import InputError
from pyport.schema import Schema, raw_table
from pyport.study.table import prepare, prepare_test
from tests.support import table

FRAME = table(30, 2, labels=("no", "yes"))


def test_every_decision_is_counted():
    frame = FRAME.assign(id=range(30), site=["east", "north", "west"] * 10, same=1, empty=np.nan)
    frame.loc[:1, "x1"], frame.loc[2, "site"], frame.loc[5:7, "y"] = np.nan, None, None
    frame.loc[8, ["site", "y"]] = "EAST", " No"
    prepared = prepare(frame, "Y")
    assert [column.name for column in prepared.columns] == ["x1", "x2", "site"]
    assert prepared.remarks == [
        "Left out 'id': its values are unique, so it identifies rows.",
        "In column 'y', read 'No' as 'no'.",
        "Left out 3 unlabelled rows of the data.",
        "In column 'site', read 'EAST' as 'east'.",
        "Column 'site' has 3 categories: 'east', 'north', 'west'.",
        "Left out 'same', 'empty': empty, or the same in every row.",
        "Imputed 3 missing values in the data from the training rows: 2 in 'x1', 1 in 'site'.",
    ]


def test_drop_categorical_and_classes():
    frame = table(30, 2, labels=(0, 1, 2)).assign(hour=[1, 2] * 15)
    prepared = prepare(frame, "y", drop=["X1"], categorical="hour", classes=["2", "0"])
    assert [(c.name, c.categories) for c in prepared.columns] == [("x2", None), ("hour", [1, 2])]
    assert (prepared.classes, len(prepared)) == ([0, 2], 20)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (FRAME.assign(x1=[*map(str, range(29)), "3o"]), {}, "'x1', row 30 of the data holds '3o'"),
        (FRAME.assign(y="a"), {}, "needs two classes"),
        (FRAME, {"label": "x1"}, "30 values, and few of them repeat"),
        (FRAME, {"classes": ["no", "maybe"]}, "no class 'maybe'"),
        (FRAME, {"drop": ["x3"]}, "no column 'x3'"),
        (FRAME, {"drop": ["x1", "x2"]}, "no feature that varies"),
        (
            table(2002, 1).assign(z=[f"c{i // 2}" for i in range(2002)]),
            {"label": "y"},
            "1,001 categories",
        ),
        (pd.DataFrame({"x": 1, "y": np.arange(404) // 4}), {}, "101 different values"),
    ],
)
def test_refusals(frame, options, message):
    with pytest.raises(InputError, match=message):
        prepare(frame, **options)


def test_too_many_columns(monkeypatch):
    monkeypatch.setattr(limits, "FEATURES", 3)
    with pytest.raises(InputError, match="4 feature columns"):
        prepare(table(10, 4))


def test_dates_free_text_and_identifiers_are_left_out_unless_named():
    frame = table(60, 1, labels=("no", "yes")).assign(
        ticket=[f"T{i % 40}" for i in range(60)],
        patient_id=np.arange(60) // 3,
        day=["2024-01-01", "2024-01-02", "2024-01-03"] * 20,
    )
    plain = prepare(frame, "y")
    assert [column.name for column in plain.columns] == ["x1"]
    assert plain.identifiers["patient_id"].tolist() == frame["patient_id"].tolist()
    assert plain.remarks == [
        "Left out 'day': dates or times. --categorical makes each one a category.",
        "Left out 'ticket': text that differs in most rows. --keep makes it a feature.",
    ]
    named = prepare(frame, "y", keep="ticket, patient_id", categorical=["day"])
    assert named.schema.category_counts.tolist() == [0, 40, 0, 3]
    assert prepare(frame, drop="ticket", group="patient_id").label == "y"


def test_a_pool_takes_rare_and_new_categories():
    like = prepare(FRAME.assign(site=["east", "north", "west"] * 10), "y", drop="x1,x2")
    column, recode = like.columns[0].pool(np.array([True, False, True]))
    assert (column.feature_names(), recode.tolist()) == (["site=north", "site=(rare)"], [1, 0, 1])
    new = raw_table(pd.DataFrame({"site": ["WEST", "north", "isle", None]}), "the data")
    values = Schema("y", like.classes, [column]).read(new, "stop").values
    np.testing.assert_array_equal(values, [[1, 0, 1, np.nan]])


def test_a_test_table_follows_the_training_table():
    like = prepare(FRAME.assign(site=["east", "west"] * 15), "y")
    test = prepare_test(FRAME.assign(site=["WEST", "c"] * 15).iloc[:, ::-1], like)
    np.testing.assert_array_equal(test.values[:, :2], [*like.values[:2, :2], [1, np.nan]])
    with pytest.raises(InputError, match="the label 'maybe', which training never saw"):
        prepare_test(FRAME.assign(site="east", y="maybe"), like)
