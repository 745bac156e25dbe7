"""The DAG editor in Chromium, under real mouse and keyboard input."""

import random
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.browser.graph_driver import CY, Graph

# Z confounds X and Y; X raises Y by 2 through M, and Z lowers Y.
DATA = """
rng = np.random.default_rng(0)
noise = lambda: rng.normal(size=400)
data = pd.DataFrame({"Z": noise(), "W": rng.integers(0, 3, 400), "V": noise()})
data["X"] = data.Z + noise()
data["M"] = 2 * data.X + noise()
data["Y"] = data.M - 0.5 * data.Z + noise()
"""
ARROWS = [("M", "Y"), ("X", "M"), ("Z", "X"), ("Z", "Y")]


def mount(app, arguments=f"data, {ARROWS}, treatment='X', outcome='Y'", setup=""):
    app.mount(
        f"{DATA}\n{setup}\nwidget = DAGEditor({arguments}, baseline=True)\nstate = widget.state"
    )
    return Graph(app)


@pytest.fixture
def graph(app):
    return mount(app)


def change(graph, code):
    graph.app.run(code)
    graph.app.settle()


def agreed_arrows(graph):
    """The arrows, once the browser and the model are seen to agree on the whole graph."""
    arrows, places = graph.app.run("state.edges, list(state.dag.nodes(data='pos'))")
    assert graph.positions() == dict(places)
    assert graph.arrows() == sorted(map(tuple, arrows))
    return graph.arrows()


def test_three_ways_to_draw_an_arrow(graph):
    before = graph.positions()
    graph.draw("X", "Y")
    graph.drag(graph.rim("Z"), graph.centre("M"))
    assert agreed_arrows(graph) == sorted([*ARROWS, ("X", "Y"), ("Z", "M")])
    assert graph.positions() == before
    graph.press("Undo")
    graph.click("Z")
    assert "another variable draws an arrow from Z" in graph.message.text_content()
    graph.click("M")
    graph.app.settle()
    assert ("Z", "M") in agreed_arrows(graph) and graph.message.text_content() == "Added Z → M."
    graph.press("Undo")
    assert "Added" not in graph.message.text_content()


def test_delete_reverse_undo_and_redo(graph):
    labels = sorted(graph.labels())
    graph.click_arrow("Z", "Y")
    graph.press("Delete arrow")
    graph.click_arrow("X", "M")
    graph.press("Reverse arrow")
    assert agreed_arrows(graph) == [("M", "X"), ("M", "Y"), ("Z", "X")]
    graph.press("Undo")
    graph.press("Undo")
    assert agreed_arrows(graph) == ARROWS and sorted(graph.labels()) == labels
    graph.press("Redo")
    graph.click("M")
    graph.keys("Delete")
    assert agreed_arrows(graph) == [("Z", "X")] and graph.variables() == ["X", "Y", "Z"]


def test_a_move_reaches_the_model_and_refits_nothing(graph):
    before = graph.positions()
    graph.app.run("fitted = state.snapshot")
    x, y = graph.centre("Z")
    graph.drag((x, y), (x + 90, y + 10))
    assert agreed_arrows(graph) == ARROWS
    assert graph.positions()["Z"][0] > before["Z"][0] + 50
    assert graph.app.run("state.snapshot is fitted")
    graph.press("Undo")
    assert graph.positions() == before
    graph.keys("Control+Shift+z")  # the toolbar's click has left the keys with the editor
    assert graph.positions() != before


def test_a_loop_is_refused_and_shown(graph):
    graph.draw("Y", "X")
    assert agreed_arrows(graph) == ARROWS
    assert graph.arrows(".loop") == [("M", "Y"), ("X", "M")]
    assert "✕ loop" in graph.labels() and "loop" in graph.message.text_content()
    graph.keys("Escape")
    assert graph.arrows(".loop") == [] and "✕ loop" not in graph.labels()


def test_arrows_show_their_effects_and_dim_while_stale(graph):
    styles = "['line-color', 'target-arrow-fill'].map(name => edge.style(name))"
    look = f"[edge.data('label'), edge.width(), ...{styles}]"
    strong, weak = graph.of_arrow("X", "M", look), graph.of_arrow("Z", "Y", look)
    assert float(strong[0]) == pytest.approx(2, abs=0.15)
    assert float(weak[0].replace("−", "-")) == pytest.approx(-0.5, abs=0.15)
    assert strong[1] > weak[1] and strong[2] != weak[2]
    assert (strong[3], weak[3]) == ("filled", "hollow")
    assert {strong[0], weak[0]} <= set(graph.labels())
    graph.ask("void cy.on('class', 'edge.stale', event => event.target.data('dimmed', true))")
    graph.draw("X", "Y")
    assert graph.arrows("[dimmed]") == graph.arrows() and graph.arrows(".stale") == []


def test_do_cuts_arrows_and_shows_changes_without_resending_the_graph(graph):
    change(graph, "state.interventions = {'X': 1.0}")
    assert graph.arrows(".cut") == [("Z", "X")] and "✂" in graph.labels()
    assert graph.notes()["X"] == "do(1)"
    graph.app.run("sent = []; widget._controller.observe(lambda change: sent.append(change.name))")
    change(graph, "state.interventions = {'X': -2.0}")
    means = [float(mean) for mean in graph.notes()["Y"].replace("−", "-").split(" → ")]
    assert means == pytest.approx(graph.app.run("data.Y.mean(), state.result.Y.mean()"), abs=0.06)
    assert graph.app.run("sent") == ["doing"]
    change(graph, "state.interventions = {}")
    assert graph.arrows(".cut") == [] and graph.notes()["Y"] == "outcome"


def test_an_unmeasured_cause_is_dashed_and_makes_an_arrow_unidentified(graph):
    graph.press("Add or find variables")
    graph.press("Add an unmeasured variable")
    graph.draw("U", "X")
    graph.draw("U", "M")
    assert graph.ask("cy.getElementById('U').style('border-style')") == "dashed"
    assert graph.of_arrow("X", "M", "edge.data('label')") == "not identified"
    change(graph, "state.interventions = {'X': 1.0}")
    assert graph.notes()["M"] == "not identified"


def test_paths_open_and_close_with_the_adjustment(graph):
    graph.press("Show causal and biasing paths")
    back_door = [("Z", "X"), ("Z", "Y")]
    assert graph.arrows(".causal") == [("M", "Y"), ("X", "M")]
    assert graph.arrows(".closed") == back_door and graph.arrows(".biasing") == []
    assert (graph.notes()["Z"], graph.notes()["M"]) == ("✓ confounder", "mediator")
    graph.click("Z")
    graph.box.get_by_label("Adjust for").click()
    graph.app.settle()
    assert graph.app.run("state.adjusted == frozenset()")
    assert graph.arrows(".biasing") == back_door and graph.notes()["Z"] == "confounder"
    assert graph.of_arrow("Z", "X", "edge.style('line-style')") == "dashed"


def test_highlights_and_suggestions(graph):
    change(graph, "state.highlight = frozenset({('X', 'M')}); state.suggestions = [('X', 'Y')]")
    assert graph.arrows(".lit") == [("X", "M")] and agreed_arrows(graph) == ARROWS
    spot = graph.box.get_by_text("+ add").bounding_box()
    graph.mouse.click(spot["x"] + spot["width"] / 2, spot["y"] + spot["height"] / 2)
    graph.app.settle()
    assert ("X", "Y") in agreed_arrows(graph) and "+ add" not in graph.labels()


def test_a_suggestion_with_no_direction_offers_both(app):
    graph = mount(app, "data, [('X', 'Y'), ('V', 'Y')]")
    change(graph, "state.suggestions = [('V', 'X')]")
    assert graph.box.locator("polygon.suggestion").count() == 0
    spot = graph.box.get_by_text("+ add").bounding_box()
    graph.mouse.click(spot["x"] + spot["width"] / 2, spot["y"] + spot["height"] / 2)
    graph.press("Draw X → V")
    assert agreed_arrows(graph) == [("V", "Y"), ("X", "V"), ("X", "Y")]


def test_add_all_leaves_out_an_identifier(app):
    graph = mount(app, "data", "data['id'] = [f'p{row}' for row in data.index]")
    assert graph.box.get_by_label("Add all listed columns").text_content() == "Add all 6"
    graph.press("Add all listed columns")
    assert graph.variables() == sorted("ZWVXMY") and not app.run("state.error")
    graph.press("Add or find variables")
    graph.press("Add id")
    assert "400 different values" in graph.message.text_content()


def test_types_change_and_a_refused_one_springs_back(app):
    graph = mount(app, "data, [('W', 'Y')], var_types={'W': 'cont'}")
    graph.click("W")
    kind = graph.box.get_by_label("Type of variable")
    for choice in ("categorical", "binary"):
        kind.select_option(label=choice)
        app.settle()
        assert app.run("state.variables['W'].kind") == kind.input_value() == "cat"
    assert "'W'" in graph.message.text_content() and graph.labels()[0].endswith("†")


def test_seventy_columns_and_no_dag(app):
    wide = "wide = pd.DataFrame(rng.normal(size=(60, 70))).add_prefix('item ')"
    graph = mount(app, "wide", wide)
    assert graph.variables() == [] and graph.box.bounding_box()["height"] < 720
    graph.press("Add item 69")
    graph.page.keyboard.type("m 42")
    graph.keys("Enter")
    graph.draw("item 42", "item 69")
    assert agreed_arrows(graph) == [("item 42", "item 69")]
    graph.box.get_by_role("textbox").fill("item 1")
    graph.press("Add all listed columns")
    assert len(graph.variables()) == 13
    graph.press("Undo")
    assert len(graph.variables()) == 2


def test_every_edit_from_the_keyboard(app):
    graph = mount(app, "data, [('X', 'Y')]")
    graph.box.get_by_role("button", name="Download as PNG").focus()
    graph.keys("Tab")
    assert "Enter selects" in graph.message.text_content()
    graph.keys("a", "w", "Enter", "Escape")
    graph.keys("ArrowRight")
    assert graph.message.text_content().startswith("W: ")
    graph.keys("Enter", "ArrowLeft", "Enter")
    assert agreed_arrows(graph) == [("W", "Y"), ("X", "Y")]
    graph.keys("ArrowDown", "r")
    assert agreed_arrows(graph) == [("X", "Y"), ("Y", "W")]
    graph.keys("ArrowDown", "Delete")
    assert len(agreed_arrows(graph)) == 1
    graph.keys("Control+z", "Control+z")
    before = graph.positions()["W"]
    graph.keys("ArrowRight", "Shift+ArrowDown", "Shift+ArrowDown")
    assert agreed_arrows(graph) and graph.positions()["W"] == [before[0], before[1] + 40]
    kind = app.run("state.variables['W'].kind")
    graph.keys("Enter", "Tab", "Home" if kind == "cat" else "End")
    assert app.run("state.variables['W'].kind") != kind
    graph.keys("Tab", "Enter")
    assert graph.variables() == ["X", "Y"]
    unnamed = "all => all.filter(c => !c.getAttribute('aria-label') && !c.labels.length).length"
    assert graph.box.locator("button, input, select").evaluate_all(unnamed) == 0


def test_names_stay_text(app):
    names = ['<img src=x onerror="window.hit=1">', "__proto__", 'a\\"] b, #c']
    renamed = f"data = data.rename(columns=dict(zip('XMY', {names!r})))"
    graph = mount(app, f"data, [{tuple(names[:2])!r}, {tuple(names[1:])!r}]", renamed)
    graph.draw(names[2], names[0])
    assert names[0] in graph.message.text_content()
    graph.press("Add or find variables")
    graph.click(names[0])
    assert names[0] in graph.message.text_content()
    assert len(agreed_arrows(graph)) == 2
    assert graph.box.locator("img").count() == 0 and not app.page.evaluate("window.hit")


def test_zoom_and_presentation(graph):
    fitted, height = graph.ask("cy.zoom()"), graph.surface.bounding_box()["height"]
    graph.press("Zoom out")
    assert graph.ask("cy.zoom()") < fitted
    graph.press("Fit the graph in view")
    assert graph.ask("cy.zoom()") == pytest.approx(fitted)
    change(graph, "state.presentation = True")
    assert graph.ask("cy.zoom()") > fitted and graph.surface.bounding_box()["height"] > height


def test_the_png_is_white_and_has_a_key_in_a_dark_theme_too(graph):
    graph.box.evaluate("box => box.style.cssText = '--slem-text: #eee; --slem-background: #111'")
    graph.page.wait_for_function(f"{CY}.nodes()[0].style('color') === 'rgb(238,238,238)'")
    with graph.page.expect_download() as download:
        graph.press("Download as PNG")
    picture = Image.open(download.value.path()).convert("L")
    graph.app.run("from slem_widgets.present.scene import scene_svg")
    svg = ElementTree.fromstring(graph.app.run("scene_svg(widget.state, widget.show_paths)"))
    assert picture.size == (4 * int(svg.get("width")), 4 * int(svg.get("height")))
    assert {"raises", "lowers", "causal path"} <= set(svg.itertext())
    key = picture.crop((0, picture.height - 90, picture.width, picture.height))
    assert picture.getpixel((2, 2)) == 255 and key.getextrema()[0] < 60


def random_edit(graph, chance):
    names, arrows = graph.variables(), graph.arrows()
    action = chance.choices(
        ["draw", "delete", "reverse", "move", "remove", "add", "Undo", "Redo", "Tidy the layout"],
        [9, 2, 2, 2, 1, 2, 2, 1, 1],
    )[0]
    if action == "draw" and len(names) > 1:
        graph.draw(*chance.sample(names, 2))
    elif action in ("delete", "reverse") and arrows:
        graph.click_arrow(*chance.choice(arrows))
        graph.keys("Delete" if action == "delete" else "r")
    elif action == "move" and names:
        spot = graph.pixel({"x": chance.uniform(60, 700), "y": chance.uniform(40, 380)})
        graph.drag(graph.centre(chance.choice(names)), spot)
    elif action == "remove" and names:
        graph.click(chance.choice(names))
        graph.keys("Delete")
    elif action == "add" or action.islower():
        unused = sorted(set("ZWVXMY") - set(names))
        graph.press(f"Add {chance.choice(unused)}" if unused else "Add an unmeasured variable")
    else:
        graph.press(action)


def test_after_a_hundred_random_edits_the_browser_equals_the_model(graph):
    chance, seen = random.Random(0), set()
    graph.press("Add or find variables")
    for _ in range(100):
        random_edit(graph, chance)
        seen.add(tuple(agreed_arrows(graph)))
    assert len(seen) > 30


def test_five_hundred_edits_make_no_widgets_or_elements(graph):
    live = "import ipywidgets; len(ipywidgets.widgets.widget._instances)"
    before = graph.app.run(live), graph.box.locator("*").count()
    edits = """
        for step in range(125):
            with state.by_mouse():
                state.add_variable(f"hidden {step}", latent=True)
                state.add_arrow(f"hidden {step}", "Y")
                state.remove_arrow(f"hidden {step}", "Y")
                state.remove_variable(f"hidden {step}")
    """
    change(graph, edits)
    assert (graph.app.run(live), graph.box.locator("*").count()) == before
    assert agreed_arrows(graph) == ARROWS


def test_fifty_variables_can_be_found_read_and_edited(app):
    setup = (
        "from tests.test_layout import random_dag; dag = random_dag(50, 150, 0)\n"
        "data = pd.DataFrame(rng.normal(size=(120, 50)), columns=list(dag))"
    )
    graph = mount(app, "data, dag", setup)
    source, target = app.run("next((a, b) for a, b in state.edges if not state.dag.pred[a])")
    assert graph.box.locator(".slem-names span").count() > 25
    graph.mouse.move(*graph.centre(source))
    lit = set(graph.arrows()) - set(graph.arrows(".faded"))
    assert lit == {arrow for arrow in graph.arrows() if source in arrow}
    graph.draw(source, target)
    graph.press("Delete arrow")
    assert len(agreed_arrows(graph)) == 149
    graph.draw(source, target)
    assert len(agreed_arrows(graph)) == 150
    graph.press("Add or find variables")
    graph.press(f"Find {target}")
    assert graph.ask("cy.zoom()") >= 0.8
    # Cytoscape draws each arrow along the route that Python chose.
    drawn = "[edge.sourceEndpoint(), ...(edge.segmentPoints() ?? [])].map(p => [p.x, p.y])"
    for arrow in app.run("widget._controller.scene['arrows']")[::10]:
        points = graph.of_arrow(arrow["source"], arrow["target"], drawn)
        for point, planned in zip(points, arrow["points"], strict=False):
            assert point == pytest.approx(planned, abs=1)


def test_the_legend_explains_the_mark_for_poor_overlap_only_while_it_is_used(app):
    app.mount("ex = Explorer(slem.scenarios.poor_overlap(), baseline=True)")
    editor = app.page.locator(".slem-editor")
    assert "⚠ poor overlap" in editor.inner_text()
    app.run("ex.state.remove_arrow('Surgery', 'Walking distance')")
    app.settle()
    assert "⚠" not in editor.inner_text()
