"""Finding each student's first commits, and sharing their marking among the processors."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import cloudpickle
from joblib import Parallel, cpu_count, delayed

from slem.scenarios import Scenario, plain_name
from slem_widgets.coursework.hand_in import ScenarioWork
from slem_widgets.coursework.own_version import work_that_counts
from slem_widgets.marks.commits import ChallengeMark, analysis_of, filled_in
from slem_widgets.marks.students import Student
from slem_widgets.teaching.scenario_state import MOST_ROWS

# In rows, summed over the distinct analyses: the most for one process, and for the usual learners.
ROWS_FOR_ONE_PROCESS, ROWS_FOR_FULL_FITS = 60_000, 600_000
_QUICK = {"learner_list": ["LR", "poly"]}
_MOST_PROCESSES = 8  # each takes about 300 MB

Marks = dict[Student, ChallengeMark]


@dataclass(frozen=True)
class MarkedChallenge:
    """`scenario` is None for one that the course lacks. `quick` estimates use simpler learners."""

    key: str
    scenario: Scenario | None
    marks: Marks
    quick: bool = False


def mark_challenges(
    students: Sequence[Student], scenarios: Mapping[str, Scenario]
) -> list[MarkedChallenge]:
    """Each challenge that somebody committed to, in the course's order."""
    by_key: dict[str, Marks] = defaultdict(dict)
    for student in students:
        for key in dict.fromkeys(work.key for work in student.work.scenarios):
            if (work := work_that_counts(student.work, key)) and work.commits:
                by_key[key][student] = _to_mark(student, work)
    known = {scenario: by_key.pop(key) for key, scenario in scenarios.items() if key in by_key}
    for marks in by_key.values():
        for mark in marks.values():
            mark.notes.append("Not marked: no such scenario is known. Use --notebook for your own.")
    return _marked(known) + [MarkedChallenge(key, None, marks) for key, marks in by_key.items()]


def _to_mark(student: Student, work: ScenarioWork) -> ChallengeMark:
    # The world's sliders are locked until the first commit, whatever a file says.
    first = replace(work.commits[0], parameters={})
    mark = ChallengeMark(plain_name(work.version), first, work.commits[-1])
    if mark.version and mark.version != student.name:
        mark.notes.append(f"This is the version for another name, “{work.version}”.")
    if student.work.explored.get(work.key, first.at) < first.at:
        mark.notes.append("They had opened it outside a challenge, with its true DAG in view.")
    return mark


def _marked(known: Mapping[Scenario, Marks]) -> list[MarkedChallenge]:
    rows = sum(_rows_to_fit(marks.values()) for marks in known.values())
    quick, shared = rows > ROWS_FOR_FULL_FITS, rows > ROWS_FOR_ONE_PROCESS and _can_travel(known)
    processes = min(cpu_count(), _MOST_PROCESSES) if shared else 1
    shares = {scenario: _dealt(marks, processes) for scenario, marks in known.items()}
    finished = Parallel(processes, return_as="generator")(
        delayed(filled_in)(list(share.values()), scenario, _QUICK if quick else {})
        for scenario in known
        for share in shares[scenario]
    )
    challenges = []
    for number, (scenario, marks) in enumerate(known.items(), start=1):
        print(f"Challenge {number} of {len(known)}: {scenario.title}", flush=True)
        for share in shares[scenario]:
            marks |= zip(share, next(finished), strict=True)
        challenges.append(MarkedChallenge(scenario.key, scenario, marks, quick))
    list(finished)  # joblib warns of a generator that is dropped before its end
    return challenges


def _rows_to_fit(marks: Collection[ChallengeMark]) -> int:
    distinct = {(mark.version, analysis_of(mark.first)): mark.first.rows for mark in marks}
    return sum(rows for rows in distinct.values() if 0 < rows <= MOST_ROWS)


def _can_travel(scenarios: Collection[Scenario]) -> bool:
    """A lecturer's equations may lean on something that no other process can be sent."""
    try:
        return bool(cloudpickle.dumps(list(scenarios)))
    except Exception:
        return False


def _dealt(marks: Marks, hands: int) -> list[Marks]:
    """Those of one version stay together, since they share most of the work."""
    versions = dict.fromkeys(mark.version for mark in marks.values())
    hand_of = {version: number % hands for number, version in enumerate(versions)}
    shares: dict[int, Marks] = defaultdict(dict)
    for student, mark in marks.items():
        shares[hand_of[mark.version]][student] = mark
    return list(shares.values())
