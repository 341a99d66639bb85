import numpy as np
import pytest

from pyport import rbase
from pyport.errors import InputError
from tests.rbase.inputs import uniforms
from tests.support import assert_same

EXTREMES = [0, 5e-324, 1e-310, 1.7e308, np.inf, np.nan, 2**51 + 0.5]


@pytest.mark.parametrize(
    "digits", [0, 1, 2, 3, 15, 23, -1, -3, 0.4, 1.5, 308, 310, 324, -308, -309, np.inf, np.nan]
)
def test_halves_long_numbers_and_extremes(R, digits):
    places = int(np.clip(np.nan_to_num(digits), -290, 320))
    wholes = [*range(20), *(int(u * 10**k) for k, u in enumerate(uniforms(18)))]
    halves = [float(f"{whole}5e{-places - 1}") for whole in wholes]
    x = np.array([*halves, *uniforms(4), *EXTREMES])
    assert_same(rbase.round(x, digits), R("round(x, digits)", x=x, digits=digits), exact=True)


def test_the_result_has_the_shape_of_x():
    assert rbase.round(0.15, 1) == 0.1 != np.round(0.15, 1)
    assert type(rbase.round(np.float32(2.5))) is float
    assert rbase.round(np.array([[0.5, 1.5], [2.5, -3.5]]).T).tolist() == [[0, 2], [2, -4]]


def test_digits_is_one_number():
    with pytest.raises(InputError, match="digits must be one number, not 2"):
        rbase.round([1.5, 2.5], [1, 2])
