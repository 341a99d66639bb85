"""pyport notebook"""

import math
import signal
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyport.cli import inputs, options, output, terminal
from pyport.text import aligned, counted

if TYPE_CHECKING:
    import pandas as pd

    from pyport.notebook import Dataset
    from pyport.tables import ReadOptions

_SHOWN_SIZES = 8


@click.command(short_help="Replay the R notebook, with R's numbers.")
@options.notebook_inputs
@options.csv("the full error table")
@options.plot
@inputs.reading
def notebook(
    *,
    files: tuple[Path, ...],
    csv: Path | None,
    plot: Path | None,
    reading: "ReadOptions",
    **keywords: Any,
) -> None:
    """Replay the R notebook: both classifiers' test error at each training size.

    Without --csv or --plot, the figure goes to error_curve.png.
    """
    train, test = inputs.train_and_test(files)
    if csv is None and plot is None:
        plot = Path("error_curve.png")
    output.check_outputs([train, test], csv, plot=plot)

    from pyport.notebook.dataset import load_dataset
    from pyport.notebook.experiment import run_experiment
    from pyport.notebook.settings import Settings
    from pyport.progress import progress_bar

    settings = Settings(**keywords)
    # Ctrl-C may kill, as the replay writes nothing, and a step can stay long in compiled code.
    with terminal.handling(signal.SIGINT, signal.SIG_DFL):
        # Each reader's remarks are printed at once, since they may explain an error that follows.
        train_table = inputs.read_raw(train, reading)
        test_table = inputs.read_raw(test, reading)
        data = load_dataset(train_table, test_table, settings.label, settings.c0, settings.c1)
        sizes = settings.sizes_for(data)
        with progress_bar(len(sizes), "size") as bar:
            result = run_experiment(data, replace(settings, sizes=sizes), lambda _: bar.update())

    if plot is not None:
        from pyport.plots import error_curve

        output.write_figure(plot, error_curve(result.errors))
    if csv is not None:
        output.write_csv(csv, result.errors)

    choices = f"Label {data.label!r}: c0 = {data.c0!r}, c1 = {data.c1!r}. Seed {settings.seed}."
    if csv == output.STDOUT:
        terminal.remark(choices)
    else:
        source = "" if files else "Synthetic example: "
        terminal.say(source + _shape(data), choices, "", *_summary(result.errors))
    terminal.remark(*data.remarks, *result.remarks)


def _shape(data: "Dataset") -> str:
    training_rows = counted(len(data.train.scaled), "training row")
    test_rows = counted(len(data.test.scaled), "test row")
    return f"{training_rows}, {test_rows}, {counted(len(data.features), 'feature')}."


def _summary(errors: "pd.DataFrame") -> list[str]:
    """The error table as lines of text, thinned if it is long."""
    shown = errors.iloc[_shown_rows(len(errors))]
    cells = [errors.columns.tolist()]
    for size, bayesian, logistic in shown.itertuples(index=False):
        cells.append([str(size), _rate(bayesian), _rate(logistic)])
    lines = aligned(cells)
    if len(shown) < len(errors):
        lines.append(f"({len(shown)} of {len(errors)} sizes; --csv writes them all)")
    return lines


def _shown_rows(rows: int) -> list[int]:
    """All rows of a short table. Of a long one, more near the top, where the curves move most."""
    if rows <= _SHOWN_SIZES:
        return list(range(rows))
    shares = [(k / (_SHOWN_SIZES - 1)) ** 2 for k in range(_SHOWN_SIZES)]
    return sorted({round((rows - 1) * share) for share in shares})


def _rate(error: float) -> str:
    return "NA" if math.isnan(error) else f"{error:.4f}"
