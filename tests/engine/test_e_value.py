import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import slem
from slem.inference.e_value import EValue
from tests.engine.worlds import TRIANGLE, coin, fit, normals, trial, with_latents


def needed(ratio):
    return ratio + np.sqrt(ratio * (ratio - 1))


def both(found):
    return [found.estimate, found.interval]


@pytest.mark.parametrize(
    ("ratio", "published"),
    [
        ((3.9, 1.8, 8.7), [7.26, 3.0]),
        ((0.80, 0.71, 0.91), [1.81, 1.43]),
        ((1.06, 0.93, 1.22), [1.31, 1]),
    ],
)
def test_the_worked_risk_ratios_of_vanderweele_and_ding(ratio, published):
    assert both(EValue.of_ratio(*ratio)) == pytest.approx(published, abs=0.005)


def test_hammond_and_horns_smokers_on_each_scale():
    cells = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [397, 78557, 51, 108778], axis=0)
    learner = fit("X -> Y", pd.DataFrame(cells, columns=["X", "Y"]), baseline=True, k=2)
    assert both(learner.effect("X", "Y").e_value) == pytest.approx([20.95, 15.96], abs=0.01)
    assert both(learner.effect("X", "Y", 1, 0).e_value) == pytest.approx([20.95, 15.96], abs=0.01)
    ratio, odds = (learner.effect("X", "Y", scale=scale) for scale in ("ratio", "odds ratio"))
    assert both(ratio.e_value) == pytest.approx([20.95, 15.52], abs=0.01)
    assert odds.e_value.risk_ratio == odds.estimate


def test_a_common_outcomes_odds_ratio_counts_by_its_root():
    odds = fit("X -> Y", trial(), baseline=True).effect("X", "Y", scale="odds ratio")
    assert both(odds.e_value) == pytest.approx(needed(np.sqrt([28 / 3, odds.ci_low])))


def test_no_events_in_an_arm():
    data = trial().assign(Y=lambda rows: rows["Y"] * rows["X"])
    found = fit("X -> Y", data, baseline=True).effect("X", "Y").e_value
    assert found.estimate == np.inf and 10 < found.interval < 100


def test_it_is_what_a_hidden_cause_of_that_strength_produces():
    """With no effect, and risk ratios of 3 with both, the bias is 9 / 5."""
    x = np.arange(40_000) % 2
    hidden = coin(np.where(x, 1, 1 / 3))
    data = pd.DataFrame({"X": x, "Y": coin(np.where(hidden, 0.6, 0.2), seed=2)})
    found = fit("X -> Y", data, baseline=True, k=2).effect("X", "Y").e_value
    assert found.estimate == pytest.approx(3, abs=0.12)


def test_means_and_slopes_are_standardised_and_so_know_no_units():
    z, dose, noise = normals(3, 2000)
    data = pd.DataFrame({"Z": z, "X": coin(expit(z))}).assign(Y=lambda d: z - d["X"] + noise + 9)
    learner = fit(TRIANGLE, data, baseline=True)
    effect, ratio = learner.effect("X", "Y"), learner.effect("X", "Y", scale="ratio")
    sizes = -np.array([effect.estimate, effect.ci_high]) / data["Y"].std()
    assert both(effect.e_value) == pytest.approx(needed(np.exp(0.91 * sizes)))
    assert ratio.e_value.estimate == pytest.approx(needed(1 / ratio.estimate))

    data = data.assign(X=1000 * (z + dose), Y=dose + 2 * z + noise)
    slope = fit(TRIANGLE, data, baseline=True).effect("X", "Y").e_value
    assert slope.risk_ratio == pytest.approx(np.exp(0.91 * np.sqrt(2 / 6)), rel=0.04)
    data["Y"] = coin(0.2 * np.exp(0.3 * (z + dose) / np.sqrt(2)).clip(0, 5))
    slope = fit(TRIANGLE, data, baseline=True).effect("X", "Y").e_value
    assert slope.risk_ratio == pytest.approx(np.exp(0.3), rel=0.15)


def test_there_is_none_where_it_has_no_meaning():
    z, u, *noise = normals(5, 400)
    data = pd.DataFrame({"Z": z, "X": z + u + noise[0]}).assign(M=lambda d: d["X"] + noise[1])
    data["Y"] = data["M"] + u + noise[2]
    dag = with_latents([tuple(pair) for pair in ("ZX", "XM", "MY", "UX", "UY")], "U")
    learner = slem.DAGLearner(dag, baseline=True).fit(data)
    adjusted = learner.effect("M", "Y")
    assert adjusted.e_value.interval > 1
    for estimate in (
        learner.effect("X", "Y", instrument="Z"),
        learner.effect("X", "Y"),
        learner.effect("Y", "Z"),
        adjusted - learner.effect("M", "Y", among={"Z": (0, 2)}),
    ):
        assert estimate.e_value is None
