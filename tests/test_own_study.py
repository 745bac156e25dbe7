"""The last lesson takes a student's own file, and the teacher's guide covers the whole course."""

import re

import nbformat
import pandas as pd
import pytest

from slem import datasets
from slem_widgets import Explorer
from slem_widgets.__main__ import main
from slem_widgets.bench import PARTS
from tests.kernel import ROOT


def test_a_students_file_takes_the_place_of_the_stand_in(tmp_path):
    cells = nbformat.read(ROOT / "lessons/12_your_own_study.ipynb", as_version=4).cells
    code = "\n".join(cell.source for cell in cells if cell.id in ("own-file", "own-study"))
    file = tmp_path / "my study.csv"
    datasets.linear(500).data.rename(columns={"X": "Größe"}).to_csv(
        file, index=False, encoding="utf-8-sig"
    )
    names = {"pd": pd, "Explorer": Explorer}
    exec(code.replace('my_file = ""', f"my_file = {str(file)!r}"), names)
    mine = names["mine"]
    assert sorted(mine.state.columns) == ["Größe", "Y", "Z"] and not mine.edges
    mine.edges = [("Z", "Größe"), ("Z", "Y"), ("Größe", "Y")]
    mine.treatment, mine.outcome = "Größe", "Y"
    assert mine.wait().estimate.estimate == pytest.approx(-0.7, abs=3 * mine.estimate.se)
    mine.close()


def test_twelve_lessons_are_copied_and_each_leads_to_the_next_as_the_guide_lists_them(tmp_path):
    assert main(["lessons", str(tmp_path)]) == 0
    listed = re.findall(r"\]\((\S+\.ipynb)\)", (tmp_path / "README.md").read_text("utf-8"))
    assert [int(name.split("_")[0]) for name in listed] == list(range(1, 13))
    assert {path.name for path in tmp_path.glob("*.ipynb")} == set(listed)
    for name, following in zip(listed, listed[1:], strict=False):
        assert f"]({following})" in (tmp_path / name).read_text("utf-8"), name


def test_the_guide_names_every_part_of_a_bench():
    guide = (ROOT / "lessons/README.md").read_text("utf-8")
    assert [part for part in PARTS if f'`"{part}"`' not in guide] == []
