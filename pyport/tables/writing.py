"""Results as CSV: numbers at full precision, and text that no spreadsheet runs as a formula."""

import re
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyport.text import printable


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """The frame without its index. A missing value is NA, as in R."""
    header = ",".join(map(_field, frame.columns))
    rows = pc.binary_join_element_wise(*(_fields(column) for _, column in frame.items()), ",")
    lines = pa.LargeListArray.from_arrays([0, len(rows)], rows.cast(pa.large_string()))
    body = pc.binary_join(lines, pa.scalar("\n", pa.large_string()))[0].as_buffer()
    return b"".join([header.encode(), b"\n", body, b"\n"])


def _fields(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        texts = pa.array(column.to_numpy(), from_pandas=True).cast(pa.string())
    else:
        codes, values = pd.factorize(column)
        texts = pa.array(map(_field, values), pa.string()).take(pa.array(codes, mask=codes < 0))
    return texts.fill_null("NA")


def _field(value: Any) -> str:
    text = printable(value)
    if re.match(r"\s*[=+@-].", text, re.DOTALL) and not re.fullmatch(
        r"[+-][\d.]+(e[+-]?\d+)?", text
    ):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;"\t\r\n]', text) else text
