import datetime
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pyport.errors import InputError
from pyport.schema import read_table
from pyport.tables import read_cells

ROWS = [["x", "y"], [1.5, "a"], [2, "b"], [3.25, "a"]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def saved(tmp_path):
    def save(book):
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (0.55, "0%", "55%"),
        (0.12345, "0.0%;[Red]-0.0%", "12.345%"),
        (1, "0.00%", "100%"),
        (12, '0"%"', "12"),
        (7, "000", "007"),
        (0.1 + 0.7, "0.00", "0.7999999999999999"),
        ("1.10", "General", "1.10"),
        ("#DIV/0!", "General", "#DIV/0!"),
        (True, "General", "TRUE"),
        (datetime.date(2024, 3, 1), "dd/mm/yyyy", "2024-03-01"),
    ],
)
def test_a_cell_reads_as_its_export_does(saved, value, style, text):
    book = workbook(data=[[], [None, "x", "z"], *([None, k, value] for k in (4, 2, 7))])
    for cell in book["data"]["C"]:
        cell.number_format = style
    assert read_cells(saved(book)).columns[1].to_pylist() == [text] * 3


def test_a_cover_and_a_title_are_passed_over_and_any_sheet_can_be_named(saved):
    path = saved(workbook(cover=[["May"]], data=[["Survey"], [], *ROWS, *ROWS[1:]], old=ROWS[:3]))
    frame = read_table(path)
    assert frame.to_dict("list") == {"x": [1.5, 2, 3.25] * 2, "y": list("abaaba")}
    assert "read sheet 'data' only; --sheet" in frame.attrs["remarks"][0]
    assert len(read_table(path, sheet="old")) == len(read_table(path, sheet=3)) == 2
    assert read_table(path, header=3).equals(frame)
    with pytest.raises(InputError, match=r"no sheet 'new'.*'cover', 'data', 'old'"):
        read_table(path, sheet="new")


def test_a_merged_title_and_a_header_of_double_height(saved):
    book = workbook(data=[["Survey"], ROWS[0], [], *ROWS[1:]])
    for cells in ("A1:B1", "A2:A3", "B2:B3"):
        book["data"].merge_cells(cells)
    pd.testing.assert_frame_equal(read_table(saved(book)), pd.DataFrame(ROWS[1:], columns=ROWS[0]))


def test_a_far_cell_matters_only_if_it_is_filled_and_on_the_sheet_that_is_read(saved):
    book = workbook(data=ROWS, notes=[])
    book["data"]["XFD1048576"].number_format = "0%"
    book["notes"]["XFD1048576"] = "x"
    assert len(read_table(saved(book))) == 3
    with pytest.raises(InputError, match="cell XFD1048576 of sheet 'notes' lies far"):
        read_table(saved(book), sheet="notes")


def test_text_with_a_point_that_may_mark_thousands(saved):
    path = saved(workbook(data=[["a", "b"], ["1.250", 0.5], ["980", 3.375]]))
    with pytest.raises(InputError, match="could mark decimals or thousands"):
        read_table(path)
    assert read_table(path, decimal=",").to_dict("list") == {"a": [1250, 980], "b": [0.5, 3.375]}


def test_numbers_typed_as_text_do_not_change_the_real_ones(saved):
    frame = read_table(saved(workbook(data=[["a", "b"], ["7,3", 2.125], ["6,4", 3.375]])))
    assert frame.to_dict("list") == {"a": [7.3, 6.4], "b": [2.125, 3.375]}


def test_a_cover_of_names_and_values_is_no_table_but_two_rows_are(saved):
    cover = [["Title", "Survey"], ["Author", "Ann"], ["Year", 2024]]
    frame = read_table(saved(workbook(cover=cover, data=ROWS[:2], log=ROWS * 50)))
    assert frame.to_dict("list") == {"x": [1.5], "y": ["a"]}


def test_lines_are_a_sheets_rows_even_if_a_cell_has_several(saved):
    path = saved(workbook(data=[["x\nin cm", "y"], ["How\ntall?", "Which?"], *ROWS[1:] * 3]))
    with pytest.raises(InputError, match="--skip 2 "):
        read_table(path)
    assert read_table(path, skip=[2]).to_dict("list")["x\nin cm"] == [1.5, 2, 3.25] * 3


def test_a_cell_past_a_wide_gap_is_refused_however_long_the_table(saved):
    book = workbook(data=ROWS[:1] + ROWS[1:] * 300)
    book["data"]["BA7"] = 1
    with pytest.raises(InputError, match="cell BA7"):
        read_table(saved(book))


@pytest.mark.parametrize(
    ("cell", "is_recalculated", "expected"),
    [
        ('<c r="A3"><f>1+1</f><v>2</v></c>', False, 2),
        ('<c r="A3"><f t="shared" si="0"/><v>0</v></c>', False, 0),
        ('<c r="A3" t="str"><f>IF(1,"")</f><v></v></c>', False, np.nan),
        ('<c r="A3"><f>1+1</f></c>', False, None),
        ('<c r="A3"><f>1+1</f><v>0</v></c>', True, None),
    ],
)
def test_a_formula_counts_only_with_its_result(saved, tmp_path, cell, is_recalculated, expected):
    book = workbook(data=ROWS)
    book.calculation.fullCalcOnLoad = is_recalculated
    path = tmp_path / "edited.xlsx"
    with zipfile.ZipFile(saved(book)) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(b'<c r="A3".*?</c>', cell.encode(), old.read(name)))
    if expected is None:
        with pytest.raises(InputError, match="formula in cell A3"):
            read_table(path)
    else:
        np.testing.assert_array_equal(read_table(path)["x"], [1.5, expected, 3.25])
