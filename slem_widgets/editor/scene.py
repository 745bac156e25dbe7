"""What the editor shows, as plain data for the browser."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import networkx as nx

import slem
from slem.drawing.looks import ArrowLook, arrow_looks
from slem.drawing.picture import Picture
from slem.graph.dag import causal_order, latents
from slem.wording import format_number
from slem_widgets.state import ExplorerState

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


def find_paths(state: ExplorerState) -> Paths:
    if state.treatment is None or state.outcome is None:
        return Paths()
    question = state.dag, state.treatment, state.outcome
    adjusted = state.adjusted
    if adjusted is None:
        adjusted = frozenset(slem.best_adjustment_set(*question) or ())
    verdict = slem.analyse_adjustment(*question, adjusted)
    unadjusted = slem.analyse_adjustment(*question, ())
    parts = {
        "causal": verdict.causal_arrows - verdict.blocked_causal_arrows,
        "biasing": verdict.biasing_arrows,
        "blocked": verdict.blocked_causal_arrows - verdict.biasing_arrows,
        "closed": unadjusted.biasing_arrows - verdict.biasing_arrows - verdict.causal_arrows,
    }
    arrows = {a: [part for part in parts if a in parts[part]] for a in state.dag.edges}
    return Paths(adjusted, arrows, slem.roles(*question))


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
    picture = slem.arrange(routed, {arrow: look.label for arrow, look in looks.items()}, previous)
    paths = find_paths(state) if show_paths else Paths()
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
        "asked": state.treatment is not None and state.outcome is not None,
        "can_undo": state.can_undo,
        "can_redo": state.can_redo,
    }
    return described, picture


def describe_doing(state: ExplorerState) -> dict[str, Any]:
    """The variables under do(), and the change that each of their descendants shows."""
    notes = [
        {"name": name, "kind": "set", "text": _setting(state.variables[name], value)}
        for name, value in state.interventions.items()
    ]
    changes = state.reading.changes if state.reading and state.interventions else {}
    for name, change in changes.items():
        if name in state.variables and name not in state.interventions:
            notes.append({"name": name, **_change(state.variables[name], change)})
    return {"notes": notes, "stale": state.stale}


def describe_problem(state: ExplorerState, with_text: bool) -> dict[str, Any]:
    loop = state.failure.loop if state.error and isinstance(state.failure, slem.CycleError) else ()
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
    roles = [*paths.roles.get(name, asked), *(["unmeasured"] if latent else [])]
    return {
        "name": name,
        "text": "\n".join(box.lines),
        "x": box.x,
        "y": box.y,
        "width": box.width,
        "height": box.height,
        "kind": None if latent or variable is None else variable.kind,
        "roles": roles,
        "classes": [flag for flag, on in flags.items() if on],
    }


def _setting(variable: Any, value: Any) -> str:
    if isinstance(value, slem.Shift):
        return "do(shift)"
    if callable(value) or isinstance(value, dict) or hasattr(value, "rvs"):
        return "do(rule)" if callable(value) and not hasattr(value, "rvs") else "do(random)"
    return f"do({variable.label(value)})"


def _change(variable: Any, change: float | None) -> dict[str, str]:
    if change is None:
        return {"kind": "unknown", "text": "not identified"}
    kind, mark = (
        ("up", "▲ ") if change > 1e-12 else ("down", "▼ ") if change < -1e-12 else ("flat", "")
    )
    if variable.discrete:
        level = variable.label(variable.levels[-1])
        points = f"{100 * change:+.1f}"
        detail = f"the chance of {level} changes by {points} percentage points"
        return {"kind": kind, "text": f"{mark}{points} pp {level}", "detail": detail}
    amount = format_number(change, signed=True)
    return {"kind": kind, "text": mark + amount, "detail": f"the mean changes by {amount}"}
