"""pyport compare"""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import pyport
from pyport import defaults
from pyport.cli import inputs, options, output, terminal

if TYPE_CHECKING:
    from pyport.tables import ReadOptions

_OTHER_MODELS = [name for name in defaults.MODELS if name not in defaults.COMPARED_MODELS]


@click.command(short_help="Find the best classifier at your sample size.")
@options.labelled_table
@click.option("--test", type=options.FILE, help="Score on this file, not on held-out rows.")
@click.option(
    "--models",
    metavar="A,B",
    default=", ".join(defaults.COMPARED_MODELS),
    callback=options.comma_separated,
    help=f"The models to compare; others are {' and '.join(_OTHER_MODELS)}.",
)
@click.option(
    "--metric",
    type=click.Choice(["error", "auc", "log-loss"]),
    default="error",
    help="What the curves and the verdict use.",
)
@options.sizes("chosen from the data")
@click.option("--at", type=int, metavar="N", help="The size to judge at.  [default: the largest]")
@click.option("--repeats", default=defaults.REPEATS, metavar="N", help="Splits at each size.")
@click.option(
    "--jobs", type=int, metavar="N", help="Processes.  [default: all cores for a large table]"
)
@options.csv("every mean and interval")
@options.plot
@inputs.reading
def compare(
    data: Path | None,
    test: Path | None,
    csv: Path | None,
    plot: Path | None,
    reading: "ReadOptions",
    **settings: Any,
) -> None:
    """Compare classifiers over training sizes, on repeated stratified splits.

    Without --csv or --plot, the figure goes to learning_curves.png.
    """
    if csv is None and plot is None:
        plot = Path("learning_curves.png")
    data = inputs.data_or_example(data)
    output.check_outputs([data, test], csv, plot=plot)

    table = inputs.read_raw(data, reading)
    test_table = None if test is None else inputs.read_raw(test, reading, "the test data")
    # An ordinary exit ends joblib's workers, which by default outlive SIGTERM.
    with terminal.handling(signal.SIGTERM, lambda number, _: sys.exit(128 + number)):
        result = pyport.compare(table, test=test_table, **settings)
        terminal.remark(*result.remarks)
        if plot is not None:
            output.write_figure(plot, result.plot())
        if csv is not None:
            output.write_csv(csv, result.curve)
        if csv == output.STDOUT:
            terminal.remark(result.verdict)
        else:
            terminal.say(result.summary)
