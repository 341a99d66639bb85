"""Finding the header and the first row of data among the top rows of a file."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from pyport.errors import InputError
from pyport.tables.margins import refuse_headings
from pyport.tables.number_format import FRACTION, is_number, value_of
from pyport.tables.options import ReadOptions
from pyport.tables.profile import Profile
from pyport.tables.records import Row

_SHORTEST_SEQUENCE = 3
_SURE_SEQUENCE = 5  # So many numbers in order are names, such as years or wavelengths.
_YEARS = range(1800, 2100)
_USUAL_NAME = re.compile(r"(?i)y|class|label|target|outcome|group|type|id|name|sample")


@dataclass(frozen=True)
class Top:
    names: list[str]  # "" for a column with no name.
    header: Row | None
    first_data: Row
    start: int  # The offset of the data, whose first rows may be empty.
    remarks: list[str]


def find_top(
    rows: list[Row], profile: Profile, options: ReadOptions, expected: Collection[str]
) -> Top:
    """Where the table starts among a sample's rows, which start at the header if that is given.

    Otherwise a row with all the `expected` names is the header, and failing that it is guessed.
    """
    if options.header == "none":
        header = None
    elif options.header is None:
        header = _expected_header(rows, profile, expected) or _guess_header(rows, profile)
    elif rows[0].line == options.header:
        header = rows[0]
    else:
        raise InputError(
            f"line {options.header} is empty or skipped: give --header the line of the names"
        )

    if header is None:
        is_first = profile.is_data if options.header is None else lambda row: True
        first = next(
            (row for row in rows if is_first(row) and not profile.is_comment(row)), rows[0]
        )
        remarks = _remarks_on_title(first, rows)
        if options.header is None:
            remarks.append(f"found no header, so the columns are V1 to V{profile.width}")
        return Top([f"V{j + 1}" for j in range(profile.width)], None, first, first.start, remarks)

    remarks = _remarks_on_title(header, rows)
    start, below = header.end, rows[rows.index(header) + 1 :]
    if below and _is_rule(below[0], profile):
        remarks.append(f"skipped the dashes on line {below[0].line}")
        start, below = below[0].end, below[1:]
    if not below:
        raise InputError("there are no rows below the header")
    names = _names(header, profile)
    if options.doubts_rows:
        refuse_headings(header, below, profile)
    return Top(names, header, below[0], start, remarks)


def _remarks_on_title(first: Row, rows: list[Row]) -> list[str]:
    return [] if first is rows[0] else [f"skipped the text above line {first.line}"]


def _expected_header(rows: list[Row], profile: Profile, expected: Collection[str]) -> Row | None:
    wanted = {name.casefold() for name in expected}
    for row in rows if wanted else []:
        if len(row.cells) == profile.width and wanted <= {cell.casefold() for cell in row.cells}:
            return row
    return None


def _guess_header(rows: list[Row], profile: Profile) -> Row | None:
    """The fullest row above the data, or None if the data come first."""
    if _is_r_header(rows, profile):
        return rows[0]
    first_data = next(filter(profile.is_data, rows), None)
    above = rows if first_data is None else rows[: rows.index(first_data)]
    uncommented = [row for row in above if not profile.is_comment(row)]
    for row in uncommented:
        if len(row.cells) != profile.width:
            numbers = sum(map(is_number, row.cells))
            if numbers >= 2 and 2 * numbers > row.filled:
                raise profile.ragged(row)

    if candidates := _full_enough(uncommented, profile, may_be_titles=first_data is not None):
        return candidates[0] if first_data is None else _choose(candidates, profile)
    if above and _is_commented_header(above[-1], profile):
        return above[-1]
    if first_data is None:
        raise InputError("it holds only comments")
    if _is_header_after_all(first_data, profile):
        return first_data
    for row in uncommented:
        if not _is_title(row, first_data, profile):
            raise _unclear(row) if len(row.cells) == profile.width else profile.ragged(row)
    return None


def _is_r_header(rows: list[Row], profile: Profile) -> bool:
    """R's write.table quotes names and row names but no numbers, and row names have no heading."""
    if len(rows) < 2 or len(rows[0].cells) != profile.width - 1 or profile.width < 3:
        return False
    header, first = rows[:2]
    names_are_quoted = header.lines[0].count('"') == 2 * len(header.cells)
    some_are_bare = first.lines[0].count('"') < 2 * len(first.cells)
    is_like_r = names_are_quoted and first.lines[0].startswith('"') and some_are_bare
    return is_like_r and _may_have_row_names(profile)


def _full_enough(rows: list[Row], profile: Profile, *, may_be_titles: bool) -> list[Row]:
    """The rows that fill about as many cells as the data do. Titles fill fewer."""

    def fill(row: Row) -> int:
        return row.filled if row.cells[0] else row.filled + 1  # Row names have no heading.

    fullest = max(map(fill, rows), default=0)
    if may_be_titles and fullest < max(profile.filled - 1, min(profile.filled, 2)):
        return []
    return [row for row in rows if fill(row) >= min(fullest, profile.filled)]


def _choose(candidates: list[Row], profile: Profile) -> Row:
    """The header, among rows that are full enough for one and stand above the plain data."""
    header = candidates[0]
    for above, row in pairwise(candidates):
        fit = profile.fit(row)
        has_names = len(fit.words) > len(fit.numbers) and not fit.known
        if has_names and above.end < row.start and not _is_rule(row, profile):
            header = row  # What stands apart above it is a title.

    if len(header.cells) != profile.width:
        seen = {row.cells[j] for row in profile.typical for j in profile.textual}
        if any(is_number(cell) or (cell and cell in seen) for cell in header.cells):
            raise profile.ragged(header)
        return header
    are_row_numbers = profile.numeric == [0] and not header.cells[0]
    if profile.numeric and not profile.has_words(header.cells) and not are_row_numbers:
        raise _unclear(header)  # No column of numbers has a name.
    return header


def _is_commented_header(row: Row, profile: Profile) -> bool:
    """Whether a comment holds a name for each column, as NumPy's savetxt writes it."""
    names = _without_hash(row.cells, profile)
    return len(names) == profile.width and all(names)


def _without_hash(cells: list[str], profile: Profile) -> list[str]:
    if cells[0] == "#" and len(cells) == profile.width + 1:
        return cells[1:]
    return [re.sub(r"^#\s+", "", cells[0]), *cells[1:]]


def _is_header_after_all(top: Row, profile: Profile) -> bool:
    """Whether a first row that passes for data is a header, such as 0, 1, 2 or 400, 410, class."""
    fit = profile.fit(top)
    if not profile.numeric:
        if fit.novel or not profile.categorical:
            raise _unclear(top)
        return False
    if fit.known:
        return False
    # A lone word in the midst of numbers is a typo, which is reported later.
    is_typo = len(fit.words) == 1 and 0 < fit.words[0] < profile.width - 1
    misfits = fit.novel if is_typo else fit.words + fit.novel
    return _are_numbered_names(top, profile, [top.cells[j] for j in misfits])


def _are_numbered_names(top: Row, profile: Profile, misfits: list[str]) -> bool:
    """Whether a row's numbers are names. `misfits` are its cells that don't suit their columns."""
    numbers = [number for number in map(value_of, top.cells) if number is not None]
    steps = {round(later - earlier, 9) for earlier, later in pairwise(numbers)}
    in_order = all(step > 0 for step in steps) or all(step < 0 for step in steps)
    many_in_order = in_order and len(numbers) >= _SURE_SEQUENCE
    evenly_spaced = in_order and len(steps) == 1 and len(numbers) >= _SHORTEST_SEQUENCE
    counts_from_zero = numbers[:1] == [0] and steps <= {1}

    if counts_from_zero and not top.cells[0] and _may_have_row_names(profile):
        return True  # As pandas writes a frame that was given no names.
    if many_in_order and all(number in _YEARS for number in numbers):
        return True
    if evenly_spaced:
        others = profile.others(top)
        if all(any(row.cells[j] == top.cells[j] for row in others) for j in profile.numeric):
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


def _may_have_row_names(profile: Profile) -> bool:
    """Whether the first column's cells all differ, and are no measurements."""
    cells = [row.cells[0] for row in profile.rows]
    has_fractions = 0 in profile.numeric and any(re.search(FRACTION, cell) for cell in cells)
    return len(set(cells)) == len(cells) and not has_fractions


def _is_title(row: Row, first_data: Row, profile: Profile) -> bool:
    """Whether a row above data that have no header cannot be a row of those data."""
    if row.end < first_data.start:
        return True
    if len(row.cells) == profile.width:
        return profile.has_words(row.cells)
    return " " in row.lines[0].strip()


def _is_rule(row: Row, profile: Profile) -> bool:
    """Whether a row is a line of dashes, or a dash for each column that has no unit."""
    if "".join(row.cells).strip("-:"):
        return False
    if "---" in row.lines[0]:
        return True
    texts = (other.cells[j] for other in profile.rows if other is not row for j in profile.textual)
    has_grades = any(text and not text.strip("+-") for text in texts)
    return bool(profile.numeric) and not has_grades


def _names(header: Row, profile: Profile) -> list[str]:
    names = _without_hash(header.cells, profile)
    # R's write.table gives its row names no heading. But a lone bare name may instead stand over
    # numbers with decimal commas.
    is_quoted = header.lines[0].startswith('"')
    lacks_one = len(names) == profile.width - 1 and (is_quoted or len(names) > 1)
    if (fitted := profile.at_width(names)) is not None:
        return fitted
    if lacks_one and _may_have_row_names(profile):
        return ["", *names]
    raise InputError(
        f"the header on line {header.line} has {len(names)} names but the rows have "
        f"{profile.width} cells: name every column and quote any cell that holds the separator, "
        "or set --header or --separator"
    )


def _unclear(row: Row) -> InputError:
    return InputError(
        f"{row} could be a header or data: use --header {row.line} if it holds the names, or "
        "--header none"
    )
