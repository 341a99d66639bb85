import numpy as np
import pytest

from pyport import notebook
from pyport.errors import InputError
from tests.support import train_and_test

TRAIN, TEST = train_and_test(20, 2)


def with_cell(frame, name, value):
    cells = frame[name].tolist()
    cells[3] = value
    return frame.assign(**{name: cells})


def test_order_case_and_identifiers_change_nothing():
    train = TRAIN.assign(ID=range(20), name=[f"n{i}" for i in range(20)])
    result = notebook.replay(train, TEST[["y", "x2", "x1"]].rename(columns=str.upper))
    assert result.errors.equals(notebook.replay(TRAIN, TEST).errors)
    assert result.data.left_out == ["ID", "name"]


@pytest.mark.parametrize(
    ("train", "test", "options", "message"),
    [
        (with_cell(TRAIN, "x2", np.nan), TEST, {}, "'x2', row 4 of the training data is missing"),
        (TRAIN, with_cell(TEST, "x1", np.inf), {}, "'x1', row 4 of the test data is infinite"),
        (with_cell(TRAIN, "x1", "1.5x"), TEST, {}, "'x1', row 4 of the training data holds '1.5x'"),
        (TRAIN.assign(x1=["a", "b"] * 10), TEST, {}, "'x1', row 1 .* holds 'a'"),
        (TRAIN.assign(x2=0.1), TEST, {}, "'x2' of the training data is 0.1 in every row"),
        (TRAIN, TEST[:1], {}, "'x1' of the test data is .* in every row"),
        (TRAIN.assign(x2=TRAIN["x2"] * 1e200), TEST, {}, "'x2' .* too large"),
        (with_cell(TRAIN, "y", 7), TEST, {}, "has 3 values .* 7 is in row 4"),
        (TRAIN, with_cell(TEST, "y", 7), {}, "'y', row 4 of the test data is 7"),
        (with_cell(TRAIN, "y", None), TEST, {}, "row 4 of the training data has no label"),
        (TRAIN.assign(y=1), TEST.assign(y=1), {}, "has only 1"),
        (TRAIN, TEST, {"c0": 1, "c1": 0}, "is -1, but the two classes are c0 = 1 and c1 = 0"),
        (TRAIN, TEST, {"c0": 1, "c1": "1"}, "both 1"),
        (TRAIN, TEST, {"sizes": [5, 21]}, "21 rows .* from 1 to 20"),
        (TRAIN, TEST, {"label": "z"}, "no column 'z'"),
        (TRAIN, TEST.drop(columns="x2"), {}, "test data has no column 'x2'"),
        (TRAIN, TEST.assign(x3=1.5), {}, "only the test data has the column 'x3'"),
        (TRAIN.assign(y=1), with_cell(TEST, "y", 7), {}, "7 is in row 4 of the test data"),
        (np.ones((3, 5002)), TEST, {}, "5,001 features .* limit is 5,000"),
        (TRAIN[["y"]], TEST, {}, "no column but the label"),
        ("absent.csv", TEST, {}, "cannot read absent.csv"),
    ],
)
def test_input_that_r_mishandles_is_refused(train, test, options, message):
    with pytest.raises(InputError, match=message):
        notebook.replay(train, test, **options)
