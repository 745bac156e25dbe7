"""The whole question in the state, and the one number that answers it."""

import numpy as np
import pandas as pd
import pytest

import slem
from slem.questions.display import per_step
from slem_widgets import (
    DAGEditor,
    ExplorerState,
    Headline,
    MediationPanel,
    PathsPanel,
    QuestionBar,
    Sliders,
)
from slem_widgets.panels.headline import DetailsPanel
from slem_widgets.present.rows_used import rows_used
from slem_widgets.present.wording import read_typed
from tests.test_untidy_screen import words

ARMS = ["control", "CBT", "exercise", "combined"]
DAG = """
Therapy -> {Mood Recovered Sleep}; Sleep -> {Mood Recovered}; Age -> {Mood Sleep}
Sex -> {Recovered Mood}; Income -> Mood
"""


def trial(rows=800):
    """Each further arm lowers Mood by 1.5, a third of it through Sleep. Income does nothing."""
    rng = np.random.default_rng(0)
    arm, age = rng.integers(0, 4, rows), rng.normal(50, 12, rows).round()
    sleep = 0.5 * arm + rng.normal(size=rows)
    return pd.DataFrame(
        {
            "Therapy": pd.Categorical.from_codes(arm, ARMS),
            "Age": age,
            "Id": [f"p{row}" for row in range(rows)],
            "Sex": rng.choice(["female", "male"], rows),
            "Income": (35_000 * np.exp(rng.normal(0, 0.4, rows))).round(-2),
            "Sleep": sleep,
            "Mood": 20 - arm - sleep + 0.05 * age + rng.normal(0, 3, rows),
            "Recovered": np.where(rng.random(rows) < 0.3 + 0.14 * arm, "yes", "no"),
        }
    )


@pytest.fixture
def opened():
    states = []

    def open_state(treatment="Therapy", outcome="Mood", data=None, dag=DAG, **options):
        data = trial() if data is None else data
        states.append(ExplorerState(data, dag, treatment, outcome, baseline=True, **options))
        states[-1].wait()
        return states[-1]

    yield open_state
    errors = [state.error for state in states]
    for state in states:
        state.close()
    assert not any(errors)


QUESTIONS = [
    {"control": "CBT", "treated": "combined"},
    {"level": "no", "among": {"Sex": "female"}},
    {"treated": "exercise", "among": "treated", "scale": "ratio"},
    {"among": {"Age": (40, 60)}, "scale": "ratio"},
]


@pytest.mark.parametrize("adjusted", [None, ["Age"], ["Sleep"]])
@pytest.mark.parametrize("asked", QUESTIONS, ids=lambda asked: " ".join(asked))
def test_every_total_is_the_engines_answer_to_the_whole_question(opened, asked, adjusted):
    state = opened(outcome="Recovered")
    for name, value in {**asked, "adjusted": adjusted}.items():
        setattr(state, name, value)
    expected = state.learner.effect("Therapy", "Recovered", **asked, adjust=adjusted)
    headline, details, split = Headline(state), DetailsPanel(state), MediationPanel(state)
    state.wait()
    assert state.estimate == expected
    assert expected.sentence_parts()[1] in words(headline.text.value)
    if expected.biased:
        expected = state.learner.effect("Therapy", "Recovered", **asked)
    shown = expected.display.number(expected.estimate)
    assert split.table.loc["total", ["estimate", "ci_low"]].tolist() == pytest.approx(
        [expected.estimate, expected.ci_low]
    )
    assert f"{shown}{expected.display.number(expected.ci_low)} to" in words(details.text.value)
    parts = split.table.loc[["direct", "indirect"], "estimate"]
    together = parts.prod() if "scale" in asked else parts.sum()
    assert together == pytest.approx(split.table["estimate"].get("sum", expected.estimate), 0.01)


@pytest.mark.parametrize("asked", QUESTIONS, ids=lambda asked: " ".join(asked))
def test_an_arrow_that_is_the_only_path_shows_the_answer(opened, asked):
    dag = "{Therapy Age Sex} -> Recovered"
    state = opened(outcome="Recovered", dag=dag, **asked)
    [row] = state.arrows[state.arrows["source"] == "Therapy"].to_dict("records")
    assert row["total"] and row["estimate"] == state.estimate.estimate
    amount = state.estimate.sentence_parts()[1]
    assert f"this is the total effect.{amount}" in words(PathsPanel(state).table.value)
    state.edges += [("Therapy", "Sleep"), ("Sleep", "Recovered")]
    assert not state.arrows["total"].any()


def test_the_arrows_of_the_question_are_marked_by_its_arm(opened):
    arrows = opened(treated="exercise").arrows.query("asked and source == 'Therapy'")
    assert sorted(arrows["target"]) == ["Mood", "Recovered", "Sleep"]
    assert {question.contrast.values for question in arrows["question"]} == {
        ("control", "exercise")
    }


def test_the_arrows_follow_any_pair_of_arms_and_either_level(opened):
    state = opened(outcome="Recovered", control="combined", treated="CBT", level="no")
    arrows = state.arrows.query("asked and source == 'Therapy'").set_index("target")["estimate"]
    expected = {"Sleep": -1, "Mood": 2, "Recovered": 0.28}
    assert arrows.to_dict() == pytest.approx(expected, rel=0.3)
    [sex] = state.arrows.query("source == 'Sex' and target == 'Recovered'").itertuples()
    assert "P(Recovered = no)" in sex.contrast and sex.ci_low < sex.estimate < sex.ci_high


def test_the_arrows_follow_the_level_of_a_question_that_is_refused(opened):
    state = opened(outcome="Recovered", level="no")
    state.add_variable("U", latent=True)
    state.edges += [("U", "Therapy"), ("U", "Recovered")]
    assert state.refusal is not None
    [sex] = state.arrows.query("source == 'Sex' and target == 'Recovered'").itertuples()
    assert "P(Recovered = no)" in sex.contrast


def test_an_arrow_between_two_later_arms_has_the_doubts_of_both(opened):
    data = trial()
    data = data[(data["Therapy"] == "combined") == (data["Age"] > 60)]
    dag = "Therapy -> Sleep -> Mood; Age -> {Therapy Sleep}"
    state = opened(data=data, dag=dag, control="CBT", treated="combined")
    rows = state.arrows.query("source == 'Therapy'").set_index("contrast")
    between, last = rows.loc["Therapy = combined vs CBT"], rows.loc["Therapy = combined vs control"]
    assert last["note"] and last["note"] in between["note"]
    assert not between["identified"]


def test_the_simulation_follows_the_level_also_with_no_treatment(opened):
    state = opened(None, "Recovered")
    sliders = Sliders(state)
    state.intervene("Therapy", "CBT")
    state.level = "no"
    assert "chance of Recovered = no" in words(sliders.readout.value)


def test_the_outcomes_arrows_come_first_also_with_no_treatment(opened):
    state = opened(None, "Recovered")
    paths = PathsPanel(state)
    state.outcome = "Sleep"
    assert words(paths.table.value).partition("→ ")[2].startswith("Sleep")


def test_new_rows_decide_which_columns_are_unusable(opened):
    state = opened()
    editor = DAGEditor(state)
    assert editor._controller.unusable == ["Id"]
    state.replace_data(trial().assign(Id=lambda data: data["Sex"]))
    assert editor._controller.unusable == []


def test_a_curve_among_the_treated_is_about_the_chosen_arm(opened):
    state = opened(treated="exercise", among="treated")
    curve = state.analysis().table("response_curve").set_index("value")["estimate"]
    assert curve["exercise"] - curve["control"] == pytest.approx(state.estimate.estimate, abs=0.05)
    assert state.analysis().arguments("response_curve")["among"] == {"Therapy": "exercise"}


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("treated", "placebo", "has no level"),
        ("level", "yes", "has no levels"),
        ("scale", "odds ratio", "outcome with levels"),
        ("scale", "odds", "scale"),
        ("among", "nobody", "among"),
        ("among", {"Sleep": (0, 1)}, "is affected by"),
        ("among", {"Age": (60, 40)}, "backwards"),
        ("among", {"Age": (200, 300)}, "No rows lie"),
        ("among", {"Sx": "male"}, "Sex"),
        ("units", {"Mod": "points"}, "Mood"),
        ("units", "kg", "must be a dict"),
    ],
)
def test_a_bad_part_is_refused_and_changes_nothing(opened, name, value, reason):
    state = opened()
    before = state.document
    with pytest.raises(slem.SlemError, match=reason):
        setattr(state, name, value)
    assert state.document is before and state.estimate is not None


def test_a_detail_lasts_as_long_as_its_variable_and_returns_with_undo(opened):
    asked = {"control": "CBT", "treated": "combined", "level": "no", "scale": "ratio"}
    state = opened(outcome="Recovered", among={"Sex": "male"}, **asked)
    whole = state.asked
    state.remove_variable("Therapy")
    assert (state.control, state.scale, state.level) == (None, "difference", "no")
    state.undo()
    assert state.asked == whole
    state.remove_variable("Sex")
    assert state.among is None and state.treated == "combined"
    state.undo()
    state.outcome = "Mood"
    assert (state.level, state.scale, state.treated) == (None, "difference", "combined")
    state.treatment = "Income"
    assert state.asked == {"treatment": "Income", "outcome": "Mood", "among": {"Sex": "male"}}


def test_an_arrow_that_spoils_the_subgroup_gives_a_refusal_and_no_other_number(opened):
    state = opened(among={"Sex": "male"})
    bar = QuestionBar(state)
    state.add_arrow("Therapy", "Sex")
    assert state.estimate is None and "is affected by" in str(state.refusal)
    assert bar.lists["among"].label == "Sex = male"


def test_two_values_of_a_continuous_treatment_can_be_assigned_in_turn(opened):
    state = opened("Age")
    state.control = 40
    assert "Give both" in str(state.refusal)
    state.treated = 60
    assert state.estimate == state.learner.effect("Age", "Mood", 40, 60)


def test_a_rare_second_arm_does_not_hide_a_good_third(opened):
    data = trial()
    data = pd.concat([data[data["Therapy"] != "CBT"], trial().query("Therapy == 'CBT'").head(2)])
    state = opened(data=data)
    assert state.treated == "exercise" == state.analysis().question.contrast.values[1]
    assert state.estimate.estimate == pytest.approx(-3, abs=0.6)
    state.treated = "CBT"
    details = DetailsPanel(state)
    state.wait()
    text = words(details.text.value)
    assert state.estimate is None and "Only 2 rows" in text and "combined against control-4" in text


def test_a_unit_refits_nothing_and_can_be_undone(opened):
    state = opened(units={"Mood": "points"})
    models, before = state.learner.models_, state.estimate
    state.set_unit("Mood", "stars")
    assert all(state.learner.models_[name] is models[name] for name in models)
    assert state.estimate.sentence() == before.sentence().replace("points", "stars")
    state.undo()
    assert state.estimate.sentence() == before.sentence()


def test_data_bring_their_units_and_given_ones_prevail():
    study = slem.datasets.nhefs()
    women = study.data[study.data["Sex"] == "female"]
    learner = slem.DAGLearner([("Age", "Weight gain")], baseline=True, units={"Age": "winters"})
    assert "kg per winter (" in learner.fit(women).effect("Age", "Weight gain").sentence()
    state = ExplorerState(learner)
    assert state.units == {"Age": "winters"} and state.variables["Weight gain"].unit == "kg"
    state.close()
    assert slem.scenarios.confounding().sample().attrs["units"]["Exam mark"] == "points"
    with pytest.raises(slem.SlemError, match="units names 'Agee'"):
        slem.DAGLearner([("Age", "Weight gain")], units={"Agee": "years"}).fit(women)


@pytest.mark.parametrize(
    ("spread", "unit", "expected"),
    [
        (1, "", "per unit"),
        (12, "years", "per year"),
        (3, "inches", "per inch"),
        (8, "hours a month", "per hour a month"),
        (2, "ms", "per ms"),
        (150, "mm", "per 100 mm"),
        (15_000, "", "per 10,000"),
        (0.02, "g", "per 0.01 g"),
    ],
)
def test_a_slope_is_given_for_a_readable_step(spread, unit, expected):
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    data = pd.DataFrame({"X": spread * x, "Y": x + noise})
    learner = slem.DAGLearner("X -> Y", baseline=True, units={"X": unit}).fit(data)
    effect = learner.effect("X", "Y")
    assert per_step(learner.variables_["X"]) == expected
    step = float((expected.split()[1] * expected[4].isdigit() or "1").replace(",", ""))
    assert effect.display.scaled(effect.estimate) == pytest.approx(step / spread, rel=0.2)
    assert effect.estimate == pytest.approx(1 / spread, rel=0.2) and expected in effect.sentence()


def test_every_row_that_is_left_out_is_accounted_for():
    data = trial()
    data.loc[:23, "Mood"] = np.nan
    data.loc[24:26] = np.nan
    women = int((data.loc[27:, "Sex"] == "female").sum())
    dropping, keeping = (
        slem.DAGLearner(DAG, baseline=True, missing=way).fit(data) for way in ("drop", "allow")
    )
    used = rows_used(dropping.effect("Therapy", "Mood"))
    assert used == "773 of 800 rows (3 empty, 24 lacking Mood)"
    used = rows_used(keeping.effect("Therapy", "Mood"))
    assert used == "797 of 800 rows (3 empty), 24 of them lacking Mood"
    used = rows_used(dropping.effect("Therapy", "Mood", among={"Sex": "female"}))
    assert used.startswith(f"{women} of 800") and "outside the subgroup" in used


def test_a_typed_number_is_read_one_way_or_refused():
    typed = [" 2,5", "-2.5", "10000", "1,234.5", "1e3"]
    assert list(map(read_typed, typed)) == [2.5, -2.5, 10_000, 1234.5, 1000]
    for text in ("", "20k", "5%", "10,000", "inf", "many"):
        with pytest.raises(slem.SlemError, match="not clear as a number"):
            read_typed(text)
