import ast
import io
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import slem
from slem import SlemError
from slem.wording import format_number
from slem_widgets import Explorer
from tests.pages import Page

X, Y = '<img src=x onerror="alert(1)">', "y'\"\n__import__('os')#</title></pre>"
Z, M = r"\input{z} $z$ & {z}", "</svg><script>alert(1)</script>"
TREATED = "yes<iframe>'"


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    z = rng.normal(size=240)
    x = z + rng.normal(size=240) > 0
    m = x + rng.normal(size=240)
    frame = {Z: z, X: np.where(x, TREATED, "no"), M: m, Y: x + m + z + rng.normal(size=240)}
    return pd.DataFrame({**frame, "site": np.arange(240) // 3})


@pytest.fixture
def explorer(data):
    dag = [(Z, X), (Z, Y), (X, M), (M, Y), (X, Y)]
    explorer = Explorer(data, dag, X, Y, Z, learner_list=["LR", "BR"], k=3, seed=5, groups="site")
    explorer.interventions = {X: TREATED, Z: slem.Shift(0.5)}
    yield explorer
    explorer.close()


def run(code, data, **more):
    printed = []
    names = {"data": data, "print": lambda *values: printed.append(values[0]), **more}
    exec(code, names)
    return names, printed


def test_the_code_gives_the_numbers_on_screen(explorer, data):
    code = explorer.to_code()
    names, _ = run(code, data)
    for field in ("estimate", "ci_low", "ci_high"):
        assert getattr(names["estimate"], field) == getattr(explorer.estimate, field)
    pd.testing.assert_frame_equal(names["result"], explorer.result)
    curve, among, *_ = names["tables"].values()
    assert list(among["estimate"]) == list(explorer.moderation_plot.marks["estimate"].y)
    explorer.interventions = {}
    assert list(curve["estimate"]) == list(explorer.effect_plot.marks["estimate points"].y)
    nodes = list(ast.walk(ast.parse(code)))
    assert [node.names[0].name for node in nodes if isinstance(node, ast.Import)] == ["slem"]
    assert "__import__" not in {node.id for node in nodes if isinstance(node, ast.Name)}


def test_the_code_keeps_a_wrong_adjustment_and_soft_interventions(explorer, data):
    def rule(row):
        return TREATED if row[Z] > 0 else "no"

    explorer.adjusted = {M}
    explorer.interventions = {X: rule, Z: stats.norm(0, 0.5)}
    code = explorer.to_code()
    assert "define my_function_1" in code
    names, _ = run(code, data, my_function_1=rule)
    assert names["estimate"].biased and names["estimate"].estimate == explorer.estimate.estimate
    pd.testing.assert_frame_equal(names["result"], explorer.result)


def test_the_report_is_whole_self_contained_and_keeps_names_as_text(explorer, tmp_path):
    page = Page(explorer.report(tmp_path / "report.html").read_text("utf-8"))
    assert not {"script", "img", "iframe", "link"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes
    assert page.tags.count("figure") == 6
    assert page.says(X, Y, Z, M, explorer.estimate.sentence())
    for part in ("Assumptions", "Mediation", "Models", "against the data", "Sensitivity", "3-fold"):
        assert part in page.text


def test_the_shared_page_keeps_names_as_text(explorer):
    page = Page(explorer.to_text("page"))
    assert page.tags.count("script") == 2 and not {"img", "iframe", "link"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes
    assert page.says(X, Y, Z, M, TREATED)


@pytest.fixture(scope="module")
def women():
    study = slem.datasets.nhefs()
    rows = study.data[study.data.Sex == "female"]
    dag = [("Exercise", "Quit smoking"), ("Exercise", "Weight gain"), ("Age", "Weight gain")]
    dag.append(("Quit smoking", "Weight gain"))
    with closing(Explorer(rows, dag, "Quit smoking", "Weight gain", baseline=True)) as explorer:
        return rows, explorer.to_code(), explorer.wait().estimate.estimate


def with_first(rows, name, value):
    changed = rows.copy()
    changed.loc[rows.index[0], name] = value
    return changed


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: slem.datasets.nhefs().data, "1,629 rows"),
        (lambda rows: rows[1:], "rows"),
        (lambda rows: slem.datasets.nhefs().data[: len(rows)], "other values"),
        (lambda rows: with_first(rows, "Weight gain", rows["Weight gain"].iloc[0] + 1e-4), "gain"),
        (lambda rows: with_first(rows, "Weight gain", np.nan), "'Weight gain' holds"),
        (lambda rows: with_first(rows, "Exercise", np.nan), "'Exercise' holds"),
        (lambda rows: rows.assign(Age=rows.Age.to_numpy()[::-1]), "other values"),
        (lambda rows: rows.drop(columns="Age"), "'Age' is not a column"),
    ],
)
def test_the_script_stops_on_other_data(women, spoil, message):
    rows, code, _ = women
    with pytest.raises(SlemError, match=message):
        run(code, spoil(rows))


@pytest.mark.parametrize(
    "same",
    [
        lambda rows: rows.assign(Added=1, Race="unused"),
        lambda rows: rows.sample(frac=1, random_state=0).iloc[:, ::-1],
        lambda rows: pd.read_csv(io.StringIO(rows.to_csv())),
        lambda rows: rows.convert_dtypes(),
    ],
)
def test_the_script_takes_the_same_data_in_another_form(women, same):
    rows, code, estimate = women
    assert run(code, same(rows))[0]["estimate"].estimate == pytest.approx(estimate)


def test_an_unidentified_effect_leaves_no_number_in_report_or_code(explorer, data):
    number = format_number(explorer.estimate.estimate)
    explorer.state.add_variable("U", latent=True)
    explorer.edges += [("U", X), ("U", Y)]
    report = explorer.to_text("report")
    assert "← U →" in Page(report).text and f"estimate was {number}" not in report
    assert 'class="answer"' not in report
    names, printed = run(explorer.to_code(), data)
    assert "estimate" not in names
    assert any(isinstance(value, slem.NotIdentifiedError) for value in printed)


def test_an_empty_drawing_exports_in_every_format(data, tmp_path):
    explorer = Explorer(data)
    for suffix in ("py", "dagitty", "lav", "dot", "tex", "svg", "json", "html"):
        assert explorer.export(tmp_path / f"empty.{suffix}").exists()
    assert "Causal model" in explorer.share(tmp_path / "shared.html").read_text("utf-8")
    assert len(run(explorer.to_code(), data)[0]["dag"]) == 0
    explorer.close()


def test_exported_text_holds_the_drawing(explorer, data, tmp_path):
    dag = slem.parse_dag(explorer.to_text("dagitty"))
    assert sorted(dag.edges) == explorer.edges and dag.nodes[X]["exposure"]
    assert dict(dag.nodes(data="pos")) == dict(explorer.dag.nodes(data="pos"))
    assert r"\input{" not in explorer.to_text("tikz")
    assert "script" not in Page(explorer.to_text("svg")).tags
    reopened = Explorer(data, path=explorer.export(tmp_path / "copy.json"))
    pd.testing.assert_frame_equal(reopened.result, explorer.result)
    reopened.close()


def test_no_file_is_replaced_unasked(explorer, tmp_path):
    target = tmp_path / "dag.dot"
    target.write_text("mine")
    with pytest.raises(SlemError, match="dag-2.dot"):
        explorer.export(target)
    with pytest.raises(SlemError, match="overwrite=True"):
        explorer.share(target)
    assert target.read_text() == "mine"
    assert "digraph" in explorer.export(target, overwrite=True).read_text("utf-8")
    with pytest.raises(SlemError, match="study file"):
        explorer.report(explorer.save(tmp_path / "study.json"), overwrite=True)
    with pytest.raises(SlemError, match=r"\.svg"):
        explorer.export(tmp_path / "dag.docx")
