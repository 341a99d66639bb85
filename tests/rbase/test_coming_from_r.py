"""The advice in docs/coming-from-r.md, run against R."""

import math
import re
from statistics import NormalDist

import numpy as np
import pytest
from scipy import stats

from pyport import rbase, testing
from tests.rbase.inputs import uniforms
from tests.support import ROOT, assert_same

PAGE = (ROOT / "docs" / "coming-from-r.md").read_text(encoding="utf-8")
TABLE = PAGE.partition("| rtol |\n|---|---|---|\n")[2].partition("\n\n")[0]
ROWS = [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in TABLE.splitlines()]
MODULES = {"np": np, "math": math, "stats": stats, "NormalDist": NormalDist}

X = uniforms(100, 12)
DATA = {
    "x": np.tile(5 * uniforms(50, seed=2), 2),  # With ties.
    "p": np.abs(uniforms(100, seed=3)),
    "X": X,
    "S": rbase.matmul(X.T, X),
}


def test_the_table_was_found():
    assert len(ROWS) > 15


@pytest.mark.parametrize(("r_code", "python_code", "rtol"), ROWS, ids=[row[1] for row in ROWS])
def test_common_functions(R, r_code, python_code, rtol):
    used = {name: value for name, value in DATA.items() if re.search(rf"\b{name}\b", r_code)}
    ours, theirs = eval(python_code, MODULES | used), R(r_code, **used)
    if float(rtol) == 0:
        assert_same(ours, theirs)
    else:
        testing.assert_same(ours, theirs, rtol=float(rtol))


def test_the_recipe_for_mvrnorm(R):
    recipe = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], recipe)
    given = {"mu": np.array([1.0, -2, 30, 0]), "Sigma": DATA["S"][:4, :4]}
    eigen = R("unclass(eigen(Sigma, symmetric = TRUE))", **given)
    rng = R.set_seed(1)
    ours = recipe["mvrnorm"](7, given["mu"], eigen["values"], eigen["vectors"], rng)
    assert_same(ours, R("MASS::mvrnorm(7, mu, Sigma)", **given))
    assert rng == R.stream
