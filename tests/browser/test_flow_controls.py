"""The question bar, controls, help and layout, in the shared Voilà page."""

import pytest
from playwright.sync_api import expect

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

    page.get_by_role("button", name="Unadjusted").press("Enter")
    assert "confounding" in page.locator(".slem-help:popover-open").get_attribute("data-help")
    keyboard.press("Escape")
    page.get_by_role("tab", name="Paths").focus()
    keyboard.press("ArrowLeft")
    keyboard.press("ArrowLeft")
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
    expect(app.page.locator(".widget-readout").first).to_contain_text("0.50")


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
    for part in (".slem-sentence", ".slem-controls", ".slem-paths", ".slem-error", ".slem-readout"):
        expect(app.page.locator(part)).to_contain_text(name)
    expect(app.page.locator(".slem-controls")).to_contain_text("<b>app</b>")
    assert app.page.locator(".slem-explorer :is(img, mjx-container)").count() == 0
    assert app.page.evaluate("window.ran") is None


def test_it_fits_a_thousand_pixels_in_both_sizes(app):
    app.mount(SMALL)
    page = app.page
    overflow = "part => part.scrollWidth - part.clientWidth"
    size = "part => parseFloat(getComputedStyle(part).fontSize)"
    sizes = []
    for large in (False, True):
        page.get_by_role("checkbox", name="Large type").set_checked(large)
        app.settle()
        sizes.append(page.locator(".slem-sentence").evaluate(size))
        assert page.locator(".slem-explorer").bounding_box()["width"] <= 1000
        for part in (".slem-explorer", ".slem-headline", ".slem-controls"):
            assert page.locator(part).evaluate(overflow) <= 1, part
        graph, answer = (page.locator(p).bounding_box() for p in (".slem-graph", ".slem-answer"))
        assert graph["y"] == answer["y"]
    assert sizes[1] > 1.25 * sizes[0]
