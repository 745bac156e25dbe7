"""What readers get for each kind of question: the screen's numbers, true methods, and no row."""

import io
import re
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import slem
from slem import SlemError
from slem_widgets import Explorer
from slem_widgets.present import still
from slem_widgets.present.anonymity import FEWEST, crowded, pooled_counts
from slem_widgets.present.for_readers import ForReaders
from slem_widgets.present.what_if import Change
from tests import real_studies as studies
from tests.pages import Page

DESIGN = {"weights": "Weight", "strata": "Region", "groups": "Town"}
FOLLOWED = {"events": {"Months": "Died"}, "horizon": 36}
# The data, the DAG and the question, and words that its methods have and no other's do.
KINDS = {
    "survey": (
        studies.survey,
        (studies.SURVEY, "Course", "Score"),
        DESIGN,
        ["weights in Weight", "clusters in Town", "strata in Region"],
    ),
    "instrument": (
        studies.lottery,
        (studies.LOTTERY, "Course", "Score"),
        {"instrument": "Lottery"},
        ["Lottery as an instrument", "monotonicity", "first-stage F", "two-stage least squares"],
    ),
    "front door": (
        studies.door,
        (studies.DOOR, "Course", "Score"),
        {},
        ["front-door criterion", "passes through Practice"],
    ),
    "time": (
        studies.cohort,
        (studies.COHORT, "Drug", "Months"),
        FOLLOWED,
        ["right-censored", "by Months = 36", "Censoring was assumed", "pooled logistic"],
    ),
    "odds": (
        studies.clinic,
        (studies.CLINIC, "Insured", "Admitted"),
        {"scale": "odds ratio"},
        ["an odds ratio of", "marginal odds ratio"],
    ),
    "counts": (
        studies.clinic,
        (studies.CLINIC, "Insured", "Visits"),
        {"scale": "ratio"},
        ["a ratio of means of", "Poisson"],
    ),
}
BY_ADJUSTMENT = ["leaves no biasing path open", "Balance was judged", "E-value", "Who benefits"]


def opened(data, *question, **options):
    return closing(Explorer(data, *question, **{"baseline": True} | options).wait())


def run(code, data):
    printed = []
    names = {"data": data, "print": lambda *parts: printed.append(" ".join(map(str, parts)))}
    exec(code, names)
    return names, "\n".join(printed)


def table(names, title):
    (found,) = (frame for name, frame in names["tables"].items() if name.startswith(title))
    return found


def methods_of(report):
    return report.text.partition("We stated our")[2].partition("Vowels, M. J.")[0]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_reaches_every_reader_with_its_own_methods(kind):
    make, question, options, words = KINDS[kind]
    with opened(data := make(400), *question, **options) as explorer:
        answer, code = explorer.estimate, explorer.to_code()
        report, page = Page(explorer.to_text("report")), Page(explorer.to_text("page"))
        first = still.at_once(explorer.state, still.PARTS)
        kept = still.in_full(first, explorer.state.analysis(), still.PARTS)
    names, printed = run(code, data)
    again = names["estimate"]
    assert (again.estimate, again.interval()) == (answer.estimate, answer.interval())
    said = answer.sentence(), answer.strength, *answer.assumptions
    assert report.says(*said) and Page(kept.bundle("name")["text/html"]).says(*said)
    assert all(part in printed for part in said) and len(kept.charts) == 1
    assert page.says(*answer.sentence_parts(), *answer.assumptions) and "figure" in page.tags

    methods, every = methods_of(report), [word for *_, own in KINDS.values() for word in own]
    assert [word for word in every if word in methods] == words
    assert f"interval {answer.display.interval(answer.ci_low, answer.ci_high)}" in methods
    assert not re.search("We also estimated|Moderation by|Natural direct|alternative", methods)
    prose = report.text.partition("To reproduce")[0]
    assert {word in prose for word in BY_ADJUSTMENT} == {not answer.assumptions}
    assert (
        "…" not in prose
        and "Not available" not in prose
        and "left out" not in prose
        and "effect(" not in prose
    )


def test_a_weak_instrument_is_reported_as_unbounded():
    asked = studies.LOTTERY, "Course", "Score"
    with opened(studies.lottery(400, pull=0), *asked, instrument="Lottery") as explorer:
        report = Page(explorer.to_text("report"))
    assert "interval unbounded" in methods_of(report) and report.says("Weak instrument")


@pytest.mark.parametrize(
    ("kind", "column"),
    [("survey", "Weight"), ("survey", "Region"), ("survey", "Town"), ("time", "Died")],
)
def test_the_script_checks_the_columns_of_the_design(kind, column):
    make, question, options, _ = KINDS[kind]
    with opened(data := make(400), *question, **options) as explorer:
        code, answer = explorer.to_code().partition("print(")[0], explorer.estimate
    with pytest.raises(SlemError, match=f"{column}' holds other values"):
        run(code, data.assign(**{column: data[column].to_numpy()[::-1]}))
    shuffled = pd.read_csv(io.StringIO(data.sample(frac=1, random_state=0).to_csv()))
    assert run(code, shuffled)[0]["estimate"].estimate == pytest.approx(answer.estimate)


def test_what_if_is_weighted_and_has_its_interval_everywhere():
    data = studies.waves(400)
    data["Weight"] = np.where(data["Pain"] > 0, 1, 6)
    with opened(data, studies.WAVES, "First", "Mood", weights="Weight") as explorer:
        explorer.interventions = {"Second": "yes", "Pain": slem.Shift(-0.5)}
        analysis, report = explorer.state.analysis(), Page(explorer.to_text("report"))
        interval, code = analysis.what_if_effect(), explorer.to_code()
        shown = Change.of(analysis.variables["Mood"], analysis.what_if, analysis.document)
        assert Page(still.what_if(analysis, interval)).says(interval.sentence())
        assert "interval" not in Page(still.what_if(analysis, None)).text
    names, printed = run(code, data)
    assert names["change"].interval() == interval.interval()
    assert f"mean Mood: {shown.after:.5g}, from {shown.before:.5g} as observed" in printed
    assert report.says(interval.sentence()) and "g-formula" in methods_of(report)


def test_a_stated_moderator_and_its_conditional_effects_reach_script_and_report():
    data, dag = slem.datasets.tutorial(400).data, "X -> M [moderator=RM]; M -> Y; X -> Y"
    with opened(data, dag, "X", "Y") as explorer:
        own, answer = explorer.learner.mediation("X", "Y", by="RM"), explorer.estimate
        report, code = Page(explorer.to_text("report")), explorer.to_code()
    found = table(run(code, data)[0], "Mediation by RM")
    assert list(found["estimate"]) == list(own["estimate"])
    index = answer.display.number(own.loc["index", "estimate"])
    assert report.says("index of moderated mediation", index)
    assert "RM moderates the effect of X on M" in methods_of(report)


def test_pins_single_changes_and_checks_reach_script_report_and_still():
    data = studies.clinic(400)
    name, rival = "<b>'Theirs'</b>", "Insured -> Admitted; Visits -> Admitted; Visits -> Insured"
    drawn = "Age -> Insured -> Admitted; Age -> Admitted"
    with opened(data, drawn, "Insured", "Admitted") as explorer:
        explorer.state.change(pins={name: rival, "Hidden": f"{drawn}; Insured <-> Admitted"})
        theirs = explorer.learner.with_dag(rival).effect("Insured", "Admitted")
        changes = explorer.learner.single_changes("Insured", "Admitted")
        report, code = Page(explorer.to_text("report")), explorer.to_code()
        kept = still.in_full(still.Still(""), explorer.state.analysis(), still.PARTS)
    for page in (report, Page(kept.bundle("name")["text/html"])):
        assert page.says(name, theirs.display.number(theirs.estimate))
    assert report.says(*map(str, changes["change"]), "is not identified", "with 2 alternatives")
    names, printed = run(code, data)
    assert table(names, f"Compared with {name}").loc[name, "estimate"] == 100 * theirs.estimate
    np.testing.assert_allclose(table(names, "The single").estimate, 100 * changes["estimate"])
    assert "Age" in table(names, "Who benefits").index and "Age" in table(names, "Balance").index
    assert repr(names["estimate"].e_value) in printed
    with pytest.raises(SlemError, match="'Visits' holds"):
        run(code, data.assign(Visits=data["Visits"] + 1))


@pytest.mark.parametrize("rows", [40, 150])
def test_no_step_of_a_risk_curve_is_one_rows(rows):
    data = studies.cohort(rows)
    data.loc[0, ["Months", "Died"]] = 0, 1
    with opened(data, "Drug -> Months", "Drug", "Months", **FOLLOWED) as explorer:
        analysis = explorer.state.analysis()
        sent, own = ForReaders.of(analysis).table("risk_curves"), analysis.table("risk_curves")
        assert Page(explorer.to_text("report")).says(f"at least {FEWEST} events")
        printed = table(run(explorer.to_code(), data)[0], "Risk over time")
    np.testing.assert_allclose(printed["estimate"], 100 * own["estimate"])
    for arm, curve in sent.groupby("arm"):
        deaths = data.loc[(data["Drug"] == arm) & (data["Died"] == 1), "Months"]
        bent = np.abs(np.diff(curve["estimate"], 2)) > 1e-9
        corners = curve["time"][np.r_[True, bent, True]]
        assert not bent.any() or pd.cut(deaths, corners).value_counts().min() >= FEWEST
        assert curve["estimate"].iloc[0] == 0
        later = corners.index[1:]
        np.testing.assert_allclose(curve["estimate"][later], own["estimate"][later])
    assert not np.allclose(sent["estimate"], own["estimate"])


@pytest.mark.parametrize("heavy", [0, 150, 299])
def test_no_bar_stands_for_one_heavy_row(heavy):
    values, weights = np.sort(np.random.default_rng(0).normal(size=300)), np.ones(300)
    weights[heavy] = 40
    pooled = pooled_counts(values, edges := np.linspace(-4, 4, 41), weights)
    heights = pooled[np.digitize(values.clip(values[4], values[-5]), edges) - 1]
    assert crowded(weights[heights == heights[heavy]])
    assert pooled.sum() == pytest.approx(weights.sum())


def test_a_level_that_one_heavy_row_speaks_for_gets_no_number():
    data = studies.survey(400).assign(Kind=["a", "a", "b", "b"] * 100, Weight=1.0)
    data.loc[:19, "Kind"], data.loc[0, "Weight"] = "few", 30
    dag = f"{studies.SURVEY}; Kind -> Course; Kind -> Score"
    with opened(data, dag, "Course", "Score", "Kind", weights="Weight") as explorer:
        sent = ForReaders.of(explorer.state.analysis())
        report, page = Page(explorer.to_text("report")), explorer.to_text("page")
    assert sent.rare_levels("Kind") == ["few"]
    effects = sent.table("moderation", "Kind").set_index("value")["estimate"]
    assert list(effects.index[effects.isna()]) == ["few"]
    balance = report.text.partition("Variance ratio")[2].partition("Sensitivity")[0]
    assert "Kind = a" in balance and "Kind = few" not in balance and "for few" not in report.text
    assert ">few</button>" not in page and ">a</button>" in page
