"""Normal deviates by inversion, with the quantile function AS 241 (Wichura, 1988)."""

import math

from pyport.compiled import kernel
from pyport.rbase.fused import multiply_add, polynomial
from pyport.rbase.twister import State, next_uniform

# Each approximation is a numerator and a denominator, highest power first.
# fmt: off
_CENTRE = (
    (2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987,
     13731.69376550946, 1971.5909503065513, 133.14166789178438, 3.3871328727963665),
    (5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597,
     5394.196021424751, 687.1870074920579, 42.31333070160091, 1.0),
)
_TAIL = (
    (0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684,
     3.6478483247632045, 5.769497221460691, 4.630337846156546, 1.4234371107496835),
    (1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008,
     0.6897673349851, 1.6763848301838038, 2.053191626637759, 1.0),
)
_FAR_TAIL = (
    (2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124,
     0.29656057182850487, 1.7848265399172913, 5.463784911164114, 6.657904643501103),
    (2.0442631033899397e-15, 1.421511758316446e-07, 1.8463183175100548e-05, 0.0007868691311456133,
     0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1.0),
)
# fmt: on


@kernel(inner=True)
def _quantile(p: float) -> float:
    offset = p - 0.5
    if abs(offset) <= 0.425:
        x = multiply_add(-offset, offset, 0.180625)
        return offset * polynomial(_CENTRE[0], x) / polynomial(_CENTRE[1], x)
    depth = math.sqrt(-math.log(min(p, 1.0 - p)))
    (above, below), x = (_TAIL, depth - 1.6) if depth <= 5.0 else (_FAR_TAIL, depth - 5.0)
    return math.copysign(polynomial(above, x) / polynomial(below, x), offset)


@kernel(inner=True)
def standard_normal(state: State) -> float:
    """R joins two uniforms for each deviate, since 32 bits would cut the tails short."""
    coarse = int(2.0**27 * next_uniform(state))
    return _quantile((coarse + next_uniform(state)) / 2.0**27)
