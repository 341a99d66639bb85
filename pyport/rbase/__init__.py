"""R's primitives, in R's order of operations, so that they give R's numbers to the bit."""

from pyport.rbase.density import dmvnorm
from pyport.rbase.moments import col_means, scale, var
from pyport.rbase.numerals import as_numeric
from pyport.rbase.stream import RandomStream

__all__ = ["RandomStream", "as_numeric", "col_means", "dmvnorm", "scale", "var"]
