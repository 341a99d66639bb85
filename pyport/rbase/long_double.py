"""C's long double inside kernels: R accumulates its sums in it, and Numba has no such type.

Each platform gets the format that its own R has. `BITS` is the length of the significand: 64 on
x86-64, 113 on Arm Linux, and 53, a plain double, on Apple silicon and on Windows for Arm.

The operations take floats, integers and long doubles alike. Kernels can pass a long double to each
other, or `store` it in an array, but cannot return it to Python.
"""

import platform
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature
from numba.extending import intrinsic, models, register_model


def significand_bits(system: str, machine: str) -> int:
    """The precision of R's long double, from `platform.system()` and `platform.machine()`."""
    if machine.lower() in ("x86_64", "amd64"):
        return 64
    if system == "Linux" and machine == "aarch64":
        return 113
    return 53


BITS = significand_bits(platform.system(), platform.machine())

# Windows starts each thread with the x87 unit rounding to 53 bits. R switches it to 64.
_STARTS_AT_53_BITS = BITS == 64 and platform.system() == "Windows"
_CONTROL_WORD = 0x37F  # 64 bits, round to nearest, no traps.

if _STARTS_AT_53_BITS:
    binding.initialize_native_asmparser()
if BITS == 113:
    binding.load_library_permanently("libgcc_s.so.1")  # It does this arithmetic, for R too.


class _WideFloat(ir.Type):
    """One of LLVM's floating-point types that llvmlite has no class for."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __str__(self) -> str:
        return self._name


_FORMATS = {53: ir.DoubleType(), 64: _WideFloat("x86_fp80"), 113: _WideFloat("fp128")}
_STORAGE = _FORMATS[BITS]
_SLOTS = types.Array(types.float64, 2, "C")


class LongDouble(types.Type):
    """The type as Numba sees it."""


_LONG_DOUBLE = LongDouble("long_double")
register_model(LongDouble)(lambda manager, kind: models.PrimitiveModel(manager, kind, _STORAGE))


def _one_at_64_bits(builder: ir.IRBuilder) -> ir.Value:
    """The number 1, made on entry to the kernel by code that sets this thread's x87 precision.

    Like R, it leaves the precision set: nothing that Microsoft's compiler builds uses the unit.
    """
    address = builder.module.globals.get("x87_control_word")
    if address is None:
        word = ir.Constant(ir.IntType(16), _CONTROL_WORD)
        address = cgutils.global_constant(builder, "x87_control_word", word)
    one = ir.Constant(ir.DoubleType(), 1)
    # It passes through as a double: LLVM mislays x87 values that come from inline assembly.
    code = ir.InlineAsm(ir.FunctionType(one.type, [one.type, address.type]), "fldcw ($2)", "=x,0,r")
    with builder.goto_entry_block():
        one = builder.call(code, [one, address], attrs=("readnone", "nounwind"))  # Repeats merge.
        return builder.fpext(one, _STORAGE)


def _start_of_chain(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """`value`, tied to the setting of the precision. LLVM could otherwise do the sums first."""
    if _STARTS_AT_53_BITS:
        return builder.fmul(value, _one_at_64_bits(builder))
    return value


def _widened(
    context: BaseContext, builder: ir.IRBuilder, value: ir.Value, kind: types.Type
) -> ir.Value:
    if kind == _LONG_DOUBLE:
        return value
    if isinstance(kind, types.Integer):
        convert = builder.sitofp if kind in types.signed_domain else builder.uitofp
        return convert(value, _STORAGE)
    return builder.fpext(context.cast(builder, value, kind, types.float64), _STORAGE)


def _operands(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]
) -> list[ir.Value]:
    pairs = zip(values, signature.args, strict=True)
    operands = [_widened(context, builder, value, kind) for value, kind in pairs]
    if _LONG_DOUBLE not in signature.args:
        operands[0] = _start_of_chain(builder, operands[0])
    return operands


def _arithmetic(instruction: str) -> Any:
    """An operation on two numbers that gives a long double."""

    def operate(typing: object, left: types.Type, right: types.Type) -> Any:
        def generate(context: BaseContext, builder: ir.IRBuilder, *call: Any) -> ir.Value:
            return getattr(builder, instruction)(*_operands(context, builder, *call))

        return _LONG_DOUBLE(left, right), generate

    return intrinsic(operate)


def _greater(typing: object, left: types.Type, right: types.Type) -> Any:
    """Whether `left > right`, with neither rounded to a double."""

    def generate(context: BaseContext, builder: ir.IRBuilder, *call: Any) -> ir.Value:
        return builder.fcmp_ordered(">", *_operands(context, builder, *call))

    return types.boolean(left, right), generate


def _widen(typing: object, value: types.Type) -> Any:
    """A number as a long double. An integer is converted directly, as by a cast in C."""

    def generate(context: BaseContext, builder: ir.IRBuilder, *call: Any) -> ir.Value:
        return _operands(context, builder, *call)[0]

    return _LONG_DOUBLE(value), generate


def _zero(typing: object) -> Any:
    """The long double that a sum starts from."""

    def generate(context: BaseContext, builder: ir.IRBuilder, *call: Any) -> ir.Value:
        return _start_of_chain(builder, ir.Constant(_STORAGE, None))

    return _LONG_DOUBLE(), generate


def _to_double(typing: object, value: types.Type) -> Any:
    """A long double, rounded to the nearest float."""

    def generate(context: BaseContext, builder: ir.IRBuilder, *call: Any) -> ir.Value:
        return builder.fptrunc(*_operands(context, builder, *call), ir.DoubleType())

    return types.float64(_LONG_DOUBLE), generate


def _slot(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]
) -> ir.Value:
    """The address of a row of slots. The call's first arguments are the array and the row."""
    cells = context.make_array(signature.args[0])(context, builder, values[0]).data
    slots = builder.bitcast(cells, ir.ArrayType(ir.DoubleType(), 2).as_pointer())
    return builder.bitcast(builder.gep(slots, [values[1]]), _STORAGE.as_pointer())


def _load(typing: object, slots: types.Type, row: types.Type) -> Any:
    """The long double kept in a row of `slots`, a float array of shape (n, 2). Zeros hold 0."""

    def generate(context: BaseContext, builder: ir.IRBuilder, *call: Any) -> ir.Value:
        return _start_of_chain(builder, builder.load(_slot(context, builder, *call), align=8))

    return _LONG_DOUBLE(_SLOTS, types.intp), generate


def _store(typing: object, slots: types.Type, row: types.Type, value: types.Type) -> Any:
    """Keep a long double in a row of `slots`, for `load`."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]
    ) -> None:
        builder.store(values[2], _slot(context, builder, signature, values), align=8)

    return types.void(_SLOTS, types.intp, _LONG_DOUBLE), generate


add = _arithmetic("fadd")
subtract = _arithmetic("fsub")
multiply = _arithmetic("fmul")
divide = _arithmetic("fdiv")
greater: Any = intrinsic(_greater)
widen: Any = intrinsic(_widen)
zero: Any = intrinsic(_zero)
to_double: Any = intrinsic(_to_double)
load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
