import pandas as pd
import pytest

from pyport import notebook
from tests.notebook.reference import assert_replay_equals_r, source_experiment
from tests.notebook.test_features import read_in_r
from tests.support import table, train_and_test


def write(path, labels):
    table(12, 2, gap=3, labels=labels).round(2).to_csv(path, index=False, lineterminator="\n")
    return path


@pytest.mark.parametrize(
    ("labels", "c0"),
    [
        (("FALSE", "TRUE"), True),
        (("F", "T", "FALSE", "TRUE"), True),
        (("false", "true"), "true"),
        (("False", "True"), "True"),
        (("F", "M"), "M"),
        (("0.0", "1.0"), 1),
        (("0", "01", "0e0", "1"), 1),
        (("0.50", "1.50"), 1.5),
        (("1", "none"), "none"),
    ],
    ids=str,
)
def test_a_files_labels_have_the_type_that_read_csv_gives_them(R, tmp_path, labels, c0):
    """The type decides whether c0 equals 1, and so where the descent stops."""
    path = write(tmp_path / "data.csv", labels)
    read_in_r(R, data=path)
    chosen = notebook.replay(path, path).data.c0
    assert type(chosen) is type(c0)
    assert isinstance(chosen, bool) == R("is.logical(data$y)")
    assert chosen == c0 == R("max(data$y)")

    source_experiment(R)
    assert_replay_equals_r(R, path, path, tables="data, data", sizes=[8], epsilon=2)


@pytest.mark.parametrize("named", ["F", "FALSE", "false", "0", 0, False])
def test_a_logical_class_can_be_named_in_any_spelling(tmp_path, named):
    path = write(tmp_path / "data.csv", ("F", "T"))
    data = notebook.replay(path, path, c0=named).data
    assert data.c0 is False
    assert data.c1 is True


@pytest.mark.parametrize(
    ("labels", "options", "classes"),
    [
        ((-1, 1), {}, (1, -1)),
        ((1, 0), {}, (1, 0)),
        ((9, 10), {}, (10, 9)),
        (("no", "Yes"), {}, ("Yes", "no")),
        ((-1, 1), {"c0": "-1"}, (-1, 1)),
        (("No", "Yes"), {"c1": "yes"}, ("No", "Yes")),
    ],
)
def test_the_choice_of_c0(labels, options, classes):
    data = notebook.replay(*train_and_test(10, 2, labels=labels), **options).data
    assert (data.c0, data.c1) == classes


def test_the_order_of_categories_does_not_choose_c0():
    train, test = train_and_test(10, 2, labels=("a", "b"))
    train["y"] = pd.Categorical(train["y"], ["b", "a"])
    assert notebook.replay(train, test).data.c0 == "b"


def test_the_second_class_may_come_from_the_test_rows():
    train, test = train_and_test(10, 2)
    data = notebook.replay(train.assign(y=1), test).data
    assert (data.c0, data.c1) == (1, -1)


def test_merged_spellings_are_remarked_on():
    train, test = train_and_test(10, 2, labels=("no", "yes"))
    train.loc[1, "y"] = "YES"
    assert notebook.replay(train, test).data.remarks == ["In column 'y', read 'YES' as 'yes'."]
