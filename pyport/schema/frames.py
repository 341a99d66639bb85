"""A file as a DataFrame, from which the commands' answers can still be had."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pyport import limits
from pyport.checks import Bools, Floats, Ints
from pyport.files import PathLike
from pyport.schema import numbers
from pyport.schema.levels import as_factor, as_level
from pyport.schema.numbers import BadCell
from pyport.schema.raw import RawTable
from pyport.schema.sources import READING, FileTable
from pyport.tables import ReadOptions, read_cells
from pyport.tables.numerals import MISSING_NUMBER, MISSING_TEXT
from pyport.threads import mapper

if TYPE_CHECKING:
    import pandas as pd

_LARGEST_EXACT = 2**53  # Beyond this, floating point skips whole numbers.
_HEAD_ROWS = 2 * limits.CATEGORIES  # Enough to tell whether a column's values repeat.
_PROBE_ROWS = 64  # A failing cast is slow, so these are tried first.
_EXACT_DIGITS = 15
_SMALL_TABLE_CELLS = 2_000  # In so small a table, categories need not repeat.
_BATCH_CELLS = 2**16
_PLAIN_WHOLE_NUMBER = r"^(0|-?[1-9][0-9]{0,14})$"
_AS_PRINTED = r"^(0|-?[1-9][0-9]{0,14}(\.[0-9]*[1-9])?|-?0\.0{0,3}[1-9]([0-9]*[1-9])?|NA)$"
_PADDED_OR_LONG = r"^\s*(0[0-9]+|[0-9]{16,})\s*$"


def read_table(
    path: PathLike,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | Literal["none"] | None = None,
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
    sheet : str or int, optional
        A sheet's name, or its number from 1. By default, the first visible one with a table.
    encoding : str, optional
        Such as "cp1250". By default, Unicode or else Windows-1252.
    spellings : {"merge", "keep"}, optional
        Whether labels and categories that differ only in case are one value, when the result is
        passed to `train`, `compare` or a model. By default words merge, and codes are refused.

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
    options = ReadOptions(separator, decimal, header, sheet, encoding, spellings)
    raw = FileTable(read_cells(path, options), str(path), options)
    frame, typed = _long_frame(raw) if len(raw) > _HEAD_ROWS else _typed_frame(raw)
    if raw.row_names is not None:
        frame.index = _index(raw.row_names)
    frame.attrs["remarks"] = raw.remarks
    # As one string, since pandas copies `attrs` in depth at every step.
    frame.attrs[READING] = json.dumps(
        {"typed": typed, "marks": asdict(raw.marks), "spellings": spellings}
    )
    return frame


class _TypedFrame(NamedTuple):
    frame: "pd.DataFrame"
    typed: dict[str, dict[str, str]]  # By column, the text of each number that prints otherwise.


def _long_frame(raw: FileTable) -> _TypedFrame:
    """`_typed_frame`, but reading each cell once in columns of repeating or of whole numbers."""
    import pandas as pd

    with mapper(len(raw.names)) as run:
        shortcuts = dict(zip(raw.names, run(_shortcut, map(raw.texts, raw.names)), strict=True))
    columns = {}
    repeating = {}
    for name, cells in shortcuts.items():
        if isinstance(cells, pa.DictionaryArray):
            repeating[name] = cells
        elif cells is not None:
            columns[name] = cells
    short = _each_text_twice(raw, repeating)
    typed: dict[str, dict[str, str]] = {}
    if short is not None:
        short_frame, typed = _typed_frame(short)
        for name in short.names:
            columns[name] = short_frame[name].array.take(repeating[name].indices.to_numpy())

    others = {name: raw.texts(name) for name in raw.names if name not in columns}
    parts = [pd.DataFrame(columns, copy=False)] if columns else []
    if others:
        rest = _typed_frame(raw.with_columns(others))
        parts.append(rest.frame)
        typed |= rest.typed
    return _TypedFrame(pd.concat(parts, axis=1)[raw.names], typed)


def _each_text_twice(raw: FileTable, repeating: dict[str, pa.DictionaryArray]) -> FileTable | None:
    """A short table that is typed as the long columns would be, for those where that holds."""
    if not repeating:
        return None
    rows = np.arange(2 * max(len(cells.dictionary) for cells in repeating.values()))
    columns = {}
    for name, cells in repeating.items():
        columns[name] = pa.chunked_array([cells.dictionary.take(rows % len(cells.dictionary))])
    plain = raw.with_columns(columns).plain
    for j, (name, cells) in enumerate(repeating.items()):
        # A bad cell needs its true row, and where two texts are one number their counts matter.
        if not plain.done[j] or len(np.unique(plain.values[j])) < len(cells.dictionary):
            del columns[name]
    return raw.with_columns(columns) if columns else None


def _shortcut(cells: pa.ChunkedArray) -> pa.DictionaryArray | Ints | None:
    """Cells that repeat as codes into their texts, and plain whole numbers as integers."""
    if numbers.starts_with_word(cells):
        return None
    head = cells[:_HEAD_ROWS]
    if len(pc.unique(head)) <= limits.CATEGORIES:
        encoded = cells.dictionary_encode(null_encoding="encode").combine_chunks()
        return encoded if len(encoded.dictionary) <= limits.CATEGORIES else None
    if cells.null_count or not _all_match(head[:_PROBE_ROWS], _PLAIN_WHOLE_NUMBER):
        return None
    try:
        integers = cells.cast(pa.int64())
    except pa.ArrowInvalid:
        return None
    is_short = pc.max(pc.binary_length(cells)).as_py() <= _EXACT_DIGITS
    if is_short and _all_match(cells.filter(pc.starts_with(cells, "0")), _PLAIN_WHOLE_NUMBER):
        return np.require(integers.to_numpy(), requirements="W")
    return None


def _typed_frame(raw: RawTable) -> _TypedFrame:
    values, is_number = raw.plain.values, raw.plain.done.copy()
    for j in np.flatnonzero(~is_number).tolist():
        is_number[j] = _convert_in_full(raw, raw.names[j], values[j])
    values[~is_number] = 0

    typed = {}
    repeating = _may_be_levels(values)
    is_whole = _all_whole(values)
    for j in _oddly_typed(raw, np.flatnonzero(is_number & (repeating | is_whole))):
        name = raw.names[j]
        if is_whole[j] and _any_match(raw.texts(name), _PADDED_OR_LONG):
            is_number[j] = False
        elif repeating[j]:
            spelling = _spelling_of_each_number(raw, name, values[j])
            if spelling is None:
                is_number[j] = False
            else:
                typed[name] = spelling

    for j in np.flatnonzero(is_whole).tolist():
        is_whole[j] = np.abs(values[j]).max() <= _LARGEST_EXACT  # False too if any is missing.
    return _TypedFrame(_frame(raw, values, is_number, is_whole), typed)


def _convert_in_full(raw: RawTable, name: str, out: Floats) -> bool:
    """Fill `out` with a column's numbers, and say whether it holds nothing else."""
    if numbers.starts_with_word(raw.texts(name)):
        return False
    try:
        out[:] = numbers.as_floats(numbers.numerals(raw.texts(name), raw.marks))
    except BadCell as bad:
        if bad.is_word:
            return False
        raise raw.refusal(name, bad) from None
    return True


def _may_be_levels(values: Floats) -> Bools:
    """The columns that may serve as labels or categories."""
    if values.size <= _SMALL_TABLE_CELLS:
        return np.ones(len(values), bool)
    head = np.sort(values[:, :_HEAD_ROWS], axis=1)
    distinct = 1 + np.count_nonzero(head[:, 1:] > head[:, :-1], axis=1)
    return 2 * distinct <= head.shape[1]


def _all_whole(values: Floats) -> Bools:
    """The columns with no fraction."""

    def has_fraction(part: Floats) -> Bools:
        return np.asarray((part > np.floor(part)).any(axis=-1))

    whole = ~has_fraction(values[:, :_HEAD_ROWS])
    for j in np.flatnonzero(whole) if values.shape[1] > _HEAD_ROWS else ():
        whole[j] = not has_fraction(values[j])
    return whole


def _oddly_typed(raw: RawTable, columns: Ints) -> Iterator[int]:
    """Those of the columns where some number is not typed as Python would print it."""
    step = max(_BATCH_CELLS // len(raw), 1)
    for first in range(0, len(columns), step):
        batch = columns[first : first + step].tolist()
        chunks = [chunk for j in batch for chunk in raw.texts(raw.names[j]).chunks]
        cells = pa.chunked_array(chunks, pa.string())
        if not _all_match(pc.unique(cells), _AS_PRINTED):
            yield from batch


def _all_match(cells: pa.Array | pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern), min_count=0).as_py())


def _any_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _spelling_of_each_number(raw: RawTable, name: str, values: Floats) -> dict[str, str] | None:
    """The text of each number that prints otherwise, or None if two levels share a number."""
    column = raw.distinct(name)
    if len(column.values) > limits.CATEGORIES:
        return {}
    factor = as_factor(column, name, "keep")
    by_level = np.empty(len(factor.levels) + 1)  # The last is for missing cells.
    by_level[factor.codes] = values
    printed = [str(as_level(value)) for value in by_level[:-1]]
    if len(set(printed)) < len(printed) or np.isnan(values[factor.codes >= 0]).any():
        return None
    pairs = zip(printed, map(str, factor.levels), strict=True)
    spelling = {number: text for number, text in pairs if number != text}

    marks = [str(value) for value in column.values if value in MISSING_NUMBER]
    if len(marks) == 1 and marks[0] not in MISSING_TEXT and column.codes.min() >= 0:
        spelling[""] = marks[0]
    return spelling


def _frame(raw: RawTable, values: Floats, is_number: Bools, is_whole: Bools) -> "pd.DataFrame":
    """Each run of columns of one type becomes one block, which keeps a wide table quick."""
    import pandas as pd

    types = np.where(is_number, np.where(is_whole, "int64", "float64"), "text").tolist()
    blocks = []
    first = 0
    for dtype, run in groupby(types):
        last = first + len(list(run))
        names = raw.names[first:last]
        if dtype == "text":
            blocks.append(pa.table({name: raw.words(name) for name in names}).to_pandas())
        else:
            block = values[first:last].astype(dtype, copy=False)
            blocks.append(pd.DataFrame(block.T, columns=names, copy=False))
        first = last
    return pd.concat(blocks, axis=1)


def _index(row_names: pa.ChunkedArray) -> "pd.Index":
    import pandas as pd

    texts = pc.utf8_trim_whitespace(row_names)
    if _all_match(texts.fill_null(""), _PLAIN_WHOLE_NUMBER):
        texts = texts.cast(pa.int64())
    return pd.Index(texts.to_pandas())
