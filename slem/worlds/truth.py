"""The true answers to causal questions, found by intervening on a world's equations."""

from collections.abc import Iterable, Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from slem.errors import require_choice
from slem.graph.channels import channels, mediators, reported_apart
from slem.questions.question import Question
from slem.worlds.equations import Columns, Values
from slem.worlds.individuals import Individuals, Override

Interventions = Mapping[str, Any]
NEIGHBOURS = 0.05  # the share of individuals who count as having a continuous moderator's value


class Truth:
    """What `DAGLearner` estimates, under the same names. Made by `World.truth()`.

    Every arm reuses the same individuals and the same luck. Where the world selects, the
    answers are about those who are selected when nobody intervenes. A discrete outcome is
    read as the probability of `level`, by default its last.
    """

    def __init__(self, people: Individuals, dag: nx.DiGraph) -> None:
        self._people = people
        self.dag = dag

    def simulate(self, interventions: Interventions | None = None) -> pd.DataFrame:
        """Every individual's measured variables under the interventions."""
        return self._people.frame(self._people.under(interventions or {}))

    def mean(
        self, outcome: str, interventions: Interventions | None = None, *, level: Any = None
    ) -> float:
        """E[outcome | do(interventions)]."""
        code = self._people.variable(outcome).outcome_code(level)
        return float(self._read(self._people.under(interventions or {}), outcome, code).mean())

    def effect(
        self,
        treatment: str,
        outcome: str,
        control: Any = None,
        treated: Any = None,
        *,
        level: Any = None,
        among: Any = None,
        scale: str = "difference",
        given: Interventions | None = None,
    ) -> float:
        """The total effect: second level against first, or the average slope, by default."""
        question = self._question(treatment, outcome, control, treated, level, among, scale)
        observed = self._people.kept_values
        inside = question.among.in_ranges(observed, len(self._people.kept))
        if question.among.treatment_level is not None:
            inside &= observed(treatment) == question.among.treatment_level
        arms = self._arms(question, given)
        if scale == "difference":
            return float(self._effects(question, *arms)[inside].mean())
        low, high = (self._read(arm, outcome, question.code)[inside].mean() for arm in arms)
        return float(high / low)

    def path_effect(
        self, source: str, target: str, control: Any = None, treated: Any = None
    ) -> float:
        """The effect along one arrow, with the target's other causes left as they are."""
        question, people = self._question(source, target, control, treated), self._people
        ends = [people.values | {source: arm[source]} for arm in self._arms(question)]
        low, high = (end | {target: people.remake(target, end)} for end in ends)
        return float(self._effects(question, low, high).mean())

    def response_curve(
        self,
        treatment: str,
        outcome: str,
        *,
        values: Iterable[Any] | None = None,
        level: Any = None,
        given: Interventions | None = None,
    ) -> pd.DataFrame:
        """Columns `value` and `estimate`: the mean outcome when everybody is given each value."""
        grid = self._question(treatment, outcome).treatment.grid() if values is None else [*values]
        means = [self.mean(outcome, {**(given or {}), treatment: v}, level=level) for v in grid]
        return pd.DataFrame({"value": grid, "estimate": means})

    def moderation(
        self,
        treatment: str,
        outcome: str,
        by: str,
        *,
        kind: str = "among",
        control: Any = None,
        treated: Any = None,
        values: Iterable[Any] | None = None,
        level: Any = None,
        given: Interventions | None = None,
    ) -> pd.DataFrame:
        """The effect "among" those with each value of `by`, or when `by` is "set" to it."""
        require_choice("kind", kind, ("among", "set"))
        question = self._question(treatment, outcome, control, treated, level)
        effects = self._effects(question, *self._arms(question, given))
        grid = self._people.variable(by).grid() if values is None else list(values)
        if kind == "set":
            arms = (self._arms(question, {**(given or {}), by: value}) for value in grid)
            means = [self._effects(question, *pair).mean() for pair in arms]
        else:
            means = [self._mean_among(effects, by, value) for value in grid]
        table = pd.DataFrame({"value": grid, "estimate": means})
        table.attrs["average"] = float(effects.mean())
        return table

    def mediation(
        self,
        treatment: str,
        outcome: str,
        control: Any = None,
        treated: Any = None,
        *,
        level: Any = None,
    ) -> pd.DataFrame:
        """Natural effects, indexed total, direct, indirect and, with several ways, "via NAME"."""
        question, people = self._question(treatment, outcome, control, treated, level), self._people
        low, high = self._arms(question)
        treating = {treatment: _to(high[treatment])}

        def gain(world: Columns) -> float:
            return float(self._effects(question, low, world).mean())

        held = {name: _to(low[name]) for name in mediators(self.dag, treatment, outcome)}
        total, direct = gain(high), gain(people.rerun(treating | held))
        rows = {"total": total, "direct": direct, "indirect": total - direct}
        for channel in reported_apart(channels(self.dag, treatment, outcome), outcome):
            untreated = {b: {a: low[a]} for a, b in channel.arrows if a == treatment}
            rows[channel.label] = total - gain(people.rerun(treating, seen_by=untreated))
        return pd.DataFrame({"estimate": rows})

    def _question(self, treatment: str, outcome: str, *details: Any) -> Question:
        return Question.of(self.dag, self._people.variables, treatment, outcome, *details)

    def _read(self, world: Columns, outcome: str, code: int | None) -> Values:
        column = world[outcome][self._people.kept]
        return column if code is None else (column == code).astype(float)

    def _arms(self, question: Question, given: Interventions | None = None) -> list[Columns]:
        """The world without and with treatment."""
        people, treatment = self._people, question.treatment
        held = people.overrides(given or {})
        natural = people.rerun(held)[treatment.name]
        low, high, _ = question.contrast.arms(natural)
        return [people.rerun(held | {treatment.name: _to(values)}) for values in (low, high)]

    def _effects(self, question: Question, low: Columns, high: Columns) -> Values:
        treatment, outcome = question.names
        change = self._read(high, outcome, question.code) - self._read(low, outcome, question.code)
        step = (high[treatment] - low[treatment])[self._people.kept]
        return change if question.contrast.codes else change / step

    def _mean_among(self, effects: Values, by: str, value: Any) -> float:
        moderator = self._people.variable(by)
        offset = self._people.kept_values(by) - moderator.code(value)
        if moderator.discrete:
            return float(effects[offset == 0].mean()) if (offset == 0).any() else np.nan
        # A local line, not a local mean, which would be biased at the ends of the range.
        near = np.abs(offset) <= np.quantile(np.abs(offset), NEIGHBOURS)
        if np.ptp(offset[near]) == 0:
            return float(effects[near].mean())
        return float(np.polyfit(offset[near], effects[near], 1)[1])


def _to(values: Values) -> Override:
    return lambda natural, world: values
