import io

import pandas as pd

import pyport
from tests.support import table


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
