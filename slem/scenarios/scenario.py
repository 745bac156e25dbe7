"""A world with a story, a question and a lesson, and the analyses a class compares."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, wraps
from itertools import product
from typing import Any, TypeVar

import networkx as nx
import pandas as pd

from slem.dag_learner import DAGLearner
from slem.errors import SlemError, suggestion
from slem.formats.reading import DagLike, as_dag
from slem.graph.alternatives import instrument_covariates
from slem.graph.dag import latents, require_node, require_question
from slem.graph.verdict import require_instruments
from slem.inference.estimate import Estimate
from slem.questions.question import Question
from slem.questions.regimes import Regimes
from slem.scenarios.answer_key import AnswerKey
from slem.scenarios.feedback import Feedback
from slem.scenarios.marking import mark
from slem.scenarios.routes import Choices
from slem.scenarios.versions import candidates, gist, plain_name
from slem.worlds.truth import Truth
from slem.worlds.world import World, as_names

T = TypeVar("T")
_FEW = 2000  # individuals, to try a question on


def _remembered(method: Callable[["Scenario"], T]) -> Callable[["Scenario"], T]:
    """A world can gain variables after its scenario is made, so its state is part of the key."""
    cached = lru_cache(maxsize=128)(lambda scenario, *state_of_world: method(scenario))

    @wraps(method)
    def ask(scenario: "Scenario") -> T:
        world = scenario.world
        return cached(scenario, tuple(world.equations), tuple(world.parameters.items()))

    return ask


@dataclass(frozen=True, eq=False)
class Scenario:
    """Something to teach with: `Explorer(scenario)` opens it.

    Parameters
    ----------
    world : where the data and the truth come from.
    treatment, outcome, moderator : the question.
    title, story : what a student may read before a challenge. The story should hold all that
        is needed to draw the DAG.
    topic, task, lesson : the idea's name, something to try, and what to take away.
    naive : what the tempting analysis, a linear regression, adjusts for.
    rows, seed : the size and luck of a sample, unless another is asked for.
    unstated : (cause, effect) pairs that the story leaves open. Drawn or not, they cost no point.
    later : further treatments, in order. The question is then all of them against none.
    horizon : for a censored outcome, the time by which its risk counts.
    instrument : the one that the true DAG uses. The truth is then about those whom it moves.
    caveat : what the marking adds when it calls an analysis sound.
    """

    world: World
    treatment: str
    outcome: str
    title: str = "A simulated study"
    story: str = field(default="", repr=False)
    topic: str = field(default="", repr=False)
    task: str = field(default="", repr=False)
    lesson: str = field(default="", repr=False)
    moderator: str | None = None
    naive: Collection[str] = ()
    rows: int = 1000
    unstated: Collection[tuple[str, str]] = field(default=(), repr=False)
    seed: int = 0
    later: Collection[str] = ()
    horizon: float | None = None
    instrument: str | None = None
    caveat: str = field(default="", repr=False)
    original: "Scenario | None" = field(default=None, repr=False)  # what this is a version of

    def __post_init__(self) -> None:
        if not isinstance(self.world, World):
            raise SlemError(f"A scenario needs a World, not a {type(self.world).__name__}.")
        for listed in ("naive", "later"):
            object.__setattr__(self, listed, as_names(getattr(self, listed)))
        dag = self.dag
        require_question(dag, self.treatment, self.outcome)
        measured = sorted(set(dag) - latents(dag))
        for name in (*self.treatments, self.outcome, self.moderator, self.instrument, *self.naive):
            if name is not None and name not in measured:
                raise SlemError(f"{name!r} is not measured. {suggestion(name, measured)}")
        object.__setattr__(self, "unstated", _checked_arrows(self.unstated, dag))
        if (self.outcome in (self.world.design.events or {})) != (self.horizon is not None):
            raise SlemError(
                f"Give horizon= if the world censors {self.outcome!r}, and not otherwise."
            )
        if self.later:  # the world refuses treatments that cannot be set together
            self.world.truth(_FEW).effect(**self._question, instrument=self.instrument)
        if self.instrument:
            posed = dag, self.treatment, self.outcome, [self.instrument]
            require_instruments(*posed, instrument_covariates(*posed), ())

    @property
    def key(self) -> str:
        """Names the scenario in a hand-in. Its versions and other parameters share it."""
        return f"{self.title} ({self.treatment} → {self.outcome})"

    @property
    def treatments(self) -> tuple[str, ...]:
        return self.treatment, *self.later

    @property
    def naive_analysis(self) -> str:
        """What the tempting analysis does, in words. Nothing, if it is the plain comparison."""
        steps = {
            "uses one regression": self.later,
            f"adjusts for {' and '.join(self.naive)}": self.naive,
            "ignores the weights": self.world.design.weights,
            "drops rows with gaps": any(
                name in self.naive for each in self.world.equations.values() for name in each.shows
            ),
        }
        return ", and ".join(words for words, taken in steps.items() if taken)

    @property
    def dag(self) -> nx.DiGraph:
        """The true DAG."""
        return self.world.dag

    @property
    def idle_arrows(self) -> list[tuple[str, str]]:
        """The true DAG's arrows that have no strength under today's parameters."""
        return sorted(self.answer_key.dag.edges - self.answer_key.acting.edges)

    def with_parameters(self, **values: float) -> "Scenario":
        return replace(self, world=self.world.with_parameters(**values))

    def version(self, student: str) -> "Scenario":
        """A student's own sample and strengths, under which the story and its trap still hold.

        The name's case and spaces make no difference, and a blank one gives the scenario itself.
        """
        original, name = self.original or self, plain_name(student)
        if not name:
            return original
        wanted = original._gist()
        for strengths, seed in candidates(original.world.parameters, original.key, name):
            own = replace(original.with_parameters(**strengths), seed=seed, original=original)
            with suppress(SlemError):
                if own._gist() == wanted:
                    return own
        return original  # whose own sample was a rare one

    def sample(self, rows: int | None = None, seed: int | None = None) -> pd.DataFrame:
        """Observational data. Columns are in alphabetical order, which gives no cause away."""
        return self.world.sample(*self._drawn(rows, seed)).sort_index(axis=1)

    def truth(self) -> Truth:
        return self.world.truth()

    @_remembered
    def true_effect(self) -> float:
        return self.truth().effect(**self._question, instrument=self.instrument)

    def asks(self, question: Question) -> bool:
        """Whether an answer to `question` can be set beside `true_effect()`."""
        asked, contrast = replace(question, instrument=()).keywords, question.contrast
        names = contrast.names if isinstance(contrast, Regimes) else (question.treatment.name,)
        usual: dict[str, Any] = {} if self.horizon is None else {"horizon": self.horizon}
        if isinstance(contrast, Regimes):
            arms = zip(*(treatment.levels for treatment in contrast.treatments), strict=True)
            usual |= dict(zip(("control", "treated"), arms, strict=False))
        return (names, question.outcome.name, asked) == (self.treatments, self.outcome, usual)

    def estimate(
        self,
        data: pd.DataFrame,
        dag: DagLike | None = None,
        adjust: Collection[str] | None = None,
        instrument: str | Collection[str] | None = None,
        **learner_options: Any,
    ) -> Estimate:
        """The `Estimate` that a DAG leads to; by default the true DAG, with its instrument.

        Selection, weights, gaps and censoring are allowed for.
        """
        if dag is None and adjust is None:
            instrument = instrument or self.instrument
        graph = self.dag if dag is None else as_dag(dag)
        nx.set_node_attributes(graph, dict.fromkeys(self.world.selection, True), "selected")
        learner = DAGLearner(graph, **learner_options).fit(data, **self.world.design.keywords)
        return learner.effect(**self._question, adjust=adjust, instrument=instrument)

    def naive_estimate(self, data: pd.DataFrame) -> Estimate:
        """The `Estimate` from one regression on the treatments and the `naive` variables.

        It drops the rows with gaps, ignores any weights, and takes censoring to be harmless.
        """
        if self.later or self.horizon is not None:  # the true DAG would put these right
            return self._regression(self._plain_dag(self.naive), data)
        return self._regression(self.dag, data, adjust=self.naive)

    def experiment(self, rows: int | None = None, seed: int | None = None) -> Estimate:
        """The `Estimate` from a flawless randomised trial among the same kind of individuals."""
        trial = self.world.experiment(self.treatments, *self._drawn(rows, seed))
        return self._regression(self._plain_dag(), trial)

    def feedback(
        self,
        dag: DagLike,
        adjusted: Collection[str] | None = None,
        instrument: str | Collection[str] | None = None,
    ) -> Feedback:
        """Mark a student's DAG, and any adjustment or instrument that they chose themselves."""
        if self.later and (adjusted is not None or instrument):
            raise SlemError("With several treatments, the DAG alone chooses the analysis.")
        chosen = None if adjusted is None else frozenset(as_names(adjusted))
        return mark(as_dag(dag), self.answer_key, Choices(chosen, as_names(instrument or ())))

    @property
    @_remembered
    def answer_key(self) -> AnswerKey:
        return AnswerKey.of(self.world, self.treatments, self.outcome, self.unstated, self.caveat)

    @_remembered
    def _gist(self) -> Any:
        """Raises SlemError if the equations reject the parameters."""
        data, naive = self.sample(), None
        with suppress(SlemError):
            naive = self.naive_estimate(data)
        return gist(self.answer_key, self.true_effect(), naive)

    @property
    def _question(self) -> dict[str, Any]:
        treatment = self.treatments if self.later else self.treatment
        return {"treatment": treatment, "outcome": self.outcome, "horizon": self.horizon}

    def _plain_dag(self, confounders: Collection[str] = ()) -> nx.DiGraph:
        ends = (*self.treatments, self.outcome)
        return nx.DiGraph([*product(confounders, ends), *product(self.treatments, [self.outcome])])

    def _regression(self, dag: nx.DiGraph, data: pd.DataFrame, **more: Any) -> Estimate:
        learner = DAGLearner(dag, baseline=True, missing="drop")
        learner.fit(data, events=self.world.design.events)
        return learner.effect(**self._question, method="linear", **more)

    def _drawn(self, rows: int | None, seed: int | None) -> tuple[int, int]:
        return self.rows if rows is None else rows, self.seed if seed is None else seed


def _checked_arrows(arrows: Any, dag: nx.DiGraph) -> tuple[tuple[str, str], ...]:
    listed = list(arrows) if isinstance(arrows, Iterable) else [arrows]
    for arrow in listed:
        if not isinstance(arrow, tuple | list) or len(arrow) != 2:
            raise SlemError(f"unstated takes a list of (cause, effect) pairs, not {arrows!r}.")
        for name in arrow:
            require_node(dag, name)
    return tuple((cause, effect) for cause, effect in listed)
