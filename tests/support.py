"""Data and assertions that the tests share."""

import os
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

from pyport import testing
from pyport.parity.tolerance import EXACT_PLATFORM, ROUNDING
from pyport.threads import single_threaded_blas

ROOT = Path(__file__).parents[1]
R_BUILD = os.environ.get("PYPORT_R_BUILD", "netlib")
EXACT = EXACT_PLATFORM and R_BUILD == "netlib"


def assert_same(port, r, exact=EXACT):
    """Equal to the bit where that is promised, and elsewhere within the one tolerance."""
    __tracebackhide__ = True
    if exact:
        testing.assert_same(port, r)
    elif isinstance(r, dict):
        assert port.keys() == r.keys()
        for name in r:
            assert_same(port[name], r[name], exact)
    elif isinstance(r, testing.RList):
        for ours, theirs in zip(port, r, strict=True):
            assert_same(ours, theirs, exact)
    elif (numbers := np.asarray(r)).dtype.kind == "f":
        largest = np.abs(numbers[np.isfinite(numbers)]).max(initial=0)
        testing.assert_same(port, r, atol=ROUNDING * largest)
    else:
        testing.assert_same(port, r)


def assert_parity(report, exact=EXACT):
    assert report.unverified is None
    assert "error rates" not in report.not_checked
    for stage in report.stages:
        assert stage.values > 0
        if exact:
            assert stage.verdict == "identical", str(stage.first)
        elif stage.name in ("reading", "scaling"):
            assert stage.verdict != "different", str(stage.first)
    assert report.differing_sizes == report.singular_sizes, str(report.first_difference)


def assert_close(actual, expected, tolerance):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


def blobs(rows, features, seed=0, gap=1.0, classes=2):
    """Gaussian classes 0, 1, ... that take turns, `gap` apart in every feature."""
    y = np.arange(rows) % classes
    return np.random.default_rng(seed).normal(size=(rows, features)) + gap * y[:, None], y


def table(rows, features, seed=0, gap=1.0, labels=(-1, 1)):
    X, y = blobs(rows, features, seed, gap, len(labels))
    names = [f"x{j + 1}" for j in range(features)]
    return pd.DataFrame(X, columns=names).assign(y=np.array(labels)[y])


def train_and_test(rows, features, **options):
    return table(rows, features, 0, **options), table(40, features, 1, **options)


def xy(frame):
    return frame.iloc[:, :-1].to_numpy(float), frame.iloc[:, -1].to_numpy()


def peak_bytes(work):
    work()  # Compiling allocates too.
    with single_threaded_blas():  # Each further thread would hold a block of its own.
        tracemalloc.start()
        try:
            work()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()


def edited(text, edits):
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return text
