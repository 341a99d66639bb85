"""Printing results and remarks, with control characters spelt out."""

import click

from pyport.text import printable


def say(*lines: object) -> None:
    """Print results, on standard output."""
    for line in lines:
        click.echo(printable(line))


def remark(*lines: object) -> None:
    """Print remarks, on standard error."""
    for line in lines:
        click.echo(printable(line), err=True)
