import io
import sys
from threading import Event

from pyport.progress import progress_bar, share_bar


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.has_bar = Event()

    def isatty(self):
        return True

    def write(self, text):
        if "0/30" in text:
            self.has_bar.set()
        return super().write(text)


def test_the_bar_appears_before_a_long_first_step_ends(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    with progress_bar(30, "repeat"):
        assert sys.stderr.has_bar.wait(30)


def test_quick_work_shows_no_bar(monkeypatch):
    monkeypatch.setattr("pyport.progress._TICK", 60)
    monkeypatch.setattr(sys, "stderr", Terminal())
    with share_bar("fitting") as on_progress:
        on_progress(1.0)
    assert not sys.stderr.getvalue()
