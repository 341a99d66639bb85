"""Nothing around the pinned R disturbs it, and an R that cannot start says why."""

import os
import subprocess
import sys
import tempfile

import pytest

from pyport.bridge import launch
from pyport.bridge.pinned import pinned_home
from pyport.errors import RError, RWarning
from pyport.testing import RSession

pytestmark = pytest.mark.live_r


def test_start_up_files_and_other_libraries_are_shut_out(tmp_path, monkeypatch):
    (tmp_path / "library" / "mvtnorm").mkdir(parents=True)
    (tmp_path / "library" / "mvtnorm" / "DESCRIPTION").write_text(
        "Package: mvtnorm\nVersion: 0.1\n"
    )
    library = (tmp_path / "library").as_posix()
    (tmp_path / ".Rprofile").write_text("library(absent)\n")
    (tmp_path / ".Renviron").write_text(f"R_LIBS={library}\nFROM_RENVIRON=1\n")
    monkeypatch.chdir(tmp_path)
    for name in ("R_LIBS", "R_LIBS_USER", "R_LIBS_SITE"):
        monkeypatch.setenv(name, library)
    monkeypatch.setenv("R_PROFILE", str(tmp_path / ".Rprofile"))
    monkeypatch.setenv("R_ENVIRON", str(tmp_path / ".Renviron"))
    monkeypatch.setenv("R_DEFAULT_PACKAGES", "NULL")
    monkeypatch.setenv("LC_ALL", "C")
    with RSession() as R:
        assert R("packageDescription('mvtnorm')$Version") == "1.4-2"
        assert R("Sys.getenv('FROM_RENVIRON')") == ""
        assert R("c(sd(1:3), nchar('é'))").tolist() == [1, 1]


def test_a_space_in_the_temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "my files").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "my files"))
    with RSession() as R:
        assert R("dir.exists(tempdir())")


def test_code_cannot_install_or_remove_packages(R):
    with pytest.warns(RWarning, match="pinned R is never changed"):
        R("utils::remove.packages('absent', .Library); install.packages('absent', .Library)")
    assert R("startsWith(.libPaths()[1], normalizePath(tempdir(), '/'))")


def test_a_folder_without_r(tmp_path):
    with pytest.raises(RError, match=r"holds no R.*R\.home"):
        RSession(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="a symbolic link needs privileges there")
def test_an_r_that_cannot_start_says_why_in_its_own_words(tmp_path):
    (tmp_path / "bin").symlink_to(pinned_home() / "bin")  # It runs, but has no shared library.
    with pytest.raises(RError, match=r"(?s)did not start.*libR\..*4\.5 or later"):
        RSession(tmp_path)


_RPY2_AS_ON_WINDOWS = """
import os, shutil, sys
from rpy2 import situation
from pyport.bridge import embedded
if sys.argv[1] == "with pyport":
    embedded._skip_probes()
os.name, os.add_dll_directory = "nt", print
situation.get_r_exec = lambda home: "true"  # It succeeds, and prints nothing.
import rpy2.rinterface_lib.openrlib
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it imitates Windows with Linux's R")
def test_r_without_make_does_not_stop_rpy2():
    def load(way):
        environment = os.environ | {"R_HOME": str(pinned_home()), "RPY2_CFFI_MODE": "ABI"}
        command = [sys.executable, "-c", _RPY2_AS_ON_WINDOWS, way]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    assert "IndexError" in load("alone").stderr
    mended = load("with pyport")
    assert (mended.returncode, mended.stdout) == (0, f"{pinned_home() / 'bin'}\n")


def test_without_the_extra(monkeypatch):
    monkeypatch.setattr(launch, "find_spec", lambda name: None)
    with pytest.raises(RError, match=r'pip install "\.\[r\]"'):
        RSession()
