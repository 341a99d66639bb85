import csv
import io

import numpy as np
import pandas as pd
import pyarrow as pa

from pyport.tables import csv_bytes


def cells(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode())))


def test_numbers_keep_every_bit():
    values = [0.1 + 0.2, 1 / 3, 5e-324, -1e300]
    *numbers, missing = cells(pd.DataFrame({"x": [*values, np.nan]}))[1:]
    assert ([float(text) for [text] in numbers], missing) == (values, ["NA"])


def test_text_stays_text():
    texts = ["=1+1", "@cmd", "-2+3", "\x1b[2J", 'a,"b"\nc', "-", "-1", "++", "-5%", "007"]
    written = ["'=1+1", "'@cmd", "'-2+3", "\\x1b[2J", 'a,"b"\nc', "-", "-1", "++", "-5%", "007"]
    for table in (pd.DataFrame({"=x": texts}), {"=x": pa.chunked_array([texts])}):
        assert cells(table) == [["'=x"], *([text] for text in written)]
