"""The graph as plain data for the editor, and as a picture for the report and the saved file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import networkx as nx
from markupsafe import Markup

from slem.drawing.looks import ArrowLook, arrow_looks
from slem.drawing.picture import Picture, arrange
from slem.drawing.svg import to_svg
from slem.errors import CycleError
from slem.graph.dag import causal_order, latents
from slem.graph.roles import roles
from slem.graph.verdict import analyse_adjustment
from slem_widgets.present.what_if import describe_change, describe_setting
from slem_widgets.present.wording import refusal_note
from slem_widgets.state.adjustment import Adjustment
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.explorer_state import ExplorerState

Arrow = tuple[str, str]

MOST_SUGGESTIONS = 6
_PATH_WORDS = {
    "causal": "on a causal path",
    "blocked": "on a causal path that the adjustment blocks",
    "biasing": "on an open biasing path",
    "closed": "on a biasing path that the adjustment closes",
}


@dataclass(frozen=True)
class Paths:
    """The question's paths: each arrow's part in them, and each variable's roles."""

    adjusted: frozenset[str] = frozenset()
    arrows: dict[Arrow, list[str]] = field(default_factory=dict)
    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)


def dag_svg(analysis: Analysis) -> Markup:
    return Markup(to_svg(analysis.document.marked_dag(), effects=analysis.snapshot.path_effects))


def find_paths(adjustment: Adjustment) -> Paths:
    verdict = analyse_adjustment(*adjustment)
    unadjusted = analyse_adjustment(*adjustment.posed, ())
    parts = {
        "causal": verdict.causal_arrows - verdict.blocked_causal_arrows,
        "biasing": verdict.biasing_arrows,
        "blocked": verdict.blocked_causal_arrows - verdict.biasing_arrows,
        "closed": unadjusted.biasing_arrows - verdict.biasing_arrows - verdict.causal_arrows,
    }
    arrows = {a: [part for part in parts if a in parts[part]] for a in adjustment.dag.edges}
    return Paths(adjustment.names, arrows, roles(*adjustment.posed))


def describe_scene(
    state: ExplorerState, show_paths: bool, previous: Picture | None
) -> tuple[dict[str, Any], Picture]:
    """The scene, and the picture to hand back as `previous` for the next one."""
    dag = state.dag
    looks = {} if state.snapshot is None else arrow_looks(state.snapshot.path_effects)
    hidden = latents(dag)
    for arrow in dag.edges:
        if hidden.intersection(arrow):  # its dashed box already says why there is no number
            looks[arrow] = ArrowLook(detail="unmeasured, so it has no number", identified=False)
    suggested = _still_possible(dag, state.suggestions)
    routed = state.document.marked_dag()
    routed.add_edges_from(suggested)
    picture = arrange(routed, {arrow: look.label for arrow, look in looks.items()}, previous)
    paths = find_paths(state.adjustment) if show_paths and state.asked else Paths()
    lit = {tuple(arrow) for arrow in state.highlight}
    arrows = []
    for arrow in dag.edges:
        look = looks.get(arrow, ArrowLook())
        if show_paths:
            classes = paths.arrows.get(arrow) or ["aside"]
            label, width = "", 3 if {"causal", "biasing"} & set(classes) else 1.4
            detail = " and ".join(_PATH_WORDS[part] for part in classes if part != "aside")
        else:
            classes = [look.sign if look.identified else "unidentified"]
            label, width, detail = look.label, look.width, look.detail
            if state.stale:
                classes, detail = [*classes, "stale"], "being refitted"
        if lit & dag.edges:
            classes = [*classes, "lit" if arrow in lit else "unlit"]
        shown = {"label": label, "detail": detail, "width": width, "classes": classes}
        arrows.append(_route(picture, arrow) | shown)
    described = {
        "variables": [_variable(state, name, picture, paths) for name in causal_order(dag)],
        "arrows": arrows,
        "suggestions": [_route(picture, arrow) for arrow in suggested],
        "paths": show_paths,
        "asked": bool(state.asked),
        "can_undo": state.can_undo,
        "can_redo": state.can_redo,
    }
    return described, picture


def describe_doing(state: ExplorerState) -> dict[str, Any]:
    """The variables under do(), and the change that each of their descendants shows."""
    notes = []
    for name, setting in state.settings.items():
        inside, _ = describe_setting(state.variables[name], setting)
        notes.append({"name": name, "kind": "set", "text": f"do({inside})"})
    changes = state.reading.changes if state.reading and state.interventions else {}
    for name, change in changes.items():
        if name in state.variables and name not in state.interventions:
            notes.append({"name": name, **describe_change(state.variables[name], change)})
            if change is None and not state.stale:
                notes[-1]["detail"] = refusal_note(
                    state.dag, state.reading.simulation.refused[name]
                )
    return {"notes": notes, "stale": state.stale}


def describe_problem(state: ExplorerState, with_text: bool) -> dict[str, Any]:
    loop = state.failure.loop if state.error and isinstance(state.failure, CycleError) else ()
    return {"text": state.error if with_text else "", "loop": list(loop)}


def _still_possible(dag: nx.DiGraph, suggestions: Iterable[Arrow]) -> list[Arrow]:
    fresh = [
        (a, b)
        for a, b in suggestions
        if a in dag and b in dag and not dag.has_edge(a, b) and not dag.has_edge(b, a)
    ]
    return list(dict.fromkeys(fresh))[:MOST_SUGGESTIONS]


def _route(picture: Picture, arrow: Arrow) -> dict[str, Any]:
    route = picture.routes[arrow]
    spot = route.label and [route.label.x, route.label.y]
    return {"source": arrow[0], "target": arrow[1], "points": route.points, "spot": spot}


def _variable(state: ExplorerState, name: str, picture: Picture, paths: Paths) -> dict[str, Any]:
    box, variable = picture.boxes[name], state.variables.get(name)
    asked = [role for role in ("treatment", "outcome") if getattr(state, role) == name]
    latent = bool(state.dag.nodes[name].get("latent"))
    flags = {"latent": latent, "asked": bool(asked), "adjusted": name in paths.adjusted}
    words = [*paths.roles.get(name, asked), *(["unmeasured"] if latent else [])]
    return {
        "name": name,
        "text": "\n".join(box.lines),
        "x": box.x,
        "y": box.y,
        "width": box.width,
        "height": box.height,
        "kind": None if latent or variable is None else variable.kind,
        "roles": words,
        "classes": [flag for flag, on in flags.items() if on],
    }
