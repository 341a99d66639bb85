"""From a file to its cells as typed, and from results to CSV."""

from pyport.tables.cells import Cells, Form, read_cells
from pyport.tables.number_format import value_of
from pyport.tables.options import ReadOptions
from pyport.tables.writing import Coded, CsvColumn, csv_bytes

__all__ = [
    "Cells",
    "Coded",
    "CsvColumn",
    "Form",
    "ReadOptions",
    "csv_bytes",
    "read_cells",
    "value_of",
]
