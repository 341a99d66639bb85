"""The R code in a user's notebook: an .R, .ipynb, .Rmd or .qmd file."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from pyport.errors import InputError
from pyport.files import PathLike, as_utf8, read_bytes

_OPENING_FENCE = re.compile(r"[\s>]*(`{3,})\s*(.*)")
_CHUNK_HEADER = re.compile(r"\{(\w+)(.*)\}\s*")
_INLINE_CODE = re.compile(r"`(?:r|\{r\}) ([^`]+)`")
_BORROWED_CODE = re.compile(r"\b(child|ref\.label|ref-label|code|file)\s*[=:]")
# Unless a chunk says otherwise, it takes what a set-up chunk gave to knitr.
_KNITR_OPTION = 'if (isNamespaceLoaded("knitr")) knitr::opts_chunk$get("{}") else {}'
_PARAMETERS = 'params <- lapply(knitr::knit_params({}), `[[`, "value")'


@dataclass(frozen=True)
class Cell:
    name: str  # For messages.
    lines: list[str]  # Blank lines stand for what precedes it, so that line numbers hold.
    wanted: str = "TRUE"  # R code for whether to run it,
    tolerant: str = "FALSE"  # and for whether to go on after an error in it.


@dataclass
class NotebookFile:
    cells: list[Cell] = field(default_factory=list)
    foreign_cells: int = 0  # Those in another language, which are not run.


def read_notebook(path: PathLike) -> NotebookFile:
    name = Path(path).name
    text = as_utf8(read_bytes(path), path).decode()
    suffix = Path(path).suffix.lower()
    if suffix == ".ipynb":
        return _jupyter(text, name)
    lines = re.split(r"\r\n|\r|\n", text)
    if suffix in (".rmd", ".qmd"):
        return _markdown(lines, name)
    return NotebookFile([Cell(name, lines)])


class _JupyterCell(msgspec.Struct):
    cell_type: str
    source: str | list[str]


class _Kernel(msgspec.Struct):
    name: str = ""
    language: str = ""


class _Metadata(msgspec.Struct):
    kernelspec: _Kernel = msgspec.field(default_factory=_Kernel)


class _Jupyter(msgspec.Struct):
    cells: list[_JupyterCell]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def _jupyter(text: str, name: str) -> NotebookFile:
    try:
        notebook = msgspec.json.decode(text, type=_Jupyter)
    except msgspec.DecodeError as error:
        raise InputError(f"{name} is not a Jupyter notebook ({error}): save it again") from None
    code = {
        f"{name}, cell {number}": "".join(cell.source).splitlines()
        for number, cell in enumerate(notebook.cells, 1)
        if cell.cell_type == "code" and "".join(cell.source).strip()
    }
    kernel = notebook.metadata.kernelspec
    has_magic = any(_magic_line(lines) is not None for lines in code.values())
    if not has_magic and "python" not in (kernel.name + kernel.language).lower():
        return NotebookFile([Cell(place, lines) for place, lines in code.items()])

    file = NotebookFile()
    for place, lines in code.items():
        magic = _magic_line(lines)
        if magic is not None:
            file.cells.append(Cell(place, [""] * (magic + 1) + lines[magic + 1 :]))
            continue
        one_liners = [line[3:] if line.startswith("%R ") else "" for line in lines]
        if any(one_liners):
            file.cells.append(Cell(place, one_liners))
        if any(line.strip() and not line.startswith(("%", "#")) for line in lines):
            file.foreign_cells += 1
    return file


def _magic_line(lines: list[str]) -> int | None:
    """Where %%R stands, if it opens the cell."""
    first = next(i for i, line in enumerate(lines) if line.strip())
    return first if lines[first].split()[0] == "%%R" else None


def _markdown(lines: list[str], name: str) -> NotebookFile:
    file = NotebookFile()
    position = _front_matter(lines, name, file)
    while position < len(lines):
        fence = _OPENING_FENCE.fullmatch(lines[position])
        if fence is None or "`" in fence[2]:
            for code in _INLINE_CODE.findall(lines[position]):
                file.cells.append(Cell(name, [""] * position + [code]))
            position += 1
            continue
        start = position + 1
        closing = (
            i for i in range(start, len(lines)) if lines[i].strip(" \t>").startswith(fence[1])
        )
        end = next(closing, len(lines))
        header = _CHUNK_HEADER.fullmatch(fence[2])
        if header is not None and header[1].lower() == "r":
            file.cells.append(_chunk(header[2], lines[start:end], start, name))
        elif header is not None:
            file.foreign_cells += 1
        position = end + 1
    return file


def _front_matter(lines: list[str], name: str, file: NotebookFile) -> int:
    """Add a cell that sets the document's `params`, if any. Returns where the body starts."""
    if lines[0].strip() != "---":
        return 0
    end = next((i for i in range(1, len(lines)) if lines[i].strip() in ("---", "...")), 0)
    if any(line.startswith("params:") for line in lines[:end]):
        quoted = ", ".join(msgspec.json.encode(line).decode() for line in lines[: end + 1])
        file.cells.append(Cell(name, [_PARAMETERS.format(f"c({quoted})")]))
    return end + 1


def _chunk(header: str, body: list[str], start: int, name: str) -> Cell:
    comments = [line.strip()[2:] for line in body if line.strip().startswith("#|")]
    unquoted = [re.sub(r"""(["']).*?\1""", "''", text) for text in (header, *comments)]
    options = ",".join(unquoted)
    if borrowed := _BORROWED_CODE.search(options):
        raise InputError(
            f"{name}, line {start}: the chunk takes its code from elsewhere, by the option "
            f"{borrowed[1]}: put the code in the chunk"
        )
    return Cell(
        name,
        [""] * start + body,
        wanted=_option("eval", options, default="TRUE"),
        tolerant=_option("error", options, default="FALSE"),
    )


def _option(name: str, options: str, default: str) -> str:
    """R code for a chunk option, written as `eval=FALSE` or as `eval: false`."""
    found = re.search(rf"(?:^|[\s,]){name}\s*[=:]\s*(?:!expr\s+)?([^,]+)", options)
    if found is None:
        return _KNITR_OPTION.format(name, default)
    value = found[1].strip()
    return value.upper() if value in ("true", "false") else value
