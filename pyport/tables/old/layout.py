"""Finding the header and the first data row among the top rows of a file."""

import re
from dataclasses import dataclass

from pyport import limits
from pyport.columns.numeric import LIKE_NUMBER
from pyport.columns.spelling import MISSING_NUMBER
from pyport.errors import InputError
from pyport.tables.old.source import Row, usual_width
from pyport.text import listing

_is_number = re.compile(LIKE_NUMBER).fullmatch


@dataclass(frozen=True)
class Layout:
    names: list[str]  # "" for a column with no name.
    body: list[Row]
    numeric: list[int]  # The columns whose first cells are mostly numbers.
    remarks: list[str]

    def numerals(self) -> list[str]:
        full = (row for row in self.body if len(row.cells) == len(self.names))
        return [row.cells[j] for row in full for j in self.numeric]


def find_layout(rows: list[Row]) -> Layout:
    if not rows:
        raise InputError("the file is empty")
    width = usual_width(rows)
    limits.enforce(width, 2 * limits.FEATURES, "columns are in it", "keep fewer columns")
    full = [row for row in rows if len(row.cells) == width]
    lower = full[min(len(full) // 2, 10) :][:50]  # Below any title.
    numeric = [j for j in range(width) if _number_lead([row.cells[j] for row in lower]) > 0]

    first_data = next(
        (i for i in range(len(rows)) if _is_data(rows[i], rows[i + 1 :], width, numeric)), None
    )
    at = _header_position(rows, first_data, width, numeric, max(row.filled for row in lower))
    top, below = rows[at], rows[at + 1 :]
    remarks = [f"skipped the text above line {top.line}"] if at else []
    if at == first_data and not _names_are_numbers(top, below, numeric):
        remarks.append(f"found no header, so the columns are V1 to V{width}")
        return Layout([f"V{j + 1}" for j in range(width)], rows[at:], numeric, remarks)
    if below and not "".join(below[0].cells).strip("-"):  # A rule, or units for unitless columns.
        remarks.append(f"skipped the dashes on line {below[0].line}")
        below = below[1:]
    if not below:
        raise InputError("there are no rows below the header")
    return Layout(
        _names(top, [row for row in below if len(row.cells) == width], width),
        below,
        numeric,
        remarks,
    )


def _number_lead(cells: list[str]) -> int:
    """How many more of the cells are numbers than words."""
    return sum(1 if _is_number(cell) else -1 for cell in cells if cell not in MISSING_NUMBER)


def _is_data(row: Row, below: list[Row], width: int, numeric: list[int]) -> bool:
    """Data hold numbers where numbers belong, or else values that recur, as no name would."""
    if len(row.cells) != width:
        return False
    if _number_lead([row.cells[j] for j in numeric]) > 0:
        return True
    others = [other.cells for other in below if len(other.cells) == width]
    return all(
        row.cells[j] and any(cells[j] == row.cells[j] for cells in others)
        for j in numeric or range(width)
    )


def _header_position(
    rows: list[Row], first_data: int | None, width: int, numeric: list[int], filled: int
) -> int:
    """Where the header is, or else the first data row. Titles fill fewer cells than either."""
    above = rows[:first_data]
    # Row names have no heading, so an empty first cell counts as filled.
    fills = [row.filled + (not row.cells[0]) for row in above]
    if first_data is not None and max(fills, default=0) < max(filled - 1, min(filled, 2)):
        return first_data
    fullest = [i for i, fill in enumerate(fills) if fill >= min(max(fills), filled)]
    wordy = [
        i
        for i in fullest
        if len(rows[i].cells) != width or _number_lead([rows[i].cells[j] for j in numeric]) < 0
    ]
    if len(wordy) > 1 and numeric and first_data is not None:
        upper, last = rows[wordy[-2]], rows[wordy[-1]]
        if upper.line + 1 == last.line:
            raise InputError(
                f"lines {upper.line} ({listing(upper.cells, 3)}) and {last.line} "
                f"({listing(last.cells, 3)}) both look like a header: keep one row of names"
            )
        return wordy[-1]
    return fullest[0]


def _names_are_numbers(top: Row, below: list[Row], numeric: list[int]) -> bool:
    """Whether a row of mostly numbers is a header all the same: 0, 1, 2 or 400, 410, "class"."""
    names = top.cells[not top.cells[0] :]
    if names == [str(j) for j in range(len(names))] and (len(names) > 2 or not top.cells[0]):
        return True
    words = [
        j for j, name in enumerate(top.cells) if name not in MISSING_NUMBER and not _is_number(name)
    ]
    last = len(top.cells) - 1
    if misfits := [j for j in words if j in numeric]:
        return misfits in ([0], [last]) or len(misfits) > 1  # A lone word elsewhere is a typo.
    labels = [row.cells[last].casefold() for row in below if len(row.cells) == last + 1]
    all_recur = len(set(labels)) * 5 <= len(labels)
    return last in words and all_recur and top.cells[last].casefold() not in labels


def _names(header: Row, body: list[Row], width: int) -> list[str]:
    names = header.cells
    while len(names) > width and not names[-1]:
        names = names[:-1]
    if len(names) < width and not any(any(row.cells[len(names) :]) for row in body):
        return names + [""] * (width - len(names))  # Separators trail the data rows.
    if 1 < len(names) == width - 1 and len({row.cells[0] for row in body}) == len(body):
        return ["", *names]  # R's write.table gives its row names no heading.
    if len(names) != width:
        raise InputError(
            f"the header on line {header.line} has {len(names)} names but the rows have {width} "
            "cells: name every column, and quote any cell that holds the separator"
        )
    return names
