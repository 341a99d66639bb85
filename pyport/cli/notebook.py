"""pyport notebook"""

import math
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyport.cli import inputs, options, output, terminal
from pyport.text import counted

if TYPE_CHECKING:
    from pyport.notebook import Replay

_SHOWN_SIZES = 8


@click.command(short_help="Replay the R notebook, with R's numbers.")
@options.notebook_inputs
@options.csv("the full error table")
@options.plot
def notebook(files: tuple[Path, ...], csv: Path | None, plot: Path | None, **settings: Any) -> None:
    """Replay the R notebook: both classifiers' test error at each training size.

    Without --csv or --plot, the figure goes to error_curve.png.
    """
    train, test = inputs.train_and_test(files)
    if not (csv or plot):
        plot = Path("error_curve.png")
    output.check_outputs([train, test], csv, plot=plot)

    from pyport.notebook import replay

    with _killed_by_ctrl_c():
        result = replay(train, test, **settings)
    if plot:
        from pyport.plots import error_curve

        output.write_figure(plot, error_curve(result.errors))
    if csv:
        output.write_csv(csv, result.errors)

    data = result.data
    choice = f"Label {data.label!r}: c0 = {data.c0!r}, c1 = {data.c1!r}. Seed {settings['seed']}."
    if csv == output.STDOUT:
        terminal.remark(choice)
    else:
        shape = f"{len(data.train.scaled):,} training rows, {len(data.test.scaled):,} test rows"
        source = "" if files else "Synthetic example: "
        features = counted(len(data.features), "feature")
        terminal.say(f"{source}{shape}, {features}.", choice, "", *_summary(result))
    terminal.remark(*data.remarks, *result.remarks)


@contextmanager
def _killed_by_ctrl_c() -> Iterator[None]:
    """The replay writes nothing, and one step on very wide data stays long in compiled code."""
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _summary(result: "Replay") -> list[str]:
    rows = list(result.errors.itertuples(index=False))
    last = len(rows) - 1
    # Denser among the first sizes, where the curves move most.
    shown = sorted({round(last * (k / (_SHOWN_SIZES - 1)) ** 2) for k in range(_SHOWN_SIZES)})
    rows = rows if last < _SHOWN_SIZES else [rows[i] for i in shown]
    cells = [
        [str(size), *("NA" if math.isnan(e) else f"{e:.4f}" for e in errors)]
        for size, *errors in rows
    ]
    rest = (
        [f"({len(rows)} of {last + 1} sizes; --csv writes them all)"] if len(rows) <= last else []
    )
    return [*terminal.table([result.errors.columns.tolist(), *cells]), *rest]
