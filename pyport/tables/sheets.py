"""From a sheet of an .xlsx workbook to the text of its CSV export, at full precision.

Calamine reads the values. It gives neither number formats nor formulas, and it allocates every
cell between the sheet's corners, so the sheet's XML is searched for those things first.
"""

import datetime
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from itertools import pairwise
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from pyport import files
from pyport.errors import InputError
from pyport.tables.number_format import Marks, is_number, mark_shown
from pyport.tables.profile import Profile
from pyport.tables.records import SAMPLE_ROWS, Source, joined, take_sample
from pyport.text import listing

_WIDEST_GAP = 26  # A cell beyond more empty columns than this is no part of the table.
_FREE_AREA = 2_000_000  # So many cells cost little, however few of them are filled.
_AREA_PER_CELL = 50  # Beyond that, a sheet this sparse has a stray cell.
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}

_TAG = re.compile(
    rb"""<(?:[\w.-]+:)? (?:(row)|c) (?=[\s/>])
    (?:\s+(?:
        r\s*=\s*["'] ([A-Za-z]*) ([0-9]+) ["']  # Its reference.
      | s\s*=\s*["'] ([0-9]+) ["']  # Its style.
      | [\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*')
    ))*+
    \s*(/|>\s*</)?  # It is empty.
    (>\s*<(?:[\w.-]+:)?f[\s/>])?  # It holds a formula.
    """,
    re.VERBOSE,
)
# Any formula, and any cell that does not plainly lie from A1 to Z99999, where none can be far.
_UNUSUAL = re.compile(rb'<(?:c(?! r="[A-Z][0-9]{1,5}")|f|[\w.-]+:[cf])[\s/>]')
_CELL_END = re.compile(rb"</(?:[\w.-]+:)?c>")
_RESULT = re.compile(rb"""[<:]v(?:\s[^>]*)?>([^<]+)|[<:]is>""")

_Place = tuple[int, int]  # A row and a column, both counting from 0.


@dataclass(frozen=True)
class _Part:
    name: str
    visible: bool
    path: str  # In the archive.


def read_sheet(data: bytes, wanted: str | int | None, decimal: str) -> Source:
    """The sheet that is `wanted`, or else the first visible one that holds a table."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                f"it is a zip archive of {listing(archive.namelist(), 3)}, and no .xlsx workbook: "
                "unpack it first, or save an .ods or .xlsb sheet as .xlsx or CSV"
            )
        files.check_size(sum(part.file_size for part in archive.infolist()), "it, unpacked")
        parts = _parts(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if wanted is not None:
            return _read(archive, book, _named(parts, wanted), decimal)
        source = _first_table(_read(archive, book, part, decimal) for part in parts if part.visible)
    except InputError:
        raise
    except (
        CalamineError,
        ElementTree.ParseError,
        zipfile.BadZipFile,
        zlib.error,
        LookupError,
        RuntimeError,
        ValueError,
    ) as error:
        raise InputError(
            f"it is not a readable .xlsx spreadsheet ({error}): save it as .xlsx or CSV"
        ) from None
    if len(parts) == 1:
        return source
    return replace(source, remarks=[f"read sheet {source.sheet!r} only; --sheet names another"])


def _parts(archive: zipfile.ZipFile) -> list[_Part]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    parts = []
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
        path = posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/")
        parts.append(_Part(sheet.attrib["name"], sheet.get("state", "visible") == "visible", path))
    return parts


def _named(parts: list[_Part], wanted: str | int) -> _Part:
    for part in parts:
        if part.name.casefold() == str(wanted).casefold():
            return part
    for number, part in enumerate((part for part in parts if part.visible), start=1):
        if str(number) == str(wanted):
            return part
    names = listing(part.name for part in parts)
    raise InputError(f"it has no sheet {wanted!r}: give --sheet one of {names}")


def _first_table(sheets: Iterable[Source]) -> Source:
    """The first sheet with rows whose cells fit their columns, or failing that the fullest."""
    others = []
    for sheet in sheets:
        sample = take_sample(sheet)
        rows = [row for row in sample.rows if row.filled > 1]
        if len(rows) > 1 and any(map(Profile.of(sample).is_data, rows)):
            return sheet
        others.append(sheet)
    return max(others, key=lambda sheet: len(sheet.text))


def _read(archive: zipfile.ZipFile, book: CalamineWorkbook, part: _Part, decimal: str) -> Source:
    xml = archive.read(part.path)
    formats, styles = _formats(archive), {}
    if formats or _UNUSUAL.search(xml):
        # XlsxWriter stores 0 for each result, and asks for all to be calculated on opening.
        is_unopened = re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
        styles = _styles_of_filled_cells(xml, part.name, b"0" if is_unopened else b"")
        _refuse_stray_cell(styles, part.name)

    has_merged_cells = b"mergeCell" in xml
    sheet = book.get_sheet_by_name(part.name, load_merged_cells=has_merged_cells)
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_text(value, decimal) for value in row] for row in values]
    for (i, j), style in styles.items():
        if style in formats and _is_inside(rows, i, j) and type(values[i][j]) in (int, float):
            rows[i][j] = _formatted(_text(values[i][j], "."), formats[style]).replace(".", decimal)
    if has_merged_cells:
        _spread_merged_cells(sheet, rows)
    return Source(joined(rows), ",", [], sheet=part.name, marks=_marks(values[:SAMPLE_ROWS]))


def _styles_of_filled_cells(xml: bytes, sheet: str, placeholder: bytes) -> dict[_Place, bytes]:
    """Refuses a formula whose result is absent, or is the `placeholder`."""
    styles = {}
    row = column = -1
    for tag in _TAG.finditer(xml):
        is_row, letters, digits, style, is_empty, has_formula = tag.groups()
        # A row or a cell that has no reference follows the one before it.
        if is_row:
            row, column = int(digits) - 1 if digits else row + 1, -1
            continue
        column = _column_number(letters) if letters else column + 1
        if is_empty:
            continue
        place = int(digits) - 1 if digits else row, column
        styles[place] = style or b"0"
        if has_formula and not _has_result(xml, tag, placeholder):
            raise InputError(
                f"the formula in cell {_reference(place)} of sheet {sheet!r} was never calculated: "
                "open the file in a spreadsheet program, recalculate it and save it"
            )
    return styles


def _has_result(xml: bytes, cell: re.Match[bytes], placeholder: bytes) -> bool:
    if re.search(rb"""\st=["']str["']""", cell[0]):  # Text, which may be empty.
        return True
    end = _CELL_END.search(xml, cell.end())
    result = end and _RESULT.search(xml, cell.end(), end.start())
    return bool(result and result[1] != placeholder)


@cache
def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number - 1


def _reference(place: _Place) -> str:
    row, column = place
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters = chr(ord("A") + letter) + letters
        column -= 1
    return f"{letters}{row + 1}"


def _refuse_stray_cell(places: Collection[_Place], sheet: str) -> None:
    if not places:
        return
    columns = sorted({column for _, column in places})
    beyond_gap = [right for left, right in pairwise(columns) if right - left > _WIDEST_GAP + 1]
    lowest = max(places)
    area = (lowest[0] + 1) * (columns[-1] + 1)
    if beyond_gap:
        stray = next(place for place in places if place[1] == beyond_gap[-1])
    elif area > max(_FREE_AREA, _AREA_PER_CELL * len(places)):
        stray = lowest
    else:
        return
    raise InputError(
        f"cell {_reference(stray)} of sheet {sheet!r} lies far from the table: "
        "clear it, or name another --sheet"
    )


def _formats(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """The styles that change what a number means, each with "%" or its zeros, as in 007."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = dict(_BUILT_IN_FORMATS)
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[custom.attrib["numFmtId"]] = custom.attrib["formatCode"]
    formats = {}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(style.get("numFmtId", ""), "")
        without_literals = re.sub(r'"[^"]*"|[\\_*].|\[[^]]*\]', "", code)
        if "%" in without_literals:
            formats[b"%d" % number] = "%"
        elif re.fullmatch("00+", code):
            formats[b"%d" % number] = code
    return formats


def _marks(top: Iterable[Sequence[object]]) -> Marks:
    """True numbers get a point, which says nothing about a 1.250 that was typed as text."""
    texts = [cell for row in top for cell in row if isinstance(cell, str) and is_number(cell)]
    if mark_shown(texts) != "." and any("." in text for text in texts):
        return Marks(None, None)
    return Marks()


def _spread_merged_cells(sheet: CalamineSheet, rows: list[list[str]]) -> None:
    """A cell that is merged down a column stands for each of its rows.

    One that is merged across is a title, and stays one cell, as does a header of double height.
    """
    is_filled = [any(row) for row in rows]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        if left == right and _is_inside(rows, top, left):
            for i in range(top + 1, min(bottom + 1, len(rows))):
                if is_filled[i]:
                    rows[i][left] = rows[top][left]


def _is_inside(rows: list[list[str]], row: int, column: int) -> bool:
    return row < len(rows) and column < len(rows[row])


def _text(value: object, decimal: str) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\r", "\n")  # Only rows end in a return.
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e16:
            return str(int(value))
        return repr(value).replace(".", decimal)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _formatted(numeral: str, code: str) -> str:
    if code == "%":
        return f"{Decimal(numeral).scaleb(2):f}%"  # In floating point, 0.55 * 100 is not 55.
    return numeral.zfill(len(code)) if numeral.isdigit() else numeral
