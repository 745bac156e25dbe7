import networkx as nx
import numpy as np
import pandas as pd
import pytest
from worlds import TRIANGLE, contrast, fit, normals

import slem
from slem import SlemError, datasets
from slem.data.typing_rules import describe

DATA = datasets.linear(120).data.round(2)


def read(cells, kind=None):
    frame = pd.DataFrame({"v": cells})
    variable = describe(frame, "v", kind)
    return variable, variable.read(frame).tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["1.5", " 12", "n/a", "-1200"],
        ["1,5", "12", "", "-1.200"],
        ["1.5 kg", "12kg", "NA", "−1,200 kg"],
        ["$1.50", "$12", None, "-$1,200.00"],
        ["1,5", "12", ".", "-1\u00a0200"],
        [1.5, "12", "n/a", -1200],
        ["１．５", "12", "n/a", "-1200"],
        pd.array([1.5, 12, None, -1200], dtype="Float64"),
        pd.array([1.5, 12, None, -1200], dtype="double[pyarrow]"),
        pd.array(["1.5", "12", None, "-1200"], dtype="string[pyarrow]"),
    ],
)
def test_numbers_as_people_type_them(cells):
    variable, values = read(cells)
    assert variable.kind == "cont"
    assert values == pytest.approx([1.5, 12, np.nan, -1200], nan_ok=True)


@pytest.mark.parametrize(
    ("cells", "kind", "message"),
    [
        (["1,500", "2,250", "3"], None, "decimals or thousands.*1,500"),
        (["1,5", "2.5", "3"], None, "decimals or thousands"),
        ([*map(str, range(30)), "twelve"], None, "'twelve'"),
        ([*map(str, range(30)), "12k"], None, "units differ"),
        ([f"{n} kg" for n in range(20)] + ["150 lb"], None, "units differ"),
        ([f"person {n}" for n in range(400)], None, "If it is an ID"),
        (list(range(400)), "cat", "If it is an ID"),
        (["a", "b", "c"], "bin", "has 3 values"),
        (["a", "b", "c"], "cont", "should hold numbers"),
        (["AA", "Aa", "aa"], None, "differ only in case"),
        ([1, 2, np.inf], None, "infinite"),
        ([None, None], None, "no values"),
        (pd.date_range("2020", periods=3), None, "dates"),
        ([[1], [2]], None, "lists"),
    ],
)
def test_doubtful_columns_are_refused_by_name(cells, kind, message):
    with pytest.raises(SlemError, match=f"'v'.*{message}"):
        read(cells, kind)


@pytest.mark.parametrize(
    ("cells", "levels", "codes"),
    [
        (["Yes", "yes", "yes ", "No", "n/a"], ("No", "yes"), [1, 1, 1, 0, np.nan]),
        (["café", "café", "cafe\u0301", "tea"], ("café", "tea"), [0, 0, 0, 1]),
        (["app", "waitlist"], ("waitlist", "app"), [1, 0]),
        (["TRUE", "false", None], (False, True), [1, 0, np.nan]),
        (["EU", "NA", "SA"], ("EU", "NA", "SA"), [0, 1, 2]),
        (["none", "some", "NA"], ("none", "some"), [0, 1, np.nan]),
        (["placebo", "10 mg", "20 mg"], ("placebo", "10 mg", "20 mg"), [0, 1, 2]),
        (pd.Categorical(["lo", "hi"], ["unused", "lo", "hi"]), ("lo", "hi"), [0, 1]),
        (pd.Categorical(["AA", "Aa", "aa"]), ("AA", "Aa", "aa"), [0, 1, 2]),
        ([2.0, 1.0], (1, 2), [1, 0]),
    ],
)
def test_labels_as_people_type_them(cells, levels, codes):
    variable, values = read(cells)
    assert variable.levels == levels
    assert values == pytest.approx(codes, nan_ok=True)


def test_each_variable_uses_its_own_complete_rows():
    data = DATA.assign(Y=DATA.Y.mask(DATA.index < 20), Z=DATA.Z.mask(DATA.index >= 110))
    learner = fit(TRIANGLE, data, baseline=True)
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
