import io
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

import pyport
from tests.support import table


def test_it_prints_intervals_and_a_verdict_and_draws(pyport_command):
    result = pyport_command("compare", "--models", "lda, majority", "--at", "25")
    assert "95% interval" in result.stdout
    assert result.stdout.endswith("At 25 training rows, lda is best.\n")
    assert Path("learning_curves.png").exists()


def test_the_csv_is_the_curve(pyport_command):
    train, test = (table(40, 3, seed).assign(hour=[1, 2, 3, 4, 5] * 8) for seed in (0, 1))
    train.to_csv("train.csv", sep=";", decimal=",")
    test.iloc[:, ::-1].to_excel("test.xlsx", index=False)
    words = "--label y --drop x3 --categorical hour --sizes 10,40 --repeats 3 --seed 5 --jobs 1"
    result = pyport_command(
        "compare", "train.csv", "--test", "test.xlsx", "--csv", "-", *words.split()
    )
    options = {"drop": ["x3"], "categorical": ["hour"], "sizes": [10, 40], "repeats": 3}
    expected = pyport.compare(train, "y", 5, test=test, **options).curve
    assert pd.read_csv(io.BytesIO(result.stdout_bytes), engine="pyarrow").equals(expected)
    assert "left out the unnamed first column" in result.stderr


def test_the_summary_is_the_python_results(pyport_command):
    frame = table(60, 3).assign(ward=lambda frame: frame.index // 3)
    frame.to_csv("a.csv", index=False)
    words = "--label y --group ward --drop x2,x3 --metric auc --positive -1 --models lda,qda"
    printed = pyport_command("compare", "a.csv", *words.split(), "--sizes", "30").stdout
    options = {"group": "ward", "drop": ["x2", "x3"], "metric": "auc", "positive": -1}
    result = pyport.compare(frame, "y", models=["lda", "qda"], sizes=[30], **options)
    assert printed == f"{result}\n"
    assert "1 feature column. Splits and intervals go by 'ward': 20 groups." in printed


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process with no signal")
def test_sigterm_leaves_no_workers(tmp_path):
    words = ["compare", "--jobs", "2", "--repeats", "10000", "--models", "lda"]
    process = psutil.Popen([sys.executable, "-m", "pyport", *words], cwd=tmp_path)
    workers = []
    try:
        # A worker that has imported NumPy is well past being started.
        while sum(child.memory_info().rss > 60e6 for child in workers) < 2:
            assert process.poll() is None
            time.sleep(0.1)
            workers = process.children(recursive=True)
        process.terminate()
        process.wait(60)
        deadline = time.monotonic() + 20
        while any(map(_is_alive, workers)) and time.monotonic() < deadline:
            time.sleep(0.1)
        assert not any(map(_is_alive, workers))
        assert not list(tmp_path.iterdir())
    finally:
        for leftover in filter(_is_alive, [process, *workers]):
            leftover.kill()


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
