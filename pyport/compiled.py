"""Compiling the hot loops with Numba, and caching them on disk."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from llvmlite import ir
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def _cache_folder() -> str:
    """A per-user folder named after the sources.

    Numba notices an edit to a kernel's own file, but not to the kernels that it calls.
    """
    package = Path(__file__).parent
    sources = (path.read_bytes() for path in sorted(package.rglob("*.py")))
    digest = hashlib.sha256(
        b"".join(text for text in sources if b"numba" in text or b"@kernel" in text)
    )
    root = vars(numba.config)["CACHE_DIR"] or platformdirs.user_cache_path("pyport") / "kernels"
    return str(Path(root, digest.hexdigest()[:16]))


_CACHE_FOLDER = _cache_folder()


def kernel(*, inner: bool = False, reorder: bool = False) -> Callable[[Function], Function]:
    """Compile a function that allocates nothing and runs without the GIL.

    `inner` kernels are called by kernels alone, and compile sooner. `reorder` lets the compiler
    regroup sums and fuse multiply-adds, so it is never for code that matches R.
    """

    def compile_lazily(function: Function) -> Function:
        options: dict[str, Any] = {
            "nogil": True,
            "error_model": "numpy",
            "fastmath": {"reassoc", "contract"} if reorder else False,
            "forceinline": inner,
            "no_cpython_wrapper": inner,
            "no_cfunc_wrapper": True,
            "_nrt": False,
        }
        dispatcher = numba.njit(**options)(function)
        if not inner:
            _cache(dispatcher)
        return cast(Function, dispatcher)

    return compile_lazily


def _cache(dispatcher: Any) -> None:
    settings = vars(numba.config)
    others, settings["CACHE_DIR"] = settings["CACHE_DIR"], _CACHE_FOLDER
    with suppress(RuntimeError):  # No folder is writable: each process compiles for itself.
        dispatcher.enable_caching()
    settings["CACHE_DIR"] = others


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start loading the cell at a flat index of a contiguous array. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        cells = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(cells, [values[1]]), ir.IntType(8).as_pointer())
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", fnty=kind)
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # To read, soon, as data.

    return numba.void(array, index), generate


prefetch: Any = intrinsic(_prefetch)
