"""A file as a DataFrame, with numbers wherever they spoil nothing."""

from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyport import limits
from pyport.checks import Bools, Floats, Ints
from pyport.files import PathLike
from pyport.schema import numbers
from pyport.schema.levels import as_factor, normal_form
from pyport.schema.numbers import BadCell, CommaAmongPoints, Word
from pyport.schema.raw import FileTable, distinct_texts
from pyport.tables import ReadOptions, read_cells
from pyport.tables.number_format import CODE, EXACT_DIGITS, repeats

if TYPE_CHECKING:
    import pandas as pd

_HEAD_ROWS = 2 * limits.CATEGORIES  # Enough to tell whether a column's values repeat.
_FEW_CELLS = 2_000  # In so small a table, categories need not repeat.


def read_table(
    path: PathLike,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | Literal["none"] | None = None,
    skip: Iterable[int] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    spellings: Literal["merge", "keep"] | None = None,
) -> "pd.DataFrame":
    """Read a CSV, other delimited text or an .xlsx spreadsheet, however it was saved.

    Parameters
    ----------
    path : str or PathLike
        The file.
    separator : str, optional
        One character, "tab" or "space". By default it is found from the first rows.
    decimal : {".", ","}, optional
        The decimal mark. By default it is the one that the numbers show.
    header : int or "none", optional
        The line that holds the names, counting from 1, or "none" if there are no names.
    skip : iterable of int, optional
        Lines to drop, counting from 1. An empty list says that rows in doubt are data.
    sheet : str or int, optional
        A sheet's name, or its number from 1. By default, the first visible one with a table.
    encoding : str, optional
        Such as "cp1250". By default, Unicode or else Windows-1252.
    spellings : {"merge", "keep"}, optional
        For a column with values that differ only in case: "merge" gives each the commonest
        spelling, and "keep" makes it an ordered categorical, whose categories `train` keeps apart.

    Returns
    -------
    pandas.DataFrame
        A column is numbers if all its cells are, unless it holds codes that numbers would spoil,
        such as 007, or 1.1 beside 1.10. Row names become the index. `attrs["remarks"]` lists what
        was skipped or assumed.

    Raises
    ------
    InputError
        If the file cannot be read, its layout is unclear, or a number has two readings.
    """
    import pandas as pd

    options = ReadOptions(separator, decimal, header, sheet, encoding, spellings, skip)
    raw = FileTable(read_cells(path, options), str(path), spellings)
    batches = numbers.in_batches(lambda names: _blocks(raw, names), raw.columns)
    frame = pd.concat([block for blocks in batches for block in blocks], axis=1)
    if raw.row_names is not None:
        row_names = pc.utf8_trim_whitespace(raw.row_names)
        integers = _integers(row_names)
        frame.index = pd.Index(row_names.to_pandas() if integers is None else integers)
    frame.attrs["remarks"] = raw.remarks
    return frame


def _blocks(raw: FileTable, names: list[str]) -> list["pd.DataFrame"]:
    """Some columns as frames of one type each. Few blocks keep a wide frame quick."""
    values = _bare_columns(raw, names)
    if values is not None:
        return _number_blocks(values, names)
    if len(names) > 1:
        return [block for name in names for block in _blocks(raw, [name])]
    return [_any_column(raw, names[0])]


def _any_column(raw: FileTable, name: str) -> "pd.DataFrame":
    cells = raw.texts(name)
    if numbers.starts_with_word(cells):
        return _text_block(raw, name)
    try:
        values = numbers.as_floats(numbers.numerals(cells, raw.marks)).reshape(1, -1)
    except Word:
        return _text_block(raw, name)
    except CommaAmongPoints:
        raw.remarks.append(f"{raw.where}: took the commas in column {name!r} for lists of choices")
        return _text_block(raw, name).astype("category")
    except BadCell as bad:
        raise raw.refusal(name, bad) from None
    has_only_dashes = np.isnan(values).all() and raw.words(name).null_count < len(raw)
    if has_only_dashes or _holds_codes(raw, [name], values):
        return _text_block(raw, name)
    return _number_blocks(values, [name])[0]


def _bare_columns(raw: FileTable, names: list[str]) -> Ints | Floats | None:
    """The columns' numbers, if each cell is a bare one or null, and none is a code."""
    cells = numbers.end_to_end([raw.texts(name) for name in names])
    if numbers.starts_with_word(cells):
        return None
    if (integers := _integers(cells)) is not None:
        return integers.reshape(len(names), -1)

    head = cells[:_HEAD_ROWS].drop_null()
    if len(head) and repeats(len(pc.unique(head)), len(head)):  # Then each text is read once.
        encoded = cells.dictionary_encode().chunks  # They share one dictionary.
        texts = encoded[0].dictionary
        values = numbers.bare_numbers(pa.chunked_array([texts]), raw.marks)
        if values is None or np.isnan(values).any() or _are_codes(texts, values):
            return None
        codes = pa.chunked_array([chunk.indices for chunk in encoded])
        return numbers.writable(pc.take(values, codes)).reshape(len(names), -1)

    values = numbers.bare_numbers(cells, raw.marks)
    if values is None:
        return None
    values = values.reshape(len(names), -1)
    has_no_number = np.isnan(values[:, :_HEAD_ROWS]).all(axis=1)
    return None if has_no_number.any() or _holds_codes(raw, names, values) else values


def _integers(cells: pa.ChunkedArray) -> Ints | None:
    """Cells that are all whole numbers, of which none is a code."""
    if cells.null_count:
        return None
    try:
        cells[: numbers.PROBE_CELLS].cast(pa.int64())
        values = numbers.writable(cells.cast(pa.int64()))
    except pa.ArrowInvalid:
        return None
    longest = _longest(cells)
    if longest > EXACT_DIGITS:
        return None
    # This also finds 0x1F, which Arrow takes for a number.
    is_padded = longest > 1 and _longest(cells.filter(pc.starts_with(cells, "0"))) > 1
    return None if is_padded else values


def _longest(cells: pa.ChunkedArray) -> int:
    return pc.max(pc.binary_length(cells)).as_py() or 0


def _holds_codes(raw: FileTable, names: list[str], values: Floats) -> bool:
    """Whether a column may hold codes, as only one of whole or repeating numbers can."""
    head = np.sort(values[:, :_HEAD_ROWS], axis=1)
    counts = 1 + np.count_nonzero(head[:, 1:] > head[:, :-1], axis=1)
    is_small = len(raw) * len(raw.names) <= _FEW_CELLS
    may_be_levels = [is_small or repeats(count, head.shape[1]) for count in counts.tolist()]
    suspects = np.flatnonzero(may_be_levels | _are_whole(head))
    if len(suspects) == 0:
        return False
    texts, codes = distinct_texts(numbers.end_to_end([raw.texts(names[j]) for j in suspects]))
    by_text = np.empty(len(texts) + 1)  # The last is for missing cells.
    by_text[codes] = values[suspects].ravel()
    return _are_codes(texts, by_text[:-1])


def _are_codes(texts: pa.Array, values: Floats) -> bool:
    """Whether numbers would lose a leading zero or a last digit, or make one level of two."""
    if numbers.matches(pc.utf8_trim_whitespace(texts), CODE).any():
        return True
    _, number_of_text, counts = np.unique(values, return_inverse=True, return_counts=True)
    is_shared = (counts[number_of_text] > 1) & ~np.isnan(values)
    levels = {normal_form(text) for text in texts.filter(is_shared).to_pylist()}
    return len(levels) > len(np.unique(values[is_shared]))


def _are_whole(values: Ints | Floats) -> Bools:
    return np.asarray(~(values > np.floor(values)).any(axis=-1))


def _number_blocks(values: Ints | Floats, names: list[str]) -> list["pd.DataFrame"]:
    import pandas as pd

    if values.dtype.kind == "i":
        return [pd.DataFrame(values.T, columns=names, copy=False)]
    is_integer = _are_whole(values[:, :_HEAD_ROWS])
    for j in np.flatnonzero(is_integer):  # A missing number is not below the limit either.
        is_integer[j] = _are_whole(values[j]) and np.abs(values[j]).max() < 10**EXACT_DIGITS
    blocks = []
    for as_integers, run in groupby(range(len(names)), is_integer.__getitem__):
        columns = list(run)
        part = slice(columns[0], columns[-1] + 1)
        block = values[part].astype(np.int64) if as_integers else values[part]
        blocks.append(pd.DataFrame(block.T, columns=names[part], copy=False))
    return blocks


def _text_block(raw: FileTable, name: str) -> "pd.DataFrame":
    import pandas as pd

    if raw.spellings is not None:
        column = raw.distinct(name)
        merged, kept = (as_factor(column, name, spellings) for spellings in ("merge", "keep"))
        if len(merged.levels) < len(kept.levels):
            factor = kept if raw.spellings == "keep" else merged
            levels = pd.Series(pd.Categorical.from_codes(factor.codes, factor.levels, ordered=True))
            return pd.DataFrame(
                {name: levels if factor is kept else levels.astype(levels.cat.categories.dtype)}
            )
    return pa.table({name: raw.words(name)}).to_pandas()
