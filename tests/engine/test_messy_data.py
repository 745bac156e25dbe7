import networkx as nx
import numpy as np
import pandas as pd
import pytest
from worlds import TRIANGLE, contrast, fit, normals

import slem
from slem import SlemError, datasets

DATA = datasets.linear(120).data.round(2)


def test_dropping_gives_each_variable_its_own_complete_rows():
    data = DATA.assign(Y=DATA.Y.mask(DATA.index < 20), Z=DATA.Z.mask(DATA.index >= 110))
    assert fit(TRIANGLE, data).model_summary().rows_used.to_dict() == {"X": 120, "Y": 100}
    learner = fit(TRIANGLE, data, baseline=True, missing="drop")
    assert learner.model_summary().rows_used.to_dict() == {"X": 110, "Y": 90}
    assert "90 of 120 rows" in repr(learner)
    assert learner.infer(data, {"X": 1}).Y.isna().equals(data.Z.isna())


def test_a_constant_variable_fits_but_cannot_be_set():
    women = DATA.assign(sex="female")
    learner = fit([*TRIANGLE, ("sex", "Y"), ("Z", "sex")], women)
    assert contrast(learner, women) == pytest.approx(contrast(fit(TRIANGLE, DATA), DATA), abs=0.05)
    assert "constant" in learner.path_effects().set_index("source").note["sex"]
    with pytest.raises(SlemError, match="'sex' is constant"):
        learner.infer(women, {"sex": "female"})


def test_rare_levels_fit_and_a_level_with_no_outcomes_is_refused():
    data = DATA.assign(
        G=["rare"] + ["lost"] * 3 + ["a", "b"] * 58, Y=DATA.Y.mask(DATA.index.isin([1, 2, 3]))
    )
    learner = fit([("Z", "G"), ("G", "Y")], data)
    assert learner.infer(data, {"Z": 0}).filter(like="G[").sum(axis=1).to_numpy() == pytest.approx(
        1
    )
    with pytest.raises(SlemError, match="'G' is never 'lost'"):
        learner.infer(data, {"G": "lost"})
    with pytest.raises(SlemError, match="Did you mean 'rare'"):
        learner.infer(data, {"G": "rar"})


def test_few_rows_fit_where_they_can():
    x, noise = normals(2, 7)
    data = pd.DataFrame({"X": x, "Y": 2 * x + 0.01 * noise})
    assert fit("X -> Y", data, k=10).path_effects().estimate[0] == pytest.approx(2, abs=0.05)
    with pytest.raises(SlemError, match="'Y' has 3 rows"):
        fit("X -> Y", data.head(3))


@pytest.mark.parametrize(
    ("dag", "options", "message"),
    [
        ("X -> Y -> Z -> X", {}, "X → Y → Z → X"),
        ([("X", "y")], {}, "Did you mean 'Y'.*latent"),
        (nx.Graph(TRIANGLE), {}, "no direction"),
        ([("X", "Y", "Z")], {}, "not an arrow"),
        ([(f"v{i}", "Y") for i in range(81)], {}, "limit is 80"),
        (TRIANGLE, {"var_types": {"X": "binary"}}, "Did you mean 'bin'"),
        (TRIANGLE, {"var_types": {"x": "bin"}}, "Did you mean 'X'"),
        (TRIANGLE, {"k": 1}, "k must be"),
        (TRIANGLE, {"learner_list": ["rf"]}, "Did you mean 'RF'"),
        (TRIANGLE, {"learner_list": []}, "empty"),
    ],
)
def test_bad_models_name_the_cause(dag, options, message):
    with pytest.raises(SlemError, match=message):
        fit(dag, DATA, **options)


def test_bad_frames_name_the_cause():
    with pytest.raises(SlemError, match="several columns named 'X'"):
        fit(TRIANGLE, pd.concat([DATA, DATA.X], axis=1))
    with pytest.raises(SlemError, match="single column.*sep="):
        fit(TRIANGLE, pd.DataFrame({"X;Y;Z": ["1;2;3"]}))
    with pytest.raises(SlemError, match="must be a pandas DataFrame"):
        fit(TRIANGLE, "data.csv")
    with pytest.raises(SlemError, match="not fitted"):
        slem.DAGLearner(TRIANGLE).path_effects()


def test_the_data_settle_ambiguous_dag_text():
    learner = slem.DAGLearner("Z -> X X -> Y", baseline=True)
    assert "not fitted" in repr(learner)
    assert list(learner.fit(DATA).dag.edges) == [("X", "Y"), ("Z", "X")]
    assert list(learner.with_dag("Z -> Y Y -> X").dag.edges) == [("Y", "X"), ("Z", "Y")]


@pytest.mark.parametrize(("parents", "rows"), [(20, 3000), (40, 100_000)])
def test_many_parents_of_many_levels_are_refused_before_any_fit(parents, rows):
    codes = np.random.default_rng(0).integers(60, size=(rows, parents))
    data = pd.DataFrame(codes).add_prefix("v").astype("category").assign(Y=np.arange(rows) % 7)
    with pytest.raises(SlemError, match=f"needs {60 * parents:,} columns.*Merge rare levels"):
        fit(
            [(f"v{at}", "Y") for at in range(parents)],
            data,
            var_types=dict.fromkeys(data.columns[:-1], "cat"),
        )
