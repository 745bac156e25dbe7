"""The Assumptions tab in Chromium, under real mouse input."""

import re

import pytest

from tests.browser.graph_driver import Graph

# X raises Y by 2, all through M. Z confounds them, C is a collider and I an instrument.
DATA = """
rng = np.random.default_rng(0)
noise = lambda: rng.normal(size=600)
data = pd.DataFrame({"Z": noise(), "I": noise()})
data["X"] = data.Z + data.I + noise()
data["M"] = data.X + noise()
data["Y"] = 2 * data.M + 3 * data.Z + noise()
data["C"] = data.X + data.Y + noise()
dag = slem.as_dag([tuple(pair) for pair in "ZX ZY IX XM MY XC YC".split()])
"""


def open_tab(app, setup=""):
    app.mount(f"{DATA}\n{setup}\nex = Explorer(data, dag, 'X', 'Y', baseline=True)")
    click(app, app.page.get_by_role("tab", name="Assumptions"))
    return app.page.locator(".slem-assumptions")


def click(app, target):
    target.click()
    app.settle()


def tick(panel, name):
    return panel.get_by_role("checkbox", name=name, exact=True)


def button(panel, name):
    return panel.get_by_role("button", name=name, exact=True)


def shown_estimate(panel):
    return float(panel.locator(".slem-forest tr").first.locator("td").nth(1).inner_text())


def test_ticks_move_the_estimate_and_say_why(app):
    panel = open_tab(app)
    verdict = panel.locator(".slem-verdict")
    rows = panel.locator(".slem-ticks > div").all_inner_texts()
    roles = dict(row.replace(",", "").split()[:2] for row in rows)
    assert roles == {"C": "collider", "I": "instrument", "M": "mediator", "Z": "confounder"}
    assert tick(panel, "Z").is_checked() and "Valid" in verdict.inner_text()
    right = shown_estimate(panel)
    assert right == pytest.approx(2, abs=0.2)

    click(app, tick(panel, "Z"))
    assert "Wrong adjustment" in verdict.inner_text() and "X ← Z → Y" in verdict.inner_text()
    assert shown_estimate(panel) == pytest.approx(3, abs=0.25)
    assert "already biased" in panel.inner_text()
    assert Graph(app).arrows(".biasing") == [("Z", "X"), ("Z", "Y")]

    click(app, button(panel, "Z"))
    click(app, tick(panel, "M"))
    assert app.run("sorted(ex.state.adjusted)") == ["M", "Z"]
    assert "blocks the effect" in verdict.inner_text()
    assert shown_estimate(panel) == pytest.approx(0, abs=0.2)

    click(app, button(panel, "Let the DAG choose"))
    assert shown_estimate(panel) == right and not tick(panel, "M").is_checked()
    assert panel.locator(".slem-benchmarks td").first.inner_text() == "Z"


def test_a_left_out_arrow_is_found_and_added_by_one_click(app):
    panel = open_tab(app, "dag.remove_edge('Z', 'Y')")
    click(app, button(panel, "Test the DAG"))
    failure = panel.locator(".slem-failure:visible").first.inner_text()
    assert "Z and Y are related" in failure and "May change your answer" in failure
    assert "cannot choose an arrow's direction" in panel.inner_text()
    assert Graph(app).labels().count("+ add") == panel.locator(".slem-failure:visible").count()
    assert shown_estimate(panel) > 2.7

    click(app, button(panel, "Add Z → Y"))
    assert "No contradiction" in panel.inner_text()
    assert shown_estimate(panel) == pytest.approx(2, abs=0.2)

    app.run("ex.state.undo()")
    app.settle()
    assert app.run("ex.state.suggestions[0]") == ["Z", "Y"]
    click(app, button(panel, "Stop testing"))
    assert "+ add" not in Graph(app).labels()


def test_each_pair_that_is_counted_is_listed_and_no_direction_is_guessed(app):
    # Nothing orders I and X, so the DAG makes two claims about them. Z comes before Y.
    setup = "data['I'] = data.X + noise(); dag = slem.as_dag('Z -> X -> Y; I')"
    panel = open_tab(app, setup)
    click(app, button(panel, "Test the DAG"))
    counted = int(re.search(r"contradict the DAG for (\d+)", panel.inner_text())[1])
    assert counted == panel.locator(".slem-failure:visible").count()
    assert counted < app.run("int(ex.learner.test_dag()['violated'].sum())")
    assert button(panel, "Add I → X").is_visible() and button(panel, "Add X → I").is_visible()
    suggested = [set(pair) for pair in app.run("ex.state.suggestions")]
    assert suggested == [{"Z", "Y"}]


def test_a_hidden_confounder_leaves_other_routes_or_no_number(app):
    panel = open_tab(app, "dag.nodes['Z']['latent'] = True; del data['Z']")
    text = panel.inner_text()
    assert "Through the front door" in text and "Front-door route: through M" in text
    assert shown_estimate(panel) == pytest.approx(2, abs=0.3)

    app.run("ex.state.add_arrow('X', 'Y')")
    app.settle()
    for words in ["Not identified", "X ← Z → Y", "Instrument: I"]:
        assert words in panel.inner_text()
    assert tick(panel, "Z").is_disabled()
    assert panel.locator(".slem-forest").count() == 0


def test_names_stay_text(app):
    name = "<img src=x> $a$"
    rename = f"""
import networkx as nx
dag.remove_edge('Z', 'X')
data, dag = data.rename(columns={{'Z': {name!r}}}), nx.relabel_nodes(dag, {{'Z': {name!r}}})
"""
    panel = open_tab(app, rename)
    click(app, button(panel, "Test the DAG"))
    assert name in panel.locator(".slem-ticks").inner_text()
    click(app, button(panel, f"Add {name} → X"))
    assert f"X ← {name} → Y" in panel.locator(".slem-verdict").inner_text()
    assert panel.locator("img, mjx-container, .MathJax").count() == 0
