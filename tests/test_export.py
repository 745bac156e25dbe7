import ast
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import slem
from slem import SlemError
from slem.wording import format_number
from slem_widgets import Explorer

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


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        self.text += text


def run(code, data, **more):
    printed = []
    names = {"data": data, "print": lambda *values: printed.append(values[0]), **more}
    exec(code, names)
    return names, printed


def test_the_code_gives_the_numbers_on_screen(explorer, data):
    code = explorer.to_code()
    names, printed = run(code, data)
    for field in ("estimate", "ci_low", "ci_high"):
        assert getattr(names["estimate"], field) == getattr(explorer.estimate, field)
    pd.testing.assert_frame_equal(names["result"], explorer.result)
    curve, among, _, _ = [value for value in printed if isinstance(value, pd.DataFrame)]
    assert list(among["estimate"]) == list(explorer.moderation_plot.marks["estimate"].y)
    explorer.interventions = {}  # which move the plotted curve by a simulation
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
    assert page.tags.count("figure") == 5
    assert all(name in page.text for name in (X, Y, Z, M, explorer.estimate.sentence()))
    for part in ("Assumptions", "Mediation", "Models", "against the data", "Sensitivity", "3-fold"):
        assert part in page.text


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
    assert target.read_text() == "mine"
    assert "digraph" in explorer.export(target, overwrite=True).read_text("utf-8")
    with pytest.raises(SlemError, match="study file"):
        explorer.report(explorer.save(tmp_path / "study.json"), overwrite=True)
    with pytest.raises(SlemError, match=r"\.svg"):
        explorer.export(tmp_path / "dag.docx")
