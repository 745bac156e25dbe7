"""An outcome across values of the treatment, and an effect across values of a moderator."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from slem.data.variables import Variable
from slem.errors import SlemError, require_choice
from slem.estimators.quick_bootstrap import Averaging, Bootstrap
from slem.graph.separation import reach
from slem.model.model import Derived, Model
from slem.model.propagation import extrapolation_note, simulate
from slem.questions.interventions import Fixed, Setting, read_interventions, require_varying
from slem.questions.question import Question
from slem.questions.subgroup import require_unaffected

_AVERAGING_ROWS = 2000
_BAND_POINTS = 9
_BAND_ROWS = 300
_LEAST_NEIGHBOURS = 20

Curve = Callable[[Averaging, np.ndarray], np.ndarray]


def response_curve(
    model: Model, question: Question, values: Any, given: Any, replicates: int
) -> pd.DataFrame:
    treatment, outcome = question.names
    held = _held(model, given, question.names)

    def curve(averaging: Averaging, codes: np.ndarray) -> np.ndarray:
        settings = [held | {treatment: Fixed(float(code))} for code in codes]
        if treatment not in nx.ancestors(model.dag, outcome):
            return np.full(len(codes), averaging.mean(_expected(averaging, question, settings[0])))
        return np.array([averaging.mean(_expected(averaging, question, each)) for each in settings])

    bootstrap = Bootstrap(model, replicates, _AVERAGING_ROWS)
    table = _tabulate(bootstrap, question.contrast.variable, values, curve, _BAND_ROWS)
    if question.code is not None:
        table[["ci_low", "ci_high"]] = table[["ci_low", "ci_high"]].clip(0, 1)
    measure = question.outcome.measure(question.code)
    table.attrs["label"] = f"{measure} if {treatment} were set to each value for everyone"
    return table


def moderation(
    model: Model, question: Question, by: str, kind: str, values: Any, given: Any, replicates: int
) -> pd.DataFrame:
    require_choice("kind", kind, ("among", "set"))
    moderator = model.variable(by)
    if by in question.names:
        raise SlemError(f"{by!r} is the treatment or the outcome. Choose another moderator.")
    require_varying(moderator)
    held = _held(model, given, (*question.names, by))

    def when_set(averaging: Averaging, codes: np.ndarray) -> np.ndarray:
        settings = [held | {by: Fixed(float(code))} for code in codes]
        return np.array(
            [averaging.mean(row_effects(averaging, question, each)) for each in settings]
        )

    def among(averaging: Averaging, codes: np.ndarray) -> np.ndarray:
        effects, observed = row_effects(averaging, question, held, [by]), averaging.table.column(by)
        if moderator.discrete:
            return np.array([averaging.mean(effects, observed == code) for code in codes])
        return np.array(
            [_local_mean(averaging, effects, observed, moderator, code) for code in codes]
        )

    if kind == "among":
        require_unaffected(model.dag, question.names[0], by)
    if not model.options.baseline:
        # Ensembles shrink a weak interaction to nothing, and the band would then vouch for that.
        changed = reach([question.names[0]], model.dag.successors)
        model = Derived(model, lambda mechanism: mechanism.moderated(by, changed))
    bootstrap = Bootstrap(model, replicates, _AVERAGING_ROWS)
    curve, band_rows = (among, None) if kind == "among" else (when_set, _BAND_ROWS)
    table = _tabulate(bootstrap, moderator, values, curve, band_rows)
    whose = f"among people with each value of {by}"
    if kind == "set":
        whose = f"if {by} were set to each value for everyone"
    table.insert(len(table.columns), "kind", kind)
    table.attrs |= {
        "average": bootstrap.averaging.mean(row_effects(bootstrap.averaging, question, held)),
        "contrast": question.contrast.words,
        "label": f"Effect on {question.outcome.measure(question.code)} {whose}",
    }
    return table


def row_effects(
    averaging: Averaging,
    question: Question,
    held: Mapping[str, Setting],
    consulted: Iterable[str] = (),
) -> np.ndarray:
    treatment, contrast = question.names[0], question.contrast
    *arms, width = contrast.arms(averaging.table.column(treatment))
    low, high = (
        _expected(averaging, question, {**held, treatment: Fixed(arm)}, consulted)
        for arm in contrast.codes or arms
    )
    return (high - low) / width


def _expected(
    averaging: Averaging,
    question: Question,
    settings: Mapping[str, Setting],
    consulted: Iterable[str] = (),
) -> np.ndarray:
    outcome = question.outcome.name
    run = simulate(averaging.model, averaging.table, settings, [outcome], consulted=list(consulted))
    return run.expected(outcome, question.level)


def _held(model: Model, given: Any, varied: Iterable[str]) -> dict[str, Setting]:
    held = read_interventions(model.variable, {} if given is None else given)
    if clash := held.keys() & set(varied):
        raise SlemError(f"{min(clash)!r} is part of the question, so given= cannot also set it.")
    return held


def _local_mean(
    averaging: Averaging, effects: np.ndarray, observed: np.ndarray, moderator: Variable, at: float
) -> float:
    """A local linear fit. Modelled effects carry little noise, so the window can be narrow."""
    known = ~np.isnan(effects + observed)
    if not known.any():
        return np.nan
    distance = (observed[known] - at) / moderator.sd
    neighbour = min(_LEAST_NEIGHBOURS, len(distance) - 1)
    window = max(0.6 * len(distance) ** -0.2, np.partition(np.abs(distance), neighbour)[neighbour])
    weights = averaging.weights[known] * np.exp(-0.5 * (distance / window) ** 2)
    weights /= weights.sum() + 1e-300
    centre = weights @ distance
    variance = weights @ (distance - centre) ** 2 + 1e-3 * window**2
    slope = weights @ ((distance - centre) * effects[known]) / variance
    return float(weights @ effects[known] - slope * centre)


def _tabulate(
    bootstrap: Bootstrap, variable: Variable, values: Any, curve: Curve, band_rows: int | None
) -> pd.DataFrame:
    if values is not None and (isinstance(values, str) or not np.ndim(values) or not len(values)):
        raise SlemError(f"values must list values of {variable.name!r}, not {values!r}.")
    codes = np.array([variable.code(v) for v in (variable.grid() if values is None else values)])
    # A band's width changes slowly, so the default grid needs it at only some points.
    anchors = codes
    if values is None and not variable.discrete and len(codes) > _BAND_POINTS:
        anchors = np.linspace(codes[0], codes[-1], _BAND_POINTS)
    estimates = curve(bootstrap.averaging, codes)
    replicates = bootstrap.replicated(
        lambda averaging: curve(averaging, anchors), len(anchors), band_rows
    )
    table = bootstrap.tabulate(np.zeros(len(anchors)), replicates)
    if anchors is not codes:
        table = pd.DataFrame({end: np.interp(codes, anchors, table[end]) for end in table})
    table = table.add(estimates, axis=0)
    table.insert(0, "value", [variable.levels[int(c)] for c in codes] if variable.levels else codes)
    outside = codes.min() < variable.low or codes.max() > variable.high
    table.attrs["note"] = f"{bootstrap.note} {extrapolation_note(variable) * bool(outside)}".strip()
    return table
