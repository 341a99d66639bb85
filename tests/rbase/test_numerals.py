import math
from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pyport.errors import InputError
from pyport.rbase import RandomStream, as_numeric, long_double
from tests.support import assert_same

x87_only = pytest.mark.skipif(
    long_double.BITS != 64, reason="these depend on the precision and the range of long double"
)
needs_range = pytest.mark.skipif(
    long_double.BITS == 53, reason="long double has no more range than double"
)

# fmt: off
TEXTS = {
    "plain": ["1", "-0", "+1.", "-.5", "007", "1E5", "1e-2", "1e+02", "0e99999", "1e999", "1e-999"],
    "spaces": [" 1 ", "\t1\n", "\f-2\v", "1\u2003", "\u20031", "1\u00a0", "- 1", "1 2", "1e 5"],
    "words": ["", " ", "NA", "NaN", "nan", "Inf", " -inf ", "+INFINITY", "infinit", "TRUE"],
    "no number": [".", "-", "e5", "1e", "1e+", "1d5", "1L", "1e5.5", "1.2.3", "1,5", "\uff11"],
    "base 16": ["0x1F", "-0X1.8p1", " 0x.8 ", "0x1e5", "0x1.2.3p0", "0x", "0x ", "0xp1", "0x1p"],
}
EXTREMES = [
    "4.9e-324", "2.4e-324", "2.5e-324", "2.2250738585072011e-308", "1.7976931348623157e308",
    "1.7976931348623158e308", "-1.7976931348623158e308", "1e99999999999999999999",
    "1" + "0" * 400 + "e-400", "0." + "3" * 4932, "0." + "3" * 4933, "1." + "0" * 5000,
    "3" * 4931 + "e-4950", "3" * 4800 + "e-5110", "0." + "0" * 99988 + "1e99989",
    "0." + "0" * 99989 + "1e99990", "0x1p-1023", "0x1p-1024", "0x0.0000000000001p-1022",
    "0x1p1024", "0x0p99999", "0x1.fffffffffffff7p1023", "0x1.000000000000080000001",
    "0x1." + "8" * 256 + "p901", "0x1." + "8" * 256 + "p902",
]
# fmt: on


def halfway_numerals(rng, count, magnitude, digits):
    """Numerals so close to the middle between two doubles that every rounding on the way shows."""
    numerals = []
    with localcontext(prec=1200):
        for mantissa in rng.runif(count, 1, 9).tolist():
            below = float(f"{mantissa}e{magnitude}")
            middle = (Decimal(below) + Decimal(math.nextafter(below, math.inf))) / 2
            numerals.append(f"{middle:.{digits - 1}e}")
    return numerals


def in_r(R, texts):
    return R("suppressWarnings(as.numeric(x))", x=np.array(texts, object))


@pytest.mark.parametrize("case", TEXTS)
def test_what_counts_as_a_number(R, case):
    assert_same(as_numeric(TEXTS[case]), in_r(R, TEXTS[case]), exact=True)


@x87_only
def test_extremes(R):
    assert_same(as_numeric(EXTREMES), in_r(R, EXTREMES), exact=True)


@pytest.mark.parametrize(
    ("magnitude", "digits"),
    [
        (0, 19),
        (0, 24),
        (-20, 24),
        (200, 24),
        (-284, 24),
        (-285, 24),
        pytest.param(-301, 24, marks=needs_range),
        (-303, 24),
        pytest.param(0, 400, marks=needs_range),
    ],
)
def test_numerals_that_are_hard_to_round(R, magnitude, digits):
    numerals = halfway_numerals(RandomStream(1), 60, magnitude, digits)
    r = in_r(R, numerals)
    assert_same(as_numeric(numerals), r)
    assert r.tolist() != [float(numeral) for numeral in numerals]


@pytest.mark.parametrize(
    "form",
    [
        tuple,
        iter,
        lambda texts: np.array(texts, object),
        pd.Series,
        pd.Categorical,
        lambda texts: pa.array(["0", *texts])[1:],
        lambda texts: pa.chunked_array([texts[:1], texts[1:]]),
    ],
)
def test_any_vector_of_text(form):
    assert_same(as_numeric(form(["1.5", None, " 2"])), np.array([1.5, np.nan, 2]))


def test_one_text_and_none():
    assert as_numeric("12").tolist() == [12]
    assert as_numeric(np.array(["12", "3"])).tolist() == [12, 3]
    assert as_numeric([]).shape == (0,)
    assert np.isnan(as_numeric([None, None])).tolist() == [True, True]


def test_many_texts_give_what_few_do():
    assert_same(as_numeric([str(i) for i in range(300_000)]), np.arange(300_000.0), exact=True)


@pytest.mark.parametrize("texts", [[1.5], ["1", 2], [["1"]], 7, None, b"12", np.array([["1"]])])
def test_anything_but_text_is_refused(texts):
    with pytest.raises(InputError, match="vector of text"):
        as_numeric(texts)
