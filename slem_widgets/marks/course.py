"""What hand-ins are marked against: the built-in scenarios and lessons, and the lecturer's own."""

import io
import json
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, chdir, closing, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager
from ipywidgets import Widget

from slem.errors import SlemError
from slem.scenarios import Scenario, catalogue
from slem_widgets.bench import Bench
from slem_widgets.classroom.room import Classroom
from slem_widgets.coursework.card import Card
from slem_widgets.coursework.contents import Contents, begin
from slem_widgets.exercises import Lesson
from slem_widgets.explorer import Explorer

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the lessons inside the package; a checkout has them beside it.
LESSONS = _PACKAGE / "lessons" if (_PACKAGE / "lessons").is_dir() else _PACKAGE.parent / "lessons"


@dataclass
class Course:
    scenarios: dict[str, Scenario] = field(default_factory=dict)
    lessons: dict[str, dict[str, Card]] = field(default_factory=dict)  # by name, and then by key

    def offer(self, scenarios: Sequence[Scenario]) -> None:
        """The first under a key stands, and the lecturer's own come first."""
        for scenario in scenarios:
            self.scenarios.setdefault(scenario.key, scenario.original or scenario)

    def take(self, widgets: Sequence[Widget], loose: Contents) -> None:
        """What a notebook made. Its `loose` cards belong to no `Lesson`."""
        self.lessons[loose.name] = loose.cards | self.lessons.get(loose.name, {})
        for widget in widgets:
            if isinstance(widget, Lesson):
                self.lessons.setdefault(widget.name, widget.cards)
            elif isinstance(widget, Classroom):
                self.offer(widget.scenarios)
            elif isinstance(widget, Explorer) and widget.scenario and widget.scenario.challenge:
                self.offer([widget.scenario.definition])


@contextmanager
def opened_course(notebooks: Sequence[Path], lessons: Collection[str]) -> Iterator[Course]:
    """From the lecturer's notebooks, and those built-in `lessons` that they do not replace."""
    course = Course()
    with ExitStack() as running:
        for path in notebooks:
            made, loose = running.enter_context(_run(path))
            if not any(isinstance(widget, Card | Classroom | Explorer) for widget in made):
                raise SlemError(f"{path} has no question, Classroom or challenge to mark against.")
            course.take(made, loose)
        course.offer(catalogue())
        for path in sorted(LESSONS.glob("*.ipynb")):
            if path.stem in lessons and path.stem not in course.lessons:
                course.take(*running.enter_context(_run(path)))
        yield course


@contextmanager
def _run(path: Path) -> Iterator[tuple[list[Widget], Contents]]:
    """Run a notebook in its own folder, and give every widget that it made."""
    cells, folder = _code_cells(path), path.resolve().parent
    made: list[Widget] = []
    namespace = {"__name__": "__main__", "display": _ignore, "get_ipython": _NoMagics}
    print(f"Running {path.name}", flush=True)
    os.environ.setdefault("MPLBACKEND", "agg")  # a plot's window would wait to be closed
    with ExitStack() as clean_up:
        sys.path.append(str(folder))
        clean_up.callback(sys.path.remove, str(folder))
        loose = clean_up.enter_context(closing(begin("")))
        clean_up.callback(_close, made)
        Widget.on_widget_constructed(made.append)
        try:
            with chdir(folder), redirect_stdout(io.StringIO()):
                for number, code in cells.items():
                    _run_cell(code, namespace, f"cell {number} of {path}")
        finally:
            Widget.on_widget_constructed(None)
        yield made, loose


def _code_cells(path: Path) -> dict[int, str]:
    try:
        cells = enumerate(json.loads(path.read_bytes())["cells"], start=1)
        return {n: "".join(cell["source"]) for n, cell in cells if cell["cell_type"] == "code"}
    except (ValueError, KeyError, TypeError) as error:
        raise SlemError(f"{path} is damaged, or is not a notebook.") from error


def _run_cell(code: str, namespace: dict[str, Any], where: str) -> None:
    try:
        exec(compile(TransformerManager().transform_cell(code), where, "exec"), namespace)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise SlemError(f"Nothing was marked, as {where} failed. {cause}") from error


def _close(made: list[Widget]) -> None:
    for widget in made:
        if isinstance(widget, Lesson | Classroom | Explorer | Bench):
            widget.close()


def _ignore(*arguments: Any, **keywords: Any) -> None:
    pass


class _NoMagics:
    """Stands for IPython, so that lines such as `%pip install` and `!ls` are passed over."""

    run_line_magic = run_cell_magic = system = getoutput = _ignore
