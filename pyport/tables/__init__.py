"""From a file to its cells as typed, and from results to CSV."""

from pyport.tables.cells import Cells, Form, read_cells
from pyport.tables.options import ReadOptions
from pyport.tables.writing import csv_bytes

__all__ = ["Cells", "Form", "ReadOptions", "csv_bytes", "read_cells"]
