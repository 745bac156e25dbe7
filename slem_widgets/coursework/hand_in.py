"""A student's work: what a lesson keeps, what a browser stores, and what is handed in.

It holds what the student did, and never a score. To record something, merge it in.
"""

import json
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from operator import attrgetter
from typing import Any

from slem.errors import SlemError
from slem_widgets.coursework.records import decoded, encoded
from slem_widgets.saving.study import DAMAGE, NewerVersionError
from slem_widgets.teaching.attempt import Attempt

FORMAT = "slem-hand-in"
VERSION = 1
MAX_BYTES = 2_000_000

_now = partial(datetime.now, UTC)
_when = attrgetter("at")


@dataclass(frozen=True)
class ScenarioWork:
    """Work on one scenario, as a `challenge` or in free exploration.

    `version` is the name that `Scenario.version` was given, or "" for the common version.
    `commits` holds the first, which earns the credit as the truth follows it, and the latest.
    """

    key: str
    version: str
    challenge: bool
    current: Attempt
    commits: tuple[Attempt, ...] = ()

    @property
    def identity(self) -> tuple[str, str, bool]:
        return self.key, self.version, self.challenge

    def merged(self, other: "ScenarioWork") -> "ScenarioWork":
        # A commit can be kept before its estimate arrives, and again with it.
        both = sorted(self.commits + other.commits, key=lambda commit: commit.estimate is not None)
        commits = tuple(sorted({commit.at: commit for commit in both}.values(), key=_when))
        current = max(other.current, self.current, key=_when)
        return replace(self, current=current, commits=commits[:1] + commits[1:][-1:])


@dataclass(frozen=True)
class Try:
    """One press of a card's button: the option or number given, or the bench for a task.

    A task's `text` and `passed` are what it told the student. They are shown again, never marked.
    """

    text: str = ""
    bench: Attempt | None = None
    passed: bool = False
    at: datetime = field(default_factory=_now)


@dataclass(frozen=True)
class Answer:
    """Every try at one question, and what the card now holds, checked or not."""

    tries: tuple[Try, ...] = ()
    current: str = ""
    shown: bool = False  # the student asked to see the answer
    at: datetime = field(default_factory=_now)

    def merged(self, other: "Answer") -> "Answer":
        tries, shown = _in_order(self.tries, other.tries), self.shown or other.shown
        return replace(max(other, self, key=_when), tries=tries, shown=shown)


@dataclass(frozen=True)
class Place:
    """The scenario that is open in the classroom."""

    key: str
    challenge: bool


@dataclass(frozen=True)
class HandIn:
    """`student` is a name or number as typed. `lessons` holds answers by lesson and question.

    `explored` says when a classroom first showed each scenario with its true DAG in view.
    """

    student: str = ""
    lessons: dict[str, dict[str, Answer]] = field(default_factory=dict)
    scenarios: tuple[ScenarioWork, ...] = ()
    place: Place | None = None
    explored: dict[str, datetime] = field(default_factory=dict)

    def work_on(self, key: str, version: str, challenge: bool) -> ScenarioWork | None:
        return next((w for w in self.scenarios if w.identity == (key, version, challenge)), None)

    def merged(self, other: "HandIn") -> "HandIn":
        """Both together: every try, the earliest and latest commits, and the newest drawing.

        The name and place are `other`'s, if it has them.
        """
        lessons = {
            name: _united(self.lessons.get(name, {}), other.lessons.get(name, {}))
            for name in self.lessons | other.lessons
        }
        scenarios: dict[tuple[str, str, bool], ScenarioWork] = {}
        for work in self.scenarios + other.scenarios:
            scenarios[work.identity] = scenarios.get(work.identity, work).merged(work)
        student, place = other.student or self.student, other.place or self.place
        explored = self.explored | {
            key: min(at, self.explored.get(key, at)) for key, at in other.explored.items()
        }
        return HandIn(student, lessons, tuple(scenarios.values()), place, explored)

    def to_text(self) -> str:
        """JSON in ASCII alone, which an editor's choice of code page cannot spoil."""
        saved = {"format": FORMAT, "version": VERSION, **encoded(self)}
        return json.dumps(saved, allow_nan=False, separators=(",", ":"))

    @classmethod
    def read(cls, content: str | bytes) -> "HandIn":
        """Raises SlemError with a sentence about "this file"."""
        if len(content) > MAX_BYTES:
            raise SlemError(f"This file is over {MAX_BYTES // 10**6} MB, too large for a hand-in.")
        try:
            return decoded(cls, _contents(json.loads(content)), "hand-in")
        except NewerVersionError:
            raise SlemError("This file is from a newer slem-widgets. Upgrade to read it.") from None
        except DAMAGE as error:
            cause = str(error).rstrip(".")[:200]
            raise SlemError(f"This file is damaged, or is not a hand-in: {cause}.") from error


def _contents(saved: Any) -> object:
    match saved:
        case {"nbformat": _}:
            raise ValueError("it is a notebook, and a hand-in comes from the button “Hand in”")
        case {"format": named, "version": int(version), **contents} if named == FORMAT:
            if version > VERSION:
                raise NewerVersionError(version)
            if version == VERSION:
                return contents
    raise ValueError(f'it lacks "format": "{FORMAT}" and a version')


def _in_order(ours: tuple[Any, ...], theirs: tuple[Any, ...]) -> tuple[Any, ...]:
    """By time, with what both hold only once."""
    by_content = {json.dumps(encoded(item), sort_keys=True): item for item in ours + theirs}
    return tuple(sorted(by_content.values(), key=_when))


def _united(ours: dict[str, Answer], theirs: dict[str, Answer]) -> dict[str, Answer]:
    both = {name: ours[name].merged(theirs[name]) for name in ours.keys() & theirs.keys()}
    return ours | theirs | both
