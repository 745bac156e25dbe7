import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from worlds import QUICK, fit, normals, with_latents

from slem import SlemError, datasets

X = np.arange(2000) % 2
A, B, C = normals(3, 2000)
PARTIAL = [("X", "M"), ("M", "Y"), ("X", "Y")]


def split(dag, replicates=0, **columns):
    learner = fit(dag, pd.DataFrame(columns), learner_list=QUICK)
    return learner.mediation("X", "Y", replicates=replicates)


def test_full_mediation_of_a_continuous_treatment():
    table = split(PARTIAL, X=A, M=3 * A + B, Y=2 * (3 * A + B) + 0.3 * C)
    assert table.estimate.to_dict() == pytest.approx(
        {"total": 6, "direct": 0, "indirect": 6}, abs=0.15
    )


def test_natural_effects_under_an_interaction():
    m = 1 + X + A
    table = split(PARTIAL, X=X, M=m, Y=X * m + 0.3 * B)
    assert table.estimate.tolist() == pytest.approx([2, 1, 1], abs=0.1)


def test_parallel_mediators():
    m, n = X + A, -X + B
    table = split([*PARTIAL, ("X", "N"), ("N", "Y")], X=X, M=m, N=n, Y=m**2 + 0.5 * n + X + 0.3 * C)
    expected = {"total": 1.5, "direct": 1, "indirect": 0.5, "via M": 1, "via N": -0.5}
    assert table.estimate.to_dict() == pytest.approx(expected, abs=0.15)
    assert table.attrs["arrows"]["via N"] == [("N", "Y"), ("X", "N")]


def test_a_confounder_caused_by_the_treatment_gets_path_specific_effects():
    first = X + A
    m = X + first + B
    dag = [*PARTIAL, ("X", "L"), ("L", "M"), ("L", "Y")]
    table = split(dag, X=X, L=first, M=m, Y=m + first + 0.3 * C)
    assert table.estimate[["via L", "via M, bypassing L"]].tolist() == pytest.approx(
        [2, 1], abs=0.2
    )
    assert "not identified" in table.note["via M, bypassing L"]


def test_a_hidden_cause_of_mediator_and_outcome_leaves_only_the_total():
    m = X + A + B
    table = split(with_latents([*PARTIAL, ("U", "M"), ("U", "Y")], "U"), X=X, M=m, Y=m + X + A)
    assert table.estimate["total"] == pytest.approx(2, abs=0.25)
    assert table.estimate[["direct", "indirect"]].isna().all()
    assert "M ← U → Y" in table.note["direct"]


def test_mediation_intervals_match_the_delta_method_on_linear_data():
    data = datasets.mediation(500).data
    table = fit(PARTIAL, data, baseline=True).mediation("X", "Y", replicates=150)
    first, second = smf.ols("M ~ X", data).fit(), smf.ols("Y ~ X + M", data).fit()
    a, b = first.params["X"], second.params["M"]
    sobel = np.hypot(a * second.bse["M"], b * first.bse["X"])
    assert table.estimate["indirect"] == pytest.approx(a * b)
    reach = (table.ci_high - table.estimate) / 1.96
    assert reach[["direct", "indirect"]].tolist() == pytest.approx(
        [second.bse["X"], sobel], rel=0.2
    )


def test_figure_2():
    study = datasets.tutorial(600)
    learner = fit([("X", "M"), ("RM", "M")], study.data)
    table = learner.moderation("X", "M", "RM", kind="set", values=[-1, 0, 1], replicates=20)
    assert table.estimate.tolist() == pytest.approx([0.65, 0.8, 0.95], abs=0.06)
    assert table.attrs["average"] == pytest.approx(0.8, abs=0.05)
    assert ((table.ci_high - table.ci_low).between(0.02, 0.25)).all()


def test_a_marker_moderates_among_people_but_not_when_set():
    data = pd.DataFrame({"gene": A, "marker": A + B, "X": X, "Y": X * A + 0.3 * C})
    learner = fit("gene -> marker; gene -> Y; X -> Y", data, learner_list=QUICK)
    among, when_set = (
        learner.moderation("X", "Y", "marker", kind=kind, values=[-2, 2], replicates=0)
        for kind in ("among", "set")
    )
    assert among.estimate.tolist() == pytest.approx([-1, 1], abs=0.15)
    assert when_set.estimate.tolist() == pytest.approx([0, 0], abs=0.08)
    assert "among people" in among.attrs["label"] and "set" in when_set.attrs["label"]


def test_people_cannot_be_grouped_by_a_mediator():
    learner = fit(PARTIAL, datasets.mediation(100).data, baseline=True)
    with pytest.raises(SlemError, match="'M' is affected by 'X'"):
        learner.moderation("X", "Y", "M")


def test_response_curve_removes_confounding():
    dose = A + B
    data = pd.DataFrame({"Z": A, "X": dose, "Y": np.sin(dose) + 2 * A + 0.3 * C})
    curve = fit("Z -> X -> Y; Z -> Y", data).response_curve("X", "Y", replicates=10)
    truth = np.sin(curve.value) + 2 * A.mean()
    assert curve.estimate.to_numpy() == pytest.approx(truth.to_numpy(), abs=0.1)
    assert ((curve.ci_low < truth) & (truth < curve.ci_high)).all()


def test_a_weak_interaction_is_not_shrunk_away():
    data = pd.DataFrame({"Z": A, "X": X, "Y": X * (1 + 0.05 * A) + A + B})
    curve = fit("{X Z} -> Y", data).moderation(
        "X", "Y", "Z", kind="set", values=[-1, 1], replicates=0
    )
    slope = smf.ols("Y ~ X * Z", data).fit().params["X:Z"]
    assert curve.estimate.diff()[1] / 2 == pytest.approx(slope, abs=0.01)
