"""pyport compare"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyport import defaults
from pyport.cli import inputs, options, output, terminal

if TYPE_CHECKING:
    from pyport.study.comparison import Comparison


@click.command(short_help="Find the best classifier at your sample size.")
@options.study_inputs
@click.option("--test", type=options.FILE, help="Score on this file, not on held-out rows.")
@click.option(
    "--models",
    metavar="A,B",
    default=", ".join(defaults.COMPARED_MODELS),
    callback=options.comma_separated,
    help="The models to compare; batch is another.",
)
@options.sizes("chosen from the data")
@click.option("--at", type=int, metavar="N", help="The size to judge at.  [default: the largest]")
@click.option("--repeats", default=defaults.REPEATS, metavar="N", help="Splits at each size.")
@click.option(
    "--jobs", type=int, metavar="N", help="Processes.  [default: all cores for a large table]"
)
@options.csv("every mean and interval")
@options.plot
def compare(
    data: Path | None, test: Path | None, csv: Path | None, plot: Path | None, **settings: Any
) -> None:
    """Compare classifiers over training sizes, on repeated stratified splits.

    Without --csv or --plot, the figure goes to learning_curves.png.
    """
    if not (csv or plot):
        plot = Path("learning_curves.png")
    data = inputs.data_or_example(data)
    output.check_outputs([data, test], csv, plot=plot)

    from pyport.study import comparison

    result = comparison.compare(inputs.read(data), test=test and inputs.read(test), **settings)
    terminal.remark(*result.remarks)
    if plot:
        output.write_figure(plot, result.plot())
    if csv:
        output.write_csv(csv, result.curve)
    if csv == output.STDOUT:
        terminal.remark(result.verdict)
    else:
        scored = f"on {test}" if test else "on held-out rows"
        heading = f"Mean error {scored}, over {settings['repeats']} splits:"
        terminal.say(result.table.summary(), "", heading, *_tables(result), "", result.verdict)


def _tables(result: "Comparison") -> list[str]:
    curve = result.curve
    by_size = [
        [f"{size:,}", *(f"{e:.3f}" for e in rows["error"])] for size, rows in curve.groupby("size")
    ]
    judged = curve[curve["size"] == result.verdict.size].sort_values("error", kind="stable")
    by_model = [
        [r.model, f"{r.error:.3f}", f"{r.low:.3f} to {r.high:.3f}"] for r in judged.itertuples()
    ]
    return [
        *terminal.table([["rows", *curve["model"].unique()], *by_size]),
        "",
        *terminal.table([[f"at {result.verdict.size:,} rows", "error", "95% interval"], *by_model]),
    ]
