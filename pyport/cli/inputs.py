"""The tables that a command works on."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyport.cli.terminal import remark

if TYPE_CHECKING:
    import pandas as pd


def train_and_test(files: tuple[Path, ...]) -> tuple[Path, ...]:
    if len(files) not in (0, 2):
        raise click.UsageError("give two files, TRAIN and TEST, or none for the bundled example")
    from pyport import example

    return files or (example.TRAIN, example.TEST)


def data_or_example(data: Path | None) -> Path:
    if data is None:
        from pyport import example

        remark("Using the bundled synthetic example.")
        return example.TRAIN
    return data


def read(path: Path) -> "pd.DataFrame":
    from pyport.tables import read_table

    frame = read_table(path)
    remark(*frame.attrs["remarks"])
    return frame
