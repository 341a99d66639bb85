import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import pyport
from pyport.defaults import MODELS
from pyport.errors import InputError
from pyport.schema import read_table
from tests.support import table

# Models that pyport 0.1.0 saved, each beside what it predicted for new.csv.
RELEASED = Path(__file__).with_name("version_1")
VERSION_1 = RELEASED / "documented.json"
RELEASED_MODELS = sorted(path.stem for path in RELEASED.glob("*.csv") if path.stem != "new")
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


def test_a_file_has_the_earliest_version_that_holds_its_model(tmp_path):
    table(30, 1).to_csv(tmp_path / "data.csv", index=False)
    for data, version in ((tmp_path / "data.csv", 2), (table(30, 1), 3)):
        pyport.train(data).model.save(tmp_path / "model.json")
        assert json.loads((tmp_path / "model.json").read_text())["version"] == version


def read_predictions(source):
    texts = pd.read_csv(source, dtype=str)  # pandas 2 would drop digits of the small numbers.
    return texts.astype(dict.fromkeys(texts.columns[1:], float))


@pytest.mark.parametrize("name", RELEASED_MODELS)
def test_version_1_predicts_as_it_did_even_when_saved_again(pyport_command, name):
    expected = read_predictions(RELEASED / f"{name}.csv")
    pyport.load_model(RELEASED / f"{name}.json").save("again.json")
    assert json.loads(Path("again.json").read_text())["version"] == 2
    for path in (RELEASED / f"{name}.json", "again.json"):
        result = pyport_command("predict", path, RELEASED / "new.csv", "--proba")
        written = read_predictions(io.BytesIO(result.stdout_bytes))
        pd.testing.assert_frame_equal(written, expected, rtol=1e-12, atol=0)
        in_python = pyport.load_model(path).predict_proba(read_table(RELEASED / "new.csv"))
        np.testing.assert_allclose(in_python, expected.iloc[:, 1:], 1e-12)


def test_version_1_reads_a_sheets_per_cent_and_a_lone_point_as_it_did(tmp_path):
    model = pyport.load_model(VERSION_1)
    expected = model.predict_proba(pd.DataFrame({"dose": [1.25], "site": "north"})).tolist()
    book = openpyxl.Workbook()
    book.active.append(["dose", "site"])
    book.active.append([1.25, "north"])
    book.active["A2"].number_format = "0%"
    book.save(tmp_path / "new.xlsx")
    (tmp_path / "new.csv").write_text("dose;site\n1.250;north\n")
    assert model.predict_proba(tmp_path / "new.xlsx").tolist() == expected
    assert model.predict_proba(tmp_path / "new.csv").tolist() == expected
    (tmp_path / "new.csv").write_text('dose,site\n"1,250",north\n')
    with pytest.raises(InputError, match="could mark decimals or thousands"):
        model.predict(tmp_path / "new.csv")


def test_version_2_opens_and_means_what_the_docs_say():
    model = pyport.load_model(Path(__file__).with_name("version_2.json"))
    rows = pd.DataFrame({"dose": [12, np.nan, 6, 10], "site": ["North", "isle", "new", None]})
    scores = np.array([0.5 + 2 + 0.75 + 0.5 - 0.125, 0.5 + 0.625, 0.5 - 4 + 0.625, 0.5])
    np.testing.assert_allclose(model.predict_proba(rows)[:, 1], 1 / (1 + np.exp(-scores)), 1e-14)
    assert model.predict(rows, threshold=0.3).tolist() == ["yes", "yes", "no", "no"]


def test_version_1_opens_and_means_what_the_docs_say():
    model = pyport.load_model(VERSION_1)
    scores = np.array([0.5 + 2 * 1 + 0.75 + 0.75, 0.5 - 0.25 - 0.25, 0.5 + 2 * -2])
    np.testing.assert_allclose(model.predict_proba(ROWS)[:, 1], 1 / (1 + np.exp(-scores)), 1e-14)
    assert model.predict(ROWS).tolist() == ["yes", "no", "no"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4, "columns": "another shape"}, "format version 4.*upgrade pyport"),
        ({"version": 0}, "damaged"),
        ({"format": "other"}, "not a pyport model"),
        ({"classes": ["no", "yes", "maybe"]}, "damaged.*shape"),
        ({"columns": []}, "damaged"),
        ({"rule": "quadratic"}, "damaged"),
        ({"version": 2}, "damaged.*positive"),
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
