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
    displays, contrasts = [], []
    for source, target, words in effects[["source", "target", "contrast"]].to_numpy():
        display = Display()
        if source in variables and target in variables:
            contrast = Contrast.all_of(variables[source])[0]
            display = Question(contrast, variables[target], None).display
            words = _with_step(words, contrast, display)
        displays.append(display)
        contrasts.append(words)
    return effects.assign(contrast=contrasts, display=displays, total=False)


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
    words = answer.contrast + f", on {answer.measure}" * outcome.discrete
    row = {name: getattr(answer, name) for name in _NUMBERS} | {
        "source": source,
        "target": target,
        "contrast": _with_step(words, answer.question.contrast, answer.display),
        "standardised": answer.estimate * spread if answer.scale == "difference" else float("nan"),
        "note": "",
        "identified": True,
        "poor_overlap": answer.poor_overlap,
        "display": answer.display,
        "total": True,
    }
    return pd.DataFrame([row, *arrows[~own].to_dict("records")], columns=arrows.columns)


def _with_step(words: str, contrast: Contrast, display: Display) -> str:
    """The engine's slopes are per unit, and those on screen per readable step."""
    if contrast.codes:
        return words
    return words.replace(contrast.words, f"average slope {display.per}", 1)
