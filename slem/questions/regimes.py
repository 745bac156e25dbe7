"""Two ways of setting one or more treatments, each by a value, a rule, a shift or by chance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from slem.data.variables import Variable
from slem.errors import SlemError, listing
from slem.graph.dag import causal_order, require_question
from slem.questions.contrast import Contrast
from slem.questions.interventions import (
    AS_OBSERVED,
    Drawn,
    Fixed,
    Lottery,
    Rule,
    Setting,
    Shift,
    read_setting,
)
from slem.questions.subgroup import measured, require_unaffected
from slem.wording import format_setting, in_words

Regime = dict[str, Setting]  # what is left as observed has no entry


@dataclass(frozen=True)
class Regimes(Contrast):
    """`variable` is the first treatment that is set, and `codes` only number the two arms."""

    treatments: tuple[Variable, ...] = ()
    settings: tuple[tuple[Setting, ...], ...] = ()
    arguments: tuple[tuple[Any, ...], ...] = field(default=(), compare=False)

    @classmethod
    def between(cls, treatments: Sequence[Variable], control: Any, treated: Any) -> "Regimes":
        highs = _one_each(treatments, "treated", treated) or [*map(_always, treatments)]
        lows = _one_each(treatments, "control", control) or [*map(_never, treatments, highs)]
        low, high = (tuple(map(read_setting, treatments, arm)) for arm in (lows, highs))
        if low == high:
            raise SlemError("control and treated are the same for every treatment.")
        first = next(
            v for v, *both in zip(treatments, low, high, strict=True) if both != [AS_OBSERVED] * 2
        )
        return cls(first, (0, 1), tuple(treatments), (low, high), ((*lows,), (*highs,)))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(treatment.name for treatment in self.treatments)

    @property
    def arms(self) -> list[Regime]:
        """Control and treated."""
        pairs = (zip(self.names, arm, strict=True) for arm in self.settings)
        return [{name: how for name, how in arm if how != AS_OBSERVED} for arm in pairs]

    @property
    def values(self) -> tuple[Any, ...]:
        return self.arguments

    @property
    def labels(self) -> tuple[str, ...]:
        control, treated = map(self._label, self.arms)
        return control.replace("a rule", "another rule") if control == treated else control, treated

    @property
    def words(self) -> str:
        return f"{self.labels[1]} vs {self.labels[0]}"

    @property
    def cause(self) -> str:
        control, treated = self.labels
        doing = f"Setting {treated}" if self.arms[1] else f"Leaving {treated}"
        return f"{doing} (against {control})"

    @property
    def extrapolates(self) -> bool:
        """That turns on the rows, so the estimator says it."""
        return False

    def each_arm(self) -> list[Contrast]:
        return []

    def _label(self, regime: Regime) -> str:
        said = {v.name: _described(v, regime[v.name]) for v in self.treatments if v.name in regime}
        if len(said) > 2 and len(values := set(said.values())) == 1:
            return f"each of {in_words(said, most=len(said))} = {values.pop()}"
        parts = [f"{name} = {value}" for name, value in said.items()]
        return in_words(parts, most=len(parts)) if parts else "everything as observed"


def read_regimes(
    dag: nx.DiGraph,
    variables: Mapping[str, Variable],
    treatment: Any,
    outcome: str,
    control: Any,
    treated: Any,
    among: Any,
) -> Contrast:
    """The contrast of one or more treatments. It is a plain one if that says the same."""
    names = list(treatment) if _is_listed(treatment) else [treatment]
    if not names:
        raise SlemError("The list of treatments is empty. Name at least one.")
    for name in names:
        require_question(dag, name, outcome)
    _require_causal_order(dag, names)
    treatments = [measured(dag, variables, name) for name in names]
    if len(names) == 1:
        (low,), (high,) = (
            _one_each(treatments, *arm) or [None]
            for arm in (("control", control), ("treated", treated))
        )
        if all(value is None or _is_fixed(treatments[0], value) for value in (low, high)):
            return Contrast.of(treatments[0], low, high)
    regimes = Regimes.between(treatments, control, treated)
    _require_known_beforehand(dag, {name for arm in regimes.arms for name in arm}, among)
    return regimes


def _require_known_beforehand(dag: nx.DiGraph, changed: set[str], among: Any) -> None:
    picking = among.keys() if isinstance(among, Mapping) else set()
    if isinstance(among, str) or picking & changed:
        raise SlemError(
            f"among={among!r} picks rows by a treatment that is being set. With several "
            "treatments, a rule or a Shift, pick them by variables that come before."
        )
    for cause, name in product(sorted(changed), picking):
        require_unaffected(dag, cause, name)


def _require_causal_order(dag: nx.DiGraph, names: list[str]) -> None:
    for first, second in combinations(names, 2):
        if first == second:
            raise SlemError(f"{first!r} is listed twice among the treatments. List it once.")
        if nx.has_path(dag, second, first):
            ordered = [name for name in causal_order(dag) if name in names]
            raise SlemError(
                f"The treatments are out of causal order: {first!r} is listed before {second!r}, "
                f"which affects it. List them as {ordered}, and their values likewise."
            )


def _is_listed(value: Any) -> bool:
    return isinstance(value, list | tuple | pd.Index | np.ndarray) and getattr(value, "ndim", 1) > 0


def _is_fixed(variable: Variable, value: Any) -> bool:
    return isinstance(read_setting(variable, value), Fixed)


def _one_each(treatments: Sequence[Variable], arm: str, given: Any) -> list[Any]:
    """A value for each treatment, from one each, a dict by name, or one for all. None has none."""
    names = [treatment.name for treatment in treatments]
    if isinstance(given, pd.Series):
        given = given.to_dict() if given.index.isin(names).any() else given.to_list()
    if isinstance(given, Mapping) and given.keys() & names:
        if odd := given.keys() ^ names:
            raise SlemError(
                f"{arm}= must name each treatment and no other. See {min(odd, key=str)!r}."
            )
        return [given[name] for name in names]
    if not _is_listed(given):
        return [] if given is None else [given] * len(names)
    if len(given) != len(names):
        raise SlemError(
            f"{arm}= needs one value for each treatment ({listing(names)}), and has {len(given)}."
        )
    return list(given)


def _always(variable: Variable) -> Any:
    if len(variable.levels) != 2:
        raise SlemError(
            f"{variable.name!r} does not have two levels, so there is no default to compare. Give "
            "control= and treated=, each with a value, a Shift or a rule for every treatment."
        )
    return variable.levels[1]


def _never(variable: Variable, treated: Any) -> Any:
    """The reference level. A shift or a rule for a dose is compared with the dose as observed."""
    if variable.discrete and not isinstance(treated, Shift):
        return variable.levels[0]
    if _is_fixed(variable, treated):
        raise SlemError(
            f"{variable.name!r} is continuous. Give control= too, with Shift(0) for as observed."
        )
    return AS_OBSERVED


def _described(variable: Variable, setting: Setting) -> str:
    match setting:
        case Fixed(code):
            return variable.label(variable.levels[int(code)] if variable.levels else code)
        case Shift(amount):
            return f"its own value {'+' if amount > 0 else '-'} {format_setting(abs(amount))}"
        case Lottery(probabilities):
            shares = zip(variable.levels, probabilities, strict=True)
            return " or ".join(f"{level} ({100 * p:.3g}%)" for level, p in shares if p)
        case Drawn(quantile):
            return f"a draw around {format_setting(float(quantile(np.array([0.5]))[0]))}"
        case Rule(_, function):
            name = getattr(function, "__name__", "")
            return f"the rule {name}" if name.isidentifier() else "a rule"
