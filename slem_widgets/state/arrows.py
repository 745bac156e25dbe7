"""The number on each arrow, on the scale on which it is shown."""

from collections.abc import Mapping

import networkx as nx
import pandas as pd

from slem.data.variables import Variable
from slem.inference.estimate import Estimate
from slem.questions.contrast import Contrast
from slem.questions.display import Display
from slem.questions.question import Question

_NUMBERS = ("estimate", "se", "ci_low", "ci_high")


def with_displays(effects: pd.DataFrame, variables: Mapping[str, Variable]) -> pd.DataFrame:
    """`learner.path_effects()` with each row's `display`, and `total` for `with_answer` to set."""

    def display(source: str, target: str) -> Display:
        if source not in variables or target not in variables:
            return Display()
        return Question(Contrast.all_of(variables[source])[0], variables[target], None).display

    displays = list(map(display, effects["source"], effects["target"]))
    return effects.assign(display=displays, total=False)


def with_answer(arrows: pd.DataFrame, dag: nx.DiGraph, answer: Estimate) -> pd.DataFrame:
    """An arrow that is the only causal path carries the total effect, so it shows the answer."""
    source, target = answer.question.names
    own = (arrows["source"] == source) & (arrows["target"] == target)
    if not own.any() or nx.descendants(dag, source) & nx.ancestors(dag, target):
        return arrows
    cause, outcome = answer.question.treatment, answer.question.outcome
    spread = (1 if answer.question.contrast.codes else cause.sd) / (
        1 if outcome.discrete else outcome.sd
    )
    row = {name: getattr(answer, name) for name in _NUMBERS} | {
        "source": source,
        "target": target,
        "contrast": answer.contrast + f", on {answer.measure}" * outcome.discrete,
        "standardised": answer.estimate * spread if answer.scale == "difference" else float("nan"),
        "note": "",
        "identified": True,
        "poor_overlap": answer.poor_overlap,
        "display": answer.display,
        "total": True,
    }
    return pd.DataFrame([row, *arrows[~own].to_dict("records")], columns=arrows.columns)
