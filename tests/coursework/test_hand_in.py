import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import networkx as nx
import pytest

from slem.errors import SlemError
from slem_widgets.coursework.hand_in import (
    MAX_BYTES,
    Answer,
    HandIn,
    Place,
    ScenarioWork,
    Try,
)
from slem_widgets.state.document import Document
from slem_widgets.teaching.attempt import Attempt

FIXTURE = Path(__file__).parent / "hand_in_1.json"
ASKED = ("Tutoring", "Exam mark")


def at(minute):
    return datetime(2026, 10, 5, 9, minute, tzinfo=UTC)


def attempt(minute, *arrows, adjusted=None, **rest):
    dag = nx.DiGraph([ASKED, *arrows])
    dag.add_node("Family income", pos=(145.0, 30.0))
    dag.add_node("Zeal", pos=(145.0, 310.0), latent=True)
    nx.set_node_attributes(dag, {ASKED[0]: (0.0, 170.0), ASKED[1]: (290.0, 170.0)}, "pos")
    document = Document().changed(dag=dag, treatment=ASKED[0], outcome=ASKED[1], adjusted=adjusted)
    return Attempt(document, 1000, at=at(minute), **rest)


FIRST = attempt(10, estimate=8.1)
MENDED = attempt(12, ("Family income", "Tutoring"), adjusted=["Family income"], revealed=True)
MOVED = attempt(14, ("Zeal", "Tutoring"), seed=3, parameters={"confounding": 2.0}, revealed=True)
WHOLE = HandIn(
    "student 1 é",
    {
        "Lesson": {
            "How much?": Answer((Try("6", at=at(1)), Try("2,5", at=at(2))), "2,5", True, at(3)),
            "Draw it.": Answer((Try("Good.", FIRST, True, at(10)),), at=at(10)),
        }
    },
    (ScenarioWork("tutoring", "student 1 é", True, MOVED, (FIRST, MENDED)),),
    Place("tutoring", True),
    {"tutoring": at(20)},
)


def test_a_file_of_version_1_opens_whole():
    assert HandIn.read(FIXTURE.read_bytes()) == WHOLE
    assert HandIn.read(WHOLE.to_text()) == WHOLE


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_resaved_by_an_editor_is_the_same(encoding):
    assert HandIn.read((WHOLE.to_text() + "\r\n").encode(encoding)) == WHOLE


def test_merging_keeps_the_first_commit_every_try_and_the_newest_drawing():
    again = attempt(30, ("Family income", "Exam mark"))
    afresh = HandIn(
        lessons={"Lesson": {"How much?": Answer((Try("3", at=at(20)),), "3", at=at(20))}},
        scenarios=(replace(WHOLE.scenarios[0], current=again, commits=(again,)),),
    )
    for both in (WHOLE.merged(afresh), afresh.merged(WHOLE)):
        work, answer = both.work_on("tutoring", "student 1 é", True), both.lessons["Lesson"]
        assert (work.commits, work.current) == ((FIRST, again), again)
        assert [given.text for given in answer["How much?"].tries] == ["6", "2,5", "3"]
        assert answer["How much?"].shown and answer["How much?"].current == "3"
        assert "Draw it." in answer and (both.student, both.place) == (WHOLE.student, WHOLE.place)
    assert WHOLE.merged(HandIn.read(WHOLE.to_text())) == WHOLE


def test_a_commit_kept_before_and_after_its_estimate_came_is_one_commit():
    early, late = (
        HandIn(scenarios=(ScenarioWork("tutoring", "", True, commit, (commit,)),))
        for commit in (replace(FIRST, estimate=None), FIRST)
    )
    assert early.merged(late).scenarios[0].commits == (FIRST,)
    assert late.merged(early).scenarios[0].commits == (FIRST,)


def edited(old, new):
    assert old in WHOLE.to_text()
    return WHOLE.to_text().replace(old, new, 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "damaged"),
        (WHOLE.to_text()[:500], "damaged"),
        ("[" * 100_000, "damaged"),
        (b"\x89PNG\xff", "damaged"),
        (" " * (MAX_BYTES + 1), "too large"),
        (json.dumps({"nbformat": 4, "cells": []}), "it is a notebook"),
        (edited('"version":1', '"version":2'), "newer"),
        (edited('"rows":1000', '"rows":"many"'), '"rows" is malformed'),
        (edited('"estimate":8.1', '"estimate":NaN'), '"estimate" is malformed'),
        (edited('"shown":true', '"shown":true,"points":9'), "'points' is unknown"),
        (edited('"shown":true,', ""), "'shown' is missing"),
        (edited("[145.0,30.0]", "null"), "no place"),
        (edited("+00:00", ""), '"at" is malformed'),
        (edited('[["Tutoring"', '[["Exam mark","Tutoring"],["Tutoring"'), "loop"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unfit_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(SlemError, match=cause):
        HandIn.read(content)
