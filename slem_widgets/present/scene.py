"""What the editor draws, as plain data for its JavaScript."""

from collections.abc import Iterable
from typing import Any

import networkx as nx

from slem.drawing.boxes import Arrow
from slem.drawing.looks import LINES, ArrowLook, key_for, room_for
from slem.drawing.picture import Picture, arrange
from slem.errors import CycleError
from slem.graph.dag import causal_order
from slem.graph.roles import roles
from slem_widgets.present.arrow_looks import effect_looks, path_looks
from slem_widgets.present.change_marks import marks_on
from slem_widgets.present.diagram import noted_svg
from slem_widgets.present.what_if import variable_notes
from slem_widgets.state.explorer_state import ExplorerState

MOST_SUGGESTIONS = 6


def scene_svg(state: ExplorerState, show_paths: bool) -> str:
    """What the editor shows, as a picture."""
    parts = _parts(state, show_paths)
    notes = {name: {"kind": "role", "text": part["note"]} for name, part in parts.items()}
    notes |= {note["name"]: note for note in describe_doing(state)["notes"]}
    return noted_svg(state.document, _looks(state, show_paths), notes)


def describe_scene(
    state: ExplorerState, show_paths: bool, previous: Picture | None
) -> tuple[dict[str, Any], Picture]:
    """The scene, and the picture to hand back as `previous` for the next one."""
    dag, numbered = state.dag, _looks(state, show_paths=False)
    suggested = _still_possible(dag, state.suggestions)
    routed = state.document.marked_dag()
    routed.add_edges_from(suggested)
    # Both views keep room for the numbers, so that no arrow moves between them.
    labels = {arrow: look.label for arrow, look in numbered.items()}
    picture = arrange(routed, labels, previous, room=room_for(numbered))
    looks = _looks(state, show_paths) if show_paths else numbered
    lit = {tuple(arrow) for arrow in state.highlight} & dag.edges
    arrows = []
    for arrow, look in looks.items():
        classes, detail = list(look.classes), look.detail
        if state.waiting and state.data is not None and not show_paths:
            classes, detail = [*classes, "stale"], "being refitted"
        if lit:
            classes.append("lit" if arrow in lit else "unlit")
        shown = {"label": look.label, "detail": detail, "width": look.width, "classes": classes}
        arrows.append(_route(picture, arrow) | shown)
    parts, marks = _parts(state, show_paths), marks_on(picture, state.doubts)
    key = key_for(looks.values()) | ({"change": "suggested change"} if marks else {})
    described = {
        "variables": [_variable(state, name, picture, parts[name]) for name in causal_order(dag)],
        "arrows": arrows,
        "pointers": [each._asdict() | {"points": line} for each, line in picture.pointers.items()],
        # The data cannot tell a direction, but arrows already drawn may leave only one.
        "suggestions": [_route(picture, a) | {"directed": nx.has_path(dag, *a)} for a in suggested],
        "marks": marks,
        "key": [
            {"part": part, "words": words, "line": part in (*LINES, "change")}
            for part, words in key.items()
        ],
        "paths": show_paths,
        "asked": bool(state.asked),
        "can_undo": state.can_undo,
        "can_redo": state.can_redo,
    }
    return described, picture


def describe_doing(state: ExplorerState) -> dict[str, Any]:
    """The variables under do(), and the change that each of their descendants shows."""
    notes = {}
    if state.interventions and not state.waiting:
        notes = variable_notes(state.on_screen(), state.reading)
    return {"notes": [{"name": name, **notes[name]} for name in notes]}


def describe_problem(state: ExplorerState, alone: bool) -> dict[str, Any]:
    """`alone` means that no other view shows the error's text."""
    loop = state.failure.loop if state.error and isinstance(state.failure, CycleError) else ()
    return {"text": state.error, "alone": alone, "loop": list(loop)}


def _looks(state: ExplorerState, show_paths: bool) -> dict[Arrow, ArrowLook]:
    if not show_paths:
        return effect_looks(state.document, state.arrows, state.variables)
    if state.asked:
        return path_looks(state.adjustment)
    return dict.fromkeys(state.dag.edges, ArrowLook(parts=("aside",)))


def _parts(state: ExplorerState, show_paths: bool) -> dict[str, dict[str, Any]]:
    """Each variable's roles in the question, its classes, and the note in its box."""
    in_paths = show_paths and bool(state.asked)
    found = roles(*state.adjustment.posed) if in_paths else {}
    parts = {}
    for name, latent in state.dag.nodes(data="latent"):
        asked = [role for role in ("treatment", "outcome") if getattr(state, role) == name]
        asked = ["treatment"] if name in state.document.treatments else asked
        own = ["instrument"] if name in state.document.instruments else found.get(name, asked)
        words = [*own, *(["unmeasured"] if latent else [])]
        note = words[0] if words else ""
        adjusted = in_paths and name in state.adjustment.names
        if adjusted:
            note = f"✓ {note or 'adjusted'}"
        flags = {"latent": latent, "asked": asked, "adjusted": adjusted}
        parts[name] = {"roles": words, "note": note, "classes": [f for f in flags if flags[f]]}
    return parts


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


def _variable(
    state: ExplorerState, name: str, picture: Picture, part: dict[str, Any]
) -> dict[str, Any]:
    box, variable = picture.boxes[name], state.variables.get(name)
    place = {"x": box.x, "y": box.y, "width": box.width, "height": box.height}
    measured = {}
    if variable is not None:
        measured = {"kind": "time" if variable.event else variable.kind, "unit": variable.unit}
    return {"name": name, "text": "\n".join(box.lines), **place, **measured, **part}
