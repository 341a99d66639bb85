import os
import sys

import pytest

from pyport.errors import InputError
from pyport.files import as_utf8, decode, write_atomically


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "out").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(tmp_path / "out", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write_atomically(link, b"new")
    assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o600,
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["°C,y\n1.5,2\n", "£,y\n1.5,2\n", "a,y\n" + "1,x\n" * 9000 + "2,½"], ids=len
)
def test_text_with_a_lone_symbol_is_decoded_rightly(text, encoding):
    assert as_utf8(text.encode(encoding), "a.csv").decode() == text


def test_only_an_assumed_encoding_draws_a_remark():
    data = "x,třída\n1,a\n".encode("cp1250")
    [remark] = decode(data).remarks
    assert "Windows-1252, which gives 'tøída'" in remark
    assert decode(data, "cp1250").remarks == decode("x,třída".encode()).remarks == []


@pytest.mark.parametrize("path", [None, 3, "a\0b"], ids=repr)
def test_what_is_no_path(path):
    with pytest.raises(InputError, match="a path must be"):
        write_atomically(path, b"")
