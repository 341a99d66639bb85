"""`a * b + c` as R's compiled code computes it on this platform.

On Arm, the C and Fortran compilers fuse it into one instruction, which rounds once. On x86-64 it
rounds twice. Arithmetic that is written in R itself rounds twice on every platform.
"""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.extending import intrinsic

from pyport.checks import Floats
from pyport.compiled import kernel

FUSES = platform.machine().lower() in ("aarch64", "arm64")


def _multiply_add(typing: object, a: types.Type, b: types.Type, c: types.Type) -> Any:
    """`a * b + c`, for kernels."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: object, values: list[ir.Value]
    ) -> ir.Value:
        left, right, term = values
        if FUSES:
            return builder.fma(left, right, term)
        return builder.fadd(builder.fmul(left, right), term)

    return types.float64(types.float64, types.float64, types.float64), generate


multiply_add: Any = intrinsic(_multiply_add)


@kernel()
def scale_and_shift(values: Floats, scale: Floats, shift: Floats) -> None:
    """`values * scale + shift`, in place. Each of the two has one entry, or one for each value."""
    for i in range(len(values)):
        factor = scale[i] if len(scale) > 1 else scale[0]
        term = shift[i] if len(shift) > 1 else shift[0]
        values[i] = multiply_add(values[i], factor, term)
