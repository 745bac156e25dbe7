"""For each notebook: the numbers that its text claims, and a way through each of its tasks.

They are in lessons/<the notebook's name>.py, and run in its kernel after its last cell. A claim is
(words in the notebook, an expression, its lowest and highest value for which the words are fair).
A task is listed by its judge, with steps that are each wrong in a different way until the last.
"""

from pathlib import Path
from runpy import run_path

TOOLS = """
def question(view):
    return view.state.treatment, view.state.outcome

def answer(view, **options):
    return view.state.learner.effect(*question(view), **options).estimate

def split(view, column="estimate"):
    return view.state.learner.mediation(*question(view))[column]

def effect_at(view, value):
    curve = view.state.learner.moderation(
        *question(view), view.state.moderator, values=[value]
    )
    return curve["estimate"].item()

def moved(view, name, start, end):
    state = view.state
    runs = [state.learner.simulate(state.data, {name: value}) for value in (start, end)]
    return runs[1].mean(state.outcome) - runs[0].mean(state.outcome)
"""


def expected_of(notebook):
    """Its claims, its tasks, and the functions that they use."""
    found = run_path(str(Path(__file__).with_name("lessons") / f"{notebook.stem}.py"))
    return found["CLAIMS"], found.get("TASKS", {}), TOOLS + found.get("TOOLS", "")
