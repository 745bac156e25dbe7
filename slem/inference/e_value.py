"""E-values (VanderWeele and Ding): how strong hidden confounding must be to explain an effect."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from slem.data.table import Table
from slem.inference.estimates import Estimates
from slem.questions.question import Question

_RARE = 0.15
_LOG_RATIO_PER_SD = 0.91


@dataclass(frozen=True, repr=False)
class EValue:
    """The least risk ratio that a hidden cause needs with both the treatment and the outcome.

    `estimate` would explain the estimate away, and `interval` would bring its interval to no
    effect. `risk_ratio` is the estimate as a ratio, and `basis` says how it became one.
    """

    estimate: float
    interval: float
    risk_ratio: float
    basis: str = ""

    @classmethod
    def of_ratio(cls, ratio: float, low: float, high: float, basis: str = "") -> "EValue":
        nearer = min(max(1.0, low), high) if not np.isnan(low + high) else 1.0
        return cls(_needed(ratio), _needed(nearer), float(ratio), basis)

    def sentence(self) -> str:
        interval = "The interval already includes no effect."
        if self.interval > 1:
            interval = f"For the interval to reach no effect, {self.interval:.2f} would do."
        return (
            "To explain the estimate away, a hidden cause would need a risk ratio of "
            f"{self.estimate:.2f} with both the treatment and the outcome, beyond what is adjusted "
            f"for. {interval} {self.basis}"
        ).strip()

    def __float__(self) -> float:
        return self.estimate

    def __repr__(self) -> str:
        return f"E-value {self.estimate:.2f} (interval {self.interval:.2f}). {self.sentence()}"


def e_value(question: Question, effect: Estimates, arms: Estimates) -> EValue | None:
    """`arms` holds the mean outcome under control and under treatment. A slope does not use it."""
    numbers = np.concatenate([effect.values, *effect.interval()])
    if question.scale == "ratio":
        return EValue.of_ratio(*numbers)
    if question.scale == "odds ratio":
        return _of_odds_ratio(numbers, arms)
    if question.code is not None and question.contrast.codes:
        return _of_risk_difference(numbers, arms)
    step, per = 1.0, ""
    if not question.contrast.codes:
        step = np.sqrt(_moments(question, effect.table, question.treatment.name)[1])
        per = f" for one standard deviation of {question.treatment.name}"
    mean, variance = _moments(question, effect.table, question.outcome.name, question.code)
    if not variance > 0:
        return None
    # A slope in risk over the risk itself is the slope in its logarithm.
    per_unit = _LOG_RATIO_PER_SD / np.sqrt(variance) if question.code is None else 1 / mean
    ratios = np.exp((per_unit * step * numbers).clip(-700, 700))
    basis = f"This is approximate: the effect{per} counts as a risk ratio of {ratios[0]:.2f}."
    return EValue.of_ratio(*ratios, basis=basis)


def _of_odds_ratio(numbers: np.ndarray, arms: Estimates) -> EValue:
    if arms.values.mean() < _RARE:
        basis = "The outcome is rare, so the odds ratio counts as a risk ratio."
        return EValue.of_ratio(*numbers, basis=basis)
    basis = "The outcome is common, so the root of the odds ratio counts as a risk ratio."
    return EValue.of_ratio(*np.sqrt(numbers), basis=basis)


def _of_risk_difference(numbers: np.ndarray, arms: Estimates) -> EValue:
    """Bias multiplies the smaller risk. The interval keeps its reach, in standard errors."""
    difference, low, high = numbers
    risks = arms.values.clip(0, 1)
    smaller, larger = np.sort(risks)
    bias_at = np.array([1.0, 0.0] if difference > 0 else [0.0, 1.0])

    def se(bias: float) -> float:
        return arms.combined((1 - bias_at - bias * bias_at)[None]).se[0]

    def nearer_end(bias: float) -> float:
        reach = larger - smaller - min(abs(low), abs(high))
        return larger - bias * smaller - reach * se(bias) / se(1)

    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = float(risks[1] / risks[0]) if larger else 1.0
    least = 1.0
    if low * high > 0:
        least = optimize.brentq(nearer_end, 1, larger / smaller) if smaller else np.inf
    return EValue(_needed(ratio), _needed(least), ratio)


def _needed(ratio: float) -> float:
    """The strength with both at which a hidden cause can produce this ratio."""
    ratio = max(ratio, 1 / ratio) if ratio else np.inf
    return float(ratio + np.sqrt(ratio) * np.sqrt(ratio - 1))


def _moments(
    question: Question, table: Table, name: str, code: int | None = None
) -> tuple[float, float]:
    """The mean and variance of a variable, or of a level's indicator, in the question's rows."""
    values = table.column(name)
    rows = question.among.in_ranges(table.column, table.size) & ~np.isnan(values)
    rows &= ~table.stray(name)
    values, weights = values[rows] if code is None else values[rows] == code, table.weights[rows]
    return np.average(values, weights=weights), float(np.cov(values, aweights=weights))
