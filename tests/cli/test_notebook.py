import io
from pathlib import Path

import pandas as pd
import pytest

import pyport
from pyport import notebook
from tests.support import table


def test_with_no_options_it_draws_and_says_so(pyport_command):
    result = pyport_command("notebook")
    assert "c0 = 1, c1 = -1" in result.stdout
    assert result.stderr == "Wrote error_curve.png\n"
    assert Path("error_curve.png").read_bytes().startswith(b"\x89PNG")


def test_standard_output_holds_the_exact_table_alone(pyport_command):
    words = (
        "--seed 3 --c0 -1 --sizes 1,5:20:5 --eta .2 --epsilon 1 --tau-max 77 --sample-kind rounding"
    )
    result = pyport_command("notebook", "--csv", "-", *words.split())
    settings = {"eta": 0.2, "epsilon": 1, "tau_max": 77, "sample_kind": "rounding"}
    expected = notebook.replay(
        *pyport.load_example(), 3, c0=-1, sizes=[1, 5, 10, 15, 20], **settings
    )
    assert pd.read_csv(io.BytesIO(result.stdout_bytes), engine="pyarrow").equals(expected.errors)
    assert "Missing class at size 1" in result.stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.csv", "give two files"),
        ("a.csv absent.csv", "cannot read absent.csv"),
        ("a.csv a.csv --sizes 5:x", "not like 5:500:5"),
        ("a.csv a.csv --sizes 5:999999999999:5", "cannot train on 25 rows"),
        ("a.csv a.csv --csv ./a.csv", "would overwrite a.csv"),
        ("a.csv a.csv --csv link.csv", "would overwrite a.csv"),
        ("a.csv a.csv --csv x.png --plot x.png", "would overwrite x.png"),
        ("a.csv a.csv --csv out.csv --plot absent/x.png", "folder is missing"),
        ("a.csv a.csv --csv out.csv --plot x.doc", "end its name in .png"),
    ],
)
def test_bad_input_writes_nothing(pyport_command, words, message):
    table(20, 2).to_csv("a.csv", index=False)
    Path("link.csv").hardlink_to("a.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = pyport_command("notebook", *words.split(), status=2)
    assert message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
