"""The manual stays true: its commands and Python run, in order and page by page, and its links lead somewhere."""

import re
import shlex
from pathlib import Path
from urllib.parse import unquote

import pytest

from medclust_gui.cli.main import main
from medclust_gui.workflows.kinds import COMMANDS
from tests.formats.ct.dicom_builder import write_series
from tests.workflows.ct.cases import phantom

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def examples(page):
    """Python source, or the arguments of a command that needs no window."""
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield text
        for line in text.replace("\\\n", " ").splitlines() if language == "sh" else ():
            words = shlex.split(line, comments=True)
            if len(words) > 1 and words[0] in ("medclust", "./run") and (words[1] in COMMANDS or "-o" in words):
                yield words[1:]


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    write_series(phantom().volume, tmp_path / "study")  # for the examples that read a scan
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), names)
        else:
            assert main(example) == 0, example


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", prose(page)):
        name, _, anchor = unquote(link).partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
