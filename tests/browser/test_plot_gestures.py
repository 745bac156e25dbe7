"""What the browser really paints for the plots, and the Export tab's downloads under Voilà."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

DATA = """
rng = np.random.default_rng(0)
noise = lambda: rng.normal(size=300)
data = pd.DataFrame({"Z": noise(), "Arm": rng.choice(["app", "group", "wait"], 300)})
data["X"] = data.Z + noise()
data["M"] = data.X + noise()
data["Y"] = data.M + data.Z + (data.Arm == "app") + noise()
dag = "Z -> X -> M -> Y; Z -> Y; X -> Y; Arm -> Y"
"""
EXPLORER = DATA + "ex = Explorer(data, dag, 'X', 'Y', 'Z', baseline=True)"
HOSTILE = "<img src=x onerror='window.hacked=1'>"


def plot(app, at):
    return app.page.locator(".slem-plot").nth(at)


def open_tab(app, title):
    app.page.get_by_role("tab", name=title).click()
    app.settle()


def test_a_plot_alone_follows_the_question_and_keeps_names_as_text(app):
    app.mount(
        f"""{DATA}
name = {HOSTILE!r}
data = data.rename(columns={{"Y": name}})
state = ExplorerState(data, [("X", name), ("Arm", name)], "X", name, baseline=True)
widget = EffectPlot(state)"""
    )
    ticks = plot(app, 0).locator(".axis").first.locator(".tick text")
    expect(ticks).to_contain_text(["−2", "0", "2"])
    app.run("state.treatment = 'Arm'")
    expect(ticks).to_have_text(app.run("state.variables['Arm'].levels"))
    lefts = [tick.bounding_box()["x"] for tick in ticks.all()]
    assert lefts == sorted(lefts)
    expect(plot(app, 0)).to_contain_text(HOSTILE)
    assert plot(app, 0).locator("img").count() == 0
    app.run("state.treatment = None")
    expect(plot(app, 0)).to_contain_text("Choose a treatment")
    expect(ticks.first).to_be_hidden()


def test_the_mediation_tab_lights_paths_while_it_is_open(app):
    app.mount(EXPLORER)
    open_tab(app, "Mediation")
    expect(app.page.locator(".slem-mediation table").first).to_be_in_viewport()
    expect(app.page.locator(".slem-lit")).to_contain_text(re.compile(r"indirect.*\d to \d"))
    assert app.run("ex.state.highlight") == [["M", "Y"], ["X", "M"]]
    app.page.locator(".slem-mediation").get_by_role("button", name="direct", exact=True).click()
    app.settle()
    assert app.run("ex.state.highlight") == [["X", "Y"]]
    open_tab(app, "Overlap")
    assert app.run("ex.state.highlight") == []
    expect(plot(app, 3)).to_contain_text("How freely X varies")
    app.page.get_by_role("button", name="Hide").click()
    expect(plot(app, 3)).to_be_hidden()


@pytest.mark.parametrize(
    ("button", "name", "text"),
    [("Download", "dag.tex", "tikzpicture"), ("Report", "report.html", "<h2>Methods</h2>")],
)
def test_files_reach_the_browser_as_downloads(app, button, name, text):
    app.mount(EXPLORER)
    open_tab(app, "Export")
    tab = app.page.locator(".slem-export")
    tab.get_by_label("Format").select_option("TikZ")
    with app.page.expect_download() as download:
        tab.get_by_role("button", name=button).click()
    assert download.value.suggested_filename == name
    assert text in Path(download.value.path()).read_text("utf-8")


def test_the_marks_follow_a_slider_that_never_rests(app):
    app.mount(EXPLORER + "\nex.interventions = {'M': 0.0}")
    app.run("from slem_widgets.runtime import executors; executors.REST_SECONDS += 1000")
    try:
        lines = app.page.locator(".slem-plot:not(.slem-behind) .curve .line[d*=L]")
        paths = "lines => lines.map(line => line.getAttribute('d'))"
        before = lines.evaluate_all(paths)
        handle = app.page.get_by_role("slider", name="M", exact=True)
        for _ in range(20):
            handle.press("ArrowRight")
        expect(app.page.get_by_label("Value of M")).to_have_value("1")
        expect(lines.last).not_to_have_attribute("d", before[-1])
        assert app.run("ex.state.slide is not None")
        in_hand = lines.evaluate_all(paths)
    finally:
        app.run("executors.REST_SECONDS -= 1000")
    app.settle()
    moved = [
        [a != b for a, b in zip(before, now, strict=True)]
        for now in (in_hand, lines.evaluate_all(paths))
    ]
    assert moved[0] == moved[1] and sum(moved[0]) == 3  # the curve, its tails and the outline
