from pathlib import Path

import pandas as pd

import pyport
from tests.support import table


def test_batch_reports_its_costs_and_draws_them(pyport_command):
    output = pyport_command("train", "--model", "batch", "--holdout", "100").stdout
    assert all(f"\n{i},000 " in output for i in range(1, 10))
    assert "on 400 training rows" in output
    assert "on 100 held-out rows" in output
    assert Path("cost_curves.png").exists()


def test_saving_refits_and_says_so(pyport_command):
    assert "Refitted on all 500 rows" in pyport_command("train", "--save", "model.json").stderr


def test_the_data_are_never_overwritten(pyport_command):
    table(20, 2).to_csv("a.csv", index=False)
    assert "would overwrite" in pyport_command("train", "a.csv", "--save", "a.csv", status=2).stderr


def test_control_characters_never_reach_the_terminal(pyport_command):
    table(20, 2, labels=("a", "b\x07")).rename(columns={"x1": "x\x1b]0;"}).to_csv("a.csv")
    output = pyport_command("train", "a.csv", "--model", "qda").output
    assert "x\\x1b]0;" in output
    assert not {"\x1b", "\x07"} & set(output)


def test_it_prints_the_python_result_and_writes_every_coefficient(pyport_command):
    frame = table(60, 3).assign(ward=[1, 1, 2] * 20, bed=[1, 2, 3, 4, 5] * 12)
    frame.to_csv("a.csv", index=False)
    words = "--label y --model logistic --categorical ward,bed --drop x2 --drop x3 --csv terms.csv"
    printed = pyport_command("train", "a.csv", *words.split()).stdout
    result = pyport.train(frame, "y", "logistic", categorical=["ward", "bed"], drop=["x2", "x3"])
    assert printed == f"{result}\n"
    pd.testing.assert_frame_equal(pd.read_csv("terms.csv", index_col="term"), result.coefficients)
