"""Nothing is shown in part or on top of something else, with a study's long names and units."""

from itertools import combinations

from playwright.sync_api import expect

from tests.browser.graph_driver import CY, Graph

STUDY = """
rng = np.random.default_rng(0)
before, after = "PHQ-9 total (baseline)", "PHQ-9 total (12 weeks)"
remitted, rumination = "Remitted at 12 weeks (yes/no)", "Rumination score [RRS, week 6]"
data = pd.DataFrame({name: rng.normal(14, 4, 300) for name in (before, after, rumination)})
data["Condition"] = rng.choice(["Waitlist", "CBT (online)", "Mindfulness"], 300)
data["Gender"] = rng.choice(["Woman", "Man", "Other"], 300)
data["Age (years)"] = rng.integers(18, 70, 300)
data["Household income ($/year)"] = rng.normal(40_000, 12_000, 300)
data[remitted] = rng.choice(["Yes", "No"], 300)
dag = [(a, b) for a in (before, "Condition") for b in (after, remitted, rumination)]
dag += [(cause, after) for cause in (rumination, "Age (years)", "Gender")]
dag += [(before, "Condition"), ("Household income ($/year)", before)]
"""
EXPLORER = f"{STUDY}ex = Explorer(data, dag, 'Condition', after, 'Age (years)', baseline=True)"
SHOWN = """all => all
  .filter(part => part.textContent && part.checkVisibility({visibilityProperty: true}))
  .map(part => ({ text: part.textContent, ...part.getBoundingClientRect().toJSON() }))"""


def shown(parts):
    return parts.evaluate_all(SHOWN)


def overlap(one, other):
    """How deep two rectangles lie in each other."""
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    return min(across, min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]))


def assert_inside(texts, frame):
    room = frame.evaluate("frame => frame.getBoundingClientRect().toJSON()")
    for text in texts:
        assert room["left"] <= text["left"] and text["right"] <= room["right"], text
        assert room["top"] <= text["top"] and text["bottom"] <= room["bottom"], text


def assert_legible(graph):
    graph.mouse.move(0, 0)
    graph.app.settle()
    assert_inside(shown(graph.box.locator(".slem-layer span")), graph.surface)
    labels, frame = shown(graph.box.locator(".slem-label")), graph.surface.bounding_box()
    for box in graph.ask("cy.nodes().map(n => n.renderedBoundingBox({includeLabels: false}))"):
        box = {"left": box["x1"], "right": box["x2"], "top": box["y1"], "bottom": box["y2"]}
        box = {
            side: at + frame["x" if side in ("left", "right") else "y"] for side, at in box.items()
        }
        assert [label for label in labels if overlap(label, box) > 5] == []
    return labels


def set_width(app, width):
    app.page.locator(".test-host").evaluate(f"host => host.style.maxWidth = '{width}px'")
    app.settle()


def test_no_label_is_cut_or_lies_on_a_variable(app):
    app.mount(EXPLORER)
    graph = Graph(app)
    graph.press("Tidy the layout")
    app.run("ex.units = {after: 'points'}; ex.interventions = {'Age (years)': 30}")
    assert len(assert_legible(graph)) >= 10
    picture = app.page.context.browser.new_page()
    app.run("from slem_widgets.present.scene import scene_svg")
    picture.set_content(app.run("scene_svg(ex.state, ex.editor.show_paths)"))
    assert_inside(shown(picture.locator("text")), picture.locator("svg"))
    picture.close()
    for _ in range(3):
        graph.press("Zoom in")
        assert_legible(graph)
    app.run("ex.editor.tidy((1300, 600))")  # as in full screen
    assert_legible(graph)
    assert len(shown(graph.box.locator(".slem-names span"))) >= 6
    app.run("ex.editor.tidy((200, 200)); ex.treatment = 'Household income ($/year)'")
    assert_legible(graph)
    source, target = app.run(
        "next((a['source'], a['target']) for a in ex.editor._controller.scene['arrows']"
        " if not a['spot'])"
    )
    graph.draw(source, target)  # which selects it
    expect(graph.box.locator(".slem-label.chosen")).to_be_visible()


def test_the_drawing_stays_when_only_the_question_changes(app):
    app.mount(f"{EXPLORER}; ex.units = {{after: 'points'}}")
    routes = "[arrow['points'] for arrow in ex.editor._controller.scene['arrows']]"
    drawn = app.run(routes)
    for change in ("outcome = remitted", "scale = 'ratio'", "treatment = before", "outcome = None"):
        app.run(f"ex.{change}")
        assert app.run(routes) == drawn


def test_ticks_never_collide_and_large_type_leaves_room_to_plot_and_drag(app):
    app.mount(EXPLORER)
    page = app.page
    page.get_by_role("checkbox", name="Large type").check()
    app.settle()
    axes = page.locator(".slem-plot:visible .axis")
    wide = "axis => axis.querySelector('.domain').getBoundingClientRect().width > 150"
    page.wait_for_function(wide, arg=axes.first.element_handle())  # bqplot follows a moment later
    assert page.locator(".noUi-target").first.bounding_box()["width"] > 125
    try:
        for treatment in ("Condition", "Gender", "Household income ($/year)"):
            app.run(f"ex.treatment = {treatment!r}")
            for width in (560, 200, 940):
                set_width(app, width)
                for axis in axes.all():
                    ticks = shown(axis.locator(".tick text"))
                    assert all(overlap(*pair) <= 0 for pair in combinations(ticks, 2)), ticks
                assert len(shown(axes.first.locator(".tick text"))) >= 2
    finally:
        set_width(app, 940)


def test_a_drawing_that_arrives_closes_the_list_of_variables(app):
    app.mount(f"{STUDY}ex = Explorer(data, baseline=True)")
    expect(app.page.locator(".slem-palette")).to_be_visible()
    app.run("ex.edges = dag")
    expect(app.page.locator(".slem-palette")).to_be_hidden()


def test_the_card_for_a_renamed_column_gives_the_whole_name(app, tmp_path):
    path = str(tmp_path / "study.json")
    app.mount(f"{STUDY}ex = Explorer(data, dag, path={path!r}, baseline=True)")
    renamed = "data.rename(columns={before: 'PHQ 0', rumination: 'RRS'})"
    app.mount(f"{STUDY}ex = Explorer({renamed}, path={path!r}, baseline=True)")
    names = app.page.locator(".slem-matches .widget-label")
    expect(names).to_have_count(2)
    cut = (
        "all => all.some(n => n.scrollWidth > n.clientWidth || n.scrollHeight > n.clientHeight + 1)"
    )
    assert not names.evaluate_all(cut)


def test_the_drawing_recovers_from_any_colour_that_was_wrong_for_a_while(app):
    app.mount(EXPLORER)
    page, ink = app.page, f"{CY}.nodes().style('color')"
    right = page.evaluate(ink)
    sheet = page.add_style_tag(content=".slem-editor * { --slem-graph-ink: transparent; }")
    page.wait_for_function(f"{ink} === 'rgb(255,255,255)'")
    sheet.evaluate("sheet => sheet.remove()")
    page.wait_for_function(f"{ink} === '{right}'")
