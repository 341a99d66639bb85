"""The command as a real process: how it ends, and with what status."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest

from pyport.cli import main
from tests.support import table

PYPORT = [sys.executable, "-m", "pyport"]

# Presses Ctrl-C once the main thread has stayed a while in the compiled gradient descent.
CTRL_C_IN_THE_DESCENT = """
import os, signal, sys, threading, time
from pyport.notebook.regression import Descent

def press():
    sightings = 0
    while sightings < 5:
        time.sleep(0.02)
        code = sys._current_frames()[threading.main_thread().ident].f_code
        sightings = sightings + 1 if code is Descent.run.__code__ else 0
    print("pressed", flush=True)
    signal.raise_signal(signal.SIGINT)
    time.sleep(20)
    print("still running", flush=True)
    os._exit(0)

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
threading.Thread(target=press, daemon=True).start()
"""
KILLED_BY_SIGINT = 3 if sys.platform == "win32" else -signal.SIGINT


def interrupted(program, folder):
    table(20, 2, gap=0).to_csv(folder / "a.csv", index=False)
    command = [sys.executable, "-c", CTRL_C_IN_THE_DESCENT + program]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)


def test_ctrl_c_kills_the_command_even_in_compiled_code(tmp_path):
    program = (
        "from pyport.cli import main\n"
        "main(['notebook', 'a.csv', 'a.csv', '--tau-max', str(10**15)])"
    )
    process = interrupted(program, tmp_path)
    assert (process.stdout, process.stderr) == ("pressed\n", "")
    assert process.returncode == KILLED_BY_SIGINT
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_ctrl_c_interrupts_an_endless_replay_in_python(tmp_path):
    program = (
        "import pandas as pd, pyport.notebook\n"
        "rows = pd.read_csv('a.csv')\n"
        "pyport.notebook.replay(rows, rows, tau_max=10**15)"
    )
    process = interrupted(program, tmp_path)
    assert process.stdout == "pressed\n"
    assert process.stderr.endswith("KeyboardInterrupt\n")


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("words", [["notebook", "--csv", "-"], ["--help"]], ids=["table", "help"])
def test_a_closed_pipe_ends_it_quietly(words, closed_pipe):
    process = subprocess.run([*PYPORT, *words], stdout=closed_pipe, stderr=subprocess.PIPE)
    assert (process.stderr, process.returncode) == (b"", 141)


def test_bad_input_keeps_its_status_when_the_message_cannot_be_shown(closed_pipe):
    assert subprocess.run([*PYPORT, "nonsense"], stderr=closed_pipe).returncode == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_a_full_disk_under_standard_output_is_named():
    with Path("/dev/full").open("wb") as full:
        process = subprocess.run([*PYPORT, "--version"], stdout=full, stderr=subprocess.PIPE)
    assert process.stderr == b"Error: [Errno 28] No space left on device\n"
    assert process.returncode == 2


@pytest.mark.parametrize(
    ("failure", "status", "shown"),
    [
        (ZeroDivisionError("a fault"), 70, "ZeroDivisionError: a fault\nError: pyport failed"),
        (EOFError("a cut file"), 70, "EOFError: a cut file"),
        (click.FileError("a.csv"), 2, "a.csv"),
        (PermissionError("a.csv"), 2, "Error: a.csv"),
        (MemoryError(), 2, "out of memory"),
        (KeyboardInterrupt(), 130, ""),
    ],
    ids=lambda value: type(value).__name__,
)
def test_no_failure_has_the_status_of_a_difference_from_r(
    failure, status, shown, pyport_command, monkeypatch
):
    def fail(**options):
        raise failure

    monkeypatch.setattr(main.commands["notebook"], "callback", fail)
    assert shown in pyport_command("notebook", status=status).stderr
