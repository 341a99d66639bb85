"""Results as CSV: numbers at full precision, and text that no spreadsheet runs as a formula."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pyport.checks import Ints
from pyport.tables.number_format import is_number
from pyport.text import printable

if TYPE_CHECKING:
    import pandas as pd

_HARMLESS = r"^[0-9A-Za-z][0-9A-Za-z_.:/ -]*$"  # Such text is written as it is.


@dataclass(frozen=True)
class Coded:
    """A column as its different values, and each row's position among them."""

    values: Sequence[object]
    codes: Ints


CsvColumn: TypeAlias = Union[Coded, pa.ChunkedArray, NDArray[np.generic], "pd.Series"]


def csv_bytes(table: "pd.DataFrame | Mapping[str, CsvColumn]") -> bytes:
    """A table's columns, without any index. A missing value is NA, as in R."""
    header = ",".join(_field(name) for name, _ in table.items())
    columns = [_fields(column).cast(pa.large_string()) for _, column in table.items()]
    comma, newline = (pa.scalar(text, pa.large_string()) for text in ",\n")
    rows = pc.binary_join_element_wise(
        *columns, comma, null_handling="replace", null_replacement="NA"
    )
    lines = pa.LargeListArray.from_arrays([0, len(rows)], rows)
    body = pc.binary_join(lines, newline)[0].as_buffer()
    return b"".join([header.encode(), b"\n", body, b"\n"])


def _fields(column: CsvColumn) -> pa.Array:
    if isinstance(column, Coded):
        fields = pa.array(map(_field, column.values), pa.string())
        return fields.take(pa.array(column.codes, mask=column.codes < 0))
    if isinstance(column, pa.ChunkedArray):
        texts = column.combine_chunks()
        is_odd = pc.invert(pc.match_substring_regex(texts, _HARMLESS)).fill_null(False)
        odd = pa.array(map(_field, texts.filter(is_odd).to_pylist()), pa.string())
        return pc.replace_with_mask(texts, is_odd, odd)
    if column.dtype.kind in "iuf":
        return pa.array(np.asarray(column), from_pandas=True).cast(pa.string())

    import pandas as pd

    codes, values = pd.factorize(column)
    return _fields(Coded(list(values), codes))


def _field(value: object) -> str:
    text = printable(value)
    if _is_like_formula(text):
        text = "'" + text
    if re.search(r'[,;"\t\r\n]', text):
        return '"' + text.replace('"', '""') + '"'
    return text


def _is_like_formula(text: str) -> bool:
    """A signed number is none, and nor are signs alone, such as the grades ++ and --."""
    if is_number(text) or not text.strip("+-"):
        return False
    return re.match(r"\s*[=+@-].", text, re.DOTALL) is not None
