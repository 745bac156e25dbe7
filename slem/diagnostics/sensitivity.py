"""How strong an unmeasured confounder would have to be to explain an effect away.

Strength is a pair of shares: of the variation left in the outcome after adjustment, and of the
variation in the weights that the estimate puts on outcomes. Shares a and b can move the estimate by
at most sqrt(a b / (1 - a)) times the two spreads (Chernozhukov and others, 2022). For a regression
coefficient, a is the confounder's partial R² with the treatment (Cinelli and Hazlett, 2020).
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from slem.determinism import complete_rows, one_blas_thread
from slem.diagnostics.regression import MOST_ROWS, Array, Column, SharedFit, design, standardised
from slem.errors import SlemError
from slem.estimators.adjustment import adjusted
from slem.estimators.effect import total_effect
from slem.estimators.sample import Rows, Sample
from slem.inference.estimate import Estimate
from slem.learners.linear import LinearFit
from slem.markup import result_html
from slem.model.model import Model
from slem.progress import checkpoint
from slem.questions.question import Question

BENCHMARK_COLUMNS = ["treatment_r2", "outcome_r2", "bias", "estimate", "times"]
_FEWEST_ROWS = 20
_STRICT_ENTRY = 12.0  # a term that entered by chance would pass for a confounder's strength


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """An estimate's robustness to unmeasured confounding.

    `robustness_value` is the share of both the treatment's and the outcome's remaining variation
    that a confounder must explain to bring the estimate to zero; `robustness_value_interval`
    brings the 95% interval to zero. `benchmarks` has a row per adjusted variable, strongest first:
    its own shares (`treatment_r2`, `outcome_r2`), the largest `bias` from a hidden confounder as
    strong, the `estimate` left after that, and how many `times` as strong one must be to leave
    none (infinite if no multiple could).
    """

    estimate: Estimate
    robustness_value: float
    robustness_value_interval: float
    spread_ratio: float
    benchmarks: pd.DataFrame = field(repr=False)

    def bias(self, treatment_r2: float, outcome_r2: float) -> float:
        """The largest bias from a confounder that explains these shares."""
        if not (0 <= treatment_r2 < 1 and 0 <= outcome_r2 <= 1):
            raise SlemError("Give shares from 0 to below 1, such as 0.05 for 5%.")
        return self.spread_ratio * float(np.sqrt(treatment_r2 * outcome_r2 / (1 - treatment_r2)))

    def sentence(self) -> str:
        estimate = self.estimate
        text = (
            "To explain the effect away, an unmeasured confounder would have to account for "
            f"{_percent(self.robustness_value)} of what is left unexplained in both "
            f"{estimate.treatment} and {estimate.outcome}"
        )
        if self.robustness_value_interval > 0:
            text += f" ({_percent(self.robustness_value_interval)} to make it unclear)."
        else:
            text += ", and the effect is already unclear."
        if len(self.benchmarks) and np.isfinite(times := self.benchmarks["times"].iloc[0]):
            strongest = f"{self.benchmarks.index[0]}, the strongest measured one"
            if times < 1:
                text += f" One weaker than {strongest}, could be enough."
            else:
                text += f" It would have to be {times:,.1f} times as strong as {strongest}."
        return ("This estimate is already wrongly adjusted. " if estimate.biased else "") + text

    def __repr__(self) -> str:
        return self.sentence()

    def _repr_html_(self) -> str:
        return result_html(self.sentence(), table=self.benchmarks)


def sensitivity(model: Model, question: Question, adjust: Collection[str] | None) -> Sensitivity:
    estimate = total_effect(model, question, adjust)
    treatment, outcome = question.names
    if estimate.assumed:
        raise SlemError(
            f"The DAG has no causal path from {treatment} to {outcome}, so there is no effect to "
            "explain away. Draw one first."
        )
    cause, result, weights, covariates, compared = _columns(model, estimate)
    unexplained = partial(_unexplained, question, cause, result, weights)
    with one_blas_thread():
        left = unexplained(list(covariates.values()))
        if not np.all(left > 1e-9 * unexplained([])):
            raise SlemError(
                f"Nothing is left of {treatment} or of {outcome} after adjustment, so a "
                "confounder's share of it has no meaning. Check for a copy of either in the DAG."
            )
        shares = {}
        for done, name in enumerate(covariates):
            checkpoint(done / len(covariates), f"Weighing {name}")
            others = [column for other, column in covariates.items() if other != name]
            shares[name] = np.maximum(1 - left / unexplained(others), 0)
    mean_square = adjusted(model, question, adjust).found.mean_square
    ratio = float(np.sqrt(left[1] * mean_square * compared))
    nearest_end = max(estimate.ci_low, -estimate.ci_high, 0)
    benchmarks = pd.DataFrame(
        [_benchmark(a, b, estimate.estimate, ratio) for a, b in shares.values()],
        pd.Index(list(shares), name="variable"),
        BENCHMARK_COLUMNS,
        dtype=float,
    )
    return Sensitivity(
        estimate,
        _equal_share(abs(estimate.estimate) / ratio),
        _equal_share(nearest_end / ratio),
        ratio,
        benchmarks.sort_values(["times", "bias"], ascending=[True, False]),
    )


def _columns(
    model: Model, estimate: Estimate
) -> tuple[Array, Array, Array, dict[str, Column], float]:
    """Treatment, outcome, weights and covariates in the rows compared, and those rows' share."""
    question, names = estimate.question, estimate.adjusted_for
    treatment, outcome = question.names
    sample = Sample.of(model, {treatment, *names, *question.among.names}, question, Rows.ALL_FILLED)
    sample = sample.where(sample.copy <= 0)
    cause, result, *covariates = map(sample.column, [treatment, outcome, *names])
    if question.treatment.discrete and (codes := question.contrast.codes):
        cause = np.select([cause == codes[0], cause == codes[1]], [0.0, 1.0], np.nan)
    weights = sample.row_weights
    rows = complete_rows([cause, result, *covariates, weights])
    compared = np.average(~np.isnan(cause), weights=weights)
    if len(rows) < _FEWEST_ROWS:
        raise SlemError(
            f"Only {len(rows)} rows are complete for this question, and a sensitivity analysis "
            f"needs {_FEWEST_ROWS}."
        )
    rows = np.random.default_rng(model.options.seed).permutation(rows)[:MOST_ROWS]
    if question.code is not None:
        result = (result == question.code).astype(float)
    columns = {
        name: (values[rows], model.variable(name).discrete)
        for name, values in zip(names, covariates, strict=True)
    }
    return cause[rows], result[rows], weights[rows] / weights[rows].mean(), columns, float(compared)


def _unexplained(
    question: Question, cause: Array, result: Array, weights: Array, covariates: list[Column]
) -> Array:
    """What the covariates leave of the treatment, and with the treatment of the outcome.

    The first is the inverse of the weights' mean square, which for a dose is its residual variance
    on a scale that evens out any skew.
    """
    if not np.ptp(cause) or not np.ptp(result):
        return np.zeros(2)
    dose = question.treatment.evened(cause)
    entry = _STRICT_ENTRY * np.mean(weights**2)  # uneven weights swell what chance can explain
    of_dose, of_result = (
        SharedFit(design(inputs, len(target)), standardised(target[:, None]), entry, weights)
        for target, inputs in [(dose, covariates), (result, [(dose, False), *covariates])]
    )
    left = [
        target.var() * (fit.residuals**2).sum() / (len(target) - fit.terms)
        for target, fit in [(dose, of_dose), (result, of_result)]
    ]
    if question.treatment.discrete:
        terms, least = of_dose.basis[1:].T * np.sqrt(len(cause) / weights)[:, None], 1 / len(cause)
        logistic = LinearFit.of(terms, cause[:, None], True, counts=weights)
        chance = logistic.predict(terms)[:, 0].clip(least, 1 - least)
        level, codes = question.among.treatment_level, question.contrast.codes or (0, 1)
        wanted = (
            np.ones(len(chance)) if level not in codes else np.abs(chance - (level == codes[0]))
        )
        left[0] = np.mean(weights * wanted) ** 2 / np.mean(
            weights * wanted**2 / (chance * (1 - chance))
        )
    return np.array(left)


def _equal_share(relative_bias: float) -> float:
    """The share s with s / sqrt(1 - s) equal to the bias."""
    return float(2 * relative_bias / (relative_bias + np.sqrt(relative_bias**2 + 4)))


def _benchmark(treatment: float, outcome: float, estimate: float, ratio: float) -> list[float]:
    """The row for a measured variable with these shares.

    A hidden twin explains as much variance, but of what is left once the measured one is out, so
    its shares are the odds. Two causes of the treatment become related once that is held fixed,
    which can add to the twin's share of the outcome.
    """
    odds = treatment / (1 - treatment)

    def bias(times: float) -> float:
        of_treatment = min(times * odds, 1 - 1e-9)
        induced = min(odds * treatment * times / max(1 - times * treatment, 1e-9), 1 - 1e-9)
        gain = (np.sqrt(times) + np.sqrt(induced)) ** 2 / (1 - induced)
        of_outcome = min(gain * outcome / (1 - outcome), 1.0)
        return ratio * float(np.sqrt(of_treatment * of_outcome / (1 - of_treatment)))

    needed = np.inf
    if min(treatment, outcome) > 1e-6 and bias(1 / odds) > abs(estimate):
        needed = brentq(lambda times: bias(times) - abs(estimate), 0, 1 / odds)
    # With half the treatment explained, a twin could explain all the rest, and no bound is left.
    worst = bias(1) if odds < 1 else np.inf
    return [treatment, outcome, worst, estimate - np.copysign(worst, estimate), needed]


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.095 <= share < 0.99 else f"{share:.1%}"
