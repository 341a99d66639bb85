"""Arguments and options that several commands take."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import click

from pyport import defaults

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

FILE = click.Path(dir_okay=False, path_type=Path)
FILE_OR_STDOUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)

_RANGE = re.compile(r"(?P<first>\d{1,18})(:(?P<last>\d{1,18})(:(?P<step>\d{1,18}))?)?")


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, in the order in which the help lists them."""

    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def whole_numbers(_: click.Context, __: click.Parameter, text: str | None) -> Iterator[int] | None:
    """They come one at a time, so that a range far too long is refused at its first misfit."""
    if text is None:
        return None
    ranges = []
    for part in text.split(","):
        found = _RANGE.fullmatch(part.replace(" ", ""))
        if found is None:
            raise click.BadParameter(f"{text!r} is not like 5:500:5 or 10,20,40")
        first = int(found["first"])
        last = int(found["last"] or first)
        step = int(found["step"] or 1)
        if last < first or step == 0:
            raise click.BadParameter(f"{part!r} does not count upwards, as 5:500:5 does")
        ranges.append(range(first, last + 1, step))
    return chain.from_iterable(ranges)


def comma_separated(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
    if text is None:
        return None
    return [part.strip() for part in text.split(",")]


def sizes(default: str) -> Decorator:
    return click.option(
        "--sizes",
        metavar="LIST",
        callback=whole_numbers,
        help=f"Training sizes, as FROM:TO:STEP or 10,20,40.  [default: {default}]",
    )


seed = click.option("--seed", default=defaults.SEED, metavar="N", help="Seeds R's random stream.")
label = click.option("--label", metavar="COL", help="The class column.  [default: the last]")
plot = click.option("--plot", type=FILE, help="Write the figure: .png, .svg or .pdf.")


def csv(what: str) -> Decorator:
    return click.option(
        "--csv", type=FILE_OR_STDOUT, metavar="FILE|-", help=f"Write {what} as CSV."
    )


notebook_inputs = together(
    click.argument("files", nargs=-1, type=FILE, metavar="[TRAIN TEST]"),
    seed,
    label,
    click.option(
        "--c0", metavar="LABEL", help="Class c0.  [default: the later label in sorted order]"
    ),
    click.option(
        "--c1", metavar="LABEL", help="Class c1, which the weights model.  [default: the other]"
    ),
    sizes("5:500:5, cut to the rows there are"),
    click.option("--eta", default=defaults.ETA, metavar="X", help="The initial learning rate."),
    click.option(
        "--epsilon", default=defaults.EPSILON, metavar="X", help="Stop early at this cost."
    ),
    click.option(
        "--tau-max", default=defaults.TAU_MAX, metavar="N", help="One more than the most updates."
    ),
    click.option(
        "--sample-kind",
        type=click.Choice(defaults.SAMPLE_KINDS),
        default=defaults.SAMPLE_KINDS[0],
        help="R's sampler; before R 3.6 it was rounding.",
    ),
)


def _columns(name: str, help: str) -> Decorator:
    return click.option(name, metavar="A,B", multiple=True, help=help)


labelled_table = together(
    click.argument("data", type=FILE, required=False),
    label,
    click.option("--positive", metavar="CLASS", help="The event.  [default: the second of two]"),
    _columns("--group", "Keep rows that agree in these columns on one side of a split."),
    click.option("--counts", metavar="COL", help="Make each row as many rows as this column says."),
    _columns("--drop", "Leave these columns out."),
    _columns("--keep", "Use these columns, though they look like identifiers, counts or leaks."),
    _columns("--categorical", "Treat these columns as categories."),
    seed,
)
