"""C's long double inside kernels: R accumulates its sums in it, and Numba has no such type.

It is the 80-bit x87 format on x86-64, and a plain double on other processors.
"""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model


class _X87(ir.Type):
    def __str__(self) -> str:
        return "x86_fp80"


_EXTENDED = platform.machine().lower() in ("x86_64", "amd64")
_STORAGE = _X87() if _EXTENDED else ir.DoubleType()


class LongDouble(types.Type):
    pass


_LONG_DOUBLE = LongDouble("long_double")
register_model(LongDouble)(lambda manager, kind: models.PrimitiveModel(manager, kind, _STORAGE))


def _widened(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LONG_DOUBLE:
        return value
    return builder.fpext(context.cast(builder, value, kind, types.float64), _STORAGE)


def _operation(instruction: str) -> Any:
    """An operation on any two numbers that gives a long double."""

    def operate(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = zip(values, signature.args, strict=True)
            return getattr(builder, instruction)(
                *(_widened(context, builder, *o) for o in operands)
            )

        return _LONG_DOUBLE(left, right), generate

    return intrinsic(operate)


def _zero(typing: Any) -> Any:
    return _LONG_DOUBLE(), lambda *_: ir.Constant(_STORAGE, None)


def _to_double(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fptrunc(values[0], ir.DoubleType())

    return types.float64(_LONG_DOUBLE), generate


add, subtract, multiply, divide = (_operation(name) for name in ("fadd", "fsub", "fmul", "fdiv"))
zero: Any = intrinsic(_zero)
to_double: Any = intrinsic(_to_double)
