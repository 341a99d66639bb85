"""From a file's digits to R's numbers."""

from pathlib import Path

import numpy as np
import pytest

import pyport
from pyport import notebook
from tests.notebook.reference import assert_replay_equals_r, source_experiment
from tests.support import EXACT, assert_same

# Written by R's write.csv. x2 is 1.8 x1 + 32, and R reads one cell 1 ulp from the nearest double.
TRAIN, TEST = (Path(__file__).with_name("reader") / name for name in ("train.csv", "test.csv"))


def read_in_r(R, **paths):
    for name, path in paths.items():
        R(f"{name} <- read.csv(text = text)", text=path.read_text(encoding="utf-8"))


def test_a_file_gives_rs_numbers_and_so_rs_errors(R):
    source_experiment(R)
    read_in_r(R, train=TRAIN, test=TEST)
    result = assert_replay_equals_r(R, TRAIN, str(TEST), tables="train, test", sizes=[20, 30])
    assert (result.data.train.path, result.data.test.path) == (TRAIN, TEST)
    if EXACT:
        assert result.errors["Bayesian"].tolist() == [0.53, 0.16]
        nearest = notebook.replay(pyport.read_table(TRAIN), pyport.read_table(TEST), sizes=[20, 30])
        assert nearest.errors["Bayesian"].tolist() == [0.17, 0.53]


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , "),
        lambda text: text.replace(",", "%,").replace('"%', '"'),
    ],
    ids=["read.csv2", "tabs", "spaces", "per cent"],
)
def test_the_same_digits_give_the_same_numbers_in_any_layout(tmp_path, retyped):
    path = tmp_path / "train.txt"
    path.write_text(retyped(TRAIN.read_text(encoding="utf-8")), encoding="utf-8")
    ours, clean = (notebook.replay(train, TEST, sizes=[5]).data for train in (path, TRAIN))
    assert_same(ours.train.unscaled, clean.train.unscaled, exact=True)


def test_whole_numbers_have_no_negative_zero_and_hexadecimals_are_numbers(R, tmp_path):
    path = tmp_path / "train.csv"
    path.write_text("a,b,c,y\n-0,-0,1,1\n1,1.5,2,0\n3,2,0x1F,1\n4,1,7,0\n", encoding="utf-8")
    read_in_r(R, train=path)
    unscaled = notebook.replay(path, path).data.train.unscaled
    assert_same(unscaled, R("unname(as.matrix(train[1:3]))"), exact=True)
    assert np.signbit(unscaled[0]).tolist() == [False, True, False]
