"""Finding the header and the first row of data among the top rows of a file."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from pyport.errors import InputError
from pyport.tables.numerals import is_number, value_of
from pyport.tables.rows import Row, Sample
from pyport.tables.shape import Shape

_SHORTEST_SEQUENCE = 3
_SURE_SEQUENCE = 5  # So many numbers in order are names, such as years or wavelengths.
_YEARS = range(1800, 2100)
_USUAL_NAME = re.compile(r"(?i)y|class|label|target|outcome|group|type|id|name|sample")


@dataclass(frozen=True)
class Layout:
    names: list[str]  # "" for a column with no name.
    header: Row | None
    first_data: Row
    remarks: list[str]


def find_layout(
    sample: Sample, shape: Shape, given: int | Literal["none"] | None, expected: Collection[str]
) -> Layout:
    """Where the table starts.

    If a header's line is `given`, the sample starts there. Otherwise a row that holds all the
    `expected` names is the header, and only if there is none is the header guessed.
    """
    rows = sample.rows
    if given != "none" and _is_r_header(rows, shape):
        return Layout(["", *rows[0].cells], rows[0], rows[1], [])
    if given is None:
        header, start = _expected_header(rows, shape, expected) or _find_header(rows, shape)
    elif given == "none":
        header = None
        start = next((i for i, row in enumerate(rows) if not shape.is_comment(row.cells)), 0)
    elif rows[0].line == given:
        header, start = rows[0], 0
    else:
        raise InputError(f"line {given} is empty: give --header the line that holds the names")

    remarks = [f"skipped the text above line {rows[start].line}"] if start else []
    if header is None:
        if given is None:
            remarks.append(f"found no header, so the columns are V1 to V{shape.width}")
        return Layout([f"V{j + 1}" for j in range(shape.width)], None, rows[start], remarks)

    below = rows[start + 1 :]
    if below and _is_rule(below[0], shape):
        remarks.append(f"skipped the dashes on line {below[0].line}")
        below = below[1:]
    if not below:
        raise InputError("there are no rows below the header")
    return Layout(_names(header, shape), header, below[0], remarks)


def _is_r_header(rows: list[Row], shape: Shape) -> bool:
    """R's write.table quotes names and row names but no numbers, and row names have no heading."""
    if len(rows) < 2 or len(rows[0].cells) != shape.width - 1 or shape.width < 3:
        return False
    if len({cells[0] for cells in shape.rows}) < len(shape.rows):
        return False
    header, first = rows[:2]
    names_are_quoted = header.lines[0].count('"') == 2 * len(header.cells)
    some_are_bare = first.lines[0].count('"') < 2 * len(first.cells)
    return names_are_quoted and first.lines[0].startswith('"') and some_are_bare


def _expected_header(
    rows: list[Row], shape: Shape, expected: Collection[str]
) -> tuple[Row, int] | None:
    wanted = {name.casefold() for name in expected}
    if not wanted:
        return None
    for i, row in enumerate(rows):
        if len(row.cells) == shape.width and wanted <= {cell.casefold() for cell in row.cells}:
            return row, i
    return None


def _find_header(rows: list[Row], shape: Shape) -> tuple[Row | None, int]:
    """The header, and its position. If there is none, the position is that of the first data."""
    first_data = next((i for i, row in enumerate(rows) if shape.is_data(row.cells)), len(rows))
    above = rows[:first_data]
    uncommented = [row for row in above if not shape.is_comment(row.cells)]
    for row in uncommented:
        numbers = sum(map(is_number, row.cells))
        if len(row.cells) != shape.width and numbers >= 2 and 2 * numbers > row.filled:
            raise ragged(row, shape.width)

    candidates = _full_enough(uncommented, shape, below=first_data < len(rows))
    if not candidates and above and _is_commented_header(above[-1], shape):
        candidates = [above[-1]]
    if candidates:
        header = _choose(candidates, shape) if first_data < len(rows) else candidates[0]
        return header, rows.index(header)
    if first_data == len(rows):
        raise InputError("it holds only comments")

    top = rows[first_data]
    if _is_header_after_all(top, shape):
        return top, first_data
    for row in uncommented:
        if not _is_title(row, top, shape):
            raise _unclear(row) if len(row.cells) == shape.width else ragged(row, shape.width)
    return None, first_data


def _full_enough(rows: list[Row], shape: Shape, *, below: bool) -> list[Row]:
    """The rows that fill about as many cells as the data do. Titles fill fewer."""

    def fill(row: Row) -> int:
        return row.filled if row.cells[0] else row.filled + 1  # Row names have no heading.

    data_fill = max(len(cells) - cells.count("") for cells in shape.typical)
    fullest = max(map(fill, rows), default=0)
    is_title = fullest < data_fill - 1 or fullest < min(data_fill, 2)
    if is_title and below:
        return []
    return [row for row in rows if fill(row) >= min(fullest, data_fill)]


def _choose(candidates: list[Row], shape: Shape) -> Row:
    """The header, among rows that are full enough for one and stand above the plain data."""
    wordy = candidates[:1]
    for row in candidates[1:]:
        cells = row.cells
        has_names = len(shape.words_in(cells)) > len(shape.numbers_in(cells))
        if has_names and not shape.recurring(cells, shape.textual) and not _is_rule(row, shape):
            wordy.append(row)
    header = wordy[-1]
    if len(wordy) > 1 and wordy[-2].line + 1 == header.line:
        raise InputError(
            f"{wordy[-2]} and {header} both look like a header: keep one row of names, or use "
            f"--header {header.line} if the first is a title, or --header {wordy[-2].line} if the "
            "second is data"
        )
    cells = header.cells
    if len(cells) != shape.width:
        seen = {row[j] for row in shape.typical for j in shape.textual}
        if any(is_number(cell) or (cell and cell in seen) for cell in cells):
            raise ragged(header, shape.width)
        return header
    are_row_numbers = shape.numeric == [0] and not cells[0]
    if shape.numeric and not shape.words_in(cells) and not are_row_numbers:
        raise _unclear(header)  # No column of numbers has a name.
    return header


def _is_commented_header(row: Row, shape: Shape) -> bool:
    """Whether a comment holds a name for each column, as NumPy's savetxt writes it."""
    names = _without_hash(row.cells, shape)
    return len(names) == shape.width and all(names)


def _without_hash(cells: list[str], shape: Shape) -> list[str]:
    if cells[0] == "#" and len(cells) == shape.width + 1:
        return cells[1:]
    return [re.sub(r"^#\s+", "", cells[0]), *cells[1:]]


def _is_header_after_all(top: Row, shape: Shape) -> bool:
    """Whether a first row that passes for data is a header, such as 0, 1, 2 or 400, 410, class."""
    cells = top.cells
    recurring = shape.recurring(cells, shape.textual)
    categorical = [j for j in shape.textual if j < len(cells) and shape.holds_categories(j)]
    novel = [j for j in categorical if cells[j] and j not in recurring]
    if not shape.numeric:
        if novel or not categorical:
            raise _unclear(top)
        return False

    words = shape.words_in(cells)
    if recurring or shape.recurring(cells, words):
        return False
    if len(words) == 1 and 0 < words[0] < shape.width - 1:
        words = []  # A lone word among numbers is a typo, which is reported later.
    return _are_numbered_names(top, shape, misfits=[cells[j] for j in words + novel])


def _are_numbered_names(top: Row, shape: Shape, misfits: list[str]) -> bool:
    """Whether a row's numbers are names. `misfits` are its cells that don't suit their columns."""
    numbers = [number for number in map(value_of, top.cells) if number is not None]
    steps = {round(later - earlier, 9) for earlier, later in pairwise(numbers)}
    in_order = all(step > 0 for step in steps) or all(step < 0 for step in steps)
    many_in_order = in_order and len(numbers) >= _SURE_SEQUENCE
    evenly_spaced = in_order and len(steps) == 1 and len(numbers) >= _SHORTEST_SEQUENCE
    counts_from_zero = numbers[:1] == [0] and steps <= {1}

    if counts_from_zero and not top.cells[0] and _counts_rows(shape):
        return True  # As pandas writes a frame that was given no names.
    if evenly_spaced:
        if shape.recurring(top.cells, shape.numeric) == shape.numeric:
            raise _unclear(top)  # Ratings of 1, 2 and 3 are common enough.
        are_years = steps == {1} and numbers[0] in _YEARS
        if misfits or counts_from_zero or are_years or many_in_order:
            return True
        raise _unclear(top)
    if not misfits:
        return False
    if many_in_order or any(_USUAL_NAME.fullmatch(cell) for cell in misfits):
        return True
    raise _unclear(top)


def _counts_rows(shape: Shape) -> bool:
    """Whether the first column could be row names: all different, and no measurements."""
    cells = [row[0] for row in shape.rows]
    has_fractions = any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in cells)
    return len(set(cells)) == len(cells) and not (0 in shape.numeric and has_fractions)


def _is_title(row: Row, first_data: Row, shape: Shape) -> bool:
    """Whether a row above data that have no header cannot be a row of those data."""
    if row.line + 1 < first_data.line:
        return True
    if len(row.cells) == shape.width:
        return bool(shape.words_in(row.cells))
    return " " in row.lines[0].strip()


def _is_rule(row: Row, shape: Shape) -> bool:
    """Whether a row is a line of dashes, or a dash for each column that has no unit."""
    if "".join(row.cells).strip("-:"):
        return False
    if "---" in row.lines[0]:
        return True
    others = [cells for cells in shape.rows if cells is not row.cells]
    has_grades = any(
        cells[j] and not cells[j].strip("+-") for cells in others for j in shape.textual
    )
    return bool(shape.numeric) and not has_grades


def _names(header: Row, shape: Shape) -> list[str]:
    names = _without_hash(header.cells, shape)
    if (fitted := shape.fitted(names)) is not None:
        return fitted
    # A lone bare name may instead stand over numbers with decimal commas.
    is_like_r = len(names) > 1 or header.lines[0].startswith('"')
    if is_like_r and len(names) == shape.width - 1 and _counts_rows(shape):
        return ["", *names]  # R's write.table gives its row names no heading.
    raise InputError(
        f"the header on line {header.line} has {len(names)} names but the rows have "
        f"{shape.width} cells: name every column and quote any cell that holds the separator, "
        "or set --header or --separator"
    )


def ragged(row: Row, width: int) -> InputError:
    """The refusal of a row that has too few cells or too many."""
    return InputError(
        f"{row} has {len(row.cells)} cells, not {width}: complete or remove it and quote any "
        "cell that holds the separator, or set --separator or --header"
    )


def _unclear(row: Row) -> InputError:
    return InputError(
        f"{row} could be a header or data: use --header {row.line} if it holds the names, or "
        "--header none"
    )
