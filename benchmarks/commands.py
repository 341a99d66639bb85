"""The replay and the commands around it, beside the notebook in R."""

import os
import shutil
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Bench, command, measure
from pyport import example, notebook
from pyport.bridge.pinned import pinned_home
from pyport.parity.r_side import R_REFERENCE
from pyport.parity.verification import NOTEBOOK_PACKAGES

PYPORT = Path(sys.executable).with_name("pyport")
ORIGINAL = Path(__file__).parents[2] / "shared" / "original" / "notebook.R"

_REFERENCE_RUN = """
train <- read.csv("train.csv"); test <- read.csv("test.csv")
X <- scale(train[-3]); new <- scale(test[-3])
for (n in seq(5, 500, 5)) {
  predict(logistic(X[1:n, ], train$y[1:n], n, 1, 0.01, 0.01, 1000), new, 1, -1)
  bayesian(X[1:n, ], train$y[1:n], new, test$y, 1, -1)
}
"""


def notebook_code() -> tuple[str, str]:
    """The peer's name and its whole script."""
    if ORIGINAL.exists():
        return "the notebook in R", ORIGINAL.read_text()
    reference = (R_REFERENCE / "classifiers.R").read_text()
    return "r_reference, NOT the notebook, which is slower", reference + _REFERENCE_RUN


def run(bench: Bench) -> None:
    label, code = notebook_code()
    with TemporaryDirectory() as name:
        folder = Path(name)
        script = folder / "notebook.R"
        script.write_text(code)
        for path in (example.TRAIN, example.TEST):
            shutil.copy(path, folder)
        rscript = pinned_home(NOTEBOOK_PACKAGES) / "bin" / "Rscript"
        in_r = {label: measure(command(rscript, script, cwd=folder, runs=2))}
        pyport = partial(command, PYPORT, cwd=folder)

        train, test = example.load_example()
        seed = int(bench.rng.integers(2**31))
        bench.race("replay, warm", partial(notebook.replay, train, test, seed), in_r, 1000)
        from_paths = partial(notebook.replay, example.TRAIN, example.TEST, seed)
        bench.race("replay from paths, warm", from_paths, in_r, 1000)
        bench.race("pyport notebook", pyport("notebook"), in_r, 5)
        bench.race("pyport notebook --csv -", pyport("notebook", "--csv", "-"), in_r, 8)
        caches = dict.fromkeys(("NUMBA_CACHE_DIR", "MPLCONFIGDIR"), str(folder / "empty"))
        first_run = pyport("notebook", runs=1, env=os.environ | caches)
        bench.race("pyport notebook, first run ever", first_run, in_r, 1)
        bench.race("pyport verify", pyport("verify", runs=2), in_r, 1 / 1.5)
        bench.race(
            "pyport verify --notebook",
            pyport("verify", "--notebook", script, runs=2),
            in_r,
            1 / 1.5,
        )
        bare = {"python -c 'import click'": command(sys.executable, "-c", "import click", runs=10)}
        bench.race("pyport --help", pyport("--help", runs=10), bare, 1 / 3)
