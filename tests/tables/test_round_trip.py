"""A table written in any documented form reads back equal or is refused, and never differs."""

import csv
import io
import random
from dataclasses import dataclass

import openpyxl
import pandas as pd
import pytest

from pyport.errors import InputError
from pyport.schema import raw_table, read_table
from pyport.tables import body

NAMES = ["age", "größe", "dose mg", "site", "x1", "Score (raw)", "w", "outcome"]
LEVELS = [
    ["yes", "no"],
    ["São Paulo", "Köln, Süd", 'The "Bay"', "a;b"],
    ["1.1", "1.10", "1.2"],
    ["007", "123456789012345678", "7"],
    ["-", "+", "++"],
    ["10%", "20%", "none"],
    ["#ff0000", "#00ff00"],
    ["Low", "Average", "Total"],
]


@dataclass
class Generated:
    names: list[str]
    rows: list[list[float | str | None]]
    numeric: list[bool]
    places: list[int]


def generate(rng):
    width, height = rng.randint(2, 6), rng.choice([8, 15, 40, 90])
    numeric = [rng.random() < 0.65 for _ in range(width)]
    places = [rng.choice([0, 1, 2, 3]) for _ in range(width)]
    columns = []
    for j in range(width):
        if numeric[j]:
            scale = rng.choice([3, 100, 50_000])
            column = [round(rng.gauss(scale, scale), places[j]) for _ in range(height)]
        else:
            column = (rng.choice(LEVELS) * height)[:height]
            rng.shuffle(column)
        if j > 0:  # No row is wholly empty.
            column = [None if rng.random() < 0.05 else cell for cell in column]
        columns.append(column)
    rows = [list(row) for row in zip(*columns, strict=True)]
    return Generated(rng.sample(NAMES, width), rows, numeric, places)


def with_margins(rows, width, rng, *, has_header):
    """The rows among titles, comments, empty rows and notes."""

    def line(text):
        return [text] + [""] * (width - 1) * padded

    padded = rng.random() < 0.3
    rows = list(rows)
    if rng.random() < 0.2:
        rows.insert(rng.randint(2, len(rows)), line("# second day"))
    if rng.random() < 0.2:
        rows.insert(rng.randint(2, len(rows)), line(""))
    if rng.random() < 0.2:
        rows += [line("")] * rng.randint(0, 1) + [line("Source: our own survey")]
    if rng.random() < 0.2:
        rows = [line("# made in the lab"), *rows]
    elif has_header and rng.random() < 0.2:
        rows = [line("Survey of 2024"), line(""), *rows]
    return rows


def write_text(table, path, rng, *, has_header):
    separator = rng.choice(",,;\t| ")
    decimal = rng.choice(".,") if separator != "," else "."
    grouping = rng.choice(["", "", ","])
    shows_decimal = any(n and p in (1, 2) for n, p in zip(table.numeric, table.places, strict=True))
    if not shows_decimal and decimal != ("," if separator == ";" else "."):
        grouping = ""  # Else 1.250 could be, byte for byte, a customary file of other numbers.
    missing = rng.choice(["NA", "?"] if separator == " " else ["", "NA", "#N/A"])

    def typed(cell, places):
        if not isinstance(cell, float):
            return missing if cell is None else cell
        text = f"{cell:{grouping}.{places}f}"
        return text.translate(str.maketrans(".,", ",.")) if decimal == "," else text

    rows = [list(map(typed, row, table.places)) for row in table.rows]
    if has_header:
        rows.insert(0, list(table.names))
    if separator != " " and rng.random() < 0.15:
        rng.choice(rows).append("")
    rows = with_margins(rows, len(table.names), rng, has_header=has_header)
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL] * 3 + [csv.QUOTE_ALL])
    ending = rng.choice(["\n", "\r\n", "\r"])
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerows(row if row != [""] else [] for row in rows)
    path.write_bytes(text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))


def write_sheet(table, path, rng, *, has_header):
    book = openpyxl.Workbook()
    rows = [table.names] * has_header + table.rows
    for row in with_margins(rows, len(table.names), rng, has_header=has_header):
        book.active.append(row)
    book.save(path)


def read_back(data, table):
    raw = raw_table(data, "the data")
    columns = []
    for name, numeric in zip(raw.names, table.numeric, strict=True):
        if numeric:
            columns.append([x if x == x else None for x in raw.numbers([name])[0].tolist()])
        else:
            factor = raw.factor(name)
            columns.append([str(factor.levels[k]) if k >= 0 else None for k in factor.codes])
    return raw.names, [list(row) for row in zip(*columns, strict=True)]


def is_read(seed, path):
    """False if the file is refused. A different table fails the test."""
    rng = random.Random(seed)
    table = generate(rng)
    has_header = rng.random() < 0.8
    write = write_sheet if rng.random() < 0.1 else write_text
    write(table, path, rng, has_header=has_header)
    names = table.names if has_header else [f"V{j + 1}" for j in range(len(table.names))]
    try:
        assert read_back(path, table) == (names, table.rows), f"seed {seed}"
        assert read_back(read_table(path), table) == (names, table.rows), f"seed {seed}"
    except InputError:
        return False
    return True


@pytest.mark.parametrize("first_seed", [0, 150])
def test_equal_or_refused_and_mostly_equal(tmp_path, first_seed):
    read = [is_read(seed, tmp_path / "table") for seed in range(first_seed, first_seed + 150)]
    assert sum(read) >= 0.9 * len(read)


@pytest.mark.parametrize("block_bytes", [7, 100])
def test_it_does_not_matter_where_a_long_file_is_cut(tmp_path, monkeypatch, block_bytes):
    seeds, path = range(40), tmp_path / "table"
    whole = [is_read(seed, path) for seed in seeds]
    monkeypatch.setattr(body, "_BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(body, "_BLOCK_BYTES_PER_COLUMN", 0)
    assert [is_read(seed, path) for seed in seeds] == whole

    notes = ["plain", "two\nlines", 'a "quote"\r\n\nand more', "last"] * 9
    path.write_bytes(pd.DataFrame({"x": range(36), "note": notes}).to_csv(index=False).encode())
    assert read_table(path).to_dict("list") == {"x": list(range(36)), "note": notes}

    path.write_bytes(b"x\r\n" + b"123456\r\n\r\n" * 30 + b"7")
    column = raw_table(path, "the data", to_predict=["x"]).texts("x")
    assert column.to_pylist() == ["123456", None] * 30 + ["7"]
