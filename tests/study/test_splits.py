import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pyport.rbase import RandomStream
from pyport.study.splits import Splitter


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(1, 60), min_size=2, max_size=4), st.integers(0, 999), st.data())
def test_splits_are_stratified_and_nested(counts, seed, data):
    codes = np.repeat(np.arange(len(counts)), counts)
    size = data.draw(st.integers(len(counts), len(codes)))
    splitter = Splitter(codes, RandomStream(seed))
    training, held_out = splitter.split(size)
    drawn = np.bincount(codes[training], minlength=len(counts))
    assert sorted([*training, *held_out]) == list(range(len(codes)))
    assert (drawn.sum(), drawn.min() > 0) == (size, True)
    assert np.abs(drawn - size * np.array(counts) / len(codes)).max() < len(counts)
    assert set(splitter.split(len(counts))[0]) <= set(training)
