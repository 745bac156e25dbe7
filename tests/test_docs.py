"""Every Python example in the README and the docs runs as printed, from the top of its page."""

import re

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.kernel import ROOT, examples, run_cleanly

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *ROOT.glob("lessons/*.md")]


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_the_examples_run(page, tmp_path):
    run_cleanly(new_notebook(cells=[new_code_cell(code) for code in examples(page)]), tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_no_example_is_passed_over(page):
    assert len(examples(page)) == page.read_text("utf-8").count("```py")


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_a_warning_would_be_noticed(tmp_path):
    noisy = new_notebook(cells=[new_code_cell("import warnings; warnings.warn('look out')")])
    with pytest.raises(AssertionError, match="UserWarning: look out"):
        run_cleanly(noisy, tmp_path)
