import pandas as pd

import pyport
from scripts import make_example


def test_the_example_is_what_its_script_makes():
    for bundled, made in zip(pyport.load_example(), make_example.tables(), strict=True):
        pd.testing.assert_frame_equal(bundled, made)
        assert bundled["y"].value_counts().to_dict() == {1: 250, -1: 250}
