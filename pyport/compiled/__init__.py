"""Compiling the hot loops with Numba.

This package uses parts of Numba that are not public, so pyproject.toml caps its version.
"""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numba
from llvmlite import ir
from numba.core.base import BaseContext
from numba.extending import intrinsic, is_jitted

from pyport.compiled.cache import KernelCache
from pyport.errors import PyportError

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(
    *, inner: bool = False, atomic: bool = False, reorder: bool = False
) -> Callable[[Function], Function]:
    """Compile a function that allocates nothing, when it is first called.

    A kernel that Python calls returns numbers or a plain tuple. Numba crashes if Ctrl-C is pending
    when it returns a NamedTuple.

    Parameters
    ----------
    inner
        Only kernels call it. It is inlined into them, and compiles sooner.
    atomic
        It keeps the GIL, which other kernels release, so no Python thread sees it half done.
    reorder
        The compiler may regroup sums and fuse multiply-adds. Never for code that matches R.

    Returns
    -------
    Callable
        The decorator. Its kernel raises `PyportError` if Numba is set up to give wrong numbers.
    """

    def compile_lazily(function: Function) -> Function:
        if obstacle := _obstacle():
            return cast(Function, _refusal(obstacle))
        options: dict[str, Any] = {
            "nogil": not atomic,
            "error_model": "numpy",
            "fastmath": {"reassoc", "contract"} if reorder else False,
            "forceinline": inner,
            "no_cpython_wrapper": inner,
            "no_cfunc_wrapper": True,
            "_nrt": False,
        }
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        is_settled_by_source = all(map(_is_named_kernel, enclosed))
        if is_settled_by_source:  # Stored code and its symbols go by this name.
            function.__qualname__ += "".join(f".{k.__module__}.{k.__name__}" for k in enclosed)
        dispatcher = numba.njit(**options)(function)
        if is_settled_by_source and not inner:
            dispatcher._cache = KernelCache(function)
        return cast(Function, dispatcher)

    return compile_lazily


def entry_point(function: Any, *argument_types: numba.types.Type) -> Callable[..., Any]:
    """A kernel compiled for these types, and called without Numba's search for the right code.

    That halves the cost of a call. It converts any number, but trusts an array to be of its type.
    """
    return function.compile(argument_types) if is_jitted(function) else function


def _is_named_kernel(value: Any) -> bool:
    """Whether `value` is a kernel at the top of a module, where its name says which it is."""
    return is_jitted(value) and value.py_func.__qualname__.isidentifier()


def _obstacle() -> str | None:
    """Why kernels cannot run in this process, with the remedy."""
    settings = vars(numba.config)
    if settings["DISABLE_JIT"]:
        return (
            "pyport cannot run with Numba's compiler off, since Python has no long double: "
            "set the environment variable NUMBA_DISABLE_JIT to 0"
        )
    if settings["USING_SVML"]:
        return (
            "this Numba uses Intel's SVML, whose exp and log differ from R's: "
            "set the environment variable NUMBA_DISABLE_INTEL_SVML to 1"
        )
    return None


def _refusal(reason: str) -> Callable[..., NoReturn]:
    """A kernel's stand-in. It waits to be called, so that all that needs no kernel still works."""

    def refuse(*arguments: object, **keywords: object) -> NoReturn:
        raise PyportError(reason)

    return refuse


def _prefetch(typing: object, array: numba.types.Array, index: numba.types.Integer) -> Any:
    """Start loading the cell at a flat index of a contiguous array. Any index is safe."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: object, values: list[ir.Value]
    ) -> None:
        cells = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(cells, [values[1]]), ir.IntType(8).as_pointer())
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", fnty=kind)
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # To read, soon, as data.

    return numba.void(array, index), generate


prefetch: Any = intrinsic(_prefetch)
