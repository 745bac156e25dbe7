import re
from dataclasses import replace

import networkx as nx
import pytest
import statsmodels.api as sm

from slem import scenarios
from slem_widgets import Classroom
from slem_widgets.marks import challenges
from slem_widgets.marks.class_dag import OTHER, arrow_counts
from tests.marks.conftest import BURNS, NAIVE, TUTORING, commit, work

COLUMN = f"{TUTORING.title} (of 3)"
INCOME = "Family income"


def test_the_first_commit_earns_the_mark_and_nothing_in_the_file_is_believed(course):
    forged = commit(TUTORING, NAIVE, estimate=3.0, parameters={"confounding": 0.0})
    course.hand_in("1.json", "student 1", work(TUTORING, forged, commit(TUTORING)), work(BURNS))
    explored = replace(work(BURNS), challenge=False)
    course.hand_in("2.json", "student 2", work(TUTORING), explored)
    one, two = course.mark()
    assert (one[COLUMN], one["Total"], one["Out of"]) == (0, 3, 6)
    assert (two[COLUMN], two[f"{BURNS.title} (of 3)"], two["Total"]) == (3, "", 3)
    naive, sound, burns = course.sheets["Challenges"]
    means = TUTORING.sample().groupby("Tutoring", observed=True)["Exam mark"].mean()
    assert naive["Estimate"] == pytest.approx(means["yes"] - means["no"], abs=0.05)
    assert naive["Truth"] == pytest.approx(3) and "another estimate, 3.00 points" in one["Notes"]
    assert (naive["Sound analysis"], naive["Latest commit's mark"]) == ("no", 3)
    assert (sound["Sound analysis"], sound["Notes"]) == ("yes", "")
    assert burns["Truth"] == pytest.approx(12, abs=0.3) and burns["Unit"] == "percentage points"


@pytest.mark.parametrize("quick", [False, True])
def test_each_version_has_its_own_truth_and_sample(course, monkeypatch, quick):
    if quick:  # as for a large class
        monkeypatch.setattr(challenges, "ROWS_FOR_FULL_FITS", 0)
        monkeypatch.setattr(challenges, "ROWS_FOR_ONE_PROCESS", 0)
    own = {name: TUTORING.version(name) for name in ("student 1", "student 3")}
    course.hand_in("1.json", "Student 1", work(own["student 1"], version="student 1"))
    course.hand_in("2.json", "student 2", work(own["student 3"], version="student 3"))
    one, two = course.mark()
    assert one["Notes"] == "" and "version for another name, “student 3”" in two["Notes"]
    errors = []
    for row, version in zip(course.sheets["Challenges"], own.values(), strict=True):
        data = version.sample().assign(tutored=lambda rows: 1.0 * (rows["Tutoring"] == "yes"))
        fit = sm.OLS(data["Exam mark"], sm.add_constant(data[["tutored", INCOME]])).fit()
        assert row["Estimate"] == pytest.approx(fit.params["tutored"], abs=fit.bse["tutored"])
        assert row["Truth"] == pytest.approx(version.world.parameters["effect"].value)
        errors.append(row["Estimate"] - row["Truth"])
    shown = float(re.search(r"2 sound: off by (\S+)", course.page.text)[1])
    assert shown == pytest.approx(sum(map(abs, errors)) / 2, abs=0.01)
    places = [float(left) - 50 for left in re.findall(r'<i style="left:([\d.]+)%', course.html)]
    expected = [45 * error / max(map(abs, errors)) for error in errors]
    assert places == pytest.approx(expected, abs=2)
    assert course.page.says("own truth") and course.page.says("simpler models") == quick


def test_a_look_at_the_truth_under_another_version_is_the_first_commit(course):
    peek = work(TUTORING, commit(TUTORING, NAIVE))
    course.hand_in("1.json", "student 1", work(TUTORING, version="student 1"), peek)
    assert course.mark()[0][COLUMN] == 0


def test_a_glance_at_the_true_dag_is_noted_if_it_came_before_the_commit(course):
    room = Classroom([TUTORING, BURNS], baseline=True)  # it opens on the first one's true DAG
    room.challenge.value = True
    for index in (0, 1):
        room.menu.index = index
        room.explorer.scenario.commit()
    room.challenge.value = False
    room.menu.index = 0
    room.explorer.scenario.new_sample()
    room.close()
    course.put("1.json", room.desk.work.to_text())
    course.mark()
    assert ["true DAG in view" in row["Notes"] for row in course.sheets["Challenges"]] == [1, 0]


def test_what_cannot_be_marked_is_reported_and_never_scored(course, capsys):
    tangle = [(f"U{n}", end) for n in range(30) for end in NAIVE[0]]
    odd = {
        "no such scenario": replace(work(TUTORING), key="Mine"),
        "'Luck' is not measured": work(TUTORING, commit(TUTORING, [("Luck", "Tutoring")])),
        "40 arrows more": work(TUTORING, commit(TUTORING, tangle, {u for u, _ in tangle})),
    }
    for number, each in enumerate(odd.values()):
        course.hand_in(f"{number}.json", f"student {number}", each)
    course.hand_in("huge.json", "student 9", work(TUTORING, commit(TUTORING, rows=10**12)))
    *rows, huge = course.mark()
    for row, why in zip(rows, odd, strict=True):
        assert row["Not marked"] == 1 and "not marked" in row.values() and why in row["Notes"]
    assert huge[COLUMN] == 3 and "No estimate" in huge["Notes"]
    assert "3 answers could not be marked" in capsys.readouterr().out


def test_the_page_shows_shares_and_mistakes_and_names_nobody(course):
    drawings = [
        commit(TUTORING),
        commit(TUTORING, [*NAIVE, ("Tutoring", INCOME), (INCOME, "Exam mark")]),
        commit(TUTORING, [*NAIVE, (INCOME, "Exam mark")], adjusted=[]),
        commit(TUTORING, [*NAIVE, *(("student 3", end) for end in NAIVE[0])], ["student 3"]),
    ]
    for number, drawing in enumerate(drawings):
        course.hand_in(f"student {number}.json", f"student {number}", work(TUTORING, drawing))
    course.mark()
    arrows = re.findall(r'<title>([^<]*) \d of 4</title>.*?stroke-width="([\d.]+)"', course.html)
    widths = {arrow: float(width) for arrow, width in arrows}
    assert {arrow: width / max(widths.values()) for arrow, width in widths.items()} == {
        "Tutoring → Exam mark": 1,
        f"{INCOME} → Exam mark": 0.75,
        f"{INCOME} → Tutoring": 0.25,
        f"Tutoring → {INCOME}": 0.25,
        f"{OTHER} → Tutoring": 0.25,
        f"{OTHER} → Exam mark": 0.25,
    }
    assert course.page.says(f"Commonest mistakes 50% left out {INCOME} → Tutoring")
    assert course.page.says("chose to adjust for nothing", "1 had no estimate")
    assert not re.search(r"student ?\d", course.html)
    assert "script" not in course.page.tags and not {"src", "href"} & course.page.attributes


def test_the_class_dag_counts_an_unmeasured_variable_under_any_name():
    capsule = scenarios.unmeasured_confounder()
    drawings = [
        commit(capsule, [(name, "Supplement"), (name, "Fitness")], [name]).feedback(capsule)
        for name in ("Habits", "U")
    ]
    true = "Health-mindedness"
    assert arrow_counts(capsule, drawings) == {(true, "Supplement"): 2, (true, "Fitness"): 2}


def test_the_class_dag_takes_an_event_for_its_time():
    for scenario in (each for each in scenarios.catalogue() if each.horizon):
        by_event = nx.relabel_nodes(scenario.dag, scenario.world.design.events)
        counts = arrow_counts(scenario, [scenario.feedback(by_event)])
        assert counts == dict.fromkeys(scenario.dag.edges, 1)
