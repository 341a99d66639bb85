"""pyport train"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import pyport
from pyport import defaults
from pyport.cli import inputs, options, output, terminal

if TYPE_CHECKING:
    from pyport.tables import ReadOptions


@click.command(short_help="Train a classifier, and save it.")
@options.labelled_table
@click.option(
    "--model",
    type=click.Choice(defaults.MODELS),
    default="lda",
    metavar="NAME",
    help=f"One of {', '.join(defaults.MODELS)}.",
)
@click.option(
    "--classes", metavar="A,B", callback=options.comma_separated, help="Keep only these classes."
)
@click.option(
    "--holdout", default=defaults.HOLDOUT, metavar="N", help="Rows to hold out; below 1, a share."
)
@click.option("--save", type=options.FILE, help="Write the model, fitted to all rows, as JSON.")
@options.csv("every coefficient or weight")
@options.plot
@inputs.reading
def train(
    data: Path | None,
    save: Path | None,
    csv: Path | None,
    plot: Path | None,
    reading: "ReadOptions",
    **settings: Any,
) -> None:
    """Score one model on held-out rows, then fit it to all rows and print its weights.

    For batch it also draws the cost curves, by default in cost_curves.png.
    """
    if settings["model"] == "batch":
        plot = plot or Path("cost_curves.png")
    elif plot is not None:
        raise click.UsageError("--plot draws cost curves, which only --model batch has")
    if save == output.STDOUT:
        raise click.UsageError("--save needs the name of a file")
    data = inputs.data_or_example(data)
    output.check_outputs([data], save, csv, plot=plot)

    result = pyport.train(inputs.read_raw(data, reading), **settings)
    terminal.remark(*result.remarks)
    if plot is not None:
        output.write_figure(plot, result.plot())
    if save is not None:
        result.model.save(save)
        terminal.remark(f"Refitted on all {len(result.problem.table):,} rows and wrote {save}")
    if csv is not None:
        terms = result.weights if result.coefficients is None else result.coefficients
        output.write_csv(csv, terms.reset_index(names="term", allow_duplicates=True))
    if csv != output.STDOUT:
        terminal.say(result.summary)
