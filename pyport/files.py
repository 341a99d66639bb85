"""Reading and writing whole files, so that a failure loses nothing and names its cause."""

import math
import os
import secrets
import shutil
from pathlib import Path

from charset_normalizer import from_bytes

from pyport import limits
from pyport.errors import InputError

PathLike = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_bytes(path: PathLike) -> bytes:
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            check_size(size, path)
            data = file.read(size or limits.FILE_BYTES + 1)  # A pipe does not tell its size.
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    check_size(len(data), path)
    return data


def check_size(size: int, path: PathLike) -> None:
    limits.enforce(size, limits.FILE_BYTES, f"bytes are in {path}", "split or sample the file")


def as_utf8(data: bytes, path: PathLike) -> bytes:
    """A file's text in UTF-8, with no byte-order mark."""
    # The first encoding that fits wins. The library's own ranking takes a UTF-8 ° for Windows text.
    fits = from_bytes(data, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    text = min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding), default=None)
    if text is not None:
        utf8 = data if text.encoding == "utf_8" and not text.bom else str(text).encode()
        if b"\0" not in utf8:
            return utf8
    raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")


def write_atomically(path: PathLike, data: bytes) -> None:
    """Leave either the old file or the whole new one."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # A pipe or a device.
            Path(path).write_bytes(data)
        else:
            _replace(Path(path).resolve(), data)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".pyport-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
