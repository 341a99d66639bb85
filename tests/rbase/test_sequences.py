import numpy as np
import pytest

from pyport import rbase
from pyport.errors import InputError
from tests.support import assert_same

R_NAMES = ("from", "to", "by", "length.out")


@pytest.mark.parametrize(
    "arguments",
    [
        (1, 5),
        (2.5, -1),
        (0, 3 - 1e-7),
        (0, 3 - 2e-7),
        (0, 1, 0.1),
        (0, 0.3, 0.1),
        (1, 0.7, -0.1),
        (0, 3 - 0.9e-10, 1.0),
        (0, 3 - 1.1e-10, 1.0),
        (1, 10, 4),
        (2, 2, 0),
        (1, 1 + 2e-14, 1e-14),
        (1, 1 + 3e-14, 1e-14),
        (-1.7e308, 1.7e308, 1e308),
        (-1.7e308, 1.7e308, None, 4),
        (0.1, 2.7, None, 12),
        (0, 1, None, 2.1),
        (3, 9, None, 1),
        (3, 9, None, 0),
        (0.1, None, 0.7, 9),
        (None, 0.1, 0.7, 9),
    ],
    ids=str,
)
def test_sequences(R, arguments):
    given = {name: x for name, x in zip(R_NAMES, arguments, strict=False) if x is not None}
    theirs = R("as.list(as.double(do.call(seq, given)))", given=given)
    assert_same(rbase.seq(*arguments), np.array(list(theirs), float), exact=True)


def test_whole_arguments_give_integers_to_index_with():
    assert np.arange(10)[rbase.seq(1, 9, by=4)].tolist() == [1, 5, 9]
    assert rbase.seq(1.0, 3).dtype == rbase.seq(1, 3, length_out=3).dtype == float


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((5,), "give start and stop"),
        ((1, 5, 1, 5), "any three"),
        ((1, 5, -1), "does not lead from 1 to 5"),
        ((1, 5, 0), "does not lead"),
        ((1, 5, 1e-10), "give a larger by"),
        ((1, np.inf), "stop must be a finite number"),
        (([1, 2], 5), "start must be one number"),
        ((1, 5, None, -1), "length_out must be from 0"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        rbase.seq(*arguments)
