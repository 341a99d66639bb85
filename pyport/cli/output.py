"""Writing output files, or standard output in their place."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from pyport.cli.terminal import remark
from pyport.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

STDOUT = Path("-")
_IMAGE_KINDS = (".png", ".svg", ".pdf")


def check_outputs(
    inputs: Iterable[Path | None], *files: Path | None, plot: Path | None = None
) -> None:
    """Refuse, before any work, an output that cannot be written or that would destroy a file."""
    if plot and plot.suffix.lower() not in _IMAGE_KINDS:
        raise InputError(f"cannot draw {plot}: end its name in {', '.join(_IMAGE_KINDS)}")
    taken = [path for path in inputs if path]
    for path in (path for path in (*files, plot) if path and path != STDOUT):
        for other in taken:
            if path.resolve() == other.resolve() or (
                path.exists() and other.exists() and path.samefile(other)
            ):
                raise InputError(f"writing {path} would overwrite {other}: choose another name")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(
                f"cannot write {path}: its folder is missing, or writing is not allowed"
            )
        taken.append(path)


def write(path: Path, data: bytes) -> None:
    from pyport.files import write_atomically

    if path == STDOUT:
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
    else:
        write_atomically(path, data)
        remark(f"Wrote {path}")


def write_csv(path: Path, frame: "pd.DataFrame") -> None:
    from pyport.tables import csv_bytes

    write(path, csv_bytes(frame))


def write_figure(path: Path, figure: "Figure") -> None:
    from pyport.plots import image_bytes

    write(path, image_bytes(figure, path.suffix[1:].lower()))
