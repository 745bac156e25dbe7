"""What the user has drawn and asked, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from typing import Any

import networkx as nx

from slem.data.censored_time import CensoredTime
from slem.data.typing_rules import KINDS
from slem.data.variables import Variable
from slem.errors import SlemError, require_choice
from slem.graph.adjustment import best_adjustment_set
from slem.graph.alternatives import Door, conditional_front_door
from slem.questions.question import SCALES, Question
from slem.wording import in_words
from slem_widgets.state.errors import require
from slem_widgets.state.observable import same
from slem_widgets.state.parts import QUESTION_MARKS, read_parts
from slem_widgets.state.same_graph import same_graph

ROLES = ("treatment", "outcome", "moderator")
# The rest of the question, by the keywords of `DAGLearner.effect`, with their defaults.
DETAILS: dict[str, Any] = {
    "control": None,
    "treated": None,
    "level": None,
    "among": None,
    "scale": "difference",
    "instrument": None,
    "horizon": None,
    "waves": None,  # it goes to `effect` as the treatment
}
_ABOUT = {
    "control": "treatment",
    "treated": "treatment",
    "instrument": "treatment",
    "level": "outcome",
    "horizon": "outcome",
}


@dataclass(frozen=True, eq=False)
class Document:
    dag: nx.DiGraph = field(default_factory=nx.DiGraph)
    var_types: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    design: dict[str, Any] = field(default_factory=dict)  # the keywords of `DAGLearner.fit`
    treatment: str | None = None
    outcome: str | None = None
    control: Any = None
    treated: Any = None
    level: Any = None
    among: str | dict[str, Any] | None = None
    scale: str = "difference"
    instrument: str | tuple[str, ...] | None = None
    horizon: float | None = None  # None is the outcome's usual one
    waves: tuple[str, ...] | None = None  # one treatment's columns over time, in order
    moderator: str | None = None
    interventions: dict[str, Any] = field(default_factory=dict)
    adjusted: frozenset[str] | None = None  # None lets the DAG choose
    pins: dict[str, nx.DiGraph] = field(default_factory=dict)  # other drawings, by name

    def values(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self)}

    @property
    def measured(self) -> list[str]:
        return [name for name, latent in self.dag.nodes(data="latent") if not latent]

    @property
    def types_in_use(self) -> dict[str, str]:
        return {name: self.var_types[name] for name in self.measured if name in self.var_types}

    @property
    def events(self) -> dict[str, str]:
        """Each censored time's event column."""
        return self.design.get("events", {})

    def follow_up_of(self, name: str | None) -> str | None:
        """A censored time is drawn as its time or as its event. This is the other column."""
        return (self.events | {event: time for time, event in self.events.items()}).get(name or "")

    @property
    def instruments(self) -> tuple[str, ...]:
        return (self.instrument,) if isinstance(self.instrument, str) else self.instrument or ()

    @property
    def treatments(self) -> tuple[str | None, ...]:
        """The treatment and, if it is the first of the waves, the later ones that are drawn."""
        later = self.waves[1:] if self.waves and self.waves[0] == self.treatment else ()
        return self.treatment, *(n for n in later if n in self.measured and n != self.outcome)

    @property
    def in_waves(self) -> bool:
        return len(self.treatments) > 1

    @property
    def horizons(self) -> dict[str, float]:
        return {} if self.horizon is None else {str(self.outcome): self.horizon}

    @property
    def asked(self) -> dict[str, Any]:
        """The arguments of `DAGLearner.effect` that were given. Empty while it lacks a variable."""
        if self.treatment is None or self.outcome is None:
            return {}
        given = {n: v for n in DETAILS if not same(v := getattr(self, n), DETAILS[n])}
        given.pop("waves", None)
        treatment = list(self.treatments) if self.in_waves else self.treatment
        return {"treatment": treatment, "outcome": self.outcome, **given}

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

    @property
    def door(self) -> Door | None:
        """The front door that `effect` takes, as no adjustment set exists."""
        if not self.asked or self.instrument or self.in_waves:
            return None
        return _only_door(*self.posed, frozenset(self.subgroup) - {self.treatment})

    @property
    def detour(self) -> str:
        """What gives the answer in place of adjustment, in words. Usually nothing."""
        if self.instrument:
            return f"the instrument {in_words(self.instruments)}"
        if self.in_waves:
            return "a question about several treatments"
        return "the front door" if self.door else ""

    def question(self, variables: Mapping[str, Variable]) -> Question:
        """Raises SlemError, in words fit for the screen, if there is none or it cannot be put."""
        dag, *_ = self.posed
        asked = {name: value for name, value in self.asked.items() if name != "horizon"}
        return Question.of(dag, variables, **asked, regimes=self.in_waves)

    def at_horizon(self, variable: Variable) -> Variable:
        """A censored time as the event by its horizon. No other variable can have one."""
        usual = variable.usual_horizon if isinstance(variable, CensoredTime) else None
        return variable.at(self.horizons.get(variable.name, usual))

    def same_assumptions(self, other: "Document") -> bool:
        """Whether they have the same variables, types, design and arrows."""
        read_alike = (self.types_in_use, self.design) == (other.types_in_use, other.design)
        return read_alike and same_graph(self.dag, other.dag)

    def same_model(self, other: "Document") -> bool:
        """Whether one learner serves both. It carries the units and the horizon."""
        carried = (self.units, self.horizons) == (other.units, other.horizons)
        return carried and self.same_assumptions(other)

    def same_drawing(self, other: "Document") -> bool:
        in_place = self.dag is other.dag or (
            dict(self.dag.nodes(data="pos")) == dict(other.dag.nodes(data="pos"))
        )
        return in_place and self.units == other.units and self.same_assumptions(other)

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
        changes = read_parts(changes)
        draft = replace(self, **changes)
        draft = replace(draft, **{**draft._leftovers(self), **changes})
        draft._check()
        return draft

    def _read_as(self, name: str) -> tuple[str | None, str | None]:
        return self.var_types.get(name), self.follow_up_of(name)

    def _leftovers(self, before: "Document") -> dict[str, Any]:
        """The parts that outlive the change from `before`, and the defaults of the others."""
        measured = set(self.measured)
        kept: dict[str, Any] = {
            role: name
            if isinstance(name := getattr(self, role), str) and name in measured
            else None
            for role in ROLES
        }
        treatment, outcome = question = kept["treatment"], kept["outcome"]
        if kept["moderator"] in question:
            kept["moderator"] = None
        # A value means something only for its own variable, read as the same type.
        intact = {name for name in measured if self._read_as(name) == before._read_as(name)}
        kept["interventions"] = {n: v for n, v in self.interventions.items() if n in intact}

        new_route = self.instrument != before.instrument
        dropped: set[str] = set()
        if treatment != before.treatment or {*before.instruments} - (measured - {*question}):
            dropped |= {"instrument"}
        if new_route and self.instrument:  # it gives a difference, for those whom it moves
            dropped |= {"scale", "among"}
        if treatment != before.treatment or treatment not in intact:
            dropped |= {"control", "treated", "scale", "among"}
        if outcome != before.outcome or outcome not in intact:
            dropped |= {"level", "scale", "horizon"}
        if not same(self.horizon, before.horizon):  # a censored time's levels name its horizon
            dropped |= {"level"}
        kept |= {name: DETAILS[name] for name in dropped}
        if self.subgroup:  # unlike "the treated", these stay the same people
            usable = intact - ({*question} - {before.treatment, before.outcome})
            kept["among"] = {n: v for n, v in self.subgroup.items() if n in usable} or None

        # An adjustment set answers one question, so a new question starts from the automatic one.
        asked_anew = new_route or self.in_waves or question != (before.treatment, before.outcome)
        kept["adjusted"] = None if self.adjusted is None or asked_anew else self.adjusted & measured
        return kept

    def _check(self) -> None:
        asked = [name for role in ROLES if (name := getattr(self, role)) is not None]
        named = [*asked, *self.instruments, *self.interventions, *self.subgroup]
        for name in [*named, *(self.adjusted or ())]:
            require(self.dag, name)
            if self.dag.nodes[name].get("latent"):
                raise SlemError(f"{name!r} is unmeasured. Choose a variable that is in the data.")
        for name in asked:
            if asked.count(name) > 1:
                roles = " and ".join(role for role in ROLES if getattr(self, role) == name)
                raise SlemError(f"{name!r} cannot be both {roles}. Choose different variables.")
        for name in {self.treatment, self.outcome} & (self.adjusted or frozenset()):
            raise SlemError(f"{name!r} is part of the question, so it cannot be adjusted for.")
        if self.in_waves and self.adjusted is not None:
            raise SlemError("Each treatment needs its own adjustment, so the DAG chooses them.")
        for detail, role in _ABOUT.items():
            if getattr(self, detail) is not None and getattr(self, role) is None:
                raise SlemError(f"{detail} belongs to the {role}, so choose the {role} first.")
        require_choice("scale", self.scale, SCALES)
        for name, kind in self.var_types.items():
            if kind not in KINDS:
                raise SlemError(f"{kind!r} is no type for {name!r}. Use 'cont', 'bin' or 'cat'.")


@lru_cache(maxsize=4)  # each move of a slider makes a document, with the same frozen DAG
def _only_door(
    dag: nx.DiGraph, treatment: str, outcome: str, within: frozenset[str]
) -> Door | None:
    if best_adjustment_set(dag, treatment, outcome, within) is not None:
        return None
    return conditional_front_door(dag, treatment, outcome, within)
