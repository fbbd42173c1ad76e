"""The manual's examples run: files with a title, `console` commands and Python, in page order."""

import re
import shlex
from functools import cache
from pathlib import Path

import pytest

import leaguecast as lc

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def examples(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [block for block in blocks if block[1] or block[0] in ("python", "console")]


@cache
def invented(league):
    return lc.invent(league, range(2021, 2026), unplayed=0.5).matches.frame.write_csv()


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for league in ("afl", "nrl", "mls", "epl"):
        Path(f"{league}.csv").write_text(invented(league), "utf-8")
    names = {"__name__": "example"}
    for kind, title, text in examples(page):
        if title:
            Path(title).write_text(text, "utf-8")
        if kind == "python":
            exec(compile(text, page.name, "exec"), names)
        for line in re.findall(r"^\$ leaguecast (.*)", text.replace("\\\n", ""), re.MULTILINE):
            result = cli(*shlex.split(line, comments=True))
            assert result.code == 0, f"{line}\n{result.err}"
            assert result.out or result.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_every_public_name_imports():
    stub = (ROOT / "src/leaguecast/__init__.pyi").read_text("utf-8")
    assert len(lc.__all__) == stub.count(" as ")
    assert all(getattr(lc, name).__name__.endswith(name) for name in lc.__all__)
