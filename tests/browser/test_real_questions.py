"""Each kind of question, asked with the mouse. The exported script gives the number on screen."""

import pytest
from playwright.sync_api import expect

from tests.browser.graph_driver import Graph
from tests.browser.test_one_screen import assert_in_view, assert_nothing_cut
from tests.browser.test_question import choose, control, headline, numbers, tab, type_in


def open_study(app, data, dag, treatment, outcome):
    app.mount(f"""
    from tests import real_studies as studies
    data = studies.{data}
    ex = Explorer(data, studies.{dag}, baseline=True)
    """)
    choose(app, "Effect of", treatment)
    choose(app, "on", outcome)


def press(app, name):
    app.page.get_by_role("button", name=name, exact=True).click()
    app.settle()


def mark(app, columns):
    tab(app, "Design")
    for part, column in columns.items():
        app.page.locator(".slem-design").get_by_label(part).select_option(label=column)
        app.settle()
    press(app, "Hide")
    app.scroll_to(".test-host")


def printed_by_script(app):
    return app.run("""
    lines = []
    exec(ex.to_code(), {"data": data, "print": lambda *parts: lines.extend(map(str, parts))})
    " ".join(lines)
    """)


def assert_answer(app, truth):
    """The headline is near the truth, the screen is whole, and the script says the same."""
    number, low, high = numbers(app)
    assert float(number) == pytest.approx(truth, abs=0.75 * (high - low))  # three standard errors
    sentence = " ".join(app.page.locator(".slem-sentence").inner_text().split())
    assert f"THE ANSWER: {sentence}" in printed_by_script(app)
    assert_in_view(app)
    assert_nothing_cut(app.page)


def test_a_survey(app):
    open_study(app, "survey()", "SURVEY", "Course", "Score")
    assert numbers(app)[1] > 2.5
    mark(app, {"Weights": "Weight", "Strata": "Region", "Groups": "Town"})
    assert "weighted by Weight, stratified, grouped" in headline(app)
    assert_answer(app, 1.4)


def test_an_instrument(app):
    open_study(app, "lottery()", "LOTTERY", "Course", "Score")
    assert "Not identified" in headline(app) and "effect(" not in headline(app)
    assert_in_view(app, ".slem-offers")
    press(app, "Use Lottery as an instrument")
    assert "whose Course is changed by Lottery" in headline(app) and "First stage" in headline(app)
    assert control(app, "using instrument").input_value() == "Lottery"
    assert any(numbers(app)[0] in label for label in Graph(app).labels())
    assert_answer(app, 2)

    app.run("ex.edges += [('Lottery', 'Score')]")
    app.settle()
    assert "Lottery → Score" in headline(app)
    app.page.get_by_role("button", name="Drop the instrument").press("Enter")
    app.settle()
    expect(app.page.locator(".slem-offers button")).to_have_count(0)
    expect(control(app, "using instrument")).to_be_hidden()


def test_a_long_answer_leaves_the_controls_on_the_screen(app):
    app.mount("""
    from tests import real_studies as studies
    z, x, y = "Grew up near a college", "Finished a course of study", "Score in the final exam"
    data = studies.lottery(300, pull=0).rename(columns={"Lottery": z, "Course": x, "Score": y})
    data = data.assign(Weight=1 + data.index % 3, Region=data.index % 2, Town=data.index % 40)
    data.loc[::20, y] = np.nan
    design = {"weights": "Weight", "strata": "Region", "groups": "Town", "among": {"Region": 1}}
    dag = [(z, x), (x, y), ("Region", y)]
    ex = Explorer(data, dag, x, y, instrument=z, baseline=True, **design)
    """)
    assert "Weak" in headline(app)
    assert_in_view(app)
    assert_nothing_cut(app.page)


def test_many_instruments_leave_the_controls_on_the_screen(app):
    app.mount("""
    offers = [f"Variant number {number} of the gene" for number in range(8)]
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 10)), columns=[*offers, "X", "Y"])
    dag = slem.as_dag("X -> Y; X <-> Y")
    dag.add_edges_from((name, "X") for name in offers)
    ex = Explorer(data, dag, "X", "Y", baseline=True)
    """)
    assert_in_view(app, ".slem-offers")
    press(app, "Use Variant number 0 of the gene as an instrument")
    assert "First stage" in headline(app)


def test_a_front_door(app):
    open_study(app, "door()", "DOOR", "Course", "Score")
    assert "By the front door, through Practice" in headline(app)
    assert_answer(app, 2)


def test_several_treatments(app):
    open_study(app, "waves()", "WAVES", "First", "Mood")
    controls = app.page.locator(".slem-controls")
    before = controls.bounding_box()
    for name in ("First", "Second"):
        controls.get_by_role("group", name=name).get_by_role("button", name="yes").click()
        app.settle()
    press(app, "Interval")
    readout = " ".join(app.page.locator(".slem-readout").inner_text().split())
    change = app.page.locator(".slem-reading").inner_text()
    interval = readout[readout.index("(95% interval") : readout.rindex(")") + 1]
    assert float(change) == pytest.approx(3 - app.run("data.Mood.mean()"), abs=0.25)
    assert f"{change.lstrip('+')} {interval}" in printed_by_script(app)
    assert controls.bounding_box() == before

    controls.get_by_role("group", name="Second").get_by_role("button", name="no").click()
    expect(app.page.locator(".slem-readout")).to_contain_text("Simulated")


def test_a_time_to_an_event(app):
    open_study(app, "cohort()", "COHORT", "Drug", "Months")
    mark(app, {"Event or time": "Died"})
    type_in(app, "by", "36")
    risks = "[np.mean(1 - np.exp(-36 * studies.monthly_hazard(data.Age, on))) for on in (0, 1)]"
    untreated, treated = app.run(risks)
    assert_answer(app, 100 * (treated - untreated))
    expect(app.page.locator(".slem-plots .slem-plot").first).to_contain_text("horizon")

    type_in(app, "by", "600")
    assert control(app, "by", "textbox").input_value() == "36"
    expect(app.page.locator(".slem-error")).to_contain_text("follow-up")


def test_a_ratio_of_means_and_an_odds_ratio(app):
    open_study(app, "clinic()", "CLINIC", "Insured", "Visits")
    choose(app, "as", "a ratio of means")
    assert "ratio of means" in headline(app)
    assert_answer(app, 1.5)

    choose(app, "on", "Admitted")
    choose(app, "as", "an odds ratio")
    assert any(label.startswith("odds ratio") for label in Graph(app).labels())
    assert_answer(app, 1.8)  # over all ages the odds ratio lies nearer to 1 than at any one
