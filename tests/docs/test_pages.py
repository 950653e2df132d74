import os

import pytest
from helpers import ACCGEN, ROOT
from pages import BLOCK, run_page

PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text())]
PAGES.remove(ROOT / "docs" / "r.md")  # which tests/r runs


@pytest.fixture(autouse=True)
def _with_this_build(monkeypatch):
    monkeypatch.setenv("PATH", f"{ACCGEN.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "build" / "python"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_what_its_examples_print(page):
    run_page(page)


@pytest.mark.parametrize("lines", ["$ accgen predict\n", "$ accgen --version\nsomething else\n"])
def test_a_failure_or_other_output_is_noticed(lines, tmp_path):
    (tmp_path / "page.md").write_text(f"```console\n{lines}```\n")
    with pytest.raises(AssertionError):
        run_page(tmp_path / "page.md")
