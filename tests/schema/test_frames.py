import numpy as np
import pytest

from pyport.schema import raw_table, read_table


def write(folder, cells):
    path = folder / "data.csv"
    path.write_text("x;y\n" + "".join(f"{i},5;{cell}\n" for i, cell in enumerate(cells)))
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
