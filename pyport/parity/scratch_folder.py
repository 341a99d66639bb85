"""The folder in which a whole notebook runs."""

import csv
import shutil
from pathlib import Path

from pyport.schema import RawTable


def furnish(folder: Path, notebook: Path, train: RawTable, test: RawTable) -> None:
    """Put the data in the notebook's scratch folder, with the R files that lie beside it."""
    for script in notebook.parent.glob("*.[Rr]"):
        if script.is_file():
            shutil.copyfile(script, folder / script.name)
    for table in (train, test):
        path = _file_of(table)
        if path is None:
            continue
        shutil.copyfile(path, folder / path.name)
        if not path.anchor and ".." not in path.parts:  # As in data/train.csv.
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / path)
    for table, name in ((train, "train.csv"), (test, "test.csv")):
        path = _file_of(table)
        if path is None or (table.form is not None and table.form.sheet is not None):
            _write_csv(table, folder / name)
        else:
            shutil.copyfile(path, folder / name)


def _file_of(table: RawTable) -> Path | None:
    if table.form is None or not Path(table.form.path).is_file():
        return None
    return Path(table.form.path)


def _write_csv(table: RawTable, path: Path) -> None:
    columns = []
    for name in table.names:
        if table.form is None and table.is_plain(name):  # R reads hexadecimal without rounding.
            columns.append([number.hex() for number in table.numbers([name])[0].tolist()])
        else:
            columns.append(table.texts(name).to_pylist())
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([table.names, *zip(*columns, strict=True)])
