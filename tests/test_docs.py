"""Every Python block in the docs runs, and so does every line that starts with `pyport`."""

import re
import shlex

import pytest

from tests.support import ROOT, table

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", PAGES[page].read_text(), re.MULTILINE | re.DOTALL
    )


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples(page, tmp_path, monkeypatch, capsys):
    """A print followed by a comment must print what the comment says."""
    monkeypatch.chdir(tmp_path)
    code = "\n".join(blocks(page, "python"))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(
        r"^ *print\(.*\)  # (.*)", code, re.MULTILINE
    )


def commands(page):
    return re.findall(r"^pyport (.*)", "\n".join(blocks(page, "sh")), re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_commands(page, pyport_command, tmp_path):
    for seed, name in enumerate(["train", "test", "data", "new"]):
        frame = table(60, 2, seed, labels=("no", "yes")).rename(columns={"y": "outcome"})
        frame.insert(0, "site", frame.index % 3)
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "my_copy.R").write_text((ROOT / "r_reference" / "classifiers.R").read_text())
    for line in commands(page):
        assert pyport_command(*shlex.split(line, comments=True)).output


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", PAGES[page].read_text())
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
