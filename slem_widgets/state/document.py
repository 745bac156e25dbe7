"""What the user has drawn and asked, as immutable values, and the history of the drawing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import networkx as nx

from slem.data.variables import Variable
from slem.drawing.layout import drawn_positions
from slem.errors import SlemError, suggestion
from slem.formats.reading import as_dag
from slem.graph.dag import latents
from slem.questions.question import Question
from slem_widgets.state.observable import same

ROLES = ("treatment", "outcome", "moderator")
ASKED = ("treatment", "outcome")  # the fields that are arguments of `Question.of`
KINDS = ("cont", "bin", "cat")
UNDO_STEPS = 200
_QUESTION_MARKS = ("exposure", "outcome", "adjusted")


@dataclass(frozen=True, eq=False)
class Document:
    dag: nx.DiGraph = field(default_factory=nx.DiGraph)
    var_types: dict[str, str] = field(default_factory=dict)
    treatment: str | None = None
    outcome: str | None = None
    moderator: str | None = None
    interventions: dict[str, Any] = field(default_factory=dict)
    adjusted: frozenset[str] | None = None  # None lets the DAG choose

    def values(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self)}

    @property
    def measured(self) -> list[str]:
        return [name for name, latent in self.dag.nodes(data="latent") if not latent]

    @property
    def types_in_use(self) -> dict[str, str]:
        return {name: self.var_types[name] for name in self.measured if name in self.var_types}

    @property
    def asked(self) -> dict[str, Any]:
        """The question as it was put. Empty while it lacks a treatment or an outcome."""
        if self.treatment is None or self.outcome is None:
            return {}
        return {name: getattr(self, name) for name in ASKED}

    @property
    def posed(self) -> tuple[nx.DiGraph, str, str]:
        """The DAG, treatment and outcome, as the functions of `slem.graph` take them."""
        if self.treatment is None or self.outcome is None:
            raise SlemError("Choose a treatment and an outcome.")
        return self.dag, self.treatment, self.outcome

    def question(self, variables: Mapping[str, Variable], **levels: Any) -> Question:
        """Raises SlemError, in words fit for the screen, if there is none or it cannot be put."""
        dag, *_ = self.posed
        return Question.of(dag, variables, **self.asked | levels)

    def same_model(self, other: "Document") -> bool:
        """Whether one fit serves both: they differ at most in where the variables are drawn."""
        return self.types_in_use == other.types_in_use and (
            self.dag is other.dag
            or (self.dag.edges == other.dag.edges and same(_marks(self.dag), _marks(other.dag)))
        )

    def same_drawing(self, other: "Document") -> bool:
        return self.same_model(other) and (
            self.dag is other.dag
            or dict(self.dag.nodes(data="pos")) == dict(other.dag.nodes(data="pos"))
        )

    def same_question(self, other: "Document") -> bool:
        return self.asked == other.asked and self.adjusted == other.adjusted

    def marked_dag(self) -> nx.DiGraph:
        """A copy of the DAG with the question as node attributes, for the exporters."""
        dag = nx.DiGraph(self.dag)
        for mark, names in zip(
            _QUESTION_MARKS, ([self.treatment], [self.outcome], self.adjusted or ()), strict=True
        ):
            nx.set_node_attributes(dag, dict.fromkeys(names, True), mark)
        return dag

    def changed(self, **changes: Any) -> "Document":
        """Apply checked changes, and drop whatever else they leave without a meaning."""
        if "dag" in changes:
            changes["dag"] = _drawable(as_dag(changes["dag"]))
        for name in {"var_types", "interventions"} & set(changes):
            changes[name] = _as_dict(name, changes[name])
        if changes.get("adjusted") is not None:
            changes["adjusted"] = _as_names(changes["adjusted"])
        draft = replace(self, **changes)
        draft = replace(draft, **{**draft._leftovers(self, changes), **changes})
        draft._check()
        return draft

    def redrawn_as(self, earlier: "Document") -> "Document":
        """Take another drawing, keeping today's question but reviving what an edit had dropped."""
        revived = set(earlier.measured) - set(self.measured)
        redrawn = self.changed(dag=earlier.dag, var_types=earlier.var_types)
        taken = {getattr(redrawn, role) for role in ROLES}
        roles = {
            role: getattr(earlier, role)
            for role in ROLES
            if getattr(redrawn, role) is None and getattr(earlier, role) in revived - taken
        }
        held = {name: value for name, value in earlier.interventions.items() if name in revived}
        adjusted = redrawn.adjusted
        if adjusted is not None:
            adjusted |= (earlier.adjusted or frozenset()) & revived - set(roles.values())
        interventions = {**redrawn.interventions, **held}
        return redrawn.changed(interventions=interventions, adjusted=adjusted, **roles)

    def _leftovers(self, before: "Document", changes: Mapping[str, Any]) -> dict[str, Any]:
        measured = set(self.measured)
        kept: dict[str, Any] = {
            role: name
            if isinstance(name := getattr(self, role), str) and name in measured
            else None
            for role in ROLES
        }
        question = {kept["treatment"], kept["outcome"]}
        if kept["moderator"] in question:
            kept["moderator"] = None
        kept["interventions"] = {
            name: value
            for name, value in self.interventions.items()
            if name in measured and self.var_types.get(name) == before.var_types.get(name)
        }
        # An adjustment set answers one question, so a new question starts from the automatic one.
        asked_anew = (kept["treatment"], kept["outcome"]) != (before.treatment, before.outcome)
        automatic = self.adjusted is None or asked_anew
        kept["adjusted"] = None if automatic else (self.adjusted or frozenset()) & measured
        return kept

    def _check(self) -> None:
        asked = [name for role in ROLES if (name := getattr(self, role)) is not None]
        for name in [*asked, *self.interventions, *(self.adjusted or ())]:
            require(self.dag, name)
            if self.dag.nodes[name].get("latent"):
                raise SlemError(f"{name!r} is unmeasured. Choose a variable that is in the data.")
        for name in asked:
            if asked.count(name) > 1:
                roles = " and ".join(role for role in ROLES if getattr(self, role) == name)
                raise SlemError(f"{name!r} cannot be both {roles}. Choose different variables.")
        for name in {self.treatment, self.outcome} & (self.adjusted or frozenset()):
            raise SlemError(f"{name!r} is part of the question, so it cannot be adjusted for.")
        for name, kind in self.var_types.items():
            if kind not in KINDS:
                raise SlemError(f"{kind!r} is no type for {name!r}. Use 'cont', 'bin' or 'cat'.")


@dataclass(frozen=True)
class History:
    past: tuple[Document, ...] = ()
    future: tuple[Document, ...] = ()

    def after_edit(self, left: Document) -> "History":
        return History((*self.past, left)[-UNDO_STEPS:])

    def after_undo(self, left: Document) -> "History":
        return History(self.past[:-1], (*self.future, left))

    def after_redo(self, left: Document) -> "History":
        return History((*self.past, left), self.future[:-1])


def marked_question(dag: nx.DiGraph) -> dict[str, Any]:
    """The question that DAGitty text carries as node attributes."""
    exposures, outcomes, adjusted = (
        [name for name, on in dag.nodes(data=mark) if on and name not in latents(dag)]
        for mark in _QUESTION_MARKS
    )
    return {
        "treatment": next(iter(exposures), None),
        "outcome": next(iter(outcomes), None),
        "adjusted": frozenset(adjusted) or None,
    }


def require(names: Iterable[Any], name: object, where: str = "a variable of the DAG") -> None:
    known = [str(option) for option in names]
    if isinstance(name, str) and name in known:
        return
    way_out = suggestion(name, known) if known else "Add it first."
    raise SlemError(f"{name!r} is not {where}. {way_out}")


def _marks(dag: nx.DiGraph) -> dict[str, dict[str, Any]]:
    """All that is said of each variable but its place, so that no mark can be overlooked."""
    return {
        name: {
            mark: value
            for mark, value in marks.items()
            if mark != "pos" and value is not None and value is not False
        }
        for name, marks in dag.nodes(data=True)
    }


def _drawable(dag: nx.DiGraph) -> nx.DiGraph:
    """Freeze a checked copy, with a position for every node and the question's marks removed."""
    placed = drawn_positions(dag)
    for name, attributes in dag.nodes(data=True):
        attributes["pos"] = (float(placed[name][0]), float(placed[name][1]))
        for mark in _QUESTION_MARKS:
            attributes.pop(mark, None)
    return nx.freeze(dag)


def _as_dict(trait: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise SlemError(f"{trait} must be a dict keyed by variable, not {type(value).__name__}.")
    return dict(value)


def _as_names(value: Any) -> frozenset[str]:
    names = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if not all(isinstance(name, str) for name in names):
        raise SlemError(f"adjusted must be variable names, or None for automatic, not {value!r}.")
    return frozenset(names)
