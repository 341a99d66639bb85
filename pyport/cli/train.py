"""pyport train"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyport import defaults
from pyport.cli import inputs, options, output, terminal
from pyport.text import counted

if TYPE_CHECKING:
    from pyport.study.training import Training


@click.command(short_help="Train a classifier, and save it.")
@options.study_inputs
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
@click.option("--save", type=options.FILE, help="Refit on all rows and write the model as JSON.")
@options.plot
def train(data: Path | None, save: Path | None, plot: Path | None, **settings: Any) -> None:
    """Train one model, and report its accuracy and its weights.

    For batch it also draws the cost curves, by default in cost_curves.png.
    """
    if settings["model"] == "batch":
        plot = plot or Path("cost_curves.png")
    elif plot:
        raise click.UsageError("--plot draws cost curves, which only --model batch has")
    if save == output.STDOUT:
        raise click.UsageError("--save needs the name of a file")
    data = inputs.data_or_example(data)
    output.check_outputs([data], save, plot=plot)

    from pyport.study import training

    result = training.train(inputs.read(data), **settings)
    terminal.remark(*result.remarks)
    if plot:
        output.write_figure(plot, result.plot())
    if save:
        result.model.save(save)
        terminal.remark(f"Refitted on all {len(result.table):,} rows and wrote {save}")
    terminal.say(
        result.table.summary(), "", *_costs(result), *_accuracies(result), "", *_weights(result)
    )


def _costs(result: "Training") -> list[str]:
    if result.costs is None:
        return []
    rows = [
        [f"{i:,}", *(f"{cost:.4f}" for cost in costs)]
        for i, *costs in result.costs[::1000].itertuples()
    ]
    return [
        "Mean cross-entropy:",
        *terminal.table([["iteration", *result.costs.columns], *rows]),
        "",
    ]


def _accuracies(result: "Training") -> list[str]:
    trained = len(result.table) - result.holdout_rows
    lines = [
        f"Accuracy of {result.name}:",
        f"{result.train_accuracy:7.1%} on {counted(trained, 'training row')}",
    ]
    if result.holdout_accuracy is not None:
        lines.append(
            f"{result.holdout_accuracy:7.1%} on {counted(result.holdout_rows, 'held-out row')}"
        )
    return lines


def _weights(result: "Training") -> list[str]:
    weights = result.weights
    if result.name in ("qda", "naive-bayes"):
        heading = f"Class means ({result.name} has no linear weights):"
    elif weights.shape[1] == 1:
        heading = f"Weights for the log-odds of {result.table.classes[1]!r}, in the columns' units:"
    else:
        heading = "Weights for each class's score, in the columns' units:"
    rows = [
        [name, *(f"{value + 0:.4g}" for value in values)] for name, *values in weights.itertuples()
    ]
    header = [["", *map(str, weights.columns)]] if weights.shape[1] > 1 else []
    return [heading, *terminal.table([*header, *rows])]
