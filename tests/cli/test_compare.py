import io
from pathlib import Path

import pandas as pd

import pyport
from tests.support import table


def test_it_prints_intervals_and_a_verdict_and_draws(pyport_command):
    result = pyport_command("compare", "--models", "lda, majority", "--at", "25")
    assert "95% interval" in result.stdout
    assert result.stdout.endswith("At 25 training rows, lda is best.\n")
    assert Path("learning_curves.png").exists()


def test_the_csv_is_the_curve(pyport_command):
    train, test = (table(40, 3, seed).assign(hour=[1, 2, 3, 4] * 10) for seed in (0, 1))
    train.to_csv("train.csv", sep=";", decimal=",")
    test.iloc[:, ::-1].to_excel("test.xlsx", index=False)
    words = "--label y --drop x3 --categorical hour --sizes 10,40 --repeats 3 --seed 5 --jobs 1"
    result = pyport_command(
        "compare", "train.csv", "--test", "test.xlsx", "--csv", "-", *words.split()
    )
    options = {"drop": ["x3"], "categorical": ["hour"], "sizes": [10, 40], "repeats": 3}
    expected = pyport.compare(train, "y", 5, test=test, **options).curve
    assert pd.read_csv(io.BytesIO(result.stdout_bytes), engine="pyarrow").equals(expected)
    assert "left out the unnamed first column" in result.stderr
