import io
from pathlib import Path

import pandas as pd
import pytest

import pyport
from tests.support import ROOT, table

MODEL = ROOT / "tests" / "study" / "version_2.json"


def test_one_row_out_for_each_row_in(pyport_command):
    frame = table(50, 2, labels=("no", "yes"))
    frame.to_csv("data.csv", index=False)
    pyport_command("train", "data.csv", "--save", "model.json")
    new = frame[["x2", "x1"]].copy()
    new.loc[3] = None
    new.to_csv("new.csv", index=False, na_rep="NA")

    result = pyport_command("predict", "model.json", "new.csv", "--proba")
    written = pd.read_csv(io.BytesIO(result.stdout_bytes), engine="pyarrow")
    model = pyport.train(frame).model
    assert written["prediction"].tolist() == model.predict(new).tolist()
    assert written[["p_no", "p_yes"]].to_numpy().tolist() == model.predict_proba(new).tolist()
    assert "Imputed 2 missing values" in result.stderr


def predictions(pyport_command, text, *options, model=MODEL):
    Path("new.csv").write_text(text)
    return pyport_command("predict", model, "new.csv", *options).stdout.splitlines()


def test_an_empty_row_between_others_has_its_line(pyport_command):
    lines = predictions(pyport_command, "dose,site\n,\n1,north\n\n,\n20,north\n,\n\n")
    assert lines == ["prediction", "yes", "no", "yes", "yes"]


def test_in_a_single_column_an_empty_line_is_a_row(pyport_command):
    table(50, 1, gap=9, labels=("no", "yes")).to_csv("data.csv", index=False)
    pyport_command("train", "data.csv", "--save", "model.json")
    lines = predictions(pyport_command, "x1\n0\n\n9\n0\n\n", model="model.json")
    assert (len(lines), lines[1], lines[3:]) == (5, "no", ["yes", "no"])


def test_identifying_columns_are_copied_as_typed(pyport_command):
    text = ',Patient_ID,name,dose,site,age\nr1,007,"Lee, Al",1,north,30\n'
    text += "r2,007,=Bo,20,north,41\nr3,,Cy,1,north,52\n"
    assert predictions(pyport_command, text) == [
        "prediction,row_name,Patient_ID,name",
        'no,r1,007,"Lee, Al"',
        "yes,r2,007,'=Bo",
        "no,r3,NA,Cy",
    ]


def test_the_threshold_refers_to_the_saved_positive_class(pyport_command):
    text = "dose,site\n10,\n"  # The probability of "no" is 0.378.
    assert predictions(pyport_command, text, "--threshold", "0.37")[1] == "no"
    assert predictions(pyport_command, text, "--threshold", "0.38")[1] == "yes"


def test_a_threshold_among_three_classes(pyport_command):
    table(60, 1, gap=3, labels=("a", "b", "c")).to_csv("data.csv", index=False)
    pyport_command("train", "data.csv", "--save", "plain.json")
    refusal = pyport_command("predict", "plain.json", "data.csv", "--threshold", 0.1, status=2)
    assert "--positive" in refusal.stderr
    pyport_command("train", "data.csv", "--positive", "b", "--save", "b.json")
    for threshold, expected in ((1e-9, "bbb"), (0.5, "abc"), (1, "aac")):
        lines = predictions(
            pyport_command, "x1\n0\n2.5\n6\n", "--threshold", threshold, model="b.json"
        )
        assert "".join(lines[1:]) == expected


def test_an_unseen_category_stops_and_the_remedy_works(pyport_command):
    model = MODEL.parent / "version_1" / "documented.json"
    Path("new.csv").write_text("dose,site\n12,north\n12,east\n")
    refusal = pyport_command("predict", model, "new.csv", status=2).stderr
    assert "column 'site', row 2 of the data holds the category 'east'" in refusal
    assert "--unseen impute" in refusal
    imputed = pyport_command("predict", model, "new.csv", "--unseen", "impute", "--proba")
    assert "1 in 'site'" in imputed.stderr
    emptied = predictions(pyport_command, "dose,site\n12,north\n12,\n", "--proba", model=model)
    assert imputed.stdout.splitlines() == emptied


def test_a_column_in_another_unit_gets_a_remark(pyport_command):
    frame = table(200, 2).assign(x2=lambda frame: frame["x2"] ** 8)
    model = pyport.train(frame).model
    model.save("model.json")
    frame.to_csv("same.csv", index=False)
    assert pyport_command("predict", "model.json", "same.csv").stderr == ""

    frame["x1"] *= 1000
    frame.to_csv("new.csv", index=False)
    remark = "Values of 'x1' lie far outside the training range"
    assert remark in pyport_command("predict", "model.json", "new.csv").stderr
    with pytest.warns(UserWarning, match=remark):
        model.predict_proba(frame)
