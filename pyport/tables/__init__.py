"""The one place that reads a user's table, and the one that writes CSV."""

from pyport.tables.reading import read_number_texts, read_table
from pyport.tables.writing import csv_bytes

__all__ = ["csv_bytes", "read_number_texts", "read_table"]
