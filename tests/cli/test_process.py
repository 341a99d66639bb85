"""The command as a real process."""

import signal
import subprocess
import sys

from tests.support import table

PYPORT = [sys.executable, "-m", "pyport"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def test_a_closed_pipe_ends_it_quietly():
    with subprocess.Popen([*PYPORT, "notebook", "--csv", "-"], **PIPES) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_ends_an_endless_replay(tmp_path):
    table(20, 2, gap=0).to_csv(tmp_path / "a.csv")  # Its index draws a remark, which we wait for.
    endless = [*PYPORT, "notebook", "a.csv", "a.csv", "--tau-max", str(10**15)]

    def interruptible():  # A shell's background jobs start with the signal ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(endless, cwd=tmp_path, preexec_fn=interruptible, **PIPES) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
        assert process.wait() in (130, -signal.SIGINT)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
