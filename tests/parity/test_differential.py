"""Generated experiments against live R. `tox -e differential` runs 10,000 of them."""

import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

import pyport
from tests.support import assert_parity

CASES = int(os.environ.get("PYPORT_CASES", "100"))
LABELS = [(1, -1), (1, 0), (0, 1), (-1, 1), (2, 1), (0.5, 1.5), ("Yes", "No"), (True, False)]


@st.composite
def experiments(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    features = draw(st.integers(1, 12) | st.sampled_from([1, 2, 2, 3, 33, 66]))
    c0, c1 = draw(st.sampled_from(LABELS))
    share, gap = draw(st.floats(0, 1)), draw(st.sampled_from([0, 0.5, 2, 8, 100]))
    scales = 10.0 ** rng.integers(-1, 2, features) ** 3 * 10.0 ** draw(st.integers(-100, 100))
    shift, coarse = draw(st.sampled_from([0, 1, 1e8])), draw(st.booleans())
    in_order, duplicated = draw(st.booleans()), draw(st.booleans())

    def frame(rows):
        is_c0 = np.r_[True, False, rng.random(rows - 2) < share]
        is_c0 = np.sort(is_c0) if in_order else is_c0
        X = rng.normal(size=(rows, features)) + gap * is_c0[:, None]
        X = X.round() if coarse else X  # Ties, repeated rows and rows that lie on a mean.
        X[-1] += X[-1] == X[0]  # No column is constant.
        X[:, -1] = X[:, 0] if duplicated else X[:, -1]
        return pd.DataFrame((X + shift) * scales).assign(y=np.where(is_c0, c0, c1))

    rows = draw(st.integers(2, 90))
    options = {
        "seed": draw(st.integers(1 - 2**31, 2**31 - 1)),
        "sizes": draw(st.lists(st.integers(1, rows), min_size=1, max_size=3)),
        "eta": draw(st.just(0.01) | st.floats(0, 3)),
        "epsilon": draw(st.sampled_from([0.01, 0, -1, 1e-15]) | st.floats(0, 10)),
        "tau_max": draw(st.integers(1, 400)),
        "sample_kind": draw(st.sampled_from(["rejection", "rounding"])),
    }
    return frame(rows), frame(draw(st.integers(2, 30))), options | {"c0": c0, "c1": c1}


@pytest.mark.live_r
@seed(int(os.environ.get("PYPORT_SEED", "1")))
@settings(
    max_examples=CASES,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
@given(experiments())
def test_generated_experiments_equal_r(R, experiment):
    train, test, options = experiment
    assert_parity(pyport.verify(train, test, session=R, **options))
