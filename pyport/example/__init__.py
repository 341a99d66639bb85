"""The bundled example: synthetic, made by scripts/make_example.py.

Two overlapping Gaussian classes labelled 1 and -1, with 500 training and 500 test rows.
"""

from pathlib import Path

import pandas as pd

from pyport.schema import read_table

TRAIN, TEST = (Path(__file__).with_name(name) for name in ("train.csv", "test.csv"))


def load_example() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training table and the test table, each with the columns x1, x2 and y."""
    return read_table(TRAIN), read_table(TEST)
