"""Reading and writing whole files, so that a failure loses nothing and names its cause."""

import codecs
import mmap
import os
import re
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from pyport import limits
from pyport.errors import InputError
from pyport.text import listing

PathLike = str | os.PathLike[str]
Bytes = bytes | mmap.mmap  # Search them with `find`: `in` misses substrings of a mapped file.

_MAPPED_BYTES = 2**24  # Copying a larger file would take a fifth of the time to read its table.

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_WORD_BREAK = r'[ \t\r\n,;|"]'


@dataclass(frozen=True)
class Decoded:
    utf8: Bytes  # With no byte-order mark.
    encoding: str
    remarks: list[str]


def read_bytes(path: PathLike) -> Bytes:
    """The whole of a file, if it is within the limit of size."""
    _check_path(path)
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            check_size(size, path)
            if size > _MAPPED_BYTES:
                with suppress(OSError):  # Some file systems cannot map.
                    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            data = file.read(size or limits.FILE_BYTES + 1)  # A pipe does not tell its size.
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    check_size(len(data), path)
    return data


def _check_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"a path must be a file's name, as text or a Path, not {path!r:.60}")


def check_size(size: int, path: PathLike) -> None:
    """Refuse a file of more bytes than the limit."""
    limits.enforce(size, limits.FILE_BYTES, f"bytes are in {path}", "split or sample the file")


def decode(data: Bytes, encoding: str | None = None) -> Decoded:
    """A file's text, in the `encoding` given or else in Unicode or Windows-1252."""
    if encoding is None and _is_plain_ascii(data):
        return Decoded(data, "utf-8", [])
    data = bytes(data)
    if encoding is not None:
        name = encoding
    else:
        import chardet

        found = chardet.detect(
            data, include_encodings=_ENCODINGS, max_bytes=len(data), compat_names=False
        )
        name = found["encoding"] or "cp1252"

    try:
        text = data.decode(name).removeprefix("\ufeff")
        utf8 = text.encode()
    except LookupError:
        raise InputError(
            f"there is no encoding {name!r}: give --encoding one such as cp1250"
        ) from None
    except ValueError:
        utf8 = None
    if utf8 is None or b"\0" in utf8:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise InputError(f"it is not text in {tried}: save it as UTF-8, or name its --encoding")

    name = codecs.lookup(name).name
    remarks = []
    if encoding is None and name == "cp1252":
        remarks.append(
            f"is not Unicode, so it was read as Windows-1252, which gives {_telling_words(text)}; "
            "if that is misspelt, name the --encoding"
        )
    return Decoded(utf8, name, remarks)


def _is_plain_ascii(data: Bytes) -> bool:
    return bool(np.frombuffer(data, np.int8).min(initial=1) > 0)  # Above 127, bytes are negative.


def _telling_words(text: str) -> str:
    """The first few words whose spelling depends on the encoding."""
    words = []
    for found in islice(re.finditer(r"[^\0-\x7f]", text), 20):
        before = re.split(_WORD_BREAK, text[max(found.start() - 20, 0) : found.start()])[-1]
        after = re.split(_WORD_BREAK, text[found.start() : found.start() + 20])[0]
        words.append(before + after)
    return listing(list(dict.fromkeys(words))[:3])


def as_utf8(data: Bytes, path: PathLike) -> bytes:
    """The text of a script or a model file in UTF-8, with no byte-order mark."""
    try:
        return bytes(decode(data).utf8)
    except InputError:
        raise InputError(f"{path} is not text: save it as UTF-8") from None


def write_atomically(path: PathLike, data: bytes) -> None:
    """Leave either the old file or the whole new one."""
    _check_path(path)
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
