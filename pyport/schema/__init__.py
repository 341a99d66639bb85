"""From cells to labels and features: each column's kind, its levels, and its values."""

from pyport.schema.columns import Column, Schema
from pyport.schema.frames import read_table
from pyport.schema.kinds import Kind, identifier_remarks, kinds, row_identifiers
from pyport.schema.levels import MISSING, UNKNOWN, Factor, Level, find_levels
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
    "TableLike",
    "find_levels",
    "identifier_remarks",
    "kinds",
    "raw_table",
    "read_table",
    "row_identifiers",
]
