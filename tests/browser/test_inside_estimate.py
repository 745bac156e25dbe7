"""The views of lesson 8, under the mouse in a notebook's pane."""

PANE_HEIGHT = 610
BENCH = """
from slem_widgets.bench import Bench
ex = Bench(slem.scenarios.home_visits(), "world", {part!r}, baseline=True)
"""


def press(lab, name):
    lab.page.locator(".test-host").get_by_role("button", name=name, exact=True).click()
    lab.settle()


def test_a_candidates_curve_is_switched_and_the_weights_follow_a_slider(lab):
    lab.mount(BENCH.format(part="candidates"))
    curves = lab.page.locator(".slem-inside figure > svg > svg > path")
    shown = curves.count()
    press(lab, "nearest row")
    assert curves.count() == shown + 1

    forest = lab.page.locator(".slem-inside tr", has_text="random forest").locator(".slem-weight")
    assert int(forest.inner_text().strip("% \n")) < 50
    jump = lab.page.locator(".widget-slider", has_text="Jump").locator(".noUi-target")
    jump.click(position={"x": jump.bounding_box()["width"] - 2, "y": 16})
    lab.settle()
    assert int(forest.inner_text().strip("% \n")) > 50 and curves.count() == shown + 1


def test_spoiling_both_models_moves_the_estimate_and_all_is_in_view(lab):
    lab.mount(BENCH.format(part="two models"))
    estimate = lab.page.locator(".slem-row-answer td").nth(1)
    press(lab, "Reveal the truth")
    press(lab, "Spoil the outcome's model")
    assert float(estimate.inner_text()) < -2
    press(lab, "Spoil the treatment's model")
    assert float(estimate.inner_text()) > 2
    assert lab.page.locator(".slem-bench").bounding_box()["height"] < PANE_HEIGHT
