"""The number on each arrow, on the scale on which it is shown."""

from collections.abc import Mapping
from itertools import product
from math import nan
from typing import Any

import networkx as nx
import pandas as pd

from slem.data.variables import Variable
from slem.inference.estimate import Estimate
from slem.questions.contrast import Contrast
from slem.questions.display import Display
from slem.questions.question import Question

_NUMBERS = ("estimate", "se", "ci_low", "ci_high")


def with_displays(effects: pd.DataFrame, variables: Mapping[str, Variable]) -> pd.DataFrame:
    """`learner.path_effects()` with the `question` that each row answers, and its `display`."""
    blank = {"question": None, "display": Display(), "asked": False, "total": False}
    rows = []
    for row in effects.to_dict("records"):
        cause, child = variables.get(row["source"]), variables.get(row["target"])
        question = cause and child and _questions(cause, child).get(row["contrast"])
        rows.append(row | blank | (_shown(question) if question else {}))
    return pd.DataFrame(rows, columns=[*effects, *blank])


def with_answer(arrows: pd.DataFrame, dag: nx.DiGraph, answer: Estimate) -> pd.DataFrame:
    """Mark the rows that are about the arms and the level `asked` about.

    An arrow that is the only causal path carries the `total` effect, so it shows the answer.
    """
    asked = answer.question
    source, target = asked.names
    arrows = arrows.assign(asked=[bool(q) and _agrees(q, asked) for q in arrows["question"]])
    own = (arrows["source"] == source) & (arrows["target"] == target)
    if not own.any() or nx.descendants(dag, source) & nx.ancestors(dag, target):
        return arrows
    size = answer.estimate * (1 if asked.contrast.codes else asked.treatment.sd)
    spread = 1 if asked.outcome.discrete else asked.outcome.sd
    row = {
        **arrows[own].iloc[0].to_dict(),
        **_shown(asked),
        **{name: getattr(answer, name) for name in _NUMBERS},
        "standardised": size / spread if spread and answer.scale == "difference" else nan,
        "note": "",
        "identified": True,
        "poor_overlap": answer.poor_overlap,
        "asked": True,
        "total": True,
    }
    return pd.DataFrame([row, *arrows[~own].to_dict("records")])


def _questions(cause: Variable, child: Variable) -> dict[str, Question]:
    pairs = product(Contrast.all_of(cause), range(len(child.levels)) or [None])
    questions = (Question(contrast, child, code) for contrast, code in pairs)
    return {question.words: question for question in questions}


def _shown(question: Question) -> dict[str, Any]:
    """The engine's slopes are per unit, and those on screen per readable step."""
    display, whom = question.display, question.among.words
    words = f"average slope {display.per}" if display.per else question.contrast.words
    words += f", among {whom}" * bool(whom) + f", on {question.measure}" * question.outcome.discrete
    return {"question": question, "display": display, "contrast": words}


def _agrees(own: Question, asked: Question) -> bool:
    from_treatment, to_outcome = own.treatment == asked.treatment, own.outcome == asked.outcome
    return (
        (from_treatment or to_outcome)
        and (not from_treatment or own.contrast == asked.contrast)
        and (not to_outcome or own.code == asked.code)
    )
