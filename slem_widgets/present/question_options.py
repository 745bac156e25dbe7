"""What each list of the question bar offers. One that does not apply offers nothing."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import networkx as nx

from slem.data.variables import Variable
from slem.errors import SlemError
from slem.graph.moderated_paths import moderators_of
from slem.questions.display import per_step
from slem.questions.question import Question
from slem_widgets.present.assumptions import instruments_worth_naming
from slem_widgets.present.wording import listed
from slem_widgets.state.document import ROLES, Document
from slem_widgets.state.errors import unless_refused
from slem_widgets.state.explorer_state import ExplorerState

_PROMPTS = {"treatment": "a treatment…", "outcome": "an outcome…", "moderator": "nothing"}


class Options(NamedTuple):
    """(label, value) pairs, and the value that stands chosen."""

    pairs: tuple[tuple[str, Any], ...]
    chosen: Any


def offer_roles(state: ExplorerState) -> dict[str, Options]:
    """Moderators that the drawing states come first, and columns that will be refused last."""
    document, unusable = state.document, state.unusable
    ordered = sorted(state.columns, key=lambda name: name in unusable)
    offers = {}
    for role in ROLES:
        taken = (document.treatment, document.outcome) if role == "moderator" else ()
        first = moderators_of(*document.posed) if role == "moderator" and document.asked else []
        names = [
            (n + " (unusable as it is)" * (n in unusable), n)
            for n in dict.fromkeys([*first, *ordered])
            if n not in taken
        ]
        offers[role] = Options(((_PROMPTS[role], None), *names), getattr(document, role))
    return offers


def offer_details(state: ExplorerState) -> dict[str, Options]:
    """By the name of each detail. "between" says if a continuous treatment has two values."""
    document, variables = state.document, state.variables
    if not document.asked or not variables:
        return {}
    treatment, outcome = (variables[name] for name in document.posed[1:])
    if treatment.constant or treatment.event:
        return {}
    between = document.control is not None or document.treated is not None
    offers = {"among": _offer_subgroups(document, variables)}
    if treatment.discrete:
        for arm in ("control", "treated"):
            offers[arm] = Options(_levels(treatment), state.arms.get(arm))
    else:
        offers["between"] = Options(((per_step(treatment), False), ("set to", True)), between)
    if outcome.discrete and not outcome.event:
        offers["level"] = Options(_levels(outcome), _counted_level(document, outcome))
    plain = unless_refused(lambda: replace(document, scale="difference").question(variables))
    if plain and (document.scale != "difference" or _invites_ratio(plain)):
        named = ((_scale_name(replace(plain, scale=scale)), scale) for scale in plain.scales)
        offers["scale"] = Options(tuple(named), document.scale)
    return offers


def offer_instruments(document: Document, variables: Mapping[str, Variable]) -> Options:
    """Those of the DAG, and the chosen one even if an edit has spoilt it."""
    names: list[Any] = []
    if document.asked and variables and len(variables[document.posed[1]].levels) <= 2:
        names = [name for name, _ in instruments_worth_naming(*document.posed, document.subgroup)]
    pairs = [(name, name) for name in names]
    if document.instrument and document.instrument not in names:
        pairs.append((listed([*document.instruments]), document.instrument))
    return Options((("none", None), *pairs) if pairs else (), document.instrument)


def usual_values(variable: Variable) -> tuple[float, float]:
    """Round values a standard deviation below and above the mean, within the data."""
    digits = -math.floor(math.log10(variable.sd / 2))
    digits = min(digits, 0) if variable.integer else digits
    low = max(round(variable.mean - variable.sd, digits), variable.low)
    high = min(round(variable.mean + variable.sd, digits), variable.high)
    return (low, high) if low < high else (variable.low, variable.high)


def chosen_range(document: Document) -> tuple[str, Any, Any] | None:
    """The variable and the two ends, if the subgroup is one range."""
    match list(document.subgroup.items()):
        case [(name, (low, high))]:
            return name, low, high
    return None


def _invites_ratio(question: Question) -> bool:
    """A chance, a count, or an amount that piles up near zero, as costs do."""
    outcome = question.outcome
    suits = outcome.discrete or outcome.integer or outcome.mean < 2 * outcome.sd
    return suits and len(question.scales) > 1


def _scale_name(question: Question) -> str:
    name = question.display.ratio or "difference"
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def _offer_subgroups(document: Document, variables: Mapping[str, Variable]) -> Options:
    dag, treatment, outcome = document.posed
    options: list[tuple[str, Any]] = [("everyone", None)]
    if variables[treatment].discrete and not document.instrument:
        options += [("the treated", "treated"), ("the untreated", "untreated")]
    ranged = chosen_range(document)
    earlier = (
        set(variables)
        - {treatment, outcome, *document.instruments}
        - nx.descendants(dag, treatment)
    )
    for name in sorted(earlier, key=str.casefold):
        if (variable := variables[name]).constant or variable.event:
            continue
        if variable.discrete:
            options += [(f"{name} = {text}", {name: level}) for text, level in _levels(variable)]
        else:
            ends = ranged[1:] if ranged and ranged[0] == name else usual_values(variable)
            options.append((f"{name} from", {name: ends}))
    if document.among not in [value for _, value in options]:  # it was set from Python
        parts = (f"{name} = {_span(value)}" for name, value in document.subgroup.items())
        options.append((" and ".join(parts) or str(document.among), document.among))
    return Options(tuple(options), document.among)


def _counted_level(document: Document, outcome: Variable) -> Any:
    try:
        return outcome.levels[outcome.outcome_code(document.level) or 0]
    except SlemError:  # new rows lack the level that was chosen, as the headline says
        return None


def _span(value: Any) -> str:
    return " to ".join(map(str, value if isinstance(value, tuple) else [value]))


def _levels(variable: Variable) -> tuple[tuple[str, Any], ...]:
    return tuple((str(level), level) for level in variable.levels)
