import pytest

import pyport
from pyport import example


@pytest.fixture
def verify_notebook(R, tmp_path):
    """Verify a notebook with this text, by default on the bundled example's files."""

    def run(text, name="copy.R", data=(example.TRAIN, example.TEST), **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return pyport.verify(*data, notebook=tmp_path / name, session=R, **options)

    return run
