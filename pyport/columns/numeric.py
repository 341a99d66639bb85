"""Columns of numbers, some of which may be text or mistyped."""

import numpy as np
import pandas as pd

from pyport.checks import Bools, Floats, Ints
from pyport.columns.frames import cell
from pyport.columns.spelling import (
    MISSING,
    MISSING_NUMBER,
)
from pyport.errors import InputError
from pyport.text import listing

GROUPING = " '\u00a0\u202f\u2019"  # Spaces and apostrophes, which only ever mark thousands.


def numeral(digits: str) -> str:
    """A pattern for a number with these digits, and any sign, exponent, currency or per cent."""
    return f"[+\u2212-]?(?:[$€£]?(?:{digits})(?:[eE][+-]?[0-9]+)?[ \u00a0]?[%€]?|(?i:inf|infinity))"


LIKE_NUMBER = numeral(f"[0-9](?:[0-9.,]|[{GROUPING}][0-9]{{3}})*|[.,][0-9]+")


def holds_numbers(column: pd.Series) -> bool:
    """Whether a column is meant as numbers, even if a few of its cells are mistyped."""
    if column.dtype.kind in "iuf":
        return True
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    codes, texts, numeric = _distinct_texts(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(texts))
    odd = counts[~numeric & (counts > 0)]
    rare = odd.sum() <= max(2, counts.sum() / 100) or len(odd) < len(texts) / 10
    measured = texts[numeric].str.contains(r"[.,][0-9]").sum() > len(texts) / 3
    return bool(counts[numeric].sum() > odd.sum() and (rare or measured))


def numbers(column: pd.Series, where: str) -> Floats:
    """The column's finite numbers, with NaN where a cell is empty."""
    if column.dtype.kind in "biuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        values = _typed_numbers(column, where)
    if np.isinf(values).any():
        row = int(np.isinf(values).argmax())
        raise InputError(f"{cell(column, row, where)} is infinite: correct it or remove the row")
    return values


def _distinct_texts(column: pd.Series) -> tuple[Ints, pd.Series, Bools]:
    """Codes into the distinct texts, those texts, and which of them look like numbers."""
    codes, values = pd.factorize(column.astype("string").str.strip())
    texts = pd.Series(values)
    codes[np.isin(codes, np.flatnonzero(texts.isin(MISSING_NUMBER)))] = MISSING
    return codes, texts, texts.str.fullmatch(LIKE_NUMBER).to_numpy(bool)


def _typed_numbers(column: pd.Series, where: str) -> Floats:
    codes, texts, numeric = _distinct_texts(column)
    plain = texts.str.fullmatch(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?").to_numpy(
        bool
    )
    for readable in (numeric, plain):  # Blame a word before a number with an odd decimal mark.
        unreadable = np.flatnonzero((codes >= 0) & ~np.append(readable, True)[codes])
        if len(unreadable):
            row = unreadable[0]
            raise InputError(
                f"{cell(column, row, where)} holds {listing([texts[codes[row]]])}, which is not a "
                "plain number: correct the cell, or leave the column out"
            )
    values = np.full(len(texts) + 1, np.nan)
    values[:-1][plain] = [float(text) for text in texts[plain]]
    return values[codes]
