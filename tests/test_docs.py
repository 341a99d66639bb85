"""Every Python block in the docs runs, and so does every line that starts with `pyport`."""

import re
import shlex

import pytest

from tests.support import ROOT, table

PAGES = {path.name: path for path in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]}


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)


def pages_with(examples):
    marks = {"parity.md": [pytest.mark.live_r]}
    return [pytest.param(page, marks=marks.get(page, [])) for page in PAGES if examples(page)]


@pytest.mark.parametrize("page", pages_with(lambda page: blocks(page, "python")))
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


@pytest.mark.parametrize("page", pages_with(commands))
def test_commands(page, pyport_command, tmp_path):
    for seed, name in enumerate(["train", "test", "data", "new"]):
        frame = table(60, 2, seed, labels=("no", "yes")).rename(columns={"y": "outcome"})
        frame.insert(0, "site", frame.index % 3)
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "my_copy.R").write_text((ROOT / "r_reference" / "classifiers.R").read_text())
    for line in commands(page):
        assert pyport_command(*shlex.split(line, comments=True)).output


@pytest.mark.live_r
@pytest.mark.parametrize("name", re.findall(r"def (test_\w+)", text_of("testing-your-port.md")))
def test_the_tests_on_the_page_about_testing(R, tmp_path, name):
    page = "testing-your-port.md"
    (tmp_path / "boot.R").write_text(*blocks(page, "r"))
    defined = {}
    exec("\n".join(blocks(page, "python")).replace('"boot.R"', "SCRIPT"), defined)
    defined["SCRIPT"] = tmp_path / "boot.R"
    defined[name](R)


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = PAGES[page].parent / (file or page)
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
