"""The argument and options that compare and train share."""

import click

from pyport.cli import options


def _columns(name: str, help: str) -> options.Decorator:
    return click.option(name, metavar="A,B", multiple=True, help=help)


labelled_table = options.together(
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
