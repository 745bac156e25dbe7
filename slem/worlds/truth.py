"""The true answers to causal questions, found by intervening on a world's equations."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from slem.data.variables import Variable
from slem.errors import SlemError, require_choice
from slem.questions.question import Question
from slem.questions.regimes import Regimes
from slem.wording import format_setting
from slem.worlds.compliers import complier_effect
from slem.worlds.equations import Columns
from slem.worlds.individuals import Individuals, to
from slem.worlds.parts import Change, conditional_parts, natural_parts, total_change

Interventions = Mapping[str, Any]
_TIMES = 61


class Truth:
    """What `DAGLearner` estimates, under the same names. Made by `World.truth()`.

    Every arm reuses the same individuals and the same luck. Where the world selects, the
    answers are about those who are selected when nobody intervenes. A discrete outcome is
    read as the probability of `level`, by default its last. With a `horizon`, the outcome is a
    time that nothing censors, and is read as the risk of its having come by then.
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
        horizon: float | None = None,
        instrument: str | Collection[str] | None = None,
        given: Interventions | None = None,
    ) -> float:
        """The total effect: second level against first, or the average slope, by default.

        With an `instrument`, it is the effect among those whose treatment that changes.
        """
        details = control, treated, level, among, scale, instrument
        question = self._question(treatment, outcome, *details, horizon=horizon, regimes=True)
        if question.instrument and question.among.treatment_level is None:
            held = self._people.overrides(given or {})
            return complier_effect(self._people, self.dag, question, held)
        return self._change(question, given).size()

    def path_effect(
        self, source: str, target: str, control: Any = None, treated: Any = None
    ) -> float:
        """The effect along one arrow, with the target's other causes left as they are."""
        question, people = self._question(source, target, control, treated), self._people
        ends = [people.values | {source: arm[source]} for arm in self._arms(question)]
        low, high = (end | {target: people.remake(target, end)} for end in ends)
        return total_change(people, question, low, high).size()

    def response_curve(
        self,
        treatment: str,
        outcome: str,
        *,
        values: Iterable[Any] | None = None,
        level: Any = None,
        among: Any = None,
        horizon: float | None = None,
        given: Interventions | None = None,
    ) -> pd.DataFrame:
        """Columns `value` and `estimate`: the mean outcome when everybody is given each value."""
        question = self._question(treatment, outcome, None, None, level, among, horizon=horizon)
        grid = question.treatment.grid() if values is None else [*values]
        worlds = (self._people.under({**(given or {}), treatment: value}) for value in grid)
        means = [self._people.outcomes(question, world).mean() for world in worlds]
        return pd.DataFrame({"value": grid, "estimate": means})

    def risk_curves(
        self,
        treatment: str,
        outcome: str,
        control: Any = None,
        treated: Any = None,
        *,
        values: Iterable[Any] | None = None,
        times: Iterable[float] | None = None,
        horizon: float | None = None,
        among: Any = None,
    ) -> pd.DataFrame:
        """Columns `arm`, `time` and `estimate`. The arms default to the levels or the quartiles."""
        people = self._people
        question = self._question(treatment, outcome, control, treated, None, among)
        if values is None and (control is not None or treated is not None):
            values = question.contrast.values
        elif values is None:
            quartiles = np.quantile(people.kept_values(treatment), [0.25, 0.5, 0.75])
            values = question.treatment.levels or np.unique(quartiles)
        end = question.outcome.central[1] if horizon is None else horizon
        _by_horizon(question.outcome, end)  # refuses what is no time
        grid = np.linspace(0, end, _TIMES) if times is None else np.unique([*times])
        curves = []
        for arm in values:
            own = np.sort(people.outcomes(question, people.under({treatment: arm})))
            risks = own.searchsorted(grid, side="right") / len(own)
            curves.append(pd.DataFrame({"arm": arm, "time": grid, "estimate": risks}))
        return pd.concat(curves, ignore_index=True)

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
        horizon: float | None = None,
        given: Interventions | None = None,
    ) -> pd.DataFrame:
        """The effect "among" those with each value of `by`, or when `by` is "set" to it."""
        require_choice("kind", kind, ("among", "set"))
        question = self._question(
            treatment, outcome, control, treated, level, among, scale, horizon=horizon
        )
        change, moderator = self._change(question, given), self._people.variable(by)
        grid = moderator.grid() if values is None else list(values)
        if kind == "set":
            sizes = [self._change(question, {**(given or {}), by: value}).size() for value in grid]
        else:
            column = self._people.values[by][self._people.inside(question)]
            sizes = [change.near(moderator, column, value) for value in grid]
        table = pd.DataFrame({"value": grid, "estimate": sizes})
        table.attrs["average"] = change.size()
        return table

    def mediation(
        self,
        treatment: str,
        outcome: str,
        control: Any = None,
        treated: Any = None,
        *,
        by: str | None = None,
        values: Iterable[Any] | None = None,
        level: Any = None,
        among: Any = None,
        scale: str = "difference",
        horizon: float | None = None,
    ) -> pd.DataFrame:
        """Natural effects, under the learner's labels. With `by`, at each value, then indexes."""
        question = self._question(
            treatment, outcome, control, treated, level, among, scale, horizon=horizon
        )
        parts = natural_parts(self._people, self.dag, question, *self._arms(question))
        if by is not None:
            moderator = self._people.variable(by)
            column = self._people.values[by][self._people.inside(question)]
            return conditional_parts(parts, moderator, column, values)
        if values is not None:
            raise SlemError("values are those of a moderator. Name it with by=.")
        return pd.DataFrame({"estimate": {label: part.size() for label, part in parts.items()}})

    def _question(
        self, treatment: Any, outcome: str, *details: Any, horizon: Any = None, **more: Any
    ) -> Question:
        variables = dict(self._people.variables)
        if horizon is not None:
            variables[outcome] = _by_horizon(self._people.variable(outcome), horizon)
        return Question.of(self.dag, variables, treatment, outcome, *details, **more)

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

    def _change(self, question: Question, given: Interventions | None = None) -> Change:
        return total_change(self._people, question, *self._arms(question, given))


def _by_horizon(time: Variable, horizon: Any) -> Variable:
    """Whether a time has come by the horizon, with the levels that the learner gives it."""
    if time.discrete or not isinstance(horizon, Real) or not np.isfinite(float(horizon)):
        raise SlemError(
            f"A risk needs a time and a finite horizon, not {time.name!r} and {horizon!r}."
        )
    levels = [f"{what} by {format_setting(float(horizon))}" for what in ("no event", "event")]
    return replace(Variable.of(time.name, "bin", levels, np.arange(2.0)), horizon=float(horizon))
