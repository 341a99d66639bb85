import numpy as np
import pandas as pd
import pytest

from pyport import limits
from pyport.errors import InputError
from pyport.schema import Schema, raw_table
from pyport.study.data.problem import pose_problem, pose_test
from tests.support import table

FRAME = table(30, 2, labels=("no", "yes"))


def pose(frame, label=None, **options):
    return pose_problem(raw_table(frame, "the data"), label=label, **options)


def prepare(frame, label=None, **options):
    return pose(frame, label, **options).table


def test_every_decision_is_counted_and_what_was_left_out_comes_first():
    frame = FRAME.assign(id=range(30), site=["east", "north", "west"] * 10, same=1, empty=np.nan)
    frame.loc[:1, "x1"], frame.loc[2, "site"], frame.loc[5:7, "y"] = np.nan, None, None
    frame.loc[8, ["site", "y"]] = "EAST", " No"
    problem = pose(frame, "Y")
    assert problem.table.schema.names == ["x1", "x2", "site"]
    assert problem.remarks == [
        "Left out 3 of 30 rows of the data: the label 'y' is empty, NA, N/A or the like.",
        "Left out 'id': identifiers of rows or subjects.",
        "Left out 'same', 'empty': empty, or the same in every row.",
        "In column 'y', read 'No' as 'no'.",
        "In column 'site', read 'EAST' as 'east'.",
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
        ticket=[f"T{i % 39}" for i in range(60)],
        patient_id=np.arange(60) // 3,
        day=["2024-01-01", "2024-01-02", "2024-01-03"] * 20,
    )
    plain = pose(frame, "y")
    assert plain.table.schema.names == ["x1"]
    assert plain.grouping.codes.tolist() == frame["patient_id"].tolist()
    assert plain.remarks[:2] == [
        "Left out 'day': dates or times. --categorical makes each one a category.",
        "Left out 'ticket': text that differs in most rows. --keep makes it a feature.",
    ]
    named = prepare(frame, "y", keep="ticket, patient_id", categorical=["day"])
    assert named.schema.category_counts.tolist() == [0, 39, 0, 3]
    assert prepare(frame, drop="ticket", group="patient_id").schema.label == "y"


def test_a_pool_takes_rare_and_new_categories():
    like = prepare(FRAME.assign(site=["east", "north", "west"] * 10), "y", drop="x1,x2")
    column, recode = like.columns[0].pool(np.array([True, False, True]))
    assert (column.feature_names(), recode.tolist()) == (["site=north", "site=(rare)"], [1, 0, 1])
    new = raw_table(pd.DataFrame({"site": ["WEST", "north", "isle", None]}), "the data")
    values = Schema("y", like.classes, [column]).read(new, "stop").values
    np.testing.assert_array_equal(values, [[1, 0, 1, np.nan]])


def test_a_test_table_follows_the_training_table():
    frame = FRAME.assign(site=["east", "west", "west"] * 10)

    def read(rows):
        tables = (raw_table(rows, "the test data"), raw_table(frame, "the data"))
        return pose_test(*tables, pose(frame, "y")).table

    test = read(FRAME.assign(site=["WEST", "c"] * 15).iloc[:, ::-1])
    np.testing.assert_array_equal(test.values[:, :2], [*FRAME.iloc[:2, :2].T.to_numpy(), [1, 2]])
    with pytest.raises(InputError, match="the label 'maybe', which training never saw"):
        read(FRAME.assign(site="east", y="maybe"))
