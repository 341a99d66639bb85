"""What the columns of a user's DataFrame hold: numbers, categories or identifiers."""

from pyport.columns.categorical import Level, encode, levels, spelling_remarks
from pyport.columns.frames import as_frame, cell, find_columns, label_column
from pyport.columns.identifying import identifier_remarks, identifiers
from pyport.columns.numeric import holds_numbers, numbers
from pyport.columns.spelling import MISSING, UNKNOWN, positions

__all__ = [
    "MISSING",
    "UNKNOWN",
    "Level",
    "as_frame",
    "cell",
    "encode",
    "find_columns",
    "holds_numbers",
    "identifier_remarks",
    "identifiers",
    "label_column",
    "levels",
    "numbers",
    "positions",
    "spelling_remarks",
]
