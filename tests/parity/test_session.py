import pytest

from pyport.errors import RError
from pyport.parity import session
from pyport.parity.session import Session


def test_a_folder_without_r(tmp_path):
    with pytest.raises(RError, match=r"holds no R.*R RHOME"):
        Session(tmp_path)


def test_an_r_that_rpy2_cannot_load(r_home, tmp_path):
    (tmp_path / "bin").symlink_to(r_home / "bin")  # It runs, but has no shared library.
    with pytest.raises(RError, match=r"rpy2 cannot load.*4\.5 or later"):
        Session(tmp_path)


def test_an_r_without_mvtnorm(r_home, tmp_path, monkeypatch):
    (tmp_path / "mvtnorm").mkdir()  # A broken copy, ahead of the real one.
    (tmp_path / "mvtnorm" / "DESCRIPTION").write_text("Package: mvtnorm\nVersion: 1.0\n")
    monkeypatch.setenv("R_LIBS", str(tmp_path))
    with pytest.raises(RError, match=r"lacks mvtnorm.*install\.packages"):
        Session(r_home)


def test_without_the_extra(monkeypatch):
    monkeypatch.setattr(session, "find_spec", lambda name: None)
    with pytest.raises(RError, match=r"pip install '\.\[r\]'"):
        Session()


def test_r_may_print_fail_and_quit_without_harm(r_home, capfd):
    with Session(r_home) as R:
        assert R("print('noise'); message('noise'); 1").tolist() == [1]
        with pytest.raises(RError, match="on purpose"):
            R("stop('on purpose')")
        with pytest.raises(RError, match="quit or crashed"):
            R("quit('no')")
    assert capfd.readouterr() == ("", "")
