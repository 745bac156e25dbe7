"""The direct effect of each arrow."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from slem.data.table import Table
from slem.data.variables import Variable
from slem.determinism import one_blas_thread
from slem.errors import NotIdentifiedError, SlemError
from slem.graph.dag import causal_order
from slem.graph.identification import arrow_inputs
from slem.inference.estimates import Estimates
from slem.learners.linear import balancing_weights, with_intercept
from slem.model.mechanism import Columns, Mechanism, design_matrix
from slem.model.model import Model
from slem.progress import checkpoint
from slem.questions.contrast import Contrast

_AVERAGING_ROWS = 2500


def path_effects(model: Model, intervals: bool, standardise: bool) -> pd.DataFrame:
    rank = {name: place for place, name in enumerate(causal_order(model.dag))}
    records = []
    with one_blas_thread():
        for source, target in sorted(model.dag.edges, key=lambda e: (rank[e[1]], rank[e[0]])):
            checkpoint()
            found = _arrow_records(model, source, target, intervals)
            records += [{"source": source, "target": target} | record for record in found]
    numbers = ["estimate", "se", "ci_low", "ci_high"] if intervals else ["estimate"]
    columns = [
        "source",
        "target",
        "contrast",
        *numbers,
        "standardised",
        "note",
        "identified",
        "scale",
    ]
    table = pd.DataFrame(records, columns=columns).astype(dict.fromkeys([*numbers, "scale"], float))
    scale = table.pop("scale")
    table["standardised"] = table["estimate"] * scale
    if standardise:
        table[numbers] = table[numbers].mul(scale, axis=0)
    return table


def zero_to_one(model: Model, table: Table) -> Iterator[tuple[str, float, Contrast]]:
    """Equation 4 of the paper for each measured arrow, averaged over `table`."""
    variables = model.table.variables
    people = table.take(np.flatnonzero(~table.blank))
    for source, target in model.dag.edges:
        if source not in variables or target not in variables:
            continue
        try:
            mechanism = model.mechanism(target, arrow_inputs(model.dag, source, target))
        except NotIdentifiedError as error:
            message = f"The arrow {source} → {target} is not identified: {error}"
            raise NotIdentifiedError(message, error.path) from None
        cause, child = variables[source], variables[target]
        coded = {0, 1} <= set(cause.levels)
        contrast = Contrast(cause, (cause.code(0), cause.code(1)) if coded else (0.0, 1.0))
        arrow = _Arrow(model, mechanism, contrast, people.column)
        change = pd.DataFrame(arrow.change()).mean().to_numpy() + (np.nan if arrow.problem else 0)
        for code in _reported_levels(child):
            label = child.columns[code] if len(child.levels) > 2 and code is not None else target
            yield f"{source}->{label}", float(change[code or 0]), contrast


def _reported_levels(child: Variable) -> list[int | None]:
    return list(range(len(child.levels))) if len(child.levels) > 2 else [child.outcome_code()]


def _arrow_records(model: Model, source: str, target: str, intervals: bool) -> list[dict[str, Any]]:
    try:
        mechanism = model.mechanism(target, arrow_inputs(model.dag, source, target))
    except NotIdentifiedError as error:
        return [{"contrast": "", "identified": False, "note": f"not identified: {error}"}]
    if (source, intervals) not in mechanism.arrow_effects:
        mechanism.arrow_effects[source, intervals] = [
            record
            for contrast in Contrast.all_of(model.variable(source))
            for record in _contrast_records(model, mechanism, contrast, intervals)
        ]
    return mechanism.arrow_effects[source, intervals]


def _contrast_records(
    model: Model, mechanism: Mechanism, contrast: Contrast, intervals: bool
) -> Iterator[dict[str, Any]]:
    child, cause = mechanism.child, contrast.variable
    sample = np.arange(len(mechanism.rows))
    if len(sample) > _AVERAGING_ROWS:
        sample = np.random.default_rng(mechanism.seed).choice(
            sample, _AVERAGING_ROWS, replace=False
        )
    rows = mechanism.rows[sample]
    arrow = _Arrow(model, mechanism, contrast, lambda name: model.table.column(name)[rows])
    scale = (1 if cause.discrete else cause.sd) / (1 if child.discrete else child.sd or np.nan)
    for code in _reported_levels(child):
        words = contrast.words + ("" if code is None else f", on {child.measure(code)}")
        record: dict[str, Any] = {
            "contrast": words,
            "note": arrow.problem,
            "identified": True,
            "scale": scale,
        }
        if not arrow.problem:
            change = _pick(arrow.change(), code)
            record["estimate"] = estimate = change.mean()
        if intervals and not arrow.problem:
            influence = arrow.model_influence(code)
            # Held-out residuals estimate the fit's bias, and the interval allows for it.
            bias = 0.0 if model.options.baseline else -influence.mean()
            influence[sample] += (change - estimate) * len(influence) / len(sample)
            shares = (influence - influence.mean())[:, None] / len(influence)
            found = Estimates(np.array([estimate]), model.table, mechanism.rows, shares)
            record |= found.to_frame().iloc[0].to_dict()
            record["ci_low" if bias > 0 else "ci_high"] -= bias
        yield record


def _pick(values: np.ndarray, code: int | None) -> np.ndarray:
    return values if code is None else values[:, code]


@dataclass
class _Arrow:
    """One contrast of one input to a mechanism, with the other inputs held as in `columns`."""

    model: Model
    mechanism: Mechanism
    contrast: Contrast
    columns: Columns
    _predictions: list[np.ndarray] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.source = self.contrast.variable.name
        *arms, self.width = self.contrast.arms(self.columns(self.source))
        self.arms = [partial(self._column_in, arm) for arm in arms]
        try:
            self.mechanism.require_support(self.source, self.contrast.codes or ())
            self.problem = ""
        except SlemError as error:
            self.problem = str(error)

    def change(self) -> np.ndarray:
        self._predictions = self._predictions or [self.mechanism.expect(arm) for arm in self.arms]
        low, high = self._predictions
        return ((high - low).T / self.width).T

    def model_influence(self, code: int | None) -> np.ndarray:
        """How much each row's residual moves the estimate, by the delta method."""
        mechanism = self.mechanism
        held_out = _pick(mechanism.held_out(), code)
        residuals = (mechanism.y if code is None else mechanism.y == code) - held_out

        def slope(mean: np.ndarray) -> np.ndarray:
            return np.ones(len(mean)) if code is None else np.maximum(mean * (1 - mean), 1e-3)

        low, high = (
            self._basis(arm).T @ (slope(_pick(predicted, code)) / self.width) / len(self.width)
            for arm, predicted in zip(self.arms, self._predictions, strict=True)
        )

        def fitted_rows(name: str) -> np.ndarray:
            return self.model.table.column(name)[mechanism.rows]

        basis, target = self._basis(fitted_rows), high - low
        if not self.model.options.baseline and len(mechanism.inputs) > 1 and code is None:
            # The fitted shape of the other inputs may be scaled wrongly, as curves are shrunk.
            typical = np.full(len(basis), np.sort(fitted_rows(self.source))[len(basis) // 2])
            shape = mechanism.expect(lambda n: typical if n == self.source else fitted_rows(n))
            basis, target = np.column_stack([basis, shape - shape.mean()]), np.append(target, 0)
        return balancing_weights(basis, target, slope(held_out)) * residuals

    def _column_in(self, arm: np.ndarray, name: str) -> np.ndarray:
        return arm if name == self.source else self.columns(name)

    def _basis(self, columns: Columns) -> np.ndarray:
        """The directions in which the fit is free: straight lines and, for ensembles, curves."""
        inputs = self.mechanism.inputs
        scaled = {
            v.name: (columns(v.name) - v.mean) / (v.sd or 1) for v in inputs if not v.discrete
        }
        linear = with_intercept(design_matrix(inputs, lambda n: scaled.get(n, columns(n))))
        if self.model.options.baseline or len(self.mechanism.rows) < 20 * linear.shape[1]:
            return linear
        return np.column_stack([linear, *(values**2 for values in scaled.values())])
