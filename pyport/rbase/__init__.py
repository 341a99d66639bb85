"""R's primitives, in R's order of operations, so that they give R's numbers to the bit."""

from pyport.rbase import jit  # noqa: F401  It teaches Numba the stream.
from pyport.rbase.density import dmvnorm
from pyport.rbase.moments import col_means, scale, var
from pyport.rbase.numerals import as_numeric
from pyport.rbase.products import matmul
from pyport.rbase.rounding import round
from pyport.rbase.sequences import seq
from pyport.rbase.stream import RandomStream
from pyport.rbase.summaries import mean, sd, sum

__all__ = [
    "RandomStream",
    "as_numeric",
    "col_means",
    "dmvnorm",
    "matmul",
    "mean",
    "round",
    "scale",
    "sd",
    "seq",
    "sum",
    "var",
]
