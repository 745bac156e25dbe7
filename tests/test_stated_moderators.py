"""A moderator that the drawing states: as text, in pictures, and under edits."""

from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest

import slem
from slem import SlemError, as_dag
from slem.drawing import shapes
from slem.graph.moderated_paths import moderators_of
from slem.graph.stated_moderators import stated_moderators
from tests.test_formats_programs import drawn_by_graphviz, run

MODEL_21 = 'X -> M [moderator="Age, in years", moderator2=W]; M -> Y [moderator=W]; X -> Y'
STATED = [("M", "Y", "W"), ("X", "M", "Age, in years"), ("X", "M", "W")]


@pytest.mark.parametrize(
    "text",
    [
        "y ~ x + w + x:w",
        "y ~ a*x:w",
        "dagify(y ~ x * w)",
        "x -> y [moderator=w]",
        "dag { y <- x [moderator=w] }",
        'digraph { y -> x [dir=back, moderator="w"] }',
    ],
)
def test_each_notation_states_it_and_implies_its_arrow(text):
    dag = as_dag(text)
    assert stated_moderators(dag) == [("x", "y", "w")]
    assert list(dag.edges) == [("w", "y"), ("x", "y")]


@pytest.mark.parametrize("write", [slem.to_dagitty, slem.to_lavaan, slem.to_dot])
def test_it_is_read_back_from_each_writer(write):
    assert stated_moderators(as_dag(write(MODEL_21))) == STATED


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("X -> Y [moderator=X]", "Line 1: 'X' cannot moderate its own arrow"),
        ("X <-> Y [moderator=W]", "one direction"),
        ("Y -> W\nX -> Y [moderator=W]", "Line 2: These arrows form a loop"),
    ],
)
def test_what_cannot_be_meant_is_refused(text, reason):
    with pytest.raises(SlemError, match=reason):
        as_dag(text)


def test_it_follows_a_renaming_and_goes_with_either_arrow():
    renamed = as_dag(nx.relabel_nodes(as_dag(MODEL_21), {"X": "W", "W": "X", "M": "Mood"}))
    assert ("W", "Mood", "X") in stated_moderators(renamed) and len(stated_moderators(renamed)) == 3
    for arrow in [("M", "Y"), ("W", "Y")]:
        dag = as_dag(MODEL_21)
        dag.remove_edge(*arrow)
        assert stated_moderators(as_dag(dag)) == STATED[1:]


def test_only_moderators_of_the_causal_paths_are_offered():
    dag = as_dag("m ~ w:x; y ~ m:l + c:d + x:u; l ~ x")
    dag.nodes["u"]["latent"] = True
    assert moderators_of(dag, "x", "y") == ["w"]


def test_a_pointer_runs_from_its_moderator_onto_the_arrow_and_past_no_label():
    dag = as_dag(MODEL_21)
    picture = slem.arrange(dag, dict.fromkeys(dag.edges, "+0.25"))
    assert sorted(picture.pointers) == STATED
    for (source, target, by), points in picture.pointers.items():
        line = shapes.resample(np.array(points), 1)
        arrow = shapes.resample(np.array(picture.routes[source, target].points), 1)
        assert shapes.inside(line[0], picture.boxes[by], 1)
        assert np.hypot(*(arrow - line[-1]).T).min() < 3
        labels = [route.label for route in picture.routes.values() if route.label]
        assert not any(shapes.inside(line, label).any() for label in labels)
    titles = {
        title.text for title in ElementTree.fromstring(slem.to_svg(dag)).iterfind(".//{*}title")
    }
    assert "W moderates M → Y" in titles


def test_latex_and_graphviz_take_it(tmp_path):
    picture = slem.to_tikz(MODEL_21)
    assert picture.count("coordinate") == 3
    page = (
        rf"\documentclass{{article}}\usepackage{{tikz}}\begin{{document}}{picture}\end{{document}}"
    )
    (tmp_path / "dag.tex").write_text(page)
    run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "dag.tex", cwd=tmp_path)
    assert drawn_by_graphviz(slem.to_dot(MODEL_21)) == set(as_dag(MODEL_21).edges)
