"""The terminal: printing, with control characters spelt out, and the signals that it sends."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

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


@contextmanager
def handling(number: int, handler: Callable[..., object] | signal.Handlers) -> Iterator[None]:
    """Give a signal this handler for as long as the context lasts."""
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, previous)
