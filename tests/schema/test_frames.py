import json

import numpy as np
import pandas as pd
import pytest

from pyport.schema import frames, raw_table, read_table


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
def test_a_frame_gives_the_levels_that_its_file_does(tmp_path, cells, in_frame, levels, copies):
    path = write(tmp_path, cells * copies)
    frame = read_table(path)
    assert frame["y"].tolist() == in_frame * copies
    for data in (path, frame, frame.iloc[::-1][["y"]]):
        assert repr(raw_table(data, "the data").factor("y").levels) == repr(levels)


@pytest.mark.parametrize("cells", [["-"], ["-", "1"], ["1.10"], ["1.10", "1.1"], ["10%", "-"]])
def test_a_few_new_rows_keep_their_categories(tmp_path, cells):
    known = ["-", "1", "1.1", "1.10", "10", "10%", "none"]
    path = write(tmp_path, cells)
    for data in (path, read_table(path)):
        assert [known[k] for k in raw_table(data, "the data").codes("y", known)] == cells


def test_numerals_keep_their_digits(tmp_path):
    raw = raw_table(write(tmp_path, ["1.234,50", "\u22120,10e2", "NA"]), "the data")
    assert raw.numerals("y").to_pylist() == ["1234.50", "-0.10e2", None]
    np.testing.assert_array_equal(raw.numbers(["y"]), [[1234.5, -10, np.nan]])


def test_a_long_table_is_typed_as_a_short_one_is(tmp_path, monkeypatch):
    """Long columns take shortcuts, which must change nothing."""
    rng = np.random.default_rng(0)
    rows = 3000
    many = rng.integers(-500, 10**6, rows).astype(str).tolist()
    texts = {
        "digits": ["0", "1", "-7"],
        "tenths": ["0.0", "1.0", "2.5", "NA"],
        "empty": ["1", "2", ""],
        "dash": ["1", "2", "-"],
        "sections": ["1.1", "1.10", "1.2"],
        "padded": ["007", "12"],
        "merged": ["1", "1.0", "1.0", "1.0", "2"],
        "shares": ["10%", "20%"],
        "words": ["3", "many"],
    }
    columns = {name: rng.choice(choices, rows) for name, choices in texts.items()}
    for late in ("0", "007", "0x1F", "1.5", "", "1234567890123456789", " 12", "+4"):
        columns[f"then {late!r}"] = [*many[1:], late]
    pd.DataFrame(columns).to_csv(tmp_path / "a.csv", index=False)

    quick = read_table(tmp_path / "a.csv")
    monkeypatch.setattr(frames, "_long_frame", frames._typed_frame)
    plain = read_table(tmp_path / "a.csv")
    pd.testing.assert_frame_equal(quick, plain)
    assert json.loads(quick.attrs["pyport"]) == json.loads(plain.attrs["pyport"])
    quick.iloc[0] = plain.iloc[1]  # Every column can be edited.
