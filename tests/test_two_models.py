"""The doubly robust estimate taken apart, and the views that draw it."""

import re

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from slem import DAGLearner, scenarios
from slem.scenarios.two_models import CANDIDATES, NEAREST, TwoModels, effects
from slem_widgets.bench import Bench

VISITS = scenarios.home_visits()


def taken_apart(scenario, confounder, rows=None):
    data = scenario.sample(rows)
    variables = DAGLearner(scenario.dag, baseline=True).fit(data).variables_
    asked = variables[scenario.treatment], variables[scenario.outcome]
    return TwoModels.of(data, *asked, [variables[confounder]])


def shown_effects(bench):
    bench.state.wait()
    rows = re.findall(r"<tr.*?</tr>", bench.parts["two models"].picture.value, re.S)
    return [float(re.search(r"<td>(-?[\d.]+)</td>", row)[1]) for row in rows]


def test_with_straight_lines_it_is_the_textbook_estimate():
    study = taken_apart(scenarios.confounding(), "Family income", 5000)
    x, y, a = study.targets[0].x[:, None], study.targets[0].y, study.targets[1].rows
    chance = LogisticRegression(C=1e9).fit(x, a).predict_proba(x)[:, 1]
    low, high = (LinearRegression().fit(x[arm], y[arm]).predict(x) for arm in (~a, a))
    up, down = a / chance, ~a / (1 - chance)
    expected = [
        y[a].mean() - y[~a].mean(),
        np.mean(high - low),
        up @ y / up.sum() - down @ y / down.sum(),
        np.mean(high - low + up * (y - high) - down * (y - low)),
    ]
    found = effects(*(target.fit(["LR"]) for target in study.targets))
    assert found == pytest.approx(expected, abs=0.05)


def test_an_estimate_leaves_the_truth_only_when_all_of_its_models_are_spoiled():
    bench = Bench(VISITS, "two models", baseline=True)
    view = bench.parts["two models"]
    assert len(shown_effects(bench)) == 4 and "truth" not in view.picture.value.lower()
    bench.scenario.revealed = True
    for outcome, treatment in [(False, False), (True, False), (False, True), (True, True)]:
        view.spoil_outcome.value, view.spoil_treatment.value = outcome, treatment
        *found, truth = shown_effects(bench)
        assert truth == -3
        spoiled = [True, outcome, treatment, outcome and treatment]
        assert found == [pytest.approx(2.7 if off else -3, abs=0.9) for off in spoiled]
    bench.scenario.parameters = {"bend": 0}  # now a straight line is the outcome's true shape
    bench.scenario.experiment = True
    assert shown_effects(bench)[3:] == pytest.approx([-3, -3, -3], abs=0.6)
    bench.close()


def test_the_true_curves_are_the_worlds_equations():
    study, truth = taken_apart(VISITS, "Age"), VISITS.truth()
    age, distress = study.true_curve(study.targets[1], truth)
    bend = ((age - 30) / 14) ** 2
    np.testing.assert_allclose(distress, 27 - 0.3 * (age - 30) + 24 * bend, atol=0.4)
    _, chance = study.true_curve(study.targets[2], truth)
    np.testing.assert_allclose(chance, 1 / (1 + np.exp(1.1 - 3 * bend)), atol=0.05)


def test_the_weights_and_curves_follow_the_worlds_sliders():
    bench = Bench(VISITS, "candidates", baseline=True)
    view = bench.parts["candidates"]
    for parameters, winner in [({"bend": 1}, "poly"), ({"bend": 0, "jump": 20}, "RF")]:
        bench.scenario.parameters = parameters
        bench.state.wait()
        weights, layers = view.found.weights, view.found.chart.layers
        assert weights[winner] > 0.5 and sum(weights.values()) == pytest.approx(1)
        curves = [layers[pen].y for pen in ("straight", "polynomial", "forest", NEAREST)]
        blended = np.dot([weights[name] for name in CANDIDATES], curves)
        assert np.abs(blended - layers["blend"].y).mean() < 0.3
    view.target.value = "Who is treated"
    bench.state.wait()
    seen, unseen = view.found.scores[NEAREST]
    assert seen > 0.99 and unseen < 0 and view.found.chart.y.percent
    bench.close()


@pytest.mark.parametrize(
    "scenario, options, reason",
    [
        (scenarios.quartet()[0], {}, "two levels"),
        (scenarios.simpsons_paradox(), {}, "an outcome that is a number"),
        (scenarios.flu_jab(), {}, "one number to adjust for"),
        (VISITS, {"among": "treated"}, "plain average effect"),
        (scenarios.unmeasured_confounder(), {}, "not identified"),
    ],
)
def test_a_study_that_cannot_be_drawn_is_told_why(scenario, options, reason):
    bench = Bench(scenario, "candidates", "two models", baseline=True, **options)
    bench.state.wait()
    assert all(reason in part.picture.value for part in bench.parts.values())
    assert not bench.state.error
    bench.close()
