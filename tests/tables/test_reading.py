import csv

import numpy as np
import pandas as pd
import pytest

from pyport import limits, read_table
from pyport.errors import InputError

CLEAN = pd.DataFrame(
    {
        "größe": [0.5, 1.25, -2.0, 1e5, np.nan, 7.125],
        "count": [3, 1, 4, 1, 5, 9],
        "town": ["São Paulo", "Köln, Süd", "São Paulo", 'The "Bay"', "Köln, Süd", None],
        "y": ["yes", "no", "yes", "no", "no", "yes"],
    }
)
TEXT = CLEAN.to_csv(index=False)
LINES = TEXT.splitlines()

SAVED = {
    "plain": TEXT,
    "pandas index": CLEAN.to_csv(),
    "index saved twice": CLEAN.reset_index(names="Unnamed: 0").to_csv(),
    "semicolons and decimal commas": CLEAN.to_csv(sep=";", decimal=",", na_rep="NA"),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "bars": CLEAN.to_csv(index=False, sep="|"),
    "everything quoted": CLEAN.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "spaces after commas": TEXT.replace(",", ", ").replace(",  ", ", "),
    "spaces in the header": TEXT.replace("count", " count "),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "Windows-1252": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "old Mac line ends": TEXT.replace("\n", "\r"),
    "a title": "Survey, 2024\n\n" + TEXT,
    "a padded title": "Survey,,,\nRows:,6,,\n,,,\n" + TEXT,
    "dashes under the header": "\n".join([LINES[0], "-,---,,-", *LINES[1:]]),
    "a separator line": "sep=,\n" + TEXT,
    "a code fence": f"```csv\n{TEXT}```\n",
    "empty rows": "\n".join([*LINES[:3], "", ",,,", "  ", *LINES[3:], ",,,", ""]),
    "trailing separators": TEXT.replace("\n", ",\n"),
    "trailing separators below the header": LINES[0] + "\n" + ",\n".join(LINES[1:]) + ",\n",
    "thousands": TEXT.replace("100000.0", '"100,000.0"'),
    "spaced thousands, a true minus": TEXT.replace("100000.0", "100 000").replace("-2", "\u22122"),
    "other missing marks": TEXT.replace("\n,5", "\nn/a,5").replace(",,", ",?,"),
}


def read(folder, content):
    path = folder / "data.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path)


def assert_clean(frame, expected=CLEAN):
    pd.testing.assert_frame_equal(frame.reset_index(drop=True), expected)


@pytest.mark.parametrize("form", SAVED)
def test_however_it_was_saved(tmp_path, form):
    assert_clean(read(tmp_path, SAVED[form]))


@pytest.mark.parametrize(
    "call",
    [
        "write.csv(d, path)",
        "write.csv2(d, path)",
        "write.csv2(d, path, row.names = FALSE)",
        "write.table(d, path)",
        "write.table(d, path, row.names = FALSE)",
        "write.table(d, path, sep = '\\t')",
        "write.table(d, path, dec = ',')",
    ],
)
def test_as_r_writes_it(R, tmp_path, call):
    expected = CLEAN.rename(columns={"größe": "size"}).replace(
        {"São Paulo": "Rio", "Köln, Süd": "Ulm, Ost"}
    )
    columns = {
        name: column.to_numpy(na_value=None if column.dtype.kind == "O" else np.nan)
        if column.hasnans
        else column.to_numpy()
        for name, column in expected.items()
    }
    R(f"d <- as.data.frame(columns); {call}", columns=columns, path=str(tmp_path / "r.txt"))
    assert_clean(read_table(tmp_path / "r.txt"), expected)


@pytest.mark.parametrize(
    "text",
    [
        '"","x1","x2","y"\n"1",0.5,1e+05,1\n"2",1.25,NA,-1\n"3",-2,3,1\n',
        '"x1";"x2";"y"\n0,5;1e+05;1\n1,25;NA;-1\n-2;3;1\n',
    ],
)
def test_three_rows_are_enough_to_tell(tmp_path, text):
    expected = pd.DataFrame({"x1": [0.5, 1.25, -2], "x2": [1e5, np.nan, 3], "y": [1, -1, 1]})
    assert_clean(read(tmp_path, text), expected)


def test_a_spreadsheet_with_a_title_and_a_second_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        book.book.create_sheet("cover")["A1"] = "Exported in May"
        CLEAN.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
        book.sheets["data"]["A1"] = "Survey"
        CLEAN[:1].to_excel(book, sheet_name="notes")
    frame = read_table(tmp_path / "book.xlsx")
    assert_clean(frame)
    assert "read sheet 'data' only" in frame.attrs["remarks"][0]


def test_no_header(tmp_path):
    frame = read(tmp_path, CLEAN.to_csv(index=False, header=False))
    assert_clean(frame, CLEAN.set_axis(["V1", "V2", "V3", "V4"], axis=1))
    assert "found no header" in frame.attrs["remarks"][0]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("0,1,2\n0.5,7,1\n0.7,8,0\n", ["0", "1", "2"], 2),
        ("400,410,class\n0.5,7,1\n0.7,8,0\n", ["400", "410", "class"], 2),
        ("400,410,class\n" + "0.5,7,a\n0.7,8,b\n" * 5, ["400", "410", "class"], 10),
        ("colour,y\nred,a\nblue,b\nred,b\n", ["colour", "y"], 3),
        ("red,a\n" + "blue,b\nred,a\n" * 5, ["V1", "V2"], 11),
        ("1,2o,3,0\n4,5,6,1\n7,8,9,0\n", ["V1", "V2", "V3", "V4"], 3),
        ("doors,y\n5+,a\n" + "2,a\n4,b\n3,b\n5+,a\n" * 5, ["doors", "y"], 21),
        ("x\n1.5\n2\n", ["x"], 2),
        ("x,z\n,NA\n1,2\n", ["x", "z"], 2),
        ("x,kind,y\n,a,b\n1,a,c\n2,d,b\n", ["x", "kind", "y"], 3),
    ],
)
def test_headers_that_are_hard_to_tell(tmp_path, text, names, rows):
    frame = read(tmp_path, text)
    assert (frame.columns.tolist(), len(frame)) == (names, rows)


@pytest.mark.parametrize("late", ["1,25", "1.250"])
def test_decimals_that_first_appear_far_down(tmp_path, late):
    frame = read(tmp_path, "x;y\n" + "1;a\n" * 500 + f"{late};b\n")
    assert frame["x"].tolist() == [1] * 500 + [1.25]


def test_numbers_are_rounded_correctly_and_can_be_edited(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 2)), columns=["a", "b"])
    loaded = read(tmp_path, frame.to_csv(index=False))
    assert loaded.equals(frame)
    loaded.loc[0, "a"] = 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (LINES[0], "no rows below the header"),
        (TEXT + "1,2,3\n", "line 8 .* has 3 cells, not 4"),
        (TEXT.replace("count", "y"), "two columns named 'y'"),
        (
            "\n".join([LINES[0], "cm,n,name,class", *LINES[1:]]),
            "lines 1 .* and 2 .* both look like",
        ),
        ('a,y\n"1,234",x\n"2,500",z\n', "'1,234' could mark decimals or thousands"),
        ('a,y\n1,x\n2,z\n3,x\n4,"z\n5,x\n6,z\n', "quote opened in row 4"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", "not text"),
        (b"PK\x03\x04 cut short", "not a readable spreadsheet"),
    ],
)
def test_unreadable_or_ambiguous_files(tmp_path, content, message):
    with pytest.raises(InputError, match=f"data.csv.*{message}"):
        read(tmp_path, content)


def test_a_file_beyond_the_limit_is_not_read(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 2,147,483,648"):
        read_table(tmp_path / "huge.csv")
