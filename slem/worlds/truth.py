"""The true answers to causal questions, found by intervening on a world's equations."""

from collections.abc import Iterable, Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from slem.errors import SlemError
from slem.graph.dag import causal_order, require_question
from slem.worlds.equations import Individuals, Override, Table, Values

Interventions = Mapping[str, Any]
SLOPE_STEP = 0.1  # in standard deviations; wide enough to see a step or a yes/no outcome move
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
        return float(self._read(self._people.under(interventions or {}), outcome, level).mean())

    def effect(
        self,
        treatment: str,
        outcome: str,
        control: Any = None,
        treated: Any = None,
        *,
        level: Any = None,
        given: Interventions | None = None,
    ) -> float:
        """The total effect: second level against first, or the average slope, by default."""
        return float(self._effects(treatment, outcome, control, treated, level, given).mean())

    def path_effect(
        self, source: str, target: str, control: Any = None, treated: Any = None
    ) -> float:
        """The effect along one arrow, with the target's other causes left as they are."""
        low, high, width = self._arms(source, target, control, treated, None)
        ends = [
            {target: self._people.remake(target, self._people.values | {source: arm[source]})}
            for arm in (low, high)
        ]
        before, after = (self._read(end, target, None) for end in ends)
        return float((after - before).mean() / width)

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
        require_question(self.dag, treatment, outcome)
        grid = self._grid(treatment, values)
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
        if kind not in ("among", "set"):
            raise SlemError(f"kind must be 'among' or 'set', not {kind!r}.")
        question = (treatment, outcome, control, treated, level)
        effects = self._effects(*question, given)
        grid = self._grid(by, values)
        if kind == "set":
            means = [self._effects(*question, {**(given or {}), by: v}).mean() for v in grid]
        else:
            means = [self._mean_among(effects, by, value) for value in grid]
        table = pd.DataFrame({"value": grid, "estimate": means})
        table.attrs["average"] = float(effects.mean())
        return table

    def mediation(
        self,
        treatment: str,
        outcome: str,
        *,
        control: Any = None,
        treated: Any = None,
        level: Any = None,
    ) -> pd.DataFrame:
        """Natural effects, indexed total, direct, indirect and, if parallel, "via NAME".

        The direct effect holds the mediators at their untreated values.
        """
        low, high, width = self._arms(treatment, outcome, control, treated, None)
        between = nx.descendants(self.dag, treatment) & nx.ancestors(self.dag, outcome)
        mediators = [name for name in causal_order(self.dag) if name in between]

        def treated_but_for(held: Iterable[str]) -> float:
            values = {outcome: self._people.remake(outcome, high | {m: low[m] for m in held})}
            change = self._read(values, outcome, level) - self._read(low, outcome, level)
            return float(change.mean() / width)

        total, direct = treated_but_for([]), treated_but_for(mediators)
        rows = {"total": total, "direct": direct, "indirect": total - direct}
        if len(mediators) > 1 and not self.dag.subgraph(mediators).edges:
            for name in mediators:
                rows[f"via {name}"] = treated_but_for(set(mediators) - {name}) - direct
        return pd.DataFrame({"estimate": rows})

    def _read(self, values: Table, outcome: str, level: Any) -> Values:
        levels = self._people.levels(outcome)
        column = values[outcome][self._people.kept]
        if not levels:
            return column
        wanted = self._people.code(outcome, levels[-1] if level is None else level)
        return (column == wanted).astype(float)

    def _arms(
        self, treatment: str, outcome: str, control: Any, treated: Any, given: Interventions | None
    ) -> tuple[Table, Table, float]:
        """The world without and with treatment, and what to divide their difference by."""
        require_question(self.dag, treatment, outcome)
        people = self._people
        held = people.overrides(given or {})
        if levels := people.levels(treatment):
            if control is None:
                control = levels[1] if treated == levels[0] else levels[0]
            if treated is None:
                treated = next(value for value in levels if value != control)
        elif control is None and treated is None:
            step = SLOPE_STEP * float(people.values[treatment].std()) or SLOPE_STEP
            low, high = (people.rerun(held | {treatment: _moved(by)}) for by in (-step, step))
            return low, high, 2 * step
        elif control is None or treated is None:
            raise SlemError(f"{treatment!r} is continuous. Give both control and treated, or none.")
        low, high = (
            people.rerun(held | people.overrides({treatment: v})) for v in (control, treated)
        )
        return low, high, 1.0

    def _effects(
        self,
        treatment: str,
        outcome: str,
        control: Any,
        treated: Any,
        level: Any,
        given: Interventions | None,
    ) -> Values:
        low, high, width = self._arms(treatment, outcome, control, treated, given)
        return (self._read(high, outcome, level) - self._read(low, outcome, level)) / width

    def _grid(self, name: str, values: Iterable[Any] | None) -> list[Any]:
        levels = self._people.levels(name)
        if values is not None or levels:
            return list(levels if values is None else values)
        ends = np.quantile(self._people.values[name][self._people.kept], [0.025, 0.975])
        return np.linspace(ends[0], ends[1], 21).tolist()

    def _mean_among(self, effects: Values, by: str, value: Any) -> float:
        offset = self._people.values[by][self._people.kept] - self._people.code(by, value)
        if self._people.levels(by):
            return float(effects[offset == 0].mean()) if (offset == 0).any() else np.nan
        # A local line, not a local mean, which would be biased at the ends of the range.
        near = np.abs(offset) <= np.quantile(np.abs(offset), NEIGHBOURS)
        if np.ptp(offset[near]) == 0:
            return float(effects[near].mean())
        return float(np.polyfit(offset[near], effects[near], 1)[1])


def _moved(amount: float) -> Override:
    return lambda natural, values: natural + amount
