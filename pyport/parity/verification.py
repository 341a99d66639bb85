"""Running R and the port side by side, on the same data and from the same seed."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from pyport import schema
from pyport.bridge.launch import find_r
from pyport.bridge.process import RProcess
from pyport.errors import InputError
from pyport.files import PathLike
from pyport.notebook.dataset import TEST, TRAIN
from pyport.parity.choices import Choices, settle
from pyport.parity.engine import R_REFERENCE, Engine
from pyport.parity.functions import verify_functions
from pyport.parity.report import Report
from pyport.parity.sources import read_source
from pyport.parity.whole import furnish, verify_whole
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
        A running R to use, which saves starting one. What it holds is cleared.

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
    given = Choices(seed, label, c0, c1, sizes, eta, epsilon, tau_max, sample_kind)
    given.check()
    if functions_only and notebook is None:
        raise InputError("--functions-only needs a notebook: name one with --notebook")
    train_table = schema.raw_table(train, TRAIN)
    test_table = schema.raw_table(test, TEST)
    source = read_source(R_REFERENCE / "classifiers.R" if notebook is None else notebook)
    experiment = None
    if notebook is None or functions_only:  # Bad input is refused before R is fetched.
        experiment = settle(given, train_table, test_table)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        if session is None:
            packages = [*r_packages, *(NOTEBOOK_PACKAGES if notebook else ())]
            process = stack.enter_context(closing(RProcess(find_r(r_home, packages))))
        else:
            process = session.process
        engine = Engine(process, source, folder)
        beyond_definitions = list(engine.call("places_beyond_definitions"))
        if notebook is not None and beyond_definitions and not functions_only:
            furnish(folder, Path(notebook), train_table, test_table)
            report = verify_whole(engine, given, train_table, test_table)
        else:
            report = verify_functions(engine, experiment or settle(given, train_table, test_table))
            report.left_out = beyond_definitions
    if source.foreign_cells:
        report.left_out.append(f"{counted(source.foreign_cells, 'cell')} in another language")
    return report
