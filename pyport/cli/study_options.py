"""The argument and options that compare and train share."""

from collections.abc import Callable

import click

from pyport.cli import options


def _columns(name: str, help: str) -> options.Decorator:
    return click.option(name, metavar="A,B", multiple=True, help=help)


_SHARED = (
    click.argument("data", type=options.FILE, required=False),
    options.label,
    click.option("--positive", metavar="CLASS", help="The event.  [default: the second of two]"),
    _columns("--group", "Keep rows that agree in these columns on one side of a split."),
    click.option("--counts", metavar="COL", help="Make each row as many rows as this column says."),
    _columns("--drop", "Leave these columns out."),
    _columns("--keep", "Use these columns, though they look like identifiers, counts or leaks."),
    _columns("--categorical", "Treat these columns as categories."),
    options.seed,
)


def labelled_table(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command its data file, and the options that say what each column is for."""
    for decorator in reversed(_SHARED):
        command = decorator(command)
    return command
