"""Compiled kernels on disk. A file that is missing, damaged or unwritable costs only time.

Numba's own cache stops the run at a damaged file or a full disk, and does not notice an edit to
a kernel that another kernel calls. So this one takes its place.
"""

import hashlib
import os
import pickle
import platform
import re
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import platformdirs
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.cpu import CPUContext
from numba.core.runtime.nrt import rtsys

_UNUSED_SECONDS = 30 * 24 * 3600  # Other installations share the cache, so age alone says "old".
_NAME_LENGTH = 16
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:_NAME_LENGTH]


def _sources_digest() -> str:
    """A name for the files that hold kernels, where their constants must stand too."""
    package = Path(__file__).parents[1]
    sources = (path.read_bytes() for path in sorted(package.rglob("*.py")))
    return _digest([text for text in sources if b"numba" in text or b"@kernel" in text])


def _root() -> Path:
    """A folder of pyport's own, with a folder in it for each version of the sources."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen, "pyport-kernels").absolute()
    return platformdirs.user_cache_path("pyport") / "kernels"


_FOLDER = _root() / _sources_digest()


@cache
def _tidy_once() -> None:
    """Mark our folder as in use, and remove those that nothing has used for long."""
    with suppress(OSError):
        _FOLDER.mkdir(parents=True, exist_ok=True)
        os.utime(_FOLDER)
    with suppress(OSError):  # Another process may be tidying too.
        for folder in _FOLDER.parent.iterdir():
            is_ours = re.fullmatch(f"[0-9a-f]{{{_NAME_LENGTH}}}", folder.name)
            if is_ours and time.time() - folder.lstat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)  # It follows no link.


class KernelCache(NullCache):
    """One kernel's files, one for each set of argument types: a checksum, then the code.

    The checksum also covers a file that another process is still writing, so there is no lock.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        self._name = function.__name__.strip("<>")  # Windows allows no file named <lambda>.
        source = Path(function.__code__.co_filename).read_bytes()
        place = function.__module__, function.__qualname__, function.__code__.co_firstlineno
        self._identity = _digest(source, place)

    def _path(self, signature: object, context: CPUContext) -> Path:
        machine = platform.system(), platform.machine(), context.codegen().magic_tuple()
        versions = sys.version, numba.__version__, llvmlite.__version__
        return _FOLDER / f"{self._name}-{_digest(self._identity, signature, machine, versions)}"

    def load_overload(self, signature: object, context: CPUContext) -> CompileResult | None:
        """The stored code for these argument types, or None to have it compiled."""
        _tidy_once()
        try:
            stored = self._path(signature, context).read_bytes()
        except OSError:
            return None
        checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(code).digest():
            return None
        # Numba would load all its compiler's tables here, a third of a short run. This is enough.
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: object, compiled: Any) -> None:
        """Store newly compiled code, if the disk will take it."""
        if compiled.library.has_dynamic_globals:  # It holds addresses in this process.
            return
        code = serialize.dumps(compiled._reduce())
        with suppress(OSError):
            _FOLDER.mkdir(parents=True, exist_ok=True)
            path = self._path(signature, compiled.target_context)
            path.write_bytes(hashlib.sha256(code).digest() + code)
