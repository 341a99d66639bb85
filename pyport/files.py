"""Reading and writing whole files, so that a failure loses nothing and names its cause."""

import os
import secrets
import shutil
from pathlib import Path

from pyport import limits
from pyport.errors import InputError

PathLike = str | os.PathLike[str]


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


def read_utf8(path: PathLike, data: bytes | None = None) -> bytes:
    """The text of a file in UTF-8, with no byte-order mark."""
    from charset_normalizer import from_bytes

    data = read_bytes(path) if data is None else data
    if data.isascii() and b"\0" not in data:
        return data
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
    return str(text).encode()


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
