"""Headings under the header and notes under the table: the rows there that don't fit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from pyport.errors import InputError
from pyport.tables.profile import Profile
from pyport.tables.records import SAMPLE_ROWS, Row, rows_upwards
from pyport.text import listing

_NOTE_MARK = re.compile(r"[*†©(]+\s*\w|[^:]+:\s")  # As in "* estimated" and "Source: ours".


@dataclass(frozen=True)
class Foot:
    end: int  # The offset at which the data end.
    remarks: list[str]


def refuse_headings(header: Row, below: list[Row], profile: Profile) -> None:
    """Stop at further headings, since any of them might hold the names."""
    # A second heading often repeats some of the names, which must not vouch for it.
    data = replace(profile, rows=[row for row in profile.rows if row is not header] or [header])
    rows = (row for row in below if row.cells != header.cells and not profile.is_comment(row))
    headings = list(takewhile(data.is_misfit, rows))
    if not headings:
        return
    first = headings[0]
    if profile.at_width(first.cells) is None:
        raise profile.ragged(first)
    raise _doubt(headings, f"a heading, --header {headings[-1].line} if that line holds the names")


def find_foot(first_data: Row, profile: Profile, *, doubting: bool) -> Foot:
    """Where the data end. Notes are skipped where that is plain, and otherwise refused."""
    margin = _margin(first_data, profile)
    if any(not row.is_blank for row in margin):
        # A sorted table ends with categories that its first rows lack.
        last_rows = islice(_upwards(first_data, profile), len(margin), len(margin) + SAMPLE_ROWS)
        unseen = [row for row in last_rows if row.start > profile.rows[-1].start]
        whole = [row for row in unseen if len(row.cells) == profile.width]
        profile = replace(profile, rows=profile.rows + whole)
        margin = _margin(first_data, profile)

    notes: list[Row] = []
    doubtful: list[Row] = []
    end = margin[0].start if margin else len(first_data.source.text)
    is_set_apart = False
    for row in margin:
        if row.is_blank:
            is_set_apart = True
        elif not (notes or doubtful or profile.is_comment(row) or profile.is_misfit(row)):
            end, is_set_apart = row.end, False  # Data, most of whose cells are missing.
        elif _is_plainly_note(row, profile, is_set_apart):
            notes.append(row)
        elif doubting:
            doubtful.append(row)
        else:
            end, notes = row.end, []
    if doubtful:
        raise _doubt([row for row in margin if row.start >= end and not row.is_blank], "a note")
    if not notes:
        return Foot(end, [])
    first = listing([notes[0].lines[0].strip()])
    return Foot(end, [f"skipped the text under the table, from {first} on"])


def _upwards(first_data: Row, profile: Profile) -> Iterator[Row]:
    return rows_upwards(first_data.source, profile.separator, first_data.end)


def _margin(first_data: Row, profile: Profile) -> list[Row]:
    """The rows under the last one that is surely data."""

    def may_be_note(row: Row) -> bool:
        if row.is_blank or profile.is_comment(row):
            return True
        fit = profile.fit(row)
        if profile.at_width(row.cells) is None:
            return profile.is_misfit(row)
        if fit.words:
            return len(fit.words) > fit.fitting
        # Text that fills every column is data, however new its values are.
        return not fit.fitting and row.filled < profile.filled

    return list(takewhile(may_be_note, _upwards(first_data, profile)))[::-1]


def _is_plainly_note(row: Row, profile: Profile, is_set_apart: bool) -> bool:
    if profile.is_comment(row):
        return True
    text = " ".join(cell for cell in row.cells if cell)
    is_prose = any(" " in cell for cell in row.cells) or (profile.separator == " " and " " in text)
    if profile.at_width(row.cells) is None:
        return is_set_apart or is_prose
    fit = profile.fit(row)
    if fit.fitting:
        return False
    if is_set_apart or _NOTE_MARK.match(text):
        return True
    return is_prose and row.filled == len(fit.words) == 1


def _doubt(rows: list[Row], what: str) -> InputError:
    first, last = rows[0].line, rows[-1].line + len(rows[-1].lines) - 1
    lines = f"{first}:{last}" if last > first else f"{first}"
    return InputError(
        f"{rows[0]} does not fit the columns: use --skip {lines} if it is {what}, or --skip none "
        "if it is data"
    )
