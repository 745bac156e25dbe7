"""Hand-ins made by hand, and the command's results as a lecturer would read them."""

from datetime import UTC, datetime, timedelta
from itertools import count

import networkx as nx
import pytest
from python_calamine import CalamineWorkbook

from slem import scenarios
from slem.graph.dag import latents
from slem_widgets.__main__ import main
from slem_widgets.coursework.hand_in import HandIn, ScenarioWork
from slem_widgets.state.document import Document
from slem_widgets.teaching.attempt import Attempt
from tests.pages import Page

TUTORING, BURNS = scenarios.confounding(), scenarios.simpsons_paradox()
NAIVE = [("Tutoring", "Exam mark")]
_SECONDS = count()


def later():
    return datetime(2026, 10, 5, 9, tzinfo=UTC) + timedelta(seconds=next(_SECONDS))


def commit(scenario, arrows=None, unmeasured=(), adjusted=None, **rest):
    """By default of the true DAG."""
    dag = scenario.dag if arrows is None else nx.DiGraph(arrows)
    dag.add_nodes_from(set(scenario.dag) - latents(scenario.dag))
    dag.add_nodes_from(unmeasured, latent=True)
    asked = {"treatment": scenario.treatment, "outcome": scenario.outcome, "adjusted": adjusted}
    sample = {"rows": scenario.rows, "seed": scenario.seed, "at": later()}
    return Attempt(Document().changed(dag=dag, **asked), **sample | rest)


def work(scenario, *commits, version=""):
    commits = commits or (commit(scenario),)
    return ScenarioWork(scenario.key, version, True, commits[-1], commits)


def read_sheets(path):
    """By another program than the one that wrote it."""
    book = CalamineWorkbook.from_path(path)
    tables = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    return {
        name: [dict(zip(head, row, strict=True)) for row in rows]
        for name, (head, *rows) in tables.items()
    }


class Class:
    def __init__(self, folder):
        self.folder = folder

    def put(self, path, content):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def hand_in(self, path, student, *works, lessons=None):
        return self.put(path, HandIn(student, lessons or {}, works).to_text())

    def mark(self, *options):
        assert main(["marks", str(self.folder), *map(str, options)]) == 0
        self.sheets = read_sheets(self.folder / "marks.xlsx")
        self.html = (self.folder / "lecture.html").read_text("utf-8")
        self.page = Page(self.html)
        return self.sheets["Marks"]


@pytest.fixture
def course(tmp_path):
    return Class(tmp_path / "hand-ins")
