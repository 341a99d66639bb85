"""The R code in a user's copy of the notebook."""

from pathlib import Path

import msgspec

from pyport.errors import InputError
from pyport.files import PathLike, as_utf8, read_bytes


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str]


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_code(path: PathLike) -> list[str]:
    """The lines of an .R file, or of the code cells of an .ipynb file."""
    text = as_utf8(read_bytes(path), path)
    if Path(path).suffix.lower() != ".ipynb":
        return text.decode().splitlines() or [""]
    try:
        cells = msgspec.json.decode(text, type=_Notebook).cells
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not a Jupyter notebook ({error}): save it again") from None
    code = "\n".join("".join(cell.source) for cell in cells if cell.cell_type == "code")
    return code.splitlines() or [""]
