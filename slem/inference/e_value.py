"""E-values (VanderWeele and Ding): how strong hidden confounding must be to explain an effect."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from slem.data.table import Table
from slem.data.variables import Variable
from slem.inference.estimates import Estimates
from slem.questions.question import Question
from slem.wording import format_number

_RARE = 0.15
_PER_SD = 0.91  # the log risk ratio that a difference of one standard deviation counts as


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
    def of_ratio(cls, ratio: float, low: float, high: float, *, basis: str = "") -> "EValue":
        nearer = min(max(1.0, low), high) if not np.isnan(low + high) else 1.0
        return cls(_needed(ratio), _needed(nearer), float(ratio), basis)

    def sentence(self) -> str:
        estimate, interval = map(_written, (self.estimate, self.interval))
        ending = "The interval already includes no effect."
        if self.interval > 1:
            ending = f"For the interval to reach no effect, {interval} would do."
        return (
            f"To explain the estimate away, a hidden cause would need a risk ratio of {estimate} "
            f"with both the treatment and the outcome, beyond what is adjusted for. {ending} "
            f"{self.basis}"
        ).strip()

    def __float__(self) -> float:
        return self.estimate

    def __repr__(self) -> str:
        return f"E-value: {self.sentence()}"


def e_value(question: Question, effect: Estimates, risks: Estimates | None) -> EValue | None:
    """`risks` are the two arms', or for a slope the observed one. A continuous outcome has none."""
    numbers = np.concatenate([effect.values, *effect.interval()])
    if question.scale == "ratio":
        return EValue.of_ratio(*numbers)
    if risks and question.contrast.codes:
        return (_of_odds_ratio if question.null else _of_risk_difference)(numbers, risks)
    # A slope in risk, over the risk itself, is the slope in its logarithm.
    unit = risks.values[0] if risks else _sd(question, effect.table, question.outcome) / _PER_SD
    if not unit > 0:
        return None
    per = ""
    if not question.contrast.codes:
        numbers = numbers * _sd(question, effect.table, question.treatment)
        per = f" of one standard deviation of {question.treatment.name}"
    ratios = np.exp((numbers / unit).clip(-700, 700))
    basis = f"This is approximate: the effect{per} counts as a risk ratio of {_written(ratios[0])}."
    return EValue.of_ratio(*ratios, basis=basis)


def _of_odds_ratio(numbers: np.ndarray, risks: Estimates) -> EValue:
    if risks.values.mean() < _RARE:
        basis = "The outcome is rare, so the odds ratio counts as a risk ratio."
        return EValue.of_ratio(*numbers, basis=basis)
    basis = "The outcome is common, so the root of the odds ratio counts as a risk ratio."
    return EValue.of_ratio(*np.sqrt(numbers), basis=basis)


def _of_risk_difference(numbers: np.ndarray, risks: Estimates) -> EValue:
    """Bias multiplies the smaller risk, and with it that risk's part of the interval's reach."""
    _, low, high = numbers
    values, (lows, highs) = risks.values.clip(0, 1).round(12), risks.interval()
    smaller, larger = values.argsort()

    def reach(bias: float) -> float:
        return np.hypot(values[larger] - lows[larger], bias * (highs[smaller] - values[smaller]))

    def nearer_end(bias: float) -> float:
        unbiased = np.ptp(values) - min(abs(low), abs(high))
        return values[larger] - bias * values[smaller] - unbiased * reach(bias) / reach(1)

    with np.errstate(divide="ignore"):
        ratio = float(values[1] / values[0]) if values.any() else 1.0
    least = optimize.brentq(nearer_end, 1, 1e12) if low * high > 0 else 1.0
    return EValue(_needed(ratio), _needed(least), ratio)


def _needed(ratio: float) -> float:
    """The strength with both at which a hidden cause can produce this ratio."""
    ratio = max(ratio, 1 / ratio) if ratio else np.inf
    return float(ratio + np.sqrt(ratio) * np.sqrt(ratio - 1))


def _sd(question: Question, table: Table, variable: Variable) -> float:
    values = table.column(variable.name)
    rows = question.among.in_ranges(table.column, table.size) & ~np.isnan(values)
    rows &= ~table.stray(variable.name)
    return float(np.sqrt(np.cov(values[rows], aweights=table.weights[rows])))


def _written(ratio: float) -> str:
    return "infinity" if np.isinf(ratio) else format_number(ratio)
