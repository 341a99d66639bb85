import bz2
import csv
import gzip
import lzma

import numpy as np
import pandas as pd
import pytest

from pyport import files, limits
from pyport.errors import InputError
from pyport.schema import read_table
from pyport.tables import read_cells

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
    "comments": "\n".join(["# by us", "# a, b, c, d", *LINES[:3], "#later", "# x,,,", *LINES[3:]]),
    "a quote in a comment": '# 5 inches, "nominal\n' + TEXT,
    "a rule under the header": "\n".join([LINES[0], "---,---,---,---", *LINES[1:]]),
    "a commented header": "# " + TEXT,
    "notes": TEXT + '\nSource: our survey, 2024\n"Weights, in kg, are rounded"\n',
    "a padded note": TEXT + ",,,\n* estimated,,,\n",
    "a note with no gap": TEXT + "Exported from the register\n",
    "one trailing separator": "\n".join([*LINES[:2], LINES[2] + ",", *LINES[3:]]),
    "a repeated header": "\n".join([*LINES[:4], LINES[0], *LINES[4:]]),
    "a total": TEXT + "100006.875,23,Total,\n",
    "a total and a mean": TEXT + "100006.875,23,Total,\n20001.38,3.8,Mean,\n",
    "other missing marks": TEXT.replace("\n,5", "\nn/a,5").replace(",,", ",?,"),
}


def read(folder, content, **options):
    path = folder / "data.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, **options)


def assert_clean(frame, expected=CLEAN):
    pd.testing.assert_frame_equal(frame.reset_index(drop=True), expected)


@pytest.mark.parametrize("form", SAVED)
def test_however_it_was_saved(tmp_path, form):
    assert_clean(read(tmp_path, SAVED[form]))


@pytest.mark.parametrize("form", SAVED)
def test_a_file_that_is_large_enough_to_be_mapped(tmp_path, monkeypatch, form):
    monkeypatch.setattr(files, "_MAPPED_BYTES", 0)
    content = SAVED[form]
    if isinstance(content, str):
        content = content.encode("ascii", "replace").replace(b"?2", b"-2")
    frame = read(tmp_path, content)
    np.testing.assert_array_equal(frame.iloc[:, :2], CLEAN.iloc[:, :2])


@pytest.mark.live_r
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
    R(f"{call}; NULL", d=expected, path=str(tmp_path / "r.txt"))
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
        ('"y" "n"\n"1" "y" 3\n"2" "n" 5\n', ["y", "n"], 2),
        ('"1940" "1945"\n"Food" 2.2 4\n"Rent" 1.5 3\n', ["1940", "1945"], 2),
        ("#,x,y\n1,0.5,a\n2,0.7,b\n", ["#", "x", "y"], 2),
        ("# a b y\n1 0.5 0\n2 0.7 1\n", ["a", "b", "y"], 2),
        ("land,2019,2020,2021\nPeru,1,5,2\nChad,4,4,7\n", ["land", "2019", "2020", "2021"], 2),
        ("1990,1991,1992,1994,1995\n0,3,1,0,2\n", ["1990", "1991", "1992", "1994", "1995"], 1),
        ("p,q\n" + "a,b\n" * 2 + "c,d\ne,f\n" * 9, ["p", "q"], 20),
        ("x,smoker\n" + "1,smoker\n2,other\n" * 3, ["x", "smoker"], 6),
        ("1o,2.5,no\n" + "1,2,no\n3,4,yes\n" * 3, ["V1", "V2", "V3"], 7),
        ("x\n1.5\n2\n", ["x"], 2),
        ("x,z\n,NA\n1,2\n", ["x", "z"], 2),
        ("x,kind,y\n,a,b\n1,a,c\n2,d,b\n", ["x", "kind", "y"], 3),
    ],
)
def test_headers_that_are_hard_to_tell(tmp_path, text, names, rows):
    frame = read(tmp_path, text)
    assert (frame.columns.tolist(), len(frame)) == (names, rows)


@pytest.mark.parametrize(
    ("text", "first_cells"),
    [
        ("colour,x\n#ff0000,1\n#00ff00,2\n#0000ff,\n", ["#ff0000", "#00ff00", "#0000ff"]),
        ("Survey of 2024\n\nhue;x\n#ff0000;1\n#00ff00;2\n", ["#ff0000", "#00ff00"]),
        ("rank,x,y\n# 1,5,a\n# 2,6,b\n", ["# 1", "# 2"]),
        ("x,y\n1,a\n#N/A,c\n2,b\n3,a\n", ["1", None, "2", "3"]),
        ("name,x,y\nAl,1,a\nBo Li,2,b\nAnn Lee,,\n", ["Al", "Bo Li", "Ann Lee"]),
        ("x,y\n1,a\nNA,NA\n2,b\n,\n3,a\nNA,NA\n", ["1", None, "2", "3", None]),
        ("firm,x\nBP,3\nEni,9\nOMV,4\nTotal,7\n", ["BP", "Eni", "OMV", "Total"]),
        ("skill,x\nLow,1\nAverage,2\nHigh,3\nAverage,2\n", ["Low", "Average", "High", "Average"]),
        ("name,x\nAl,1\nBo,2\nCy,3\nAverage Joe,2\n", ["Al", "Bo", "Cy", "Average Joe"]),
        ("p,q\n-,-\n+,++\n++,+\n", ["-", "+", "++"]),
        ("grade,x\n-,-\n+,1\n-,2\n", ["-", "+", "-"]),
        ('note,x\n"1 High St,\nLeeds, UK",1\nnone,2\n', ["1 High St,\nLeeds, UK", "none"]),
    ],
)
def test_data_that_look_like_comments_notes_or_totals_stay(tmp_path, text, first_cells):
    (tmp_path / "data.csv").write_bytes(text.encode())
    assert read_cells(tmp_path / "data.csv").columns[0].to_pylist() == first_cells


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("x;y\n" + "1;a\n" * 500 + "1,25;b\n", [1] * 500 + [1.25]),
        ("x;y\n" + "1;a\n" * 500 + "1.25;b\n", [1] * 500 + [1.25]),
        ("x;y\n1,250;a\n980;b\n", [1.25, 980]),
        ("x;z\n1.250;0,5\n980;1,5\n", [1250, 980]),
        ("x;y\n1.250;a\n1.300,5;b\n", [1250, 1300.5]),
        ('x,y\n"$1,250",a\n$980.50,b\n-$3,c\n', [1250, 980.5, -3]),
        ("x,y\n1.250,a\n980,b\n", [1.25, 980]),
        ("x,y\n1,a\n-nan,b\n2,a\n", [1, np.nan, 2]),
        ("x,y\n1,a\n-nan,b\n$2,a\n", [1, np.nan, 2]),
        ("x,y\n12%,a\n7.5 %,b\n0,a\n", [12, 7.5, 0]),
    ],
)
def test_marks_that_have_one_plain_reading(tmp_path, text, numbers):
    np.testing.assert_array_equal(read(tmp_path, text)["x"], numbers)


@pytest.mark.parametrize(
    ("content", "remedy", "options", "expected"),
    [
        ("x;y\n1.250;a\n980;b\n", "--decimal ','", {"decimal": ","}, {"x": [1250, 980]}),
        ("x\ty\n1.250\ta\n980\tb\n", "--decimal '.'", {"decimal": "."}, {"x": [1.25, 980]}),
        ('x,y\n"1,234",a\n"2,500",b\n', "--decimal", {"decimal": "."}, {"x": [1234, 2500]}),
        ("a,b\nx,y\n1,p\n2,q\n", "--header 2", {"header": 2}, {"x": [1, 2]}),
        ("1,2,3\n4,6,5\n9,8,7\n", "--header 1", {"header": 1}, {"1": [4, 9]}),
        ("1,2,3\n4,6,5\n9,8,7\n", "--header none", {"header": "none"}, {"V1": [1, 4, 9]}),
        ("x:y\n1,5:a\n2,5:b\n", "--separator", {"separator": ":"}, {"x": [1.5, 2.5]}),
        ("x\nťa\n".encode("cp1250"), "--encoding", {"encoding": "cp1250"}, {"x": ["ťa"]}),
    ],
)
def test_each_refusal_names_the_override_that_helps(tmp_path, content, remedy, options, expected):
    with pytest.raises(InputError, match=remedy):
        read(tmp_path, content)
    assert read(tmp_path, content, **options)[list(expected)].to_dict("list") == expected


@pytest.mark.parametrize(
    "options",
    [
        {"separator": "ab"},
        {"decimal": ";"},
        {"header": 0},
        {"header": 99},
        {"skip": 2},
        {"skip": [0]},
        {"skip": ["2"]},
        {"skip": [99]},
        {"skip": range(1, 10**12)},
        {"sheet": 1.5},
        {"encoding": "nonesuch"},
        {"encoding": "hex"},
        {"spellings": True},
    ],
    ids=str,
)
def test_a_bad_override(tmp_path, options):
    with pytest.raises(InputError, match=next(iter(options))):
        read(tmp_path, TEXT, **options)


def test_the_form_tells_another_reader_how_to_read_the_file(tmp_path):
    text = "Größen\n\n" + CLEAN.to_csv(sep=";", decimal=",", lineterminator="\n")
    (tmp_path / "data.csv").write_bytes(text.encode("cp1252"))
    form = read_cells(tmp_path / "data.csv").form
    assert (form.separator, form.decimal, form.encoding) == (";", ",", "cp1252")
    assert (form.header_line, form.first_data_line, form.row_names) == (3, 4, True)
    assert form.sheet is None


def test_a_wide_table_with_odd_columns_in_its_middle(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 300))).add_prefix("g")
    frame["g150"], frame["g151"] = list("abc") * 3, range(9)
    frame.loc[4, "g170"] = np.nan
    assert_clean(read(tmp_path, frame.to_csv(index=False, na_rep="NA")), frame)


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
            "line 2 .* does not fit the columns: use --skip 2 .* --header 2",
        ),
        ("a,b,y\n1,2,x\n3,4,z\n5,6,x\n7,8\n", "line 5 .* has 2 cells, not 3"),
        ('"Survey\n' + TEXT, "quote opened on line 1"),
        ("3.8,no\n" + "1,2,no\n3,4,yes\n", "line 1 .* has 2 cells, not 3"),
        ("p0,,\np1,1,2\np2,3,5\np3,4,9\n", "line 1 .* could be a header or data"),
        ("a,b,y\n1,2,x\n3,4,z\n5,6,x\n9,12,\n", "row 4 .* looks like a total"),
        ("y,a\nx,1\nz,3\nx,5\nTotal,10\n", "row 4 .* looks like a total"),
        ("y,a\nx,1\nx Total,1\nz,3\nz,5\nz,1\nz Total,9\nTotal,10\n", "row 2 .* like a total"),
        ("a,y\n12%,x\n0.2,z\n", "holds '0.2', which has no % sign"),
        ("a;y\n1,5;x\n2,5;z\n3.5;x\n", "holds '3.5', which does not suit a decimal comma"),
        ('a,y\n1,x\n2,z\n3,x\n4,"z\n5,x\n6,z\n', "quote opened on line 5"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", "not text"),
        ('x,z\n0.5,"2,5"\n1.5,"3.5"\n2.5,"4,5"\n', "does not suit a decimal comma"),
        (b"PK\x03\x04 cut short", "not a readable .xlsx"),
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


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: path.write_bytes(gzip.compress(TEXT.encode())), "gzip: unpack it"),
        (lambda path: path.write_bytes(bz2.compress(TEXT.encode())), "bzip2: unpack it"),
        (lambda path: path.write_bytes(lzma.compress(TEXT.encode())), "xz: unpack it"),
        (CLEAN.to_parquet, "Parquet file: save it as CSV"),
        (CLEAN.to_feather, "Feather file: save it as CSV"),
        (lambda path: CLEAN.to_csv(path, compression="zip"), "zip archive of 'data'.* unpack it"),
    ],
)
def test_another_format_is_named(tmp_path, write, message):
    write(tmp_path / "data")
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "data")


def test_names_that_start_as_another_format_does(tmp_path):
    assert read(tmp_path, "PAR1,PAR2\n1,5\n3,2\n").shape == (2, 2)
