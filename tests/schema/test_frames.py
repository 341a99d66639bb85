import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import pyport
from pyport.errors import InputError
from pyport.schema import frames, numbers, raw_table, read_table
from pyport.tables.number_format import MISSING_NUMBER, Marks, value_of


def write(folder, cells):
    path = folder / "data.csv"
    path.write_text(
        "x;y\n" + "".join(f"{i},5;{cell}\n" for i, cell in enumerate(cells)), encoding="utf-8"
    )
    return path


@pytest.mark.parametrize("copies", [1, 1500])
@pytest.mark.parametrize(
    ("cells", "in_frame", "levels"),
    [
        (["-1", "1"], [-1, 1], [-1, 1]),
        (["-1", "+1"], [-1, 1], ["-1", "+1"]),
        (["0.0", "1.0"], [0, 1], [0.0, 1.0]),
        (["10%", "20%"], [10, 20], ["10%", "20%"]),
        (["1,10", "1,20"], [1.1, 1.2], ["1,10", "1,20"]),
        (["1.1", "1.10"], ["1.1", "1.10"], ["1.1", "1.10"]),
        (["007", "12"], ["007", "12"], ["007", "12"]),
        (["1", "9007199254740993"], ["1", "9007199254740993"], ["1", "9007199254740993"]),
    ],
)
def test_a_frame_has_numbers_and_its_file_the_names_as_typed(
    tmp_path, cells, in_frame, levels, copies
):
    path = write(tmp_path, cells * copies)
    frame = read_table(path)
    assert frame["y"].tolist() == in_frame * copies
    assert list(frame.attrs) == ["remarks"]
    file, edited = raw_table(path, "the data"), raw_table(frame, "the data")
    assert repr(file.factor("y").levels) == repr(levels)
    assert edited.factor("y").levels == in_frame
    # A model that was trained on either reads the other.
    assert edited.codes("y", levels, file.matching).tolist() == [0, 1] * copies
    assert file.codes("y", in_frame, edited.matching).tolist() == [0, 1] * copies


KNOWN = ["-", "1", "1.1", "1.10", "10", "10%", "20%", "none"]


@pytest.mark.parametrize("cells", [["-"], ["1"], ["1.10", "1.1"], ["20%"]])
def test_a_few_new_rows_keep_their_categories(tmp_path, cells):
    path = write(tmp_path, cells)
    for data in (path, read_table(path)):
        assert [KNOWN[k] for k in raw_table(data, "the data").codes("y", KNOWN)] == cells


@pytest.mark.parametrize("cell", ["1.10", "10%"])
def test_a_frames_number_that_could_be_two_categories_stops(tmp_path, cell):
    path = write(tmp_path, [cell])
    assert raw_table(path, "the data").codes("y", KNOWN).tolist() == [KNOWN.index(cell)]
    with pytest.raises(InputError, match="several categories: pass the file's path"):
        raw_table(read_table(path), "the data").codes("y", KNOWN)


def test_an_edited_frames_classes_match_its_file_even_once_saved(tmp_path):
    path = tmp_path / "data.csv"
    rows = (f"{i % 7},{i % 5}.5,1.{i % 3 + 1}0,1.{i % 2 + 1}0\n" for i in range(60))
    path.write_text("k,x,dose,y\n" + "".join(rows))
    frame = read_table(path).merge(pd.DataFrame({"k": range(7)}))
    options = {"categorical": ["dose"], "keep": ["k", "x", "dose"]}
    pyport.compare(frame, test=path, models=["lda"], sizes=[40], **options)
    pyport.train(frame, model="lda", **options).model.save(tmp_path / "model.json")
    model = pyport.load_model(tmp_path / "model.json")
    assert model.classes == [1.1, 1.2]
    assert model.predict_proba(path).tolist() == model.predict_proba(frame).tolist()


def test_a_zero_that_rounding_left_negative_is_no_code(tmp_path):
    assert read_table(write(tmp_path, ["-0.0", "0.0", "0.1"]))["y"].tolist() == [0, 0, 0.1]


def test_numerals_keep_their_digits(tmp_path):
    raw = raw_table(write(tmp_path, ["1.234,50", "\u22120,10e2", "NA"]), "the data")
    assert raw.numerals("y").to_pylist() == ["1234.50", "-0.10e2", None]
    np.testing.assert_array_equal(raw.numbers(["y"]), [[1234.5, -10, np.nan]])


@pytest.mark.parametrize("rows", [30, 3000])
def test_the_quick_conversions_change_nothing(tmp_path, monkeypatch, rows):
    rng = np.random.default_rng(0)
    many = rng.integers(-500, 10**6, rows).astype(str).tolist()
    texts = {
        "digits": ["0", "1", "-7"],
        "tenths": ["0.0", "1.0", "2.5", "NA"],
        "empty": ["1", "2", ""],
        "dash": ["1", "2", "-"],
        "dashes": ["-"],
        "nothing": [""],
        "sections": ["1.1", "1.10", "1.2"],
        "padded": ["007", "12"],
        "merged": ["1", "1.0", "1.0", "1.0", "2"],
        "shares": ["10%", "20%"],
        "words": ["3", "many"],
    }
    columns = {name: rng.choice(choices, rows) for name, choices in texts.items()}
    for late in ("0", "007", "0x1F", "1.5", "", "1234567890123456789", " 12", "+4", "nAn"):
        columns[f"then {late!r}"] = [*many[1:], late]
    for name, cells in columns.items():  # Each beside a column that it is converted with.
        table = pd.DataFrame({"a": many, "b": rng.normal(size=rows), name: cells})
        for pair in (["a", name], ["b", name]):
            table[pair].to_csv(tmp_path / "a.csv", index=False)
            quick = read_table(tmp_path / "a.csv", header=1, skip=[])
            with monkeypatch.context() as patch:
                patch.setattr(frames, "_bare_columns", lambda raw, names: None)
                plain = read_table(tmp_path / "a.csv", header=1, skip=[])
            pd.testing.assert_frame_equal(quick, plain)
            quick.iloc[0] = plain.iloc[1]  # Every column can be edited.


def test_arrow_reads_no_number_but_as_the_grammar_does():
    rng = np.random.default_rng(0)
    pieces = [*"0159+-.eEx_ ", "nan", "nAn", "(1)", "inf", "INFINITY"]
    read = 0
    for _ in range(1500):
        cell = "".join(rng.choice(pieces, rng.integers(1, 4))).strip()
        values = numbers.bare_numbers(pa.chunked_array([["1", cell]]), Marks())
        if values is not None:
            read += 1
            assert np.isnan(values[1]) if cell in MISSING_NUMBER else values[1] == value_of(cell)
    assert read > 100
