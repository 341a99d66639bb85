"""From a sheet of an .xlsx workbook to the text of its CSV export, at full precision.

Calamine reads the values. It does not give number formats, and it allocates every cell between
the sheet's corners, so those two things are looked up in the workbook's XML first.
"""

import datetime
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from pyport import files
from pyport.errors import InputError
from pyport.tables.numerals import Marks, is_number, mark_shown
from pyport.tables.rows import Source, joined
from pyport.text import listing

_COVER_SHARE = 0.1  # A sheet with fewer cells than this share of the fullest one's is a cover.
_FREE_AREA = 2_000_000  # So many cells cost little, however few of them are filled.
_AREA_PER_CELL = 50  # Beyond that, a sheet this sparse has a stray cell.
_SAMPLE_ROWS = 40
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}

_FILLED_CELL = re.compile(rb"<(?:\w+:)?c\s([^>]*)(?<!/)>(?!</)")
_REFERENCE = re.compile(rb"""\br=["']([A-Z]+)([0-9]+)""")
_STYLE = re.compile(rb"""\bs=["']([0-9]+)""")


@dataclass(frozen=True)
class _Part:
    name: str
    visible: bool
    xml: bytes

    @cached_property
    def cell_count(self) -> int:
        """The cells that hold a value or a text, each of which has an opening and a closing tag."""
        return (self.xml.count(b"v>") + self.xml.count(b"is>")) // 2

    @cached_property
    def has_merged_cells(self) -> bool:
        return b"mergeCell" in self.xml


@dataclass(frozen=True)
class _Place:
    row: int  # Both count from 0.
    column: int
    reference: str
    style: int


def read_sheet(data: bytes, wanted: str | int | None, decimal: str) -> Source:
    """The sheet that is `wanted`, or else the first visible one that is not a mere cover."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        files.check_size(sum(part.file_size for part in archive.infolist()), "it, unpacked")
        parts = _parts(archive)
        part = _choose(parts, wanted)
        _refuse_stray_cell(part)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = book.get_sheet_by_name(part.name, load_merged_cells=part.has_merged_cells)
        rows = _rows(sheet, part, _formats(archive), decimal)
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
    remarks = []
    if wanted is None and len(parts) > 1:
        remarks.append(f"read sheet {part.name!r} only; --sheet names another")
    return Source(joined(rows), ",", remarks, sheet=part.name, marks=_marks(sheet))


def _parts(archive: zipfile.ZipFile) -> list[_Part]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    parts = []
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
        xml = archive.read(posixpath.normpath(posixpath.join("/xl", targets[link])).lstrip("/"))
        parts.append(_Part(sheet.attrib["name"], sheet.get("state", "visible") == "visible", xml))
    return parts


def _choose(parts: list[_Part], wanted: str | int | None) -> _Part:
    visible = [part for part in parts if part.visible]
    if wanted is None and len(visible) == 1:
        return visible[0]
    if wanted is None:
        most = max(part.cell_count for part in visible)
        return next(part for part in visible if part.cell_count >= _COVER_SHARE * most)
    for part in parts:
        if part.name.casefold() == str(wanted).casefold():
            return part
    for number, part in enumerate(visible, start=1):
        if str(number) == str(wanted):
            return part
    names = listing(part.name for part in parts)
    raise InputError(f"it has no sheet {wanted!r}: give --sheet one of {names}")


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _filled_cells(xml: bytes) -> Iterator[_Place]:
    for cell in _FILLED_CELL.finditer(xml):
        if reference := _REFERENCE.search(cell[1]):
            letters, row = reference.groups()
            style = _STYLE.search(cell[1])
            yield _Place(
                row=int(row) - 1,
                column=_column_number(letters) - 1,
                reference=(letters + row).decode(),
                style=int(style[1]) if style else 0,
            )


def _refuse_stray_cell(part: _Part) -> None:
    # A quick bound first. It also counts cells that have a style and no value.
    rows = re.findall(rb"""row\s[^>]*?\br=["']([0-9]+)""", part.xml)
    far_columns = set(re.findall(rb""" r=["']([A-Z]{2,3})""", part.xml))
    width = max(map(_column_number, far_columns | {b"Z"}))
    area = max(map(int, rows), default=_FREE_AREA) * width
    if area <= _FREE_AREA:
        return
    allowed = max(_FREE_AREA, _AREA_PER_CELL * part.cell_count)
    if rows and area <= allowed:
        return
    height = width = 0
    for place in _filled_cells(part.xml):
        height, width = max(height, place.row + 1), max(width, place.column + 1)
        if height * width > allowed:
            raise InputError(
                f"cell {place.reference} of sheet {part.name!r} lies far from the table: "
                "clear it, or name another --sheet"
            )


def _formats(archive: zipfile.ZipFile) -> dict[int, str]:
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
            formats[number] = "%"
        elif re.fullmatch("00+", code):
            formats[number] = code
    return formats


def _marks(sheet: CalamineSheet) -> Marks:
    """True numbers get a point, which says nothing about a 1.250 that was typed as text."""
    top = sheet.to_python(nrows=_SAMPLE_ROWS)
    texts = [cell for row in top for cell in row if isinstance(cell, str) and is_number(cell)]
    if mark_shown(texts) != "." and any("." in text for text in texts):
        return Marks(None, None)
    return Marks()


def _rows(
    sheet: CalamineSheet, part: _Part, formats: dict[int, str], decimal: str
) -> list[list[str]]:
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_text(value, decimal) for value in row] for row in values]

    if formats:
        for place in _filled_cells(part.xml):
            if place.style in formats and _is_inside(rows, place.row, place.column):
                value = values[place.row][place.column]
                if type(value) in (int, float):
                    text = _formatted(_text(value, "."), formats[place.style])
                    rows[place.row][place.column] = text.replace(".", decimal)
    if part.has_merged_cells:
        _spread_merged_cells(sheet, rows)
    return rows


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
