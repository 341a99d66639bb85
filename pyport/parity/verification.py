"""Running R and the port side by side, on the same data and from the same seed."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pyport import schema
from pyport.bridge.launch import find_r
from pyport.bridge.server import RServer
from pyport.errors import InputError
from pyport.files import PathLike
from pyport.notebook.dataset import TEST, TRAIN
from pyport.notebook.settings import Settings
from pyport.parity.driven_run import verify_functions
from pyport.parity.notebook_file import read_notebook
from pyport.parity.r_side import R_REFERENCE, RSide
from pyport.parity.report import Report
from pyport.parity.scratch_folder import furnish
from pyport.parity.stages import settle
from pyport.parity.watched_run import verify_notebook
from pyport.schema import Level, TableLike
from pyport.testing import RSession
from pyport.text import counted

# The notebook draws with the first two, and the set-up chunk of most R Markdown calls the third.
NOTEBOOK_PACKAGES = ("ggplot2==4.0.3", "reshape2==1.4.5", "knitr==1.51")


def verify(
    train: TableLike,
    test: TableLike,
    seed: int | None = None,
    *,
    label: str | None = None,
    c0: Level | None = None,
    c1: Level | None = None,
    sizes: Iterable[int] | None = None,
    eta: float | None = None,
    epsilon: float | None = None,
    tau_max: int | None = None,
    sample_kind: str | None = None,
    notebook: PathLike | None = None,
    functions_only: bool = False,
    r_home: PathLike | None = None,
    r_packages: Iterable[str] = (),
    session: RSession | None = None,
) -> Report:
    """Compare `notebook.replay` with R, stage by stage.

    Parameters
    ----------
    train, test : path, DataFrame, array or list of rows
        As for `replay`. Only from paths does R read the data itself.
    seed, label, c0, c1, sizes, eta, epsilon, tau_max, sample_kind : optional
        As for `replay`. One that is left out is the notebook's own, or else `replay`'s default.
    notebook : path, optional
        An .R, .ipynb, .Rmd or .qmd file, which is run whole, with your rights, in a scratch folder.
        If it only defines functions, they stand in for the notebook's. By default R runs pyport's
        own copy of the algorithms.
    functions_only : bool
        Run only the definitions in `notebook`, so that they can be tried on other data and sizes.
    r_home : path, optional
        An R of your own, in place of the pinned one.
    r_packages : list of str, optional
        Further packages for the pinned R, from conda-forge.
    session : RSession, optional
        A session whose R is used, which saves starting one. What it holds is left as it is.

    Returns
    -------
    Report
        Whether it passed, each stage's largest differences, and what was not checked.

    Raises
    ------
    InputError
        If `replay` refuses the data or a setting, or a setting contradicts the notebook.
    RError
        If R cannot be had, or stops with an error.
    """
    keywords = {
        "seed": seed,
        "label": label,
        "c0": c0,
        "c1": c1,
        "sizes": sizes,
        "eta": eta,
        "epsilon": epsilon,
        "tau_max": tau_max,
        "sample_kind": sample_kind,
    }
    given: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    settings = Settings(**given)
    if functions_only and notebook is None:
        raise InputError("--functions-only needs a notebook: name one with --notebook")
    tables = schema.raw_table(train, TRAIN), schema.raw_table(test, TEST)
    file = read_notebook(R_REFERENCE / "classifiers.R" if notebook is None else notebook)
    settled = None
    if notebook is None or functions_only:  # Bad input is refused before R is fetched.
        settled = settle(settings, *tables)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        if session is None:
            packages = [*r_packages, *(NOTEBOOK_PACKAGES if notebook else ())]
            server = stack.enter_context(closing(RServer(find_r(r_home, packages))))
        else:
            server = session.server
        r = RSide(server, stack.enter_context(closing(server.fresh(folder))), file)
        beyond_definitions = list(r.call("places_beyond_definitions"))
        if notebook is not None and beyond_definitions and not functions_only:
            furnish(folder, Path(notebook), *tables)
            report = verify_notebook(r, given, *tables)
        else:
            report = verify_functions(r, *(settled or settle(settings, *tables)))
            report.left_out = beyond_definitions
        report.warnings = r.warnings()
    if file.foreign_cells:
        report.left_out.append(f"{counted(file.foreign_cells, 'cell')} in another language")
    return report
