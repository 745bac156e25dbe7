"""Simulated treatments and outcomes over real covariates. A variant redraws every shape."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.outside.covariates import covariates
from benchmarks.outside.problem import Problem


class Terms:
    """Random functions of a few of the covariates, each with a value for every row."""

    def __init__(self, table: pd.DataFrame, rng: np.random.Generator) -> None:
        columns = pd.get_dummies(table, drop_first=True, dtype=float)
        columns = columns.loc[:, columns.std() > 0]
        self.rng = rng
        # Clipped, so that no handful of rows carries a surface.
        self.columns = _standard(columns).clip(-3, 3).to_numpy().T
        graded = self.columns[columns.nunique() > 4]
        self.graded = rng.permutation(graded)[:6]

    def straight(self) -> np.ndarray:
        return self.rng.choice(self.columns)

    def smooth(self) -> np.ndarray:
        values = self.rng.choice(self.graded)
        x = self.rng.uniform(0.8, 1.8) * (values - self._cut(values))
        curves = [np.tanh(2 * x), np.exp(-(x**2)), np.logaddexp(0, 2 * x), np.sin(1.5 * x), x**2]
        return self.rng.choice(curves)

    def stepped(self) -> np.ndarray:
        values = self.rng.choice(self.graded)
        steps = range(self.rng.integers(1, 4))
        return sum(self.rng.normal() * self._above_a_cut(values) for _ in steps)

    def interacting(self) -> np.ndarray:
        a, b, c = self.rng.choice(self.graded, 3, replace=False)
        gate = self._above_a_cut(self.straight())
        corner = self._above_a_cut(a) * self._above_a_cut(b)
        shapes = [a * b, gate * self.smooth(), corner, np.maximum(a, b), a * np.tanh(b + c)]
        return self.rng.choice(shapes)

    def mixed(self) -> np.ndarray:
        return self.rng.choice([self.smooth, self.stepped, self.interacting])()

    def total(self, term: Callable[[], np.ndarray], count: int) -> np.ndarray:
        """A sum of so many terms, of unequal strengths, with a standard deviation of 1."""
        strengths = self.rng.choice([-1, 1], count) * self.rng.uniform(0.3, 1, count)
        return _standard(strengths @ [_standard(term()) for _ in range(count)])

    def _cut(self, values: np.ndarray) -> float:
        return np.quantile(values, self.rng.uniform(0.2, 0.8))

    def _above_a_cut(self, values: np.ndarray) -> np.ndarray:
        return 1.0 * (values >= max(self._cut(values), np.unique(values)[1]))


# The term that each kind of surface is built from.
KINDS = {
    "straight": Terms.straight,
    "smooth": Terms.smooth,
    "stepped": Terms.stepped,
    "interacting": Terms.interacting,
    "yes/no": Terms.mixed,
}
_SAMPLES = [
    *[("nhefs", 750), ("card", 750)] * 2,
    *[("nhefs", 1500), ("catholic", 3000), ("nmes", 4400), ("401ksubs", 8000)],
]
DESIGNS = {
    f"surface {number}: {kind}, {source}, {rows} rows": (number, source, rows, kind)
    for number, ((source, rows), kind) in enumerate(product(_SAMPLES, KINDS), 1)
}


def problem(name: str, variant: int) -> Problem:
    """Errors are counted in standard deviations of the outcome."""
    number, source, rows, kind = DESIGNS[name]
    rng = np.random.default_rng([variant, number])
    table = covariates(source).sample(rows, random_state=rng, ignore_index=True)
    terms = Terms(table, rng)

    def surface(count: int) -> np.ndarray:
        shaped = terms.total(lambda: KINDS[kind](terms), count)
        return _standard(shaped + 0.6 * terms.total(terms.straight, count))

    confounding = surface(4)
    # The log odds' spread sets the overlap. Where it is poor, one asks about the treated.
    spread = rng.choice([0.6, 1.0, 1.6])
    among = "treated" if spread > 1 or rng.random() < 0.25 else None
    log_odds = spread * _standard(confounding + 0.6 * surface(2)).clip(-2.5, 2.5)
    treated = rng.random(rows) < expit(_centred_on(rng.uniform(0.2, 0.5), log_odds))

    untreated = _standard(rng.choice([-1, 1]) * confounding + surface(4))
    effects = rng.uniform(0.2, 0.8) + rng.choice([0, 0.25, 0.5]) * surface(2)
    if kind == "yes/no":
        untreated = _centred_on(rng.uniform(0.15, 0.5), 1.5 * untreated)
        effects = expit(untreated + effects) - expit(untreated)
        outcome = 1.0 * (rng.random(rows) < expit(untreated) + treated * effects)
    else:
        noise = rng.choice([0.3, 0.6, 1.2]) * _noise(rng, confounding)
        outcome = untreated + treated * effects + noise
    return Problem(table.assign(X=treated.astype(int), Y=outcome), effects, among, outcome.std())


def _noise(rng: np.random.Generator, driver: np.ndarray) -> np.ndarray:
    """Normal, heavy-tailed, skewed, or wider where `driver` is high."""
    rows = len(driver)
    normal, skewed = rng.normal(size=rows), rng.gamma(2, size=rows) - 2
    kinds = [normal, rng.standard_t(5, rows), skewed, normal * (0.5 + expit(2 * driver))]
    noise = rng.choice(kinds)
    return noise / noise.std()


def _centred_on(share: float, log_odds: np.ndarray) -> np.ndarray:
    return log_odds + brentq(lambda shift: expit(log_odds + shift).mean() - share, -20, 20)


def _standard(values: np.ndarray) -> np.ndarray:
    """A term that happens to be constant, such as an empty corner, becomes zero."""
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)
