"""The true answers to causal questions, found by intervening on a world's equations."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from operator import sub, truediv
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from slem.data.variables import Variable
from slem.errors import require_choice
from slem.graph.channels import channels, mediators, reported_apart
from slem.questions.question import Question
from slem.questions.regimes import Regimes
from slem.worlds.compliers import complier_effect
from slem.worlds.equations import Columns, Values
from slem.worlds.individuals import Individuals, to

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
        column = self._people.under(interventions or {})[outcome][self._people.kept]
        return float(np.mean(column if code is None else column == code))

    def effect(
        self,
        treatment: str | Sequence[str],
        outcome: str,
        control: Any = None,
        treated: Any = None,
        *,
        level: Any = None,
        among: Any = None,
        scale: str = "difference",
        instrument: str | Collection[str] | None = None,
        given: Interventions | None = None,
    ) -> float:
        """The total effect: second level against first, or the average slope, by default.

        With an `instrument`, it is the effect among those whose treatment that changes.
        """
        details = control, treated, level, among, scale, instrument
        question = self._question(treatment, outcome, *details, regimes=True)
        if question.instrument and question.among.treatment_level is None:
            held = self._people.overrides(given or {})
            return complier_effect(self._people, self.dag, question, held)
        return self._compared(question, *self._arms(question, given))

    def path_effect(
        self, source: str, target: str, control: Any = None, treated: Any = None
    ) -> float:
        """The effect along one arrow, with the target's other causes left as they are."""
        question, people = self._question(source, target, control, treated), self._people
        ends = [people.values | {source: arm[source]} for arm in self._arms(question)]
        low, high = (end | {target: people.remake(target, end)} for end in ends)
        return self._compared(question, low, high)

    def response_curve(
        self,
        treatment: str,
        outcome: str,
        *,
        values: Iterable[Any] | None = None,
        level: Any = None,
        among: Any = None,
        given: Interventions | None = None,
    ) -> pd.DataFrame:
        """Columns `value` and `estimate`: the mean outcome when everybody is given each value."""
        question = self._question(treatment, outcome, None, None, level, among)
        grid = question.treatment.grid() if values is None else [*values]
        worlds = (self._people.under({**(given or {}), treatment: value}) for value in grid)
        means = [self._people.outcomes(question, world).mean() for world in worlds]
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
        among: Any = None,
        scale: str = "difference",
        given: Interventions | None = None,
    ) -> pd.DataFrame:
        """The effect "among" those with each value of `by`, or when `by` is "set" to it."""
        require_choice("kind", kind, ("among", "set"))
        question = self._question(treatment, outcome, control, treated, level, among, scale)
        low, high = self._arms(question, given)
        grid = self._people.variable(by).grid() if values is None else list(values)
        if kind == "set":
            arms = (self._arms(question, {**(given or {}), by: value}) for value in grid)
            means = [self._compared(question, *pair) for pair in arms]
        else:
            column = self._people.values[by][self._people.inside(question)]
            moderator = self._people.variable(by)
            local = (partial(_mean_near, column - moderator.code(v), moderator) for v in grid)
            means = [self._compared(question, low, high, mean) for mean in local]
        table = pd.DataFrame({"value": grid, "estimate": means})
        table.attrs["average"] = self._compared(question, low, high)
        return table

    def mediation(
        self,
        treatment: str,
        outcome: str,
        control: Any = None,
        treated: Any = None,
        *,
        level: Any = None,
        among: Any = None,
        scale: str = "difference",
    ) -> pd.DataFrame:
        """Natural effects, indexed total, direct, indirect and, with several ways, "via NAME"."""
        question = self._question(treatment, outcome, control, treated, level, among, scale)
        people, (low, high) = self._people, self._arms(question)
        treating = {treatment: to(high[treatment])}
        gain, less = partial(self._compared, question, low), truediv if question.null else sub

        held = {name: to(low[name]) for name in mediators(self.dag, treatment, outcome)}
        total, direct = gain(high), gain(people.rerun(treating | held))
        rows = {"total": total, "direct": direct, "indirect": less(total, direct)}
        for channel in reported_apart(channels(self.dag, treatment, outcome), outcome):
            untreated = {b: {a: low[a]} for a, b in channel.arrows if a == treatment}
            rows[channel.label] = less(total, gain(people.rerun(treating, seen_by=untreated)))
        return pd.DataFrame({"estimate": rows})

    def _question(self, treatment: Any, outcome: str, *details: Any, **more: Any) -> Question:
        return Question.of(self.dag, self._people.variables, treatment, outcome, *details, **more)

    def _arms(
        self, question: Question, given: Interventions | None = None
    ) -> tuple[Columns, Columns]:
        """The world without and with treatment."""
        people, treatment = self._people, question.treatment
        held = people.overrides(given or {})
        if isinstance(question.contrast, Regimes):
            arms = [people.applying(regime) for regime in question.contrast.arms]
        else:
            *doses, _ = question.contrast.doses(people.rerun(held)[treatment.name])
            arms = [{treatment.name: to(dose)} for dose in doses]
        low, high = (people.rerun(held | arm) for arm in arms)
        return low, high

    def _compared(
        self,
        question: Question,
        low: Columns,
        high: Columns,
        mean: Callable[[Values], Any] = np.mean,
    ) -> float:
        """Two worlds' outcomes in the question's subgroup, on its scale."""
        people, treatment = self._people, question.treatment.name
        before, after = (people.outcomes(question, arm) for arm in (low, high))
        if question.scale == "odds ratio":
            return float(mean(after) / mean(1 - after) * mean(1 - before) / mean(before))
        if question.scale == "ratio":
            return float(mean(after) / mean(before))
        step = (high[treatment] - low[treatment])[people.inside(question)]
        return float(mean((after - before) / (1 if question.contrast.codes else step)))


def _mean_near(offset: Values, moderator: Variable, values: Values) -> float:
    """The mean of `values` where the moderator's `offset` from a value is nothing."""
    if moderator.discrete:
        return float(values[offset == 0].mean()) if (offset == 0).any() else np.nan
    # A local line, not a local mean, which would be biased at the ends of the range.
    near = np.abs(offset) <= np.quantile(np.abs(offset), NEIGHBOURS)
    if np.ptp(offset[near]) == 0:
        return float(values[near].mean())
    return float(np.polyfit(offset[near], values[near], 1)[1])
