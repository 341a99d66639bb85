"""Files that are easily misread, through the commands and through `read_table`."""

import re
from pathlib import Path

import pandas as pd
import pytest

import pyport
from pyport.errors import InputError
from pyport.schema import raw_table

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize(
    ("file", "options", "rows", "features", "classes"),
    [
        ("sections.csv", {}, 60, 1, ["1.1", "1.10", "1.2"]),
        ("codes.xlsx", {}, 90, 1, ["1.1", "1.10", "1.2"]),
        ("genotypes.csv", {"spellings": "keep"}, 40, 1, ["AA", "Aa", "aa", "unknown"]),
        ("enc_cp1250.csv", {"encoding": "cp1250"}, 40, 1, ["muž", "žena"]),
        ("thousands.csv", {"decimal": ","}, 6, 1, ["a", "b"]),
        ("hidden_sheet.xlsx", {}, 60, 2, ["a", "b"]),
        ("notes_sheet.xlsx", {}, 60, 2, ["a", "b"]),
        ("totals.xlsx", {}, 20, 2, [0, 1]),
        ("merged.xlsx", {}, 20, 2, ["a", "b"]),
        ("text_no_header.csv", {"header": "none"}, 13, 2, ["no", "yes"]),
        ("first_row_empty.data", {}, 13, 2, ["no", "yes"]),
        ("first_row_missing.data", {}, 13, 2, ["no", "yes"]),
        ("small_first.xlsx", {}, 40, 2, ["no", "yes"]),
        ("double_tab.txt", {}, 12, 2, ["no", "yes"]),
    ],
)
def test_read_whole(pyport_command, file, options, rows, features, classes):
    table = pyport.train(pyport.read_table(CASES / file, **options), model="majority").problem.table
    assert (len(table), len(table.columns), table.classes) == (rows, features, classes)
    words = [f"--{name}={value}" for name, value in options.items()]
    summary = pyport_command("train", CASES / file, *words).stdout
    assert f"{rows} rows, {features} feature column" in summary
    assert all(repr(name) in summary for name in classes)


@pytest.mark.parametrize(
    "file", ["comment_top.csv", "comment_mid.csv", "footnote.csv", "one_trailing_comma.csv"]
)
def test_ordinary_margins(file):
    frame = pyport.read_table(CASES / file)
    assert frame.columns.tolist() == ["a", "b", "y"]
    assert frame["a"].tolist() == [7.3, 6.4, 5.8, 5.6, 3.9, 5.5, 4.1, 5.5, 6.2, 5.3, 5.2, 5.1]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("genotypes.csv", "'AA', 'Aa', 'aa', which may be one value or several: use --spellings"),
        ("mixed_marks.csv", "holds '2.125', which has a point that could mark"),
        ("thousands.csv", "holds '1.250', which has a point that could mark"),
        ("errors.xlsx", "column 'x1', row 2 of the data holds '#REF!'"),
        ("two_open.csv", "a quote opened on line 12"),
        ("text_no_header.csv", "could be a header or data: use --header 1"),
        ("widen_nohdr.csv", "has 3 cells, not 5"),
        ("stray_cell.xlsx", "cell CQ1048576 of sheet 'S' lies far from the table"),
        ("far_cell.xlsx", "cell XFD100 of sheet .* lies far from the table"),
        ("far_no_refs.xlsx", r"cell [A-Z]{3}\d+ of sheet .* lies far from the table"),
        ("formulas.xlsx", "formula in cell B3 .* never calculated: open the file .* save it"),
        ("second_heading.csv", "line 2 .* use --skip 2 "),
        ("three_headings.csv", "line 2 .* use --skip 2:3 "),
        ("footnotes.xlsx", "line 26 .* use --skip 26:28 "),
    ],
)
def test_refused_with_the_cause(pyport_command, file, message):
    assert re.search(message, pyport_command("train", CASES / file, status=2).stderr)
    with pytest.raises(InputError, match=message):
        pyport.train(pyport.read_table(CASES / file))


@pytest.mark.parametrize(
    ("file", "typed", "lines", "names", "rows"),
    [
        ("second_heading.csv", "2", [2], ["RespondentID", "Smoke?", "Drink?", "Steak?"], 60),
        ("three_headings.csv", "2,3", [2, 3], ["StartDate", "Duration", "Q1", "Q2"], 60),
        ("footnotes.xlsx", "26:28", range(26, 29), ["plot", "height", "soil", "flowered"], 24),
    ],
)
def test_skip_settles_it(pyport_command, file, typed, lines, names, rows):
    frame = pyport.read_table(CASES / file, skip=lines)
    assert (frame.columns.tolist(), len(frame)) == (names, rows)
    result = pyport_command("train", CASES / file, "--skip", typed, "--keep", ",".join(names[1:-1]))
    assert f"{rows} rows" in result.stdout
    assert f"skipped {len(lines)} line" in result.stderr


def test_a_list_of_choices_is_no_decimal(pyport_command):
    path = CASES / "multiple_choice.csv"
    assert "--categorical" in pyport_command("train", path, status=2).stderr
    for data, options in ((path, {"categorical": ["devices"]}), (pyport.read_table(path), {})):
        devices = pyport.train(data, **options).model.schema.columns[1]
        assert "1,3" in devices.categories


def test_a_word_among_numbers_may_be_a_category():
    frame = pd.DataFrame({"cylinders": [*"468" * 20, "rotary"], "y": [*"ab" * 30, "a"]})
    with pytest.raises(InputError, match=r"'rotary', which is not a number.*--categorical"):
        pyport.train(frame)


def test_a_doubled_space_makes_no_second_subject():
    assert raw_table(CASES / "group_spaces.csv", "the data").identities("who").max() + 1 == 40


def test_per_cents_in_cells_that_have_no_reference():
    assert pyport.read_table(CASES / "percent_no_refs.xlsx")["p"].tolist() == list(range(1, 41))


def test_a_numbered_header():
    frame = pyport.read_table(CASES / "numbered_header.csv")
    assert (frame.columns.tolist(), len(frame)) == (["1", "2", "3"], 12)


def test_a_merged_label_stands_on_each_of_its_rows():
    assert "".join(pyport.read_table(CASES / "merged.xlsx")["group"]) == "aaaaabbbbb" * 2


def test_an_assumed_encoding_is_shown_by_a_word(pyport_command):
    remarks = pyport_command("train", CASES / "enc_cp1250.csv").stderr
    assert all(word in remarks for word in ("Windows-1252", "'tøída'", "--encoding"))


@pytest.fixture
def predicted(pyport_command):
    """Train on one file and predict another: by the commands, and the same in Python."""

    def run(train, new, keep=()):
        pyport_command("train", train, *(f"--keep={name}" for name in keep), "--save", "model.json")
        by_command = pyport_command("predict", "model.json", new).stdout.splitlines()[1:]
        model = pyport.train(pyport.read_table(train), keep=keep).model
        assert model.predict(pyport.read_table(new)).tolist() == by_command
        return by_command

    return run


def test_codes_come_back_as_typed(predicted):
    assert predicted(CASES / "sku.csv", CASES / "sku.csv") == ["007", "123456789012345678"] * 30


def test_a_row_alone_gets_the_answer_that_it_gets_beside_others(predicted):
    Path("beside.csv").write_text("protein,age\n-,50\n+,50\n")
    assert predicted(CASES / "dip.csv", CASES / "dip_one.csv", ["protein"]) == ["healthy"]
    assert predicted(CASES / "dip.csv", "beside.csv", ["protein"]) == ["healthy", "ill"]


def test_a_sheets_per_cent_is_a_csvs(predicted):
    answers = predicted(CASES / "percent.xlsx", CASES / "percent_new.csv")
    assert answers == predicted(CASES / "percent_new.csv", CASES / "percent.xlsx")
    assert sorted(answers) == ["no"] * 6 + ["yes"] * 6


def test_categories_that_all_look_like_numbers_in_the_new_rows(predicted):
    frame = pd.DataFrame({"off": ["10%", "20%", "none"] * 20, "y": ["no", "yes", "no"] * 20})
    frame.to_csv("data.csv", index=False)
    Path("new.csv").write_text("off\n20%\n10%\n")
    assert predicted("data.csv", "new.csv", ["off"]) == ["yes", "no"]
    Path("new.csv").write_text("off\nnone\n20%\n10%\n")  # Without the model, none may be a name.
    assert pyport.load_model("model.json").predict("new.csv").tolist() == ["no", "yes", "no"]
