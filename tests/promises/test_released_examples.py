"""A program that follows a release's manual keeps working.

Each file in `0.1.0/examples` holds one page's examples, exactly as released. Never edit them.
"""

from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.kernel import examples, run_cleanly

PAGES = sorted(Path(__file__).parent.glob("*/examples/*.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parts[-3]}-{page.stem}")
def test_the_examples_run_unchanged(page, tmp_path):
    cells = [new_code_cell(code) for code in examples(page)]
    assert cells
    run_cleanly(new_notebook(cells=cells), tmp_path)
