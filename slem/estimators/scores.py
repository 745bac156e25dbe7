"""Each row's score for the mean outcome under one arm of a question.

A score is a prediction plus weighted residuals, so it is on target if either the predictions or the
weights are. One recursion serves one treatment or several, mediators, and lost outcomes: regress
backwards through the steps, then carry the weights forwards.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial
from typing import NamedTuple

import numpy as np

from slem.determinism import fingerprint
from slem.estimators.basis import Basis, Shape, knots_for, shape_of
from slem.estimators.projection import Projection
from slem.estimators.sample import Sample
from slem.graph.identification import inputs_of
from slem.graph.sequential import Step
from slem.inference.estimates import Estimates
from slem.learners.linear import LinearFit
from slem.model.mechanism import Columns, Regression
from slem.model.overlap import Overlap, rarity
from slem.progress import checkpoint
from slem.questions.question import Question

Values = Mapping[str, np.ndarray | float]
Predictor = Callable[[Columns, np.ndarray], np.ndarray]  # from some entries' columns, and which

_ROWS_PER_COVARIATE = 4
_ROWS_FOR_CURVES = 60
_FINER = (1, 1.5, 2.5, 4)


class Effort(Enum):
    LINEAR = "least squares"
    REGRESSION = "least squares, or logistic regression for an outcome with levels"
    QUICK = "only the ensembles that the DAG's own variables have"
    FULL = "ensembles for the outcome and for the treatment"


class Move(NamedTuple):
    """How one step's regression is read: at `values`, less at `minus`, times `multiplier`."""

    values: Values
    multiplier: np.ndarray | float = 1.0
    minus: Values | None = None


@dataclass(frozen=True)
class Scores:
    """A column for each target. The score is `share * prediction + correction`.

    `noise` is the correction with its residuals at their true size. `weights` balance the first
    step, and `leverage` is the weight that finally falls on each outcome.
    """

    sample: Sample
    share: np.ndarray
    prediction: np.ndarray
    correction: np.ndarray
    noise: np.ndarray
    weights: np.ndarray
    leverage: np.ndarray

    def __sub__(self, other: "Scores") -> "Scores":
        parts = ("prediction", "correction", "noise", "weights", "leverage")
        gaps = (getattr(self, part) - getattr(other, part) for part in parts)
        return Scores(self.sample, self.share, *gaps)

    def mean(self) -> Estimates:
        weights = self.sample.weights[:, None] / (self.sample.weights @ self.share)
        values = (weights * (self.share * self.prediction + self.correction)).sum(axis=0)
        errors = weights * (self.share * (self.prediction - values) + self.noise)
        errors -= weights * self.share * errors.sum(axis=0)
        return self.sample.estimates(values, errors, self.leverage)

    def regressed_on_target(self) -> Estimates:
        """The coefficients of the scores' regression on the target's columns."""
        design, weights = self.share, self.sample.weights[:, None]
        inverse = np.linalg.pinv(design.T @ (weights * design))
        values = inverse @ (weights * (design * self.prediction + self.correction)).sum(axis=0)
        errors = weights * (design * (self.prediction - design @ values[:, None]) + self.noise)
        return self.sample.estimates(values, errors @ inverse, self.leverage @ inverse)

    def mean_square(self, weights: np.ndarray) -> float:
        """The mean square of weights, on the scale where the target's average is one."""
        counts = self.sample.weights
        return float(counts @ weights[:, 0] ** 2 * counts.sum() / (counts @ self.share[:, 0]) ** 2)


class _Fit(NamedTuple):
    predict: Predictor
    projection: Projection


@dataclass
class Scorer:
    """The regressions and weights of one chain of steps, shared by the arms of a question.

    Attributes
    ----------
    curves, modifiers : shapes to use for some inputs, and the inputs that modify the effect.
    most_rows : average the predictions over no more entries than this.
    """

    sample: Sample
    question: Question
    steps: Sequence[Step]
    effort: Effort
    overlap: Overlap = field(default_factory=Overlap)
    curves: Mapping[str, Shape] = field(default_factory=dict)
    modifiers: frozenset[str] = frozenset()
    most_rows: float = np.inf

    def __post_init__(self) -> None:
        self._model, (self._treatment, outcome) = self.sample.model, self.question.names
        self._everyone, values = np.arange(len(self.sample)), self.sample.column(outcome)
        self._seen = ~np.isnan(values)
        code = self.question.code
        self._outcome = np.where(self._seen, values if code is None else values == code, 0.0)
        self._chain = list(self.steps)
        if not self._seen.all():  # being observed is one more thing to set
            self._chain.append(self.steps[-1]._replace(inputs=self.sample.informants))
        if compares_means(self.question, self.steps, self.sample):
            self.effort = Effort.LINEAR
        self._classical = self.effort in (Effort.LINEAR, Effort.REGRESSION)
        self._fits: dict[tuple[int, bytes], _Fit] = {}
        self._bases: dict[int, Basis] = {}
        self._chances: dict[tuple[str, ...], np.ndarray | None] = {}

    def moves(self, values: Values, multiplier: np.ndarray | float = 1.0) -> list[Move]:
        """The arm that gives each set variable its value, with `multiplier` at the treatment."""
        return [
            Move(
                {n: values[n] for n in step.sets}, multiplier if self._treatment in step.sets else 1
            )
            for step in self.steps
        ]

    def arms(self, held: Values | None = None, target: np.ndarray | None = None) -> list[Scores]:
        """Control and treated. For a slope, only their difference has a meaning."""
        contrast = self.question.contrast
        *values, width = contrast.arms(self.sample.column(self._treatment))
        return [
            self.scores(self.moves({**(held or {}), self._treatment: value}, 1 / width), target)
            for value in contrast.codes or values
        ]

    def contrast(self, held: Values | None = None, target: np.ndarray | None = None) -> Scores:
        control, treated = self.arms(held, target)
        return treated - control

    def scores(self, arm: Sequence[Move], target: np.ndarray | None = None) -> Scores:
        """`target` weighs the rows, with a column for each average that is wanted."""
        arm = [*arm, Move({})][: len(self._chain)]
        target = np.ones((len(self.sample), 1)) if target is None else target
        thinning, response = self._thinning(), self._outcome
        fits: list[_Fit] = []
        for at in reversed(range(len(arm))):
            checkpoint()
            fits.insert(0, self._fit(at, response))
            entries = self._everyone if at else np.flatnonzero(thinning)
            response = np.zeros(len(self.sample))
            response[entries] = self._read(fits[0].predict, arm[at], entries)

        level = self.question.among.treatment_level
        share = target if level is None else target * self._at_level(level)
        weights, unpinned, carried = share, target, []
        for at, (move, fit) in enumerate(zip(arm, fits, strict=True)):
            wanted = weights * (self.sample.weights * (1 if at else thinning))[:, None]
            entries = np.flatnonzero(wanted.any(axis=1))
            goal = self._read(fit.projection.slopes, move, entries).T @ wanted[entries]
            start, unpinned, level = self._start(at, move, weights, unpinned, level)
            carried.append(weights := fit.projection.balanced(start, goal))
            unpinned = weights if level is None else unpinned

        pairs = list(zip(carried, fits, strict=True))
        correction = np.sum([w * fit.projection.residuals[:, None] for w, fit in pairs], axis=0)
        noise = np.sum([w * fit.projection.true_residuals[:, None] for w, fit in pairs], axis=0)
        share = share * thinning[:, None]
        parts = response[:, None], correction, noise, carried[0], weights
        return self._widened(Scores(self.sample, share, *parts), arm)

    def chances(self, step: Step) -> np.ndarray | None:
        """The treatment's held-out chances or expected value, if this effort has a model of it."""
        if step.confounders not in self._chances:
            self._chances[step.confounders] = self._judge_treatment(step.confounders)
        return self._chances[step.confounders]

    def _judge_treatment(self, confounders: tuple[str, ...]) -> np.ndarray | None:
        if self.effort is Effort.QUICK:
            own = inputs_of(self._model.dag, self._treatment)
            confounders = own if set(own) <= set(confounders) else ()
        if self._classical or not confounders:
            return None
        regression = self._model.mechanism(self._treatment, confounders)
        fitted = self._held_out(
            regression, None, len(self.steps) == 1, self.sample.column, self._everyone
        )
        if not (levels := len(self.question.treatment.levels)):
            return fitted
        floor = self._least_chance() * rarity(self.sample.column(self._treatment), levels)
        return np.clip(fitted, floor, 1 - floor[::-1] if levels == 2 else 1)

    def _start(
        self, at: int, move: Move, weights: np.ndarray, unpinned: np.ndarray, level: float | None
    ) -> tuple[np.ndarray, np.ndarray, float | None]:
        """Inverse-probability weights, which the balancing then corrects.

        They are `unpinned` in the rows at `level` of the treatment, and zero in the others.
        """
        step = self._chain[at]
        if self._classical:
            return 0 * weights, weights, None
        if at == len(self.steps):
            return weights * (self._seen / self._chance_of_being_seen())[:, None], weights, None
        if self._treatment not in step.sets:
            return weights, weights, None
        if not self.question.treatment.discrete or (chances := self.chances(step)) is None:
            return 0 * weights, weights, None
        code = float(move.values[self._treatment])
        wanted = 1 if level is None else chances[:, [int(level)]]
        unpinned = unpinned * wanted / np.maximum(chances[:, [int(code)]], 1e-9)
        return unpinned * self._at_level(code), unpinned, code

    def _fit(self, at: int, response: np.ndarray) -> _Fit:
        key = at, fingerprint(response)
        if key not in self._fits:
            seen = self._seen if at == len(self.steps) else np.ones(len(response), dtype=bool)
            first = self._first_guess(at, response)
            left = response - first(self.sample.column, self._everyone)
            logistic = self.effort is Effort.REGRESSION and self.question.code is not None
            logistic &= at >= len(self.steps) - 1
            basis = self._basis(at, left, first)
            projection = Projection(basis, self.sample, seen, left, logistic)
            predict = partial(_added, first, projection.predict)
            self._fits[key] = _Fit(predict, projection)
        return self._fits[key]

    def _first_guess(self, at: int, response: np.ndarray) -> Predictor:
        """The ensemble's predictions, to which a fit in the basis is then added."""
        inputs, question = self._chain[at].inputs, self.question
        if self._classical or not inputs:
            return _nothing
        if at >= len(self.steps) - 1 and inputs == self._chain[-1].inputs:
            regression = self._model.mechanism(question.outcome.name, inputs)
            return partial(self._held_out, regression, question.code, True)
        # A curve would need an ensemble at each of its points.
        quick = self.effort is Effort.QUICK or np.isfinite(self.most_rows)
        return partial(
            self._held_out,
            self._regression(inputs, response, quick),
            None,
            at == len(self.steps) - 1,
        )

    def _regression(
        self, inputs: tuple[str, ...], response: np.ndarray, quick: bool, levels: int = 0
    ) -> Regression:
        model, column = self._model, self.sample.on_table_rows(response)
        learner = model.options.learner(bool(levels), "step", quick=quick)
        variables, groups = [*map(model.variable, inputs)], model.table.groups
        fit = partial(Regression, learner, variables, model.training_column, column, groups, levels)
        return model.cached(("step", inputs, quick, levels, fingerprint(column)), inputs, fit, 20)

    def _held_out(
        self,
        regression: Regression,
        code: int | None,
        main: bool,
        columns: Columns,
        entries: np.ndarray,
    ) -> np.ndarray:
        # Further splits steady the main models. For the others they are not worth their time.
        thorough = main and self.effort is Effort.FULL and not np.isfinite(self.most_rows)
        fitted = regression.held_out(columns, self.sample.rows[entries], thorough)
        return fitted if code is None else fitted[:, code]

    def _chance_of_being_seen(self) -> np.ndarray:
        share = np.average(self._seen, weights=self.sample.weights)
        if not self.sample.informants or (~self._seen[self.sample.copy <= 0]).sum() < 10:
            return np.full(len(self.sample), share)
        regression = self._regression(self.sample.informants, self._seen * 1.0, True, levels=2)
        chances = regression.held_out(self.sample.column, self.sample.rows, thorough=False)
        return np.maximum(chances[:, 1], self._least_chance() * min(2 * share, 1))

    def _basis(self, at: int, left: np.ndarray, first: Predictor) -> Basis:
        if at in self._bases:
            return self._bases[at]
        step, sample, variables = self._chain[at], self.sample, self._model.table.variables
        rows, curves, modifiers = (
            sample.weights @ self._seen,
            dict(self.curves),
            set(self.modifiers),
        )
        chances = self.chances(step) if self._treatment in step.sets else None
        discrete, flexible = self.question.treatment.discrete, not self._classical
        if flexible:
            modifiers |= set(step.sets)
            terms = sum(len(variables[name].columns) for name in step.inputs)
            if discrete and chances is not None and rows < _ROWS_PER_COVARIATE * terms:
                step = step._replace(inputs=tuple(sorted(modifiers & set(step.inputs))))
            # Without a model of the treatment, curves of the covariates must do its work.
            roomy = chances is None and rows > _ROWS_FOR_CURVES * terms
            for name in step.inputs if roomy else step.sets:
                if rows > _ROWS_FOR_CURVES and not self._model.options.baseline:
                    knots = self._knots(at, name, rows, left, first)
                    curves.setdefault(name, shape_of(variables[name], sample.column(name), knots))
        usual = None if discrete else chances
        self._bases[at] = Basis(
            variables, sample.column, step, self._treatment, curves, modifiers, flexible, usual
        )
        return self._bases[at]

    def _knots(self, at: int, name: str, rows: float, left: np.ndarray, first: Predictor) -> int:
        """A value's effect needs knots for all of its curve's shape; a slope averages that out."""
        variable, least = self._model.variable(name), knots_for(rows) + 1
        at_values = self.question.contrast.codes or name != self._treatment
        if variable.discrete or name not in self._chain[at].sets or not at_values:
            return least
        entries = np.flatnonzero((self.sample.copy <= 0) & (self._seen | (at < len(self.steps))))
        values = self.sample.column(name)[entries]
        middle = Move({}, minus={name: float(np.median(values))})
        own_part = (left[entries] + self._read(first, middle, entries))[:, None]

        def misfit(knots: int) -> float:
            curve = shape_of(variable, values, knots)(values)
            error = np.var(own_part - LinearFit.of(curve, own_part, False).predict(curve))
            return len(values) * np.log(error + 1e-300) + 3 * curve.shape[1]

        return min((round(least * finer) for finer in _FINER), key=misfit) + 1

    def _read(self, function: Predictor, move: Move, entries: np.ndarray) -> np.ndarray:
        def at(values: Values) -> np.ndarray:
            def column(name: str) -> np.ndarray:
                whole = values[name] if name in values else self.sample.column(name)
                return np.broadcast_to(whole, len(self.sample))[entries].astype(float)

            return function(column, entries)

        read = at(move.values) - (0 if move.minus is None else at({**move.values, **move.minus}))
        return (read.T * np.broadcast_to(move.multiplier, len(self.sample))[entries]).T

    def _thinning(self) -> np.ndarray:
        """Each entry's weight in the average of the predictions: zero for those passed over."""
        every = int(len(self.sample) // self.most_rows) + 1
        if every == 1:
            return np.ones(len(self.sample))
        columns = np.array([self._outcome, *map(self.sample.column, self.steps[0].inputs)])
        order = ((columns.T / (columns.std(axis=1) + 1e-300)).sum(axis=1)).argsort(kind="stable")
        thinning = np.zeros(len(order))
        thinning[order[every // 2 :: every]] = 1
        return thinning * self.sample.weights.sum() / (self.sample.weights @ thinning)

    def _widened(self, scores: Scores, arm: Sequence[Move]) -> Scores:
        """Under poor overlap, bounded weights hide how little the data say about an arm."""
        codes = [move.values[self._treatment] for move in arm if self._treatment in move.values]
        if self._classical or not self.overlap.mean_squares or not codes:
            return scores
        unbounded = self.overlap.mean_squares.get(float(codes[0]), 0)
        factor = np.sqrt(max(unbounded / scores.mean_square(scores.weights), 1))
        return replace(scores, noise=factor * scores.noise, weights=factor * scores.weights)

    def _at_level(self, code: float) -> np.ndarray:
        return (self.sample.column(self._treatment) == code)[:, None]

    def _least_chance(self) -> float:
        rows = max(self.sample.weights.sum(), 3)
        return min(5 / (np.sqrt(rows) * np.log(rows)), 0.1)


def compares_means(question: Question, steps: Sequence[Step], sample: Sample) -> bool:
    """With levels and nothing else to allow for, an ensemble has nothing to add to the means."""
    alone = {*sample.informants, *steps[-1].inputs} <= {question.treatment.name}
    return question.treatment.discrete and alone


def _nothing(columns: Columns, entries: np.ndarray) -> np.ndarray:
    return np.zeros(len(entries))


def _added(
    first: Predictor, second: Predictor, columns: Columns, entries: np.ndarray
) -> np.ndarray:
    return first(columns, entries) + second(columns, entries)
