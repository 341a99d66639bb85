"""Printing results and remarks, with control characters spelt out."""

from collections.abc import Sequence

import click

from pyport.text import printable


def say(*lines: object) -> None:
    for line in lines:
        click.echo(printable(line))


def remark(*lines: object) -> None:
    for line in lines:
        click.echo(printable(line), err=True)


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Aligned lines: the first column to the left, the others to the right."""
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in rows]
    first, *others = (max(map(len, column)) for column in zip(*cells, strict=True))
    return [
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]).rstrip() for row in cells
    ]
