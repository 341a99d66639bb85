"""From cells to labels and features: each column's kind, its levels, and its values."""

from pyport.schema.columns import Column, Schema, Values, imputation_remarks
from pyport.schema.frames import read_table
from pyport.schema.kinds import (
    Kind,
    content_kind,
    identifier_remarks,
    is_unique,
    kinds,
    named_like_identifier,
    row_identifiers,
)
from pyport.schema.levels import (
    MISSING,
    UNKNOWN,
    Factor,
    Level,
    Spellings,
    as_level,
    find_levels,
    positions,
)
from pyport.schema.raw import RawTable, TableLike, raw_table

__all__ = [
    "MISSING",
    "UNKNOWN",
    "Column",
    "Factor",
    "Kind",
    "Level",
    "RawTable",
    "Schema",
    "Spellings",
    "TableLike",
    "Values",
    "as_level",
    "content_kind",
    "find_levels",
    "identifier_remarks",
    "imputation_remarks",
    "is_unique",
    "kinds",
    "named_like_identifier",
    "positions",
    "raw_table",
    "read_table",
    "row_identifiers",
]
