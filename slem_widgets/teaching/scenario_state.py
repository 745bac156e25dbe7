"""What a student has done with a scenario: the sample, the world's settings, what is revealed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import isfinite
from numbers import Integral
from typing import Any

import networkx as nx

from slem.drawing.layout import tidy_positions
from slem.errors import SlemError
from slem.formats.reading import as_dag
from slem.graph.dag import latents
from slem.scenarios import Scenario
from slem_widgets.state.errors import unless_refused
from slem_widgets.state.explorer_state import ExplorerState
from slem_widgets.state.observable import Field, Observable
from slem_widgets.teaching.attempt import UNTOUCHED, Attempt, moment_after
from slem_widgets.teaching.repeats import Repeats

FEWEST_ROWS, MOST_ROWS = 20, 100_000
_FRAME = (390, 260)  # the world's controls share the graph's column


def opening_arguments(
    scenario: Scenario, dag: Any, challenge: bool = False, **question: str | None
) -> dict[str, Any]:
    """The explorer's data, design, DAG and question. The scenario gives what is not given."""
    treatment = question.get("treatment") or scenario.treatment
    outcome, moderator = question.get("outcome") or scenario.outcome, question.get("moderator")
    more = scenario.world.design.keywords
    if scenario.later:
        more["waves"] = scenario.treatments
    if scenario.horizon is not None and outcome == scenario.outcome:
        more["horizon"] = scenario.horizon
    own_question = (treatment, outcome) == (scenario.treatment, scenario.outcome)
    if scenario.instrument and own_question and dag is None and not challenge:
        more["instrument"] = scenario.instrument  # with another DAG, it is the student's to find
    if dag is None:
        dag = _blank_dag(scenario) if challenge else true_dag(scenario)
    data = scenario.sample()
    dag = as_dag(dag, data.columns)
    nx.set_node_attributes(dag, dict.fromkeys(scenario.world.selection, True), "selected")
    if moderator is None and scenario.moderator in set(dag) - {treatment, outcome}:
        moderator = scenario.moderator
    asked = {"treatment": treatment, "outcome": outcome, "moderator": moderator}
    return {"data": data, "dag": dag, **asked, **more}


def true_dag(scenario: Scenario) -> nx.DiGraph:
    """With the question marked and laid out, in the textbook shapes."""
    dag = scenario.dag
    dag.nodes[scenario.treatment]["exposure"] = dag.nodes[scenario.outcome]["outcome"] = True
    nx.set_node_attributes(dag, tidy_positions(dag, _FRAME), "pos")
    return dag


def _blank_dag(scenario: Scenario) -> nx.DiGraph:
    """The measured variables, in places that say nothing about the arrows."""
    dag = scenario.dag
    others = sorted(set(dag) - latents(dag) - {scenario.treatment, scenario.outcome})
    blank = nx.DiGraph()
    blank.add_node(scenario.treatment, pos=(0, 170))
    blank.add_node(scenario.outcome, pos=(290, 170))
    for number, name in enumerate(others):
        row, column = divmod(number, 3)
        across = (column + 0.5) / min(3, len(others) - 3 * row)
        blank.add_node(name, pos=(-65 + 420 * across, 30 - 80 * row))
    return blank


class ScenarioState(Observable):
    """`explorer.scenario`. Its traits behave like the explorer's own.

    Attributes
    ----------
    rows, seed, parameters : which sample is on screen, and from what world.
    revealed, experiment : whether the truth, and a randomised trial, are shown.
    locked : a challenge is under way, and whatever would give the answer away is refused.
    feedback : what `commit()` last returned.
    attempt, commits : the work as it stands, and at the first and latest commits, for `restore`.
    opening : the attempt with which it began.
    obstacle : while it holds a sentence, `commit()` is refused with it.
    repeats : the estimates from every sample drawn since the settings or the DAG changed.
    """

    rows = Field()
    seed = Field(0)
    parameters = Field({})
    revealed = Field(False)
    experiment = Field(False)
    definition = Field(read_only=True)  # the Scenario, with today's parameters
    locked = Field(False, read_only=True)
    feedback = Field(read_only=True)
    attempt = Field(read_only=True)
    commits = Field((), read_only=True)

    def __init__(
        self, state: ExplorerState, scenario: Scenario, challenge: bool = False, naive: bool = True
    ) -> None:
        super().__init__(state.scheduler)
        self.state = state
        self.challenge = challenge
        self.obstacle = ""
        self._original, self._shows_naive = scenario, naive
        self.repeats = Repeats(state)
        with state.in_background():
            self._publish(definition=scenario, rows=scenario.rows, locked=challenge)
            self._publish(parameters=_values(scenario), seed=scenario.seed)
            self.opening = replace(self._on_screen(), at=UNTOUCHED)
            self._publish(attempt=self.opening)
            state.listen(self._take_note, "document estimate stale")
            state.listen(partial(setattr, state, "comparisons", {}), "data")
            state.listen(self._compare, "stale snapshot asked adjusted")
            self._compare()

    @property
    def asked(self) -> Scenario | None:
        """The scenario with the question now on screen, if its world can answer that."""
        scenario, document = self.definition, self.state.document
        if not document.asked:
            return None
        _, treatment, outcome = document.posed
        asked = {"later": document.treatments[1:], "horizon": self.state.variables[outcome].horizon}
        if (treatment, outcome) != (scenario.treatment, scenario.outcome):
            asked |= {"treatment": treatment, "outcome": outcome, "naive": (), "moderator": None}
        return unless_refused(lambda: replace(scenario, instrument=None, **asked))

    def new_sample(self) -> None:
        self.seed += 1

    def repeat(self, samples: int = 20) -> None:
        """Analyse this many more samples in the background; `state.wait()` waits for them."""
        self._refuse_if_locked()
        with self.state.as_one():
            self.repeats.request(_whole("samples", samples, 1, 1000))

    def commit(self) -> Any:
        """End a challenge, or try again: mark the drawing, and reveal the truth."""
        if self.obstacle:
            raise SlemError(self.obstacle)
        with self.state.as_one():
            attempt = self._on_screen()
            feedback = attempt.feedback(self._original)
            self._publish(commits=(*self.commits[:1], attempt))
            # Observers keep the commit first, or a quick reload could see the truth and undo it.
            self.scheduler.after_turn(partial(self._show_mark, feedback))
        return feedback

    def _show_mark(self, feedback: Any) -> None:
        with self.state.in_background():
            self._publish(locked=False, feedback=feedback)
            self.revealed = True

    def restore(
        self, attempt: Attempt, commits: Sequence[Attempt] = (), scenario: Scenario | None = None
    ) -> None:
        """Put earlier work back, in the background. Work that does not fit changes nothing.

        A `scenario` is another version of this one, and takes its place.
        """
        original, state = scenario or self._original, self.state
        scenario = original.with_parameters(**attempt.parameters)
        rows = _whole("rows", attempt.rows, FEWEST_ROWS, MOST_ROWS)
        scenario.sample(FEWEST_ROWS, attempt.seed)  # refuses a bad seed or world
        feedback = commits[-1].feedback(original) if commits else None
        locked = self.challenge and not commits
        with state.in_background():
            state.change(**attempt.document.values())
            # Together, or the last version's strengths would count as moved, and so as no secret.
            self._original = original
            self._publish(parameters=_values(scenario))
            self._publish(locked=locked, feedback=feedback, commits=tuple(commits))
            self._publish(revealed=attempt.revealed and not locked)
            self._publish(experiment=self.experiment and not locked)
            self._resample(scenario, rows, attempt.seed)
            self._publish(attempt=attempt)
            self._compare()

    def _on_screen(self) -> Attempt:
        state, usual = self.state, _values(self._original)
        moved = {name: value for name, value in self.parameters.items() if value != usual[name]}
        found = None if state.stale else state.estimate
        estimate = None
        if found and self._original.asks(found.question) and isfinite(found.estimate):
            estimate = float(found.estimate)
        at = moment_after(*(each.at for each in (self.attempt, *self.commits) if each))
        sample = self.rows, int(self.seed), moved
        return Attempt(state.document, *sample, self.revealed, estimate, at)

    def _take_note(self) -> None:
        """Only a change of the work moves its time. A commit may come before its estimate."""
        now, before = self._on_screen(), self.attempt
        self._publish(attempt=replace(now, at=before.at) if now.work == before.work else now)
        self._publish(commits=tuple(commit.completed_by(now) for commit in self.commits))

    def _assign(self, name: str, value: Any) -> None:
        with self.state.as_one():
            if name in ("revealed", "experiment"):
                if value:
                    self._refuse_if_locked()
                self._publish(**{name: bool(value)})
                self._show_truth()
            elif name == "parameters":
                self._refuse_if_locked()
                if not isinstance(value, Mapping):
                    raise SlemError(f"parameters must be a dict such as {self.parameters}.")
                self._resample(self._original.with_parameters(**value), self.rows, self.seed)
            elif name == "rows":
                rows = _whole(name, value, FEWEST_ROWS, MOST_ROWS)
                self._resample(self.definition, rows, self.seed)
            else:
                self._resample(self.definition, self.rows, value)
            self._take_note()
            self._compare()

    def _resample(self, scenario: Scenario, rows: int, seed: int) -> None:
        new_world = scenario is not self.definition
        self.state.replace_data(scenario.sample(rows, seed))
        self._publish(definition=scenario, rows=rows, seed=seed, parameters=_values(scenario))
        self._show_truth(new_world)

    def _show_truth(self, new_world: bool = False) -> None:
        if not self.revealed:
            self.state.truth = None
        elif new_world or self.state.truth is None:
            self.state.truth = self.definition.truth()

    def _compare(self) -> None:
        """Put the naive analysis and the trial beside the headline, and feed the pile."""
        state, scenario = self.state, None if self.locked else self.asked
        data, rows, seed, experiment = state.data, self.rows, self.seed, self.experiment
        self.repeats.follow(scenario, rows, seed)
        self.scheduler.cancel("comparisons")
        if scenario is None or state.stale:
            state.comparisons = {}
            return

        ways = {}
        if self._shows_naive and scenario.naive_analysis:
            ways["Naive"] = partial(scenario.naive_estimate, data)
        if experiment:
            ways["Experiment"] = partial(scenario.experiment, rows, seed)

        def work() -> dict[str, Any]:
            return {label: found for label, way in ways.items() if (found := unless_refused(way))}

        state.compute("comparisons", work, partial(setattr, state, "comparisons"))

    def _refuse_if_locked(self) -> None:
        if self.locked:
            raise SlemError("That would give the answer away. Commit to your DAG first.")


def _values(scenario: Scenario) -> dict[str, float]:
    return {name: parameter.value for name, parameter in scenario.world.parameters.items()}


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise SlemError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)
