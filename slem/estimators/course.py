"""One regime followed through the rows: how each step is read, its weights, and its overlap."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from slem.data.variables import Variable
from slem.errors import SlemError
from slem.estimators.ensembles import Effort, Ensembles
from slem.estimators.estimator import LEAST_PER_ARM
from slem.estimators.follow_up import require_followed
from slem.estimators.sample import Sample
from slem.estimators.scorer import Move
from slem.graph.separation import reach
from slem.graph.sequential import Follows, Step
from slem.model.branches import Branches
from slem.model.mechanism import Columns, design_matrix
from slem.model.model import Model
from slem.model.overlap import as_borne_out, judge_levels, rarity
from slem.model.propagation import SHARE_OUTSIDE, extrapolation_note
from slem.model.small_chances import RARE, SHARE_RARE
from slem.progress import checkpoint
from slem.questions.interventions import Drawn, Fixed, Lottery, Rule, Shift
from slem.questions.question import Question
from slem.questions.regimes import Regime

_LEAST_FOLLOWERS, _FEW_FOLLOWERS = 5, 15
_SLICES = 25


@dataclass
class Course:
    """`widening` is how much its errors would grow if poor overlap's weights had no bound."""

    sample: Sample
    question: Question
    effort: Effort
    label: str
    regime: Regime
    follows: Follows
    steps: tuple[Step, ...]

    def __post_init__(self) -> None:
        self.moves: list[Move] = []
        self.notes: list[str] = []
        self.poor, self.widening = False, 1.0
        self._model, self._ensembles = self.sample.model, Ensembles(self.sample, Effort.FULL)
        self._weights = self._run = np.ones(len(self.sample))
        for step in self.steps:
            checkpoint()
            variable = self._model.variable(step.sets[0])
            move = self._move(variable)
            weigh = self._ratio_of_levels if variable.discrete else self._ratio_of_doses
            ratio = self._bounded(weigh(variable, step, move))
            self.moves.append(move._replace(ratio=ratio))
            self._weights = self._weights * ratio
            self._require_followers(variable, step)

    @property
    def followers(self) -> np.ndarray:
        """The entries whose treatments so far are ones that the regime could have given."""
        return self._weights > 0

    def _move(self, variable: Variable) -> Move:
        name = variable.name
        match self.regime[name]:
            case Fixed(code):
                return Move({name: code})
            case Shift(amount):
                return Move({name: self.sample.column(name) + amount})
            case Rule() as rule:
                return Move({name: self._ruled(rule, {})})
            case Lottery(probabilities):
                values, shares = np.arange(float(len(probabilities))), np.array(probabilities)
            case Drawn(quantile):  # the mean of each of its equally likely slices
                fine = np.asarray(quantile((np.arange(_SLICES * 200) + 0.5) / (_SLICES * 200)))
                values, counts = np.unique(fine.reshape(_SLICES, -1).mean(1), return_counts=True)
                shares = counts / _SLICES
        pairs = zip(values, shares, strict=True)
        return Move({}, parts=tuple(Move({name: value}, share) for value, share in pairs if share))

    def _ruled(self, rule: Rule, changed: Mapping[str, np.ndarray]) -> np.ndarray:
        """A rule is read on the rows as observed. Earlier steps then move what it has read."""
        sample, name = self.sample, rule.variable.name
        known = {other: sample.column(other) for other in sample.filled} | dict(changed)
        rows = rule_rows(self._model, self.regime, sample.rows, known)
        codes = rule.codes(rows, np.zeros(len(sample), dtype=bool))
        if (lacking := np.isnan(codes)).any():
            raise SlemError(
                f"The rule for {name!r} gives no value for row {rows.index[lacking][0]!r}. To "
                f"leave a row as it is, return row[{name!r}]."
            )
        return codes

    def _ratio_of_levels(self, variable: Variable, step: Step, move: Move) -> np.ndarray:
        """The chance of each entry's own level under the regime, over that in the data."""
        sample, name, levels = self.sample, variable.name, np.arange(len(variable.levels))
        own, everyone = sample.column(name).astype(int), np.arange(len(sample))
        chances, unbounded = (self._chances(variable, step, bound) for bound in (True, False))
        wanted = move.read(lambda columns, _: columns(name)[:, None] == levels, sample, everyone)
        if isinstance(rule := self.regime[name], Rule) and name in self.follows[name]:
            given = [self._ruled(rule, {name: np.full(len(sample), code)}) for code in levels]
            wanted = np.sum([unbounded[:, [c]] * (given[c][:, None] == levels) for c in levels], 0)
            chances = np.maximum(unbounded, np.minimum(chances, wanted))  # one, if nothing changes
        ratio = (wanted / np.maximum(chances, 1e-9))[everyone, own]
        self._judge_levels(variable, step, wanted, unbounded, ratio)
        return ratio

    def _chances(self, variable: Variable, step: Step, bounded: bool) -> np.ndarray:
        sample, main = self.sample, len(self.steps) == 1
        if fitted := self._ensembles.of_treatment(variable, step.confounders, main, bounded):
            return fitted(sample.column, np.arange(len(sample)))
        own = sample.column(variable.name).astype(int)
        totals = np.bincount(own, sample.weights, len(variable.levels))
        return np.tile(totals / totals.sum(), (len(sample), 1))

    def _judge_levels(
        self,
        variable: Variable,
        step: Step,
        wanted: np.ndarray,
        chances: np.ndarray,
        ratio: np.ndarray,
    ) -> None:
        """Only the levels that the regime gives need counterparts, and only on its own course."""
        given = self.sample.column(variable.name)
        shares = rarity(given, len(variable.levels), self.sample.row_weights)
        if step.confounders:
            x = design_matrix([*map(self._model.variable, step.confounders)], self.sample.column)
            chances = as_borne_out(chances, x, given, self.sample.weights)
        rare = (chances < RARE * shares * wanted) | (shares == 0)
        share = self._mean((wanted * rare).sum(axis=1))
        if share <= SHARE_RARE:
            return
        judge_levels(self._model, variable, (), step.confounders, self.question.among).require()
        square = (wanted**2 / np.maximum(chances, 1 / len(chances))).sum(axis=1)
        self.widening *= np.sqrt(max(self._mean(square) / max(self._mean(ratio**2), 1), 1))
        self._doubt(
            f"under {self.label}, {share:.0%} of rows get a value of {variable.name} that almost "
            "none with their history had, so for them the number rests on a model's shape alone."
        )

    def _ratio_of_doses(self, variable: Variable, step: Step, move: Move) -> np.ndarray:
        """One, unless each row keeps its own spread. Balancing the basis then does all the work."""
        sample, name, everyone = self.sample, variable.name, np.arange(len(self.sample))
        overlap = judge_levels(self._model, variable, (), step.confounders, self.question.among)
        if overlap.require().poor:
            self.poor = True
            self.notes.append(overlap.note)

        def outside(columns: Columns, _: np.ndarray) -> np.ndarray:
            return (columns(name) < variable.low) | (columns(name) > variable.high)

        share = np.average(move.read(outside, sample, everyone), weights=sample.weights)
        if share > SHARE_OUTSIDE:
            self.notes.append(extrapolation_note(variable, f" in {share:.0%} of rows"))
        moved = move.values.get(name) if name in self.follows[name] else None
        if self.effort.classical or not isinstance(moved, np.ndarray):
            return np.ones(len(sample))
        reads = sorted(set(self.follows[name]) - {name})
        return self._ensembles.of_moved_dose(variable, step.confounders, reads, moved)

    def _bounded(self, ratio: np.ndarray) -> np.ndarray:
        """A run of weights is held to the bound that one weight has, since products explode."""
        most = np.maximum(self._ensembles.greatest_weight(), np.maximum(ratio, self._run))
        ratio = np.minimum(ratio, most / self._run)
        self._run = np.where(ratio > 0, self._run * ratio, 1)
        return ratio

    def _require_followers(self, variable: Variable, step: Step) -> None:
        sample, name = self.sample, variable.name
        seen = (sample.copy <= 0) & ~np.isnan(sample.column(self.question.outcome.name))
        if len(np.unique(sample.column(name)[seen])) < 2:
            raise SlemError(f"{name!r} is constant in the rows with an outcome.")
        for earlier in self.steps[: len(self.moves)]:  # a filled gap is no sign of following
            seen &= ~self._model.table.gaps(earlier.sets[0])[sample.rows]
        rows, last = sample.rows[seen & self.followers], step == self.steps[-1]
        least = _LEAST_FOLLOWERS if len(self.steps) > 1 else LEAST_PER_ARM
        follow = f"follow {self.label}" if last else f"follow {self.label} as far as {name}"
        if among := self.question.among.words:
            follow += f", among {among}"
        if len(rows) < least:
            raise SlemError(
                f"Only {len(rows)} rows with an outcome are known to {follow}, and an estimate "
                f"needs {least}. Set fewer treatments, or compare regimes that more people took."
            )
        require_followed(self.question, sample.where(self.followers), whom=f"those who {follow}")
        if len(np.unique(self._model.table.units(rows))) < 2:
            raise SlemError(f"The rows that {follow} are all in one group. An interval needs more.")
        if last and len(self.steps) > 1 and len(rows) < _FEW_FOLLOWERS:
            self._doubt(f"only {len(rows)} rows {follow}, so the number leans on the models.")

    def _mean(self, values: np.ndarray) -> float:
        """Over the people as the regime has left them so far."""
        return float(np.average(values, weights=self._weights * self.sample.weights))

    def _doubt(self, why: str) -> None:
        self.poor = True
        self.notes.append(f"Poor overlap: {why}")


def rule_rows(
    model: Model, regime: Iterable[str], rows: np.ndarray, known: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    """Rows as `infer` shows them to a rule: as in the data, but with what is updated tidied."""
    updated = reach(regime, model.dag.successors) & model.table.variables.keys()
    values = {name: model.table.column(name)[rows] for name in updated} | dict(known)
    return Branches(model.table, rows, np.ones(len(rows)), values).frame()
