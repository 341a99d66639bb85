"""Arithmetic as R's compiled code does it on this platform.

On Arm, the C and Fortran compilers fuse `a * b + c` into one instruction, which rounds once. On
x86-64 it rounds twice. What is written in R itself rounds twice on every platform.
"""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.extending import intrinsic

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


@kernel(inner=True)
def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """By Horner's rule, with the highest power first."""
    value = coefficients[0]
    for k in range(1, len(coefficients)):
        value = multiply_add(value, x, coefficients[k])
    return value


@kernel(inner=True)
def power(base: float, exponent: int) -> float:
    """A whole power by squaring, whose rounding errors show in R's results."""
    product = 1.0
    while exponent:
        if exponent & 1:
            product *= base
        base *= base
        exponent >>= 1
    return product
