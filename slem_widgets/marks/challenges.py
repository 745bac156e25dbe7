"""Marking challenges afresh, and estimating again what each first commit led to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import isfinite
from operator import attrgetter
from typing import Any

from slem.errors import SlemError
from slem.inference.estimate import Estimate
from slem.progress import tracked
from slem.questions.display import Display
from slem.scenarios import Feedback, Scenario, plain_name
from slem_widgets.coursework.hand_in import ScenarioWork
from slem_widgets.marks.students import Student
from slem_widgets.teaching.attempt import UNTOUCHED, Attempt
from slem_widgets.teaching.scenario_state import FEWEST_ROWS, MOST_ROWS

MOST_EXTRA_ARROWS = 40  # past the story's own. Finding which mattered takes ever longer.
_ROWS_FOR_FULL_FITS = 300_000  # in all the distinct samples
QUICK_LEARNERS = ["LR", "poly"]


@dataclass
class ChallengeMark:
    """One student's first commit. Without `feedback` it could not be marked, and `notes` say why.

    `estimate` and `truth` are in the engine's units, which `display` turns into people's.
    """

    student: Student
    key: str
    version: str
    first: Attempt
    last: Attempt
    notes: list[str] = field(default_factory=list)
    feedback: Feedback | None = None
    last_feedback: Feedback | None = None
    truth: float | None = None
    estimate: float | None = None
    display: Display | None = None


@dataclass(frozen=True)
class MarkedChallenge:
    """`scenario` is None for one that the course lacks. `quick` tells of `QUICK_LEARNERS`."""

    key: str
    scenario: Scenario | None
    marks: list[ChallengeMark]
    quick: bool = False


def mark_challenges(
    students: Sequence[Student], scenarios: Mapping[str, Scenario]
) -> list[MarkedChallenge]:
    """Each challenge that somebody committed to, in the course's order."""
    by_key = defaultdict(list)
    for student in students:
        for key in dict.fromkeys(work.key for work in _committed(student)):
            by_key[key].append(_first_commit(student, key))
    samples = {(m.key, m.version, m.first.seed, m.first.rows) for k in by_key.values() for m in k}
    quick = sum(min(abs(rows), MOST_ROWS) for *_, rows in samples) > _ROWS_FOR_FULL_FITS
    known, marked = [key for key in scenarios if key in by_key], []
    for number, key in enumerate(known, start=1):
        scenario, marks = scenarios[key], by_key.pop(key)
        print(f"Challenge {number} of {len(known)}: {scenario.title}", flush=True)
        marker = _Marker(scenario, {"learner_list": QUICK_LEARNERS} if quick else {})
        for mark in tracked(sorted(marks, key=attrgetter("version")), len(marks), "Students"):
            marker.fill_in(mark)
        marked.append(MarkedChallenge(key, scenario, marks, quick))
    for key, marks in by_key.items():
        for mark in marks:
            mark.notes.append("Not marked: no such scenario is known. Use --notebook for your own.")
        marked.append(MarkedChallenge(key, None, marks))
    return marked


def _committed(student: Student) -> list[ScenarioWork]:
    return [work for work in student.work.scenarios if work.challenge and work.commits]


def _first_commit(student: Student, key: str) -> ChallengeMark:
    """Of all versions, since any commit shows the true DAG, which they share."""
    works = [work for work in _committed(student) if work.key == key]
    work = min(works, key=lambda each: each.commits[0].at)
    # The world's sliders are locked until the first commit, whatever a file says.
    first, version = replace(work.commits[0], parameters={}), plain_name(work.version)
    last = max((commit for w in works for commit in w.commits), key=attrgetter("at"))
    mark = ChallengeMark(student, key, version, first, last)
    if version and version != student.name:
        mark.notes.append(f"This is the version for another name, “{work.version}”.")
    explored = (w.current.at for w in student.work.scenarios if w.key == key and not w.challenge)
    if any(UNTOUCHED < time < first.at for time in explored):
        mark.notes.append("They had explored it, with its true DAG in view.")
    return mark


class _Marker:
    """For one scenario. Students of one version share its truth, and mostly their estimates."""

    def __init__(self, scenario: Scenario, learner_options: dict[str, Any]) -> None:
        self._common, self._options = scenario, learner_options
        self._name: str | None = None

    def fill_in(self, mark: ChallengeMark) -> None:
        try:
            self._turn_to(mark.version)
            mark.feedback = self._feedback(mark.first)
            mark.truth = self._truth
            with suppress(SlemError):  # it earns nothing, so it may be left blank
                mark.last_feedback = self._feedback(mark.last)
            self._estimate(mark)
        except Exception as error:  # one odd file must not cost the class its marks
            what = "No estimate" if mark.feedback else "Not marked"
            mark.notes.append(f"{what}: {error}")

    def _turn_to(self, name: str) -> None:
        if name != self._name:
            version = self._common.version(name)
            self._name, self._version, self._truth = name, version, version.true_effect()
            self._estimates: dict[str, Estimate | None] = {}

    def _feedback(self, commit: Attempt) -> Feedback:
        if len(commit.document.dag.edges) > len(self._common.dag.edges) + MOST_EXTRA_ARROWS:
            raise SlemError(f"it has over {MOST_EXTRA_ARROWS} arrows more than the story.")
        return commit.feedback(self._version)

    def _estimate(self, mark: ChallengeMark) -> None:
        commit = mark.first
        if not FEWEST_ROWS <= commit.rows <= MOST_ROWS:
            raise SlemError("the sample's size is not one that can be chosen.")
        if (analysis := analysis_of(commit)) not in self._estimates:
            try:
                data, document = self._version.sample(commit.rows, commit.seed), commit.document
                self._estimates[analysis] = self._version.estimate(
                    data, document.dag, document.adjusted, **self._options
                )
            except SlemError:  # such as "not identified", which was then their answer
                self._estimates[analysis] = None
        if (found := self._estimates[analysis]) is None or not isfinite(found.estimate):
            return
        mark.estimate, mark.display = float(found.estimate), found.display
        seen = None if self._options else commit.estimate  # other learners may well differ
        if seen is not None and (seen < found.ci_low or seen > found.ci_high):
            mark.notes.append(
                f"The file gives another estimate, {found.display.amount(seen)}. If you changed "
                "the scenario, use --notebook."
            )


def analysis_of(attempt: Attempt) -> str:
    """The same text for attempts that differ only in where the variables were put, and when."""
    study, *sample = attempt.work
    variables = {name: entry | {"position": None} for name, entry in study["variables"].items()}
    return repr((study | {"variables": sorted(variables.items())}, sample))
