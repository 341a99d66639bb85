import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pyport
from pyport.defaults import MODELS
from pyport.errors import InputError
from pyport.parity.tolerance import SAME_FORMULA
from tests.support import assert_close, table

VERSION_1 = Path(__file__).with_name("model_version_1.json")
ROWS = pd.DataFrame({"site": ["north", "SOUTH", None], "dose": [12, np.nan, 6], "other": 0})


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("labels", [(0, 1), ("a", "b", "c"), (False, True)])
def test_a_loaded_model_predicts_exactly_as_the_saved_one(tmp_path, name, labels):
    frame = table(60, 2, labels=labels).assign(site=list("pqrst") * 12)
    frame.loc[4, ["x1", "site"]] = np.nan
    saved = pyport.train(frame, "y", name).model
    saved.save(tmp_path / "model.json")
    loaded, reordered = pyport.load_model(tmp_path / "model.json"), frame.iloc[:, ::-1]
    assert loaded.predict_proba(reordered).tolist() == saved.predict_proba(frame).tolist()
    assert loaded.predict(reordered).tolist() == saved.predict(frame).tolist()
    assert set(loaded.predict(frame).tolist()) <= set(labels)


def test_version_1_opens_and_means_what_the_docs_say():
    model = pyport.load_model(VERSION_1)
    scores = np.array([0.5 + 2 * 1 + 0.75 + 0.75, 0.5 - 0.25 - 0.25, 0.5 + 2 * -2])
    assert_close(model.predict_proba(ROWS)[:, 1], 1 / (1 + np.exp(-scores)), SAME_FORMULA)
    assert model.predict(ROWS).tolist() == ["yes", "no", "no"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2, "columns": "another shape"}, "format version 2.*upgrade pyport"),
        ({"version": 0}, "damaged"),
        ({"format": "other"}, "not a pyport model"),
        ({"classes": ["no", "yes", "maybe"]}, "damaged.*shape"),
        ({"columns": []}, "damaged"),
        ({"rule": "quadratic"}, "damaged"),
        ({"parameters": {"coef": [[1, 2]], "intercept": [0]}}, "damaged.*coef has shape"),
        ({"parameters": {"coef": [[1, 2, None]], "intercept": [0]}}, "damaged"),
    ],
)
def test_a_changed_file(tmp_path, change, message):
    (tmp_path / "model.json").write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    with pytest.raises(InputError, match=message):
        pyport.load_model(tmp_path / "model.json")


def test_a_file_cut_short(tmp_path):
    (tmp_path / "model.json").write_text(VERSION_1.read_text()[:-40])
    with pytest.raises(InputError, match="damaged"):
        pyport.load_model(tmp_path / "model.json")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS.drop(columns="dose"), "no column 'dose'"),
        (ROWS.assign(site="east"), "'site', row 1 .* 'east', which training never saw"),
        (ROWS.assign(dose=["1", "2", "lots"]), "'dose', row 3 .* 'lots'"),
    ],
)
def test_rows_that_the_model_cannot_take(rows, message):
    with pytest.raises(InputError, match=message):
        pyport.load_model(VERSION_1).predict(rows)
