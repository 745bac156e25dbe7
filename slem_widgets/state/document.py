"""What the user has drawn and asked, as one immutable value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import networkx as nx

from slem.data.preparation import checked_units
from slem.data.typing_rules import KINDS
from slem.data.variables import Variable
from slem.drawing.layout import drawn_positions
from slem.errors import SlemError, require_choice
from slem.formats.reading import as_dag
from slem.questions.question import Question
from slem_widgets.state.errors import require
from slem_widgets.state.observable import same

ROLES = ("treatment", "outcome", "moderator")
# The rest of the question, by the keywords of `DAGLearner.effect`, with their defaults.
DETAILS = {"control": None, "treated": None, "level": None, "among": None, "scale": "difference"}
_VALUE_OF = {"control": "treatment", "treated": "treatment", "level": "outcome"}
QUESTION_MARKS = ("exposure", "outcome", "adjusted")


@dataclass(frozen=True, eq=False)
class Document:
    dag: nx.DiGraph = field(default_factory=nx.DiGraph)
    var_types: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    treatment: str | None = None
    outcome: str | None = None
    control: Any = None
    treated: Any = None
    level: Any = None
    among: str | dict[str, Any] | None = None
    scale: str = "difference"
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
        """The arguments of `DAGLearner.effect` that were given. Empty while it lacks a variable."""
        if self.treatment is None or self.outcome is None:
            return {}
        given = {n: v for n in DETAILS if not same(v := getattr(self, n), DETAILS[n])}
        return {"treatment": self.treatment, "outcome": self.outcome, **given}

    @property
    def subgroup(self) -> dict[str, Any]:
        """The level or range of each variable that `among` names."""
        return self.among if isinstance(self.among, dict) else {}

    @property
    def posed(self) -> tuple[nx.DiGraph, str, str]:
        """The DAG, treatment and outcome, as the functions of `slem.graph` take them."""
        if self.treatment is None or self.outcome is None:
            raise SlemError("Choose a treatment and an outcome.")
        return self.dag, self.treatment, self.outcome

    @property
    def has_mediator(self) -> bool:
        dag, treatment, outcome = self.posed
        return bool(nx.descendants(dag, treatment) & nx.ancestors(dag, outcome))

    def question(self, variables: Mapping[str, Variable]) -> Question:
        """Raises SlemError, in words fit for the screen, if there is none or it cannot be put."""
        dag, *_ = self.posed
        return Question.of(dag, variables, **self.asked)

    def check_details(self, before: "Document", variables: Mapping[str, Variable]) -> None:
        """Refuse a newly given detail of the question that does not suit the data."""
        new = [n for n in DETAILS if not same(getattr(self, n), getattr(before, n))]
        if not variables or all(same(getattr(self, name), DETAILS[name]) for name in new):
            return
        for value in (self.control, self.treated):
            if value is not None:
                variables[str(self.treatment)].code(value)
        if self.level is not None:
            variables[str(self.outcome)].outcome_code(self.level)
        # The two values of a continuous treatment are assigned one after the other.
        halfway = (self.control is None) != (self.treated is None)
        if self.asked and not (halfway and not variables[str(self.treatment)].discrete):
            self.question(variables)

    def same_assumptions(self, other: "Document") -> bool:
        """Whether they have the same variables, types and arrows, and so the same numbers."""
        return self.types_in_use == other.types_in_use and (
            self.dag is other.dag
            or (self.dag.edges == other.dag.edges and same(_marks(self.dag), _marks(other.dag)))
        )

    def same_model(self, other: "Document") -> bool:
        """Whether one learner serves both. It carries the units, for its sentences."""
        return self.units == other.units and self.same_assumptions(other)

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
            QUESTION_MARKS, ([self.treatment], [self.outcome], self.adjusted or ()), strict=True
        ):
            nx.set_node_attributes(dag, dict.fromkeys(names, True), mark)
        return dag

    def changed(self, **changes: Any) -> "Document":
        """Apply checked changes, and drop whatever else they leave without a meaning."""
        if "dag" in changes:
            changes["dag"] = _drawable(as_dag(changes["dag"]))
        for name in {"var_types", "interventions"} & set(changes):
            changes[name] = _as_dict(name, changes[name])
        if "units" in changes:
            changes["units"] = checked_units(changes["units"])
        if isinstance(among := changes.get("among"), Mapping):
            changes["among"] = {
                n: tuple(v) if type(v) is list else v for n, v in among.items()
            } or None
        if changes.get("adjusted") is not None:
            changes["adjusted"] = _as_names(changes["adjusted"])
        draft = replace(self, **changes)
        draft = replace(draft, **{**draft._leftovers(self, changes), **changes})
        draft._check()
        return draft

    def redrawn_as(self, earlier: "Document") -> "Document":
        """Take another drawing, keeping today's question but reviving what an edit had dropped."""
        revived = set(earlier.measured) - set(self.measured)
        redrawn = self.changed(dag=earlier.dag, var_types=earlier.var_types, units=earlier.units)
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
        redrawn = redrawn.changed(interventions=interventions, adjusted=adjusted, **roles)
        named = {*roles.values(), *earlier.subgroup}
        if named & revived and redrawn._posed_like(earlier):
            return redrawn.changed(**{name: getattr(earlier, name) for name in DETAILS})
        return redrawn

    def _posed_like(self, other: "Document") -> bool:
        return (self.treatment, self.outcome) == (other.treatment, other.outcome)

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
        # A value means something only for its own variable, read as the same type.
        intact = {n for n in measured if self.var_types.get(n) == before.var_types.get(n)}
        kept["interventions"] = {n: v for n, v in self.interventions.items() if n in intact}
        if self.subgroup:
            usable = intact - (question - {before.treatment, before.outcome})
            kept["among"] = {n: v for n, v in self.subgroup.items() if n in usable} or None
        if kept["treatment"] != before.treatment or kept["treatment"] not in intact:
            kept |= {"control": None, "treated": None, "scale": "difference"}
            kept.setdefault("among", None)  # "the treated" are now other people
        if kept["outcome"] != before.outcome or kept["outcome"] not in intact:
            kept |= {"level": None, "scale": "difference"}
        # An adjustment set answers one question, so a new question starts from the automatic one.
        asked_anew = (kept["treatment"], kept["outcome"]) != (before.treatment, before.outcome)
        automatic = self.adjusted is None or asked_anew
        kept["adjusted"] = None if automatic else (self.adjusted or frozenset()) & measured
        return kept

    def _check(self) -> None:
        asked = [name for role in ROLES if (name := getattr(self, role)) is not None]
        for name in [*asked, *self.interventions, *self.subgroup, *(self.adjusted or ())]:
            require(self.dag, name)
            if self.dag.nodes[name].get("latent"):
                raise SlemError(f"{name!r} is unmeasured. Choose a variable that is in the data.")
        for name in asked:
            if asked.count(name) > 1:
                roles = " and ".join(role for role in ROLES if getattr(self, role) == name)
                raise SlemError(f"{name!r} cannot be both {roles}. Choose different variables.")
        for name in {self.treatment, self.outcome} & (self.adjusted or frozenset()):
            raise SlemError(f"{name!r} is part of the question, so it cannot be adjusted for.")
        for detail, role in _VALUE_OF.items():
            if getattr(self, detail) is not None and getattr(self, role) is None:
                raise SlemError(f"{detail} is a value of the {role}, so choose the {role} first.")
        require_choice("scale", self.scale, ("difference", "ratio"))
        for name, kind in self.var_types.items():
            if kind not in KINDS:
                raise SlemError(f"{kind!r} is no type for {name!r}. Use 'cont', 'bin' or 'cat'.")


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
        for mark in QUESTION_MARKS:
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
