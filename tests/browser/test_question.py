"""Asking by mouse and keyboard, and reading the one answer."""

import re

import pytest

from tests.browser.graph_driver import Graph

TRIAL = "from tests.test_question import DAG, trial\ndata = trial()\n"
NUMBER = r"-?[\d,]*\.?\d+"


def open_trial(app, treatment, outcome, dag="DAG", setup="", options=""):
    opening = f"ex = Explorer(data, {dag}, {treatment!r}, {outcome!r}, baseline=True, {options})"
    app.mount(f"{TRIAL}{setup}\n{opening}")


def control(app, name, role="combobox"):
    return app.page.locator(".slem-question").get_by_role(role, name=name, exact=True)


def choose(app, name, label):
    control(app, name).select_option(label=label)
    app.settle()


def type_in(app, name, text):
    control(app, name, "textbox").fill(text)
    app.page.keyboard.press("Enter")
    app.settle()


def headline(app):
    return " ".join(app.page.locator(".slem-headline").inner_text().split())


def numbers(app):
    """The headline's number as it is written, and the ends of its interval."""
    ends = re.search(rf"interval ({NUMBER}) to ({NUMBER})", headline(app)).groups()
    return app.page.locator(".slem-headline .slem-number").inner_text(), *map(float, ends)


def tab(app, name):
    app.page.get_by_role("tab", name=name).click()
    app.settle()
    return " ".join(app.page.locator(".slem-tabs").inner_text().split())


def test_the_examples_answer_is_one_number_in_kg(app):
    app.mount("""
    study = slem.datasets.nhefs()
    ex = Explorer(study.data, study.dag, "Quit smoking", "Weight gain", "Age", baseline=True)
    """)
    number, *_ = numbers(app)
    assert f"raises Weight gain by {number} kg" in headline(app)
    assert any(number in label for label in Graph(app).labels())
    assert app.page.locator(".slem-headline").bounding_box()["height"] <= 95
    assert app.page.locator(".slem-question").bounding_box()["height"] <= 36
    assert f"total effect. {number} kg" in tab(app, "Paths")
    assert f"Answer {number}" in tab(app, "Details")


def test_the_fourth_arm_against_the_second_reaches_every_part(app):
    open_trial(app, "Therapy", "Mood")
    choose(app, "against", "CBT")
    choose(app, "Treated level", "combined")
    number, low, high = numbers(app)
    assert "Therapy (combined, against CBT) lowers Mood" in headline(app)
    assert low < float(number) < high < 0 and float(number) == pytest.approx(-3, abs=0.6)
    details = tab(app, "Details")
    assert f"combined against CBT {number}" in details
    assert "control against CBT" in details and "exercise against CBT" in details
    assert f"Total effect {number}" in tab(app, "Mediation")
    assert f"As ticked {number}" in tab(app, "Assumptions")


def test_a_yes_or_no_outcome_keeps_to_one_scale(app):
    open_trial(app, "Therapy", "Recovered")
    choose(app, "Treated level", "combined")
    points, *_ = numbers(app)
    assert f"by {points} percentage points" in headline(app)
    assert float(points) == pytest.approx(42, abs=8)
    assert f"Total effect {points}" in tab(app, "Mediation")
    direct = re.search(rf"combined vs control, on P\S* = yes\) ({NUMBER}) perc", tab(app, "Paths"))
    assert float(direct[1]) == pytest.approx(42, abs=10)

    choose(app, "being", "no")
    assert numbers(app)[0] == f"-{points}"
    choose(app, "as", "a risk ratio")
    choose(app, "among", "Age from")
    type_in(app, "Lowest value", "42,5")
    assert app.run("ex.state.among")["Age"][0] == 42.5
    ratio, low, high = numbers(app)
    assert f"risk ratio {ratio}" in headline(app) and low < float(ratio) < high < 1
    assert "outside the subgroup" in headline(app)
    assert f"Total effect {ratio}" in tab(app, "Mediation")
    assert app.page.locator(".slem-question").bounding_box()["height"] <= 70


def test_income_with_no_effect_gets_a_readable_step_and_no_direction(app):
    open_trial(
        app, "Income", "Mood", setup="data.loc[:23, 'Mood'] = np.nan", options="missing='drop'"
    )
    number, low, high = numbers(app)
    assert f"no clear effect on Mood: {number} per 10,000" in headline(app)
    assert low < float(number) < high and "e-" not in " ".join(Graph(app).labels())
    assert "776 of 800 rows (24 lacking Mood)" in headline(app)

    choose(app, "Slope, or two values", "set to")
    type_in(app, "Treated value", "60000")
    assert "Income (60,000, against " in headline(app)
    type_in(app, "Treated value", "plenty")
    assert control(app, "Treated value", "textbox").input_value() == "60000"
    assert "not clear as a number" in app.page.locator(".slem-explorer").inner_text()


def test_the_arrow_and_the_natural_direct_effect_have_two_names(app):
    app.mount("""
    x, noise, more = np.random.default_rng(0).normal(size=(3, 500))
    data = pd.DataFrame({"X": (x > 0) * 1, "M": (x > 0) + noise})
    data["Y"] = 0.5 * data.X + 0.5 * data.M + data.X * data.M + 0.3 * more
    ex = Explorer(data, "X -> M -> Y; X -> Y", "X", "Y", learner_list=["LR", "poly"])
    """)
    split = tab(app, "Mediation")
    natural = re.search(rf"Natural direct effect M held .*? X = 0 ({NUMBER})", split)
    paths = tab(app, "Paths")
    along = re.search(rf"X → Y X = 1 vs 0 ({NUMBER})", paths)
    assert (float(natural[1]), float(along[1])) == pytest.approx((0.5, 1), abs=0.2)
    assert "Effect along the arrow" in paths and "direct" not in paths.lower()


def test_walking_down_a_list_chooses_one_variable(app):
    open_trial(app, None, "Sex", dag="None")
    treatments = control(app, "Effect of")
    for _ in range(4):  # past Therapy, Age, the identifier and the outcome
        treatments.press("ArrowDown")
        app.settle()
    assert app.run("[ex.treatment, ex.outcome, sorted(ex.dag), ex.state.error]") == [
        "Income",
        "Sex",
        ["Income", "Sex"],
        "",
    ]
    app.run("ex.state.undo()")
    app.settle()
    assert app.run("list(ex.dag)") == ["Sex"] and treatments.input_value() == "a treatment…"
    choose(app, "Effect of", "Id (unusable as it is)")
    assert "'Id'" in app.run("ex.state.error") and treatments.input_value() == "a treatment…"
