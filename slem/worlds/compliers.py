"""The true effect among those whose treatment an instrument changes."""

from collections.abc import Mapping

import networkx as nx
import numpy as np

from slem.errors import SlemError
from slem.graph.alternatives import instrument_covariates
from slem.graph.paths import back_door_graph
from slem.graph.separation import reach
from slem.graph.verdict import require_instruments
from slem.questions.question import Question
from slem.wording import in_words
from slem.worlds.equations import Columns
from slem.worlds.individuals import Individuals, Override, to


def complier_effect(
    people: Individuals, dag: nx.DiGraph, question: Question, given: Mapping[str, Override]
) -> float:
    """Two-stage least squares on the changes that other instruments bring to each individual."""
    low, high = _with_other_instruments(people, dag, question, given)
    inside, treatment, codes = people.inside(question), question.treatment, question.contrast.codes
    moved = np.hstack(
        [
            variable.encode(high[variable.name]) - variable.encode(low[variable.name])
            for variable in map(people.variable, question.instrument)
        ]
    )[inside]
    dose = (high[treatment.name] - low[treatment.name])[inside]
    if not dose.any():
        raise SlemError(f"{in_words(question.instrument)} changes nobody's {treatment.name}.")
    gain = people.outcomes(question, high) - people.outcomes(question, low)
    expected = moved @ np.linalg.lstsq(moved, dose, rcond=None)[0]
    return float(expected @ gain / (expected @ dose) * (codes[1] - codes[0] if codes else 1))


def _with_other_instruments(
    people: Individuals, dag: nx.DiGraph, question: Question, given: Mapping[str, Override]
) -> tuple[Columns, Columns]:
    """Two worlds with the same covariates: at each of two levels, or else by two draws of luck."""
    (treatment, outcome), names = question.names, question.instrument
    covariates = instrument_covariates(dag, treatment, outcome, names, question.among.names)
    require_instruments(dag, treatment, outcome, names, covariates, question.among.names)
    natural = people.rerun(given)
    held = {**given, **{name: to(natural[name]) for name in covariates}}
    two_levels = [len(people.variable(name).levels) for name in (treatment, *names)] == [2, 2]
    if two_levels and nx.has_path(dag, names[0], treatment):
        arms = ({names[0]: to(np.full(people.rows, code))} for code in (0.0, 1.0))
        low, high = (people.rerun(held | arm) for arm in arms)
        return low, high
    back_door = back_door_graph(dag, treatment, outcome)
    behind = reach(names, dag.predecessors, held) - reach([outcome], back_door.predecessors, held)
    return natural, people.rerun(held | people.with_other_luck(behind))
