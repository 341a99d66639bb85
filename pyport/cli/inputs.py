"""The tables that a command works on."""

import functools
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pyport.cli import options
from pyport.cli.terminal import remark

if TYPE_CHECKING:
    from pyport.schema import RawTable
    from pyport.tables import ReadOptions


def _header(_: click.Context, __: click.Parameter, text: str | None) -> int | str | None:
    if text is None or text == "none":
        return text
    if not text.isdecimal() or int(text) < 1:
        raise click.BadParameter(f"{text!r} is neither a line number, counting from 1, nor none")
    return int(text)


def _skip(
    context: click.Context, option: click.Parameter, text: str | None
) -> Iterable[int] | None:
    return [] if text == "none" else options.whole_numbers(context, option, text)


_OVERRIDES = {
    "separator": click.option(
        "--separator", metavar="CHAR", help="Between cells: a character, tab or space."
    ),
    "decimal": click.option("--decimal", metavar=".|,", help="The decimal mark."),
    "header": click.option(
        "--header", metavar="LINE|none", callback=_header, help="The line that holds the names."
    ),
    "skip": click.option(
        "--skip", metavar="LINES|none", callback=_skip, help="Drop lines, such as 2,3 or 40:43."
    ),
    "sheet": click.option("--sheet", metavar="NAME", help="The sheet, by name or number."),
    "encoding": click.option("--encoding", metavar="NAME", help="Such as cp1250."),
    "spellings": click.option(
        "--spellings",
        type=click.Choice(["merge", "keep"]),
        help="Whether values that differ only in case are one.",
    ),
}


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading files, which reach it as one argument, `reading`."""

    @functools.wraps(command)
    def with_reading(**arguments: object) -> None:
        from pyport.tables import ReadOptions

        given = {name: arguments.pop(name) for name in _OVERRIDES}
        command(**arguments, reading=ReadOptions(**given))  # type: ignore[arg-type]

    return options.together(*_OVERRIDES.values())(with_reading)


def read_raw(
    path: Path, given: "ReadOptions", where: str = "the data", *, to_predict: Collection[str] = ()
) -> "RawTable":
    """Read a file, and print at once what was skipped or assumed."""
    from pyport.schema import raw_table

    raw = raw_table(path, where, given, to_predict=to_predict)
    remark(*raw.remarks)
    raw.remarks = []
    return raw


def train_and_test(files: tuple[Path, ...]) -> tuple[Path, ...]:
    """The two files given, or the bundled example's."""
    if len(files) not in (0, 2):
        raise click.UsageError("give two files, TRAIN and TEST, or none for the bundled example")
    from pyport import example

    return files or (example.TRAIN, example.TEST)


def data_or_example(data: Path | None) -> Path:
    """The file given, or the bundled example's training file."""
    if data is None:
        from pyport import example

        remark("Using the bundled synthetic example.")
        return example.TRAIN
    return data
