"""The tabs Who benefits and Balance, and the E-value, without a browser."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from slem_widgets import Explorer
from slem_widgets.present.charts.overlap import overlap_chart
from slem_widgets.present.charts.svg import chart_svg
from tests.engine.worlds import normals

DAG = "Z -> X -> Y; Z -> Y; Age -> Y; I -> X"


@pytest.fixture
def explore():
    z, age, i, push, noise = normals(5, 400)
    data = pd.DataFrame({"Z": z, "Age": age, "I": i, "X": z + i + push > 0, "W": np.exp(z)})
    data["Y"] = data["X"] * (1 + age) + z + noise
    opened = []

    def open_one(**options):
        opened.append(Explorer(data, DAG, "X", "Y", baseline=True, **options).wait())
        return opened[-1]

    yield open_one
    for explorer in opened:
        explorer.close()


def tab(explorer, title):
    explorer.tabs.select(title)
    return explorer.tabs.views[title]


def test_both_tabs_follow_the_question_and_give_way_to_a_refusal(explore):
    explorer = explore()
    benefits = tab(explorer, "Who benefits")
    assert "The effect varies with Age." in benefits.text.value
    explorer.among = {"Age": (0, 0.3)}
    explorer.wait()
    assert "no clear sign" in benefits.text.value
    explorer.among = None

    balance = tab(explorer, "Balance")
    assert balance.plot.chart.y.levels == ("Age", "Z")
    assert "Standardised" in "".join(
        ElementTree.fromstring(chart_svg(balance.plot.chart)).itertext()
    )
    explorer.adjusted = ["Z"]
    explorer.wait()
    assert balance.plot.chart.y.levels == ("Z",) and "Age" not in balance.text.value

    explorer.adjusted, explorer.instrument = None, "I"
    for title in ("Who benefits", "Balance"):
        view = tab(explorer, title)
        assert "only the total effect" in view.text.value and view.plot not in view.children


def test_the_overlap_plot_describes_the_population(explore):
    def mean_chance(explorer):
        outline = overlap_chart(explorer.state.analysis()).layers["outline"]
        return np.average(outline.x, weights=outline.y)

    explorer = explore(weights="W")
    rows = explorer.estimate.predictions.query("treated")
    weighted = np.average(rows["propensity"], weights=explorer.learner.data_["W"][rows.index])
    assert mean_chance(explorer) == pytest.approx(weighted, abs=0.015)
    assert weighted > rows["propensity"].mean() + 0.04
