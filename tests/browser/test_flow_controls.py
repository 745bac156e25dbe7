"""The controls, help and tabs, in the shared Voilà page."""

import pytest
from playwright.sync_api import expect

from tests.browser.graph_driver import Graph

DATA = """
rng = np.random.default_rng(0)
dose = rng.uniform(0, 3, 200)
data = pd.DataFrame({"Dose": dose, "Arm": rng.choice(["app", "waitlist"], 200)})
data["Mood"] = 2 * dose + 3 * (data.Arm == "app") + rng.normal(size=200)
"""
SMALL = DATA + "ex = Explorer(data, 'Dose -> Mood\\nArm -> Mood', 'Dose', 'Mood', baseline=True)"


def test_the_keyboard_reaches_the_controls_help_and_tabs(app):
    app.mount(SMALL)
    page, keyboard = app.page, app.page.keyboard
    page.get_by_role("checkbox", name="Intervene on Dose").focus()
    keyboard.press("Space")
    app.settle()
    start = app.run("ex.interventions")["Dose"]
    keyboard.press("Tab")
    expect(page.get_by_role("slider", name="Dose")).to_be_focused()
    keyboard.press("ArrowRight")
    app.settle()
    assert app.run("ex.interventions") == {"Dose": pytest.approx(start + 0.02)}

    page.get_by_role("combobox", name="Set or shift Dose").press("ArrowDown")
    app.settle()
    expect(page.get_by_role("combobox", name="Set or shift Dose")).to_be_focused()
    page.get_by_role("slider", name="Dose").press("PageUp")
    page.get_by_role("button", name="waitlist").press("Enter")
    app.settle()
    assert app.run("ex.interventions == {'Dose': slem.Shift(0.1), 'Arm': 'waitlist'}")
    expect(page.get_by_role("button", name="waitlist")).to_have_attribute("aria-pressed", "true")

    page.get_by_role("tab", name="Details").click()
    page.get_by_role("button", name="Unadjusted").press("Enter")
    assert "confounding" in page.locator(".slem-help:popover-open").get_attribute("data-help")
    keyboard.press("Escape")
    page.get_by_role("tab", name="Paths").focus()
    for _ in range(6):
        keyboard.press("ArrowRight")
    keyboard.press("Enter")
    expect(page.locator(".slem-models")).to_contain_text("Mood")

    page.get_by_role("combobox", name="Effect of").select_option("Arm")
    app.settle()
    expect(page.locator(".slem-sentence")).to_contain_text("waitlist")


def test_the_browser_does_not_alter_a_value_set_from_python(app):
    app.mount(SMALL)
    assert app.run("ex.interventions") == {}
    for last in (0.7, 1.2345, 50):
        app.run(f"for dose in (0.14, 2.3, 1.1, {last}): ex.interventions = {{'Dose': dose}}")
        app.settle()
        assert app.run("ex.interventions") == {"Dose": last}
    expect(app.page.locator(".slem-readout")).to_contain_text("outside")
    app.run("ex.interventions = {'Dose': slem.Shift(-0.5)}")
    app.page.get_by_role("slider", name="Dose").wait_for()
    app.settle()
    assert app.run("ex.interventions['Dose'].amount") == -0.5
    expect(app.page.get_by_role("textbox", name="Value of Dose")).to_have_value("-0.5")


def test_names_stay_text(app):
    name = "<img src=x onerror='window.ran=1'> $a$"
    app.mount(
        DATA
        + f"""
name = {name!r}
data = data.rename(columns={{"Dose": name}}).replace("app", "<b>app</b>")
ex = Explorer(data, [(name, "Mood"), ("Arm", "Mood")], name, "Mood", baseline=True)
ex.interventions = {{name: 9}}
with ex.state.by_mouse():
    ex.state.add_arrow("Mood", name)
"""
    )
    app.page.get_by_role("tab", name="Paths").click()
    for part in (".slem-sentence", ".slem-controls", ".slem-paths", ".slem-error", ".slem-readout"):
        expect(app.page.locator(part)).to_contain_text(name)
    expect(app.page.locator(".slem-controls")).to_contain_text("<b>app</b>")
    assert app.page.locator(".slem-explorer :is(img, mjx-container)").count() == 0
    assert app.page.evaluate("window.ran") is None


def test_a_typed_number_is_used_or_refused(app):
    app.mount(SMALL)
    field = app.page.get_by_role("textbox", name="Value of Dose")

    def enter(text):
        field.fill(text)
        field.press("Enter")
        app.settle()
        return app.run("ex.interventions")

    assert enter("20") == {"Dose": 20}
    expect(app.page.locator(".slem-caution")).to_contain_text("outside")
    assert enter("2,5") == {"Dose": 2.5}
    for unclear in ("much", "1,500", "2k"):
        assert enter(unclear) == {"Dose": 2.5}
        expect(app.page.locator(".slem-error")).to_contain_text(unclear)
        expect(field).to_have_value("2.5")
    app.page.get_by_role("button", name="✕").click()
    expect(app.page.locator(".slem-error")).to_be_hidden()
    assert enter("") == {}


def test_reset_and_a_deleted_treatment_put_the_controls_back(app):
    app.mount(SMALL.replace('["app", "waitlist"]', '["app", "book", "group", "waitlist"]'))
    page, graph = app.page, Graph(app)
    slider, arm = page.get_by_role("slider", name="Dose"), page.locator(".slem-value > select")
    home = slider.get_attribute("aria-valuenow")
    shown = "list => list.selectedOptions[0]?.textContent.replaceAll('\\xa0', ' ')"
    slider.press("End")
    arm.select_option("book")
    app.settle()
    assert set(app.run("ex.interventions")) == {"Dose", "Arm"}
    page.get_by_role("button", name="Reset").click()
    expect(slider).to_have_attribute("aria-valuenow", home)
    expect(page.get_by_role("textbox", name="Value of Dose")).to_have_value("")
    app.settle()
    assert arm.evaluate(shown) == "as observed" and app.run("ex.interventions") == {}

    slider.press("End")
    app.settle()
    graph.click("Dose")
    graph.keys("Delete")
    assert app.run("ex.treatment, ex.interventions") == [None, {}]
    expect(slider).to_be_hidden()
    assert all(each.evaluate(shown) for each in page.locator("select:visible").all())
