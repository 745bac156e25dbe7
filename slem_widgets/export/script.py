"""A script that reproduces the explorer's numbers with slem alone."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
from jinja2 import Environment, StrictUndefined

from slem.dag_learner import DAGLearner
from slem.errors import SlemError
from slem.graph.stated_moderators import stated_moderators
from slem.questions.display import Display
from slem_widgets.export.literals import Code, Literals
from slem_widgets.export.source import Source
from slem_widgets.present.charts.moderation import KINDS
from slem_widgets.present.charts.risk import arms_asked
from slem_widgets.present.conditional_effects import moderator_for
from slem_widgets.present.rivals import CHANGES_SHOWN
from slem_widgets.present.what_if import Change, estimable
from slem_widgets.saving.values import OPTION_TYPES, plain
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.errors import unless_refused

_TEMPLATE = Path(__file__).with_name("script.py.jinja").read_text("utf-8")


class _Printed(NamedTuple):
    """A call that gives a table, and the factor that puts it on the screen's scale."""

    title: str
    method: Code
    arguments: dict[str, Any]
    factor: float


def script(analysis: Analysis) -> str:
    document, source = analysis.document, Source.of(analysis)
    frame = source.name_in_notebook()
    heading = (
        f"# Uses `{frame}`, the explorer's frame ({source.rows:,} rows)."
        if frame
        else f"# First load `data`: the same {source.rows:,} rows that the explorer was given."
    )
    facts = {
        "source": source,
        "frame": Code(frame or "data"),
        "options": _options(analysis),
        "horizons": {name: it.horizon for name, it in analysis.variables.items() if it.event},
        "changes": _changes(analysis),
        "what_if": _what_if(analysis),
        "asked": document.asked,
        "estimate": None,
    }
    if document.adjusted is not None:
        facts["asked"] = document.asked | {"adjust": document.adjusted}
    with suppress(SlemError):
        facts |= {"display": analysis.question.display, "tables": list(_tables(analysis))}
        facts |= {"estimate": analysis.effect(), "others": _others(analysis)}
    return f"{heading}\n{_written('whole', document, **facts)}"


def drawing_script(dag: nx.DiGraph) -> str:
    return _written("drawing", dag)


def _written(macro: str, *arguments: Any, **keywords: Any) -> str:
    """The template writes every value as a literal."""
    literals = Literals()
    templates = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=literals.write
    )
    templates.filters.update(keywords=literals.keywords, code=Code)
    templates.globals.update(imports=literals.imports, stated=stated_moderators, titled=_titled)
    body = getattr(templates.from_string(_TEMPLATE).module, macro)(*arguments, **keywords)
    lines = sorted(literals.imports, key=lambda line: (line.startswith("from"), line))
    if names := ", ".join(literals.to_supply.values()):
        lines.insert(0, f"# Also define {names}: Python objects cannot be written out.")
    return "\n".join([*lines, "", body])


def _options(analysis: Analysis) -> dict[str, Any]:
    defaults = inspect.signature(DAGLearner).parameters
    chosen = {
        name: value
        for name, value in analysis.options.items()
        if name in OPTION_TYPES.keys() & defaults
        and (name == "seed" or plain(value) != defaults[name].default)
    }
    units = {name: variable.unit for name, variable in analysis.variables.items() if variable.unit}
    return {**chosen, "var_types": analysis.document.types_in_use or None, "units": units or None}


def _others(analysis: Analysis) -> dict[str, dict[str, Any]]:
    """By label, the arguments in which each estimate beside the answer differs from it."""
    others: dict[str, dict[str, Any]] = {}
    if analysis.connected:
        for sibling in analysis.question.siblings(arms=True, levels=True):
            asked = dict(zip(("control", "treated"), sibling.contrast.values, strict=False))
            if sibling.code is not None:
                asked["level"] = sibling.level
            others[f"{sibling.contrast.words}, on {sibling.subject}"] = asked
        others["By a linear model"] = {"method": "linear"}
    plain: dict[str, Any] = {"adjust": None}
    if analysis.document.instrument:
        plain["instrument"] = None
        others["Without the instrument"] = plain
    return others | {"Unadjusted, an association only": {"method": "unadjusted", **plain}}


def _changes(analysis: Analysis) -> dict[str, tuple[str, Any, float]]:
    """By label, each variable that the interventions change, with its level and factor."""
    changes = {}
    for name, known in analysis.what_if.changes.items():
        if known is not None:
            change = Change.of(analysis.variables[name], analysis.what_if, analysis.document)
            display = Display.of_mean(change.variable)
            changes[_titled(change.subject, display)] = name, change.level, display.factor
    return changes


def _what_if(analysis: Analysis) -> dict[str, Any]:
    """The arguments of `effect` that give the interventions an interval, if they can have one."""
    if not estimable(analysis.document, analysis.what_if):
        return {}
    asked = analysis.what_if_arguments
    return asked | {arm: tuple(asked[arm]) for arm in ("control", "treated")}


def _tables(analysis: Analysis) -> Iterator[_Printed]:
    """The calls behind the plots and tabs, but for those that the explorer is refused too."""
    question, by = analysis.question, analysis.document.moderator
    curve = f"Response curve of {question.subject}"
    calls: list[tuple[str, Display, str, dict[str, Any]]] = [
        (curve, Display.of_mean(question.outcome), "response_curve", {})
    ]
    if question.outcome.event:
        risks = Display.of_mean(question.outcome)
        calls.append(("Risk over time", risks, "risk_curves", arms_asked(analysis)))
    for kind, words in KINDS.items() if by else ():
        more: dict[str, Any] = {"by": by, "kind": kind, "given": analysis.given(but=by)}
        calls.append((f"The effect by {by}, {words}", question.display, "moderation", more))
    if analysis.document.has_mediator:
        calls.append(("Mediation, from models of its own", question.display, "mediation", {}))
        if within := moderator_for(analysis.document):
            calls.append((f"Mediation by {within}", question.display, "mediation", {"by": within}))
    calls.append(("Who benefits", question.display, "heterogeneity", {}))
    calls.append(("Balance before and after weighting", Display(), "balance", {}))
    for title, display, method, more in calls:
        with suppress(SlemError):
            if analysis.table(method, **more).empty:
                continue
            arguments = analysis.arguments(method) | {n: v for n, v in more.items() if v}
            yield _Printed(_titled(title, display), Code(method), arguments, display.factor)
    # Unlike those it is not tried first, since it fits several models that no plot needs.
    if (answer := unless_refused(analysis.effect)) and not answer.biased:
        title = _titled("The single changes to the DAG that matter most", question.display)
        arguments = analysis.arguments("effect") | {"most": CHANGES_SHOWN}
        yield _Printed(title, Code("single_changes"), arguments, question.display.factor)


def _titled(title: str, display: Display) -> str:
    return f"{title} ({display.label})" if display.label else title
