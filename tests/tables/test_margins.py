"""Headings and notes: skipped where that is plain, refused where it is not, and never data."""

import pytest

from pyport.errors import InputError
from pyport.schema import read_table
from pyport.tables import ReadOptions, profile, read_cells

HEADER = "plot,height,soil\n"
ROWS = "".join(f"p{i},{i % 7}.5,{('clay', 'sand')[i % 2]}\n" for i in range(12))


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return tmp_path / "data.csv"

    return write


@pytest.mark.parametrize(
    "notes",
    [
        "Measured in June\n",
        "\nJune\n",
        ",,\nMeasured in June,,\nJones,,\n",
        "Source: our survey,,\n",
        "* estimated,,\n(12 rows)\n",
        ",in the second week,\n",
        "#end\n" * 50,
    ],
)
def test_plain_notes_are_skipped(file, notes):
    frame = read_table(file(HEADER + ROWS + notes))
    assert frame.shape == (12, 3)
    assert "skipped the text under the table" in frame.attrs["remarks"][0]


@pytest.mark.parametrize(
    ("above", "below", "line"),
    [
        ("", "Measured in June,,\n", 14),
        ("", ",second,week\n", 14),
        (",cm,\n", "", 2),
        ("Plot,Height,Soil type\n", "", 2),
        ("", "p12,68.0,\nTotal,101,\n", 15),
    ],
)
def test_a_doubt_stops_until_the_row_is_skipped_or_said_to_be_data(file, above, below, line):
    path = file(HEADER + above + ROWS + below)
    with pytest.raises(InputError, match=r"--skip.*--skip none"):
        read_table(path)
    rows = (above + ROWS + below).count("\n")
    assert len(read_table(path, skip=[line])) == rows - 1
    assert len(read_table(path, skip=[])) == rows


@pytest.mark.parametrize("last", ["Notes from underground,Fyodor,c13", "Emma,,c99", "Emma,,"])
def test_the_last_row_of_a_sorted_table_of_text_is_data(file, last):
    rows = "".join(f"b{i},a{i // 50},c{i // 10}\n" for i in range(1000))
    assert len(read_table(file(f"title,author,y\n{rows}{last}\n"))) == 1001


def test_a_column_that_turns_from_numbers_to_words_loses_no_row(file):
    rows = "".join(f"Intel,chip{i},{775 + i % 2}\n" for i in range(60))
    assert len(read_table(file(f"maker,name,socket\n{rows}Intel,Xeon Phi,PCIe x16\n"))) == 61


def test_lines_keep_their_numbers_when_others_are_skipped(file):
    path = file("a title\nanother\n" + HEADER + "units\n" + ROWS + "p12,3\n" + ROWS)
    with pytest.raises(InputError, match=r"line 17 \('p12,3'\)"):
        read_table(path, skip=[1, 4])
    for header in (None, 3):
        form = read_cells(path, ReadOptions(header=header, skip=[17, 1, 4])).form
        assert (form.header_line, form.first_data_line) == (3, 5)


@pytest.mark.parametrize("comment", ["# a comment, with a comma", "#comment"])
@pytest.mark.parametrize("ending", ["\n", "\r"])
def test_any_number_of_comments_above(file, comment, ending):
    text = f"{comment}\n" * 300 + f"#{'-' * 999}\n" * 300 + HEADER + ROWS
    assert read_table(file(text.replace("\n", ending))).shape == (12, 3)


def test_the_work_grows_as_the_comments_under_a_table_do(file, monkeypatch):
    tested = []
    at_width = profile.Profile.at_width
    monkeypatch.setattr(profile.Profile, "at_width", lambda *a: tested.append(1) or at_width(*a))
    counts = []
    for comments in (1000, 4000):
        tested.clear()
        assert read_table(file(HEADER + ROWS + "# c\n" * comments)).shape == (12, 3)
        counts.append(len(tested))
    assert counts[1] < 5 * counts[0]
