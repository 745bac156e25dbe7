"""The number on each arrow, on the scale on which it is shown."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from math import nan
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from slem.data.table import Table
from slem.data.variables import Variable
from slem.inference.estimate import Estimate
from slem.questions.contrast import Contrast
from slem.questions.display import Display
from slem.questions.question import Question

_NUMBERS = ("estimate", "se", "ci_low", "ci_high")
_SIZES = ("estimate", "standardised")
_FIRST_ARM = dict.fromkeys(_SIZES, 0.0) | {"note": "", "identified": True, "poor_overlap": False}

Row = dict[str, Any]


def with_displays(effects: pd.DataFrame, variables: Mapping[str, Variable]) -> pd.DataFrame:
    """`learner.path_effects()` with the `question` that each row answers, and its `display`."""
    blank = {"question": None, "display": Display(), "asked": False, "total": False}
    rows = []
    for row in effects.to_dict("records"):
        cause, child = variables.get(row["source"]), variables.get(row["target"])
        question = cause and child and _questions(cause, child).get(row["contrast"])
        rows.append(row | blank | (_shown(question) if question else {}))
    return pd.DataFrame(rows, columns=[*effects, *blank])


def as_asked(arrows: pd.DataFrame, asked: Question) -> pd.DataFrame:
    """Put the arrows in terms of the question's arms and level, and mark those rows as `asked`."""
    rows = [_for_level(row, asked) for row in arrows.to_dict("records")]
    arrows = pd.DataFrame([*_between_arms(rows, asked), *rows], columns=arrows.columns)
    arrows["asked"] = [bool(own) and _agrees(own, asked) for own in arrows["question"]]
    return arrows


def with_answer(arrows: pd.DataFrame, answer: Estimate) -> pd.DataFrame:
    """For a question with no mediator, whose one arrow carries the `total` effect."""
    asked = answer.question
    source, target = asked.names
    own = (arrows["source"] == source) & (arrows["target"] == target)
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


def arrow_strengths(dag: nx.DiGraph, rows: Table) -> dict[tuple[str, str], float]:
    """The largest of each arrow's standardised coefficients. Gaps count as the mean."""
    columns = {name: _centred(variable, rows) for name, variable in rows.variables.items()}
    root, strengths = np.sqrt(rows.weights)[:, None], {}
    for child, y in columns.items():
        if parents := [name for name in dag.pred[child] if name in columns]:
            blocks = [columns[name][:, -max(columns[name].shape[1] - 1, 1) :] for name in parents]
            sizes = abs(np.linalg.lstsq(root * np.hstack(blocks), root * y, rcond=None)[0])
            ends = np.cumsum([block.shape[1] for block in blocks])
            for name, own in zip(parents, np.split(sizes, ends[:-1]), strict=True):
                strengths[name, child] = float(own.max())
    return strengths


def _centred(variable: Variable, rows: Table) -> np.ndarray:
    values = rows.column(variable.name)
    known = ~np.isnan(values) & ~rows.stray(variable.name)
    encoded = variable.encode(values) / (1 if variable.discrete else variable.sd or 1)
    mean = encoded[known].sum(axis=0) / max(known.sum(), 1)
    return np.where(known[:, None], encoded - mean, 0)


def _for_level(row: Row, asked: Question) -> Row:
    """Of two levels, the chance of one rises by as much as the other's falls."""
    own = row["question"]
    if not own or own.outcome != asked.outcome or len(own.outcome.levels) != 2:
        return row
    if own.code == asked.code:
        return row
    turned = {name: -row[name] for name in _SIZES}
    turned |= {"ci_low": -row["ci_high"], "ci_high": -row["ci_low"]}
    return row | _shown(replace(own, code=asked.code)) | turned


def _between_arms(rows: list[Row], asked: Question) -> Iterator[Row]:
    """The engine compares each arm with the first. Any other pair is a difference of two rows."""
    control, treated = asked.contrast.codes or (0, 0)
    if not asked.treatment.discrete or not control:
        return
    by_arm: dict[Question, dict[float, Row]] = {}
    for row in rows:
        if (own := row["question"]) and own.treatment == asked.treatment:
            wanted = replace(own, contrast=asked.contrast)
            by_arm.setdefault(wanted, {0: _FIRST_ARM})[own.contrast.codes[1]] = row
    for wanted, arms in by_arm.items():
        yield _difference(arms[treated], arms[control]) | _shown(wanted)


def _difference(treated: Row, control: Row) -> Row:
    """It has no interval, and the doubts of both rows."""
    sizes = {name: treated[name] - control[name] for name in _SIZES}
    notes = dict.fromkeys(row["note"] for row in (control, treated) if row["note"])
    doubts = {
        "note": " ".join(notes),
        "identified": control["identified"] and treated["identified"],
        "poor_overlap": control["poor_overlap"] or treated["poor_overlap"],
    }
    return control | dict.fromkeys(_NUMBERS, nan) | sizes | doubts


def _questions(cause: Variable, child: Variable) -> dict[str, Question]:
    pairs = product(Contrast.all_of(cause), range(len(child.levels)) or [None])
    questions = (Question(contrast, child, code) for contrast, code in pairs)
    return {question.words: question for question in questions}


def _shown(question: Question) -> Row:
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
