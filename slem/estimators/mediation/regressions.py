"""The regressions that an effect's parts are made from, and products of their slopes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from itertools import product
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from cachetools import LRUCache

from slem.estimators.basis import shape_of
from slem.estimators.ensembles import Effort, Ensembles
from slem.estimators.estimator import Plan
from slem.estimators.mediation.readout import Readout, knots_of_a_part
from slem.estimators.sample import Sample
from slem.estimators.scorer import Move, Scorer
from slem.estimators.scores import Scores
from slem.graph.channels import mediators
from slem.graph.sequential import Step
from slem.graph.stated_moderators import Moderated
from slem.inference.estimates import Estimates
from slem.model.model import Model
from slem.model.overlap import Overlap
from slem.questions.contrast import Contrast
from slem.questions.question import Question
from slem.questions.subgroup import Subgroup

_FEW_ROWS, _SMOOTH = 250, ("mean", "LR", "poly", "splines")
_LEAST_BEYOND = 5
_ENTRIES_IN_ALL_SCORERS = 1_000_000  # each keeps its basis


class Link(NamedTuple):
    """The slope on `source` in a regression of `target` on `inputs`, which include it."""

    source: str
    target: str
    inputs: frozenset[str]


Chain = tuple[Link, ...]


class Regressions:
    """`products` are the terms of plain regressions. Ensembles find their own."""

    def __init__(
        self,
        plan: Plan,
        sample: Sample,
        overlap: Overlap,
        readout: Readout,
        products: Sequence[Moderated],
    ) -> None:
        self.question, self.given_model = plan.question, sample.model
        has_arms = plan.question.treatment.discrete
        self._few = sample.portions.sum() < _FEW_ROWS and bool(has_arms or readout.curves)
        self.sample = _with_smooth_learners(sample) if self._few else sample
        self.model = self.sample.model
        self.overlap, self.readout, self.products = overlap, readout, products
        self.treatment, self.outcome = self.question.names
        self.mediators = mediators(self.model.dag, *self.question.names)
        self.covariates = set(plan.also) - self.mediators
        self.effort = Effort.REGRESSION if self.model.options.baseline else Effort.FULL
        self._scorers: LRUCache = LRUCache(1 + _ENTRIES_IN_ALL_SCORERS // len(sample))

    @cached_property
    def balanced(self) -> set[str]:
        """The mediators whose curves the weights balance. With few rows, or near one value of a
        moderator, their odds of treatment would put most of the weight on two or three.
        """
        thin = self._few or self.readout.curves
        return self.mediators - self.parted if thin and self._flexible else set()

    @cached_property
    def parted(self) -> set[str]:
        """The mediators whose usual value under control hardly any treated row reaches.

        A curve would swing freely there, so each keeps a line and its bounded odds.
        """
        sample, codes = self.sample, self.question.contrast.codes
        if not (codes and self.question.treatment.discrete):
            return set()
        control, treated = (sample.column(self.treatment) == code for code in codes)

        def rows_beyond(values: np.ndarray) -> float:
            usual, portions = np.median(values[control]), sample.portions * treated
            return min(portions @ (values <= usual), portions @ (values >= usual))

        numbers = (name for name in self.mediators if not self.model.variable(name).discrete)
        return {name for name in numbers if rows_beyond(sample.column(name)) < _LEAST_BEYOND}

    def before(self, name: str) -> set[str]:
        """The mediators that lead to a variable."""
        return self.mediators & nx.ancestors(self.model.dag, name)

    def link(self, source: str, target: str, held: Iterable[str]) -> Link:
        """With the treatment, the covariates and the mediators `held` beside the source."""
        return Link(source, target, frozenset({source, self.treatment, *self.covariates, *held}))

    def chained(self, steps: list[Step]) -> Scorer:
        """Regressions from the outcome back to the treatment."""
        *first, last = steps
        steps = [*map(self._of_predictions, first), self._of_variable(last, self.outcome)]
        curves, knots = dict(self.readout.curves), knots_of_a_part(self.sample)
        modifiers = frozenset({*self.mediators, *curves} if self._flexible else ())
        for name in self.balanced:
            curves[name] = shape_of(self.model.variable(name), self.sample.column(name), knots)
        if self._few and self.question.treatment.discrete:  # the arms share each bend
            slopes = [(name, self.treatment) for name in sorted(self.balanced)]
            steps = [step._replace(products=(*step.products, *slopes)) for step in steps]
        return self._as_drawn(
            self.question,
            steps,
            self.effort,
            overlap=self.overlap,
            curves=curves,
            modifiers=modifiers,
        )

    def product(self, chains: Iterable[Chain]) -> Estimates:
        """The mean product of a row's slopes, each corrected with the others as its weight."""
        share, parts = self._share, []
        for scorers in (each for chain in chains for each in self._by_level(chain, self.effort)):
            slopes = [scorer.contrast().prediction for scorer in scorers]
            corrected = (
                scorer.contrast(target=reduce(np.multiply, slopes[:at] + slopes[at + 1 :], share))
                for at, scorer in enumerate(scorers)
            )
            whole = reduce(partial(Scores.absorb, combine=np.add), corrected)
            whole = replace(whole, share=share, prediction=np.prod(slopes, axis=0))
            parts.append(self.readout.read(whole))
        return summed(parts or [self.nothing])

    def factors(self, chains: Iterable[Chain]) -> list[list[Estimates]]:
        """The links of each product by least squares, which is enough to tell its skew."""
        return [
            [self.readout.read(scorer.contrast(target=self.readout.target)) for scorer in scorers]
            for chain in chains
            for scorers in self._by_level(chain, Effort.LINEAR)
        ]

    def unexplained(self, name: str, held: Collection[str]) -> float:
        """The spread of a variable about its regression on the mediators `held`, and the rest."""
        inputs = tuple(sorted(self.link(self.treatment, name, held).inputs))
        question = self._about(name, self.question.contrast)[0]
        step = self._of_variable(Step(inputs, ()), name)
        fit = self._as_drawn(question, [step], self.effort).scores([Move({})])
        left = fit.outcome - fit.prediction[:, 0]
        seen = ~np.isnan(left)
        return np.sqrt(np.average(left[seen] ** 2, weights=self.sample.weights[seen]))

    @property
    def nothing(self) -> Estimates:
        return Estimates.exact(np.zeros(self.readout.rows.shape[1]), self.model.table)

    @property
    def _flexible(self) -> bool:
        return not self.effort.classical

    @property
    def _share(self) -> np.ndarray:
        inside = self.question.is_about(self.sample.column, len(self.sample))[:, None]
        if (target := self.readout.target) is None:
            return 1.0 * inside
        return target if inside.all() else inside * target

    def _by_level(self, chain: Chain, effort: Effort) -> list[list[Scorer]]:
        """A mediator with levels passes the effect on through each but its reference."""
        between = [self.model.variable(link.source) for link in chain[1:]]
        found = []
        for contrasts in product(*(Contrast.all_of(v) * (not v.constant) for v in between)):
            scorers = []
            asked = zip((self.question.contrast, *contrasts), (*contrasts, None), strict=True)
            for link, (own, onward) in zip(chain, asked, strict=True):
                questions = self._about(link.target, own)
                at = int(onward.codes[1]) - 1 if onward and onward.codes else 0
                scorers.append(self._scorer(link, questions[at], effort))
            found.append(scorers)
        return found

    def _about(self, name: str, contrast: Contrast) -> list[Question]:
        """The question of a contrast's effect on a variable, or on each of its later levels."""
        if name == self.outcome:
            return [replace(self.question, contrast=contrast, among=Subgroup())]
        variable = self.model.variable(name)
        codes = range(1, len(variable.levels)) or [None]
        return [Question(contrast, variable, code) for code in codes]

    def _scorer(self, link: Link, question: Question, effort: Effort) -> Scorer:
        key = link, question.contrast, question.code, effort
        if key not in self._scorers:
            step = Step.setting(link.source, link.inputs - {link.source})
            steps = [self._of_variable(step, link.target)]
            self._scorers[key] = self._as_drawn(question, steps, effort, curves=self.readout.curves)
        return self._scorers[key]

    def _as_drawn(
        self, question: Question, steps: list[Step], effort: Effort, **more: Any
    ) -> Scorer:
        ensembles = Ensembles(self.sample, effort, as_drawn=True)
        return Scorer(self.sample, question, steps, effort, ensembles=ensembles, **more)

    def _of_variable(self, step: Step, name: str) -> Step:
        """A plain regression on all of a variable's causes has just the products into it."""
        causes = self.mediators.intersection(self.model.dag.predecessors(name))
        if self._flexible or not causes <= set(step.inputs):
            return self._with_every_product(step)
        own = tuple((each.source, each.by) for each in self.products if each.target == name)
        return step._replace(products=own)

    def _of_predictions(self, step: Step) -> Step:
        """Two moderated arrows in a row make a curve, which plain regressions must be told of."""
        step = self._with_every_product(step)
        squares = [(by, by) for by in self.readout.curves if not self._flexible]
        curved = (*squares, *((self.treatment, *square) for square in squares))
        return step._replace(products=(*step.products, *curved))

    def _with_every_product(self, step: Step) -> Step:
        on_paths = {self.treatment, *self.mediators}
        moderators = {*self.readout.curves, *(each.by for each in self.products)} - on_paths
        pairs = {*product(on_paths, moderators), *((p.source, p.by) for p in self.products)}
        return step._replace(products=tuple(sorted(pairs)))


def _with_smooth_learners(sample: Sample) -> Sample:
    """With few rows, one step of a tree can decide a part. Learners that a user chose stay."""
    model, options = sample.model, sample.model.options
    if options.baseline or options.learner_list is not None:
        return sample
    options = replace(options, learner_list=_SMOOTH)
    return replace(sample, model=Model(model.dag, model.table, options))


def summed(parts: list[Estimates]) -> Estimates:
    each = np.eye(len(parts[0].values))
    return Estimates.joined(dict(enumerate(parts))).combined(np.tile(each, len(parts)))
