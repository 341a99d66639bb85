import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyport.errors import InputError
from pyport.rbase import RandomStream
from pyport.study.validation.splits import Splitter, most_training_rows

seeded = settings(derandomize=True, deadline=None, database=None)


@seeded
@given(st.lists(st.integers(1, 60), min_size=2, max_size=4), st.integers(0, 999), st.data())
def test_splits_are_stratified_and_nested(counts, seed, data):
    codes = np.repeat(np.arange(len(counts)), counts)
    size = data.draw(st.integers(len(counts), len(codes)))
    splitter = Splitter(codes, None, RandomStream(seed))
    training, held_out = splitter.split(size)
    drawn = np.bincount(codes[training], minlength=len(counts))
    assert sorted([*training, *held_out]) == list(range(len(codes)))
    assert (drawn.sum(), drawn.min() > 0) == (size, True)
    assert np.abs(drawn - size * np.array(counts) / len(codes)).max() < len(counts)
    assert set(splitter.split(len(counts)).training) <= set(training)


@seeded
@given(st.lists(st.integers(1, 9), min_size=5, max_size=20), st.booleans(), st.data())
def test_no_group_is_on_both_sides(group_sizes, mixed, data):
    groups = np.repeat(np.arange(len(group_sizes)), group_sizes)
    codes = (np.arange(len(groups)) if mixed else groups) % 3
    size = data.draw(st.integers(3, most_training_rows(codes, groups)))
    splitter = Splitter(codes, groups, RandomStream(data.draw(st.integers(0, 999))))
    training, held_out = splitter.split(size)
    assert len(training) == size
    assert set(codes[training]) == {0, 1, 2}
    assert set(groups[held_out]) == set(groups) - set(groups[training]) != set()
    assert set(splitter.split(3).training) <= set(training)

    whole = splitter.split(size, whole_groups=True)
    assert whole.held_out.tolist() == held_out.tolist()
    assert sorted([*whole.training, *held_out]) == list(range(len(codes)))


def test_groups_with_a_rare_class_are_spread_over_both_sides():
    groups = np.repeat(np.arange(50), 4)
    codes = (np.arange(200) % 40 == 0).astype(int)
    for seed in range(20):
        held_out = Splitter(codes, groups, RandomStream(seed)).split(160).held_out
        assert codes[held_out].sum() == 1


def test_a_group_for_each_class_leaves_nothing_to_score():
    codes = np.repeat([0, 1], 10)
    with pytest.raises(InputError, match="takes all the groups"):
        Splitter(codes, codes, RandomStream(1)).split(10)
