"""Running R and the port side by side on the same data and seed."""

import os
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from pyport import columns, defaults, tables
from pyport.files import PathLike
from pyport.notebook.dataset import prepare
from pyport.notebook.experiment import notebook_sizes, replay
from pyport.notebook.regression import checked_settings
from pyport.notebook.step import Step
from pyport.parity.report import Report
from pyport.parity.session import R_REFERENCE, Session
from pyport.parity.side_by_side import SideBySide
from pyport.parity.user_notebook import read_code
from pyport.progress import progress_bar
from pyport.rbase import RandomStream


def verify(
    train: Any,
    test: Any,
    seed: int = defaults.SEED,
    *,
    label: Any = None,
    c0: Any = None,
    c1: Any = None,
    sizes: Iterable[int] | None = None,
    eta: float = defaults.ETA,
    epsilon: float = defaults.EPSILON,
    tau_max: int = defaults.TAU_MAX,
    sample_kind: str = "rejection",
    notebook: PathLike | None = None,
    r_home: PathLike | Session | None = None,
) -> Report:
    """Compare `notebook.replay` with R, on two tables or two paths.

    `notebook` is an .R or .ipynb file whose functions stand in for r_reference's. `r_home` names
    an R to use in place of the pinned one, or is a running `Session`.
    The other options are those of `replay`.
    """
    stream = RandomStream(seed, sample_kind)
    epsilon, eta, tau_max = checked_settings(epsilon, eta, tau_max)
    settings: dict[str, Any] = {"epsilon": epsilon, "eta": eta, "tau_max": tau_max}
    paths = [part if isinstance(part, str | os.PathLike) else None for part in (train, test)]
    train, test = (
        part if path is None else tables.read_table(path)
        for part, path in zip((train, test), paths, strict=True)
    )
    data = prepare(train, test, label, c0, c1)
    sizes = notebook_sizes(sizes, len(data.train.scaled))
    code = read_code(notebook or R_REFERENCE / "classifiers.R")

    session = nullcontext(r_home) if isinstance(r_home, Session) else Session(r_home)
    with session as R, progress_bar(len(sizes), "size") as bar:
        run = SideBySide(R, code, data, settings, seed, stream)
        run.compare_inputs(*paths)

        def on_step(step: Step) -> None:
            run.compare(step)
            bar.update()

        choices = {"label": label, "c0": c0, "c1": c1, "sizes": sizes, "sample_kind": sample_kind}
        replay(train, test, seed, **(choices | settings), on_step=on_step)
    for table in (train, test):
        run.report.remarks += getattr(table, "attrs", {}).get("remarks", [])
    run.report.remarks += columns.identifier_remarks(data.left_out)
    return run.report
