"""The geometry of drawn DAGs, checked by exact clipping and not by the router's own grid."""

import math
import random
from itertools import combinations, pairwise
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest

from slem import arrange, to_svg
from slem.datasets import nhefs, tutorial
from slem.drawing.boxes import name_box
from slem.drawing.layout import FRAME, drawn_positions, free_position, tidy_positions
from slem.drawing.looks import arrow_looks

WORDS = ["X", "Age", "Income", "Blood pressure", "Hours of sleep on a working day", "体重"]
SVG = "{http://www.w3.org/2000/svg}"


def random_dag(variables, arrows, seed):
    chance = random.Random(seed)
    names = [f"{chance.choice(WORDS)} {i}" for i in range(variables)]
    dag = nx.DiGraph()
    dag.add_nodes_from(names)
    dag.add_edges_from(chance.sample(list(combinations(names, 2)), arrows))
    return dag


def spread_out(dag):
    """Laid out with all the room that it asks for."""
    nx.set_node_attributes(dag, tidy_positions(dag, (4000, 3000)), "pos")
    return dag


def labelled(dag):
    return arrange(dag, dict.fromkeys(dag.edges, "+0.25"))


def crosses(points, box):
    left, top, right, bottom = box.bounds()
    for start, end in pairwise(points):
        enters, leaves = 0, 1
        for a, b, low, high in zip(start, end, (left, top), (right, bottom), strict=True):
            first, last = sorted((side - a) / (b - a or 1e-9) for side in (low, high))
            enters, leaves = max(enters, first), min(leaves, last)
        if enters < leaves:
            return True
    return False


def distance_to_rim(point, box):
    return abs(max(abs(point[0] - box.x) - box.width / 2, abs(point[1] - box.y) - box.height / 2))


def assert_clean(picture):
    """Nothing overlaps, and arrows join their own boxes. Returns the share that are labelled."""
    labels = {arrow: route.label for arrow, route in picture.routes.items() if route.label}
    for one, other in combinations([*picture.boxes.values(), *labels.values()], 2):
        assert not one.overlaps(other)
    for arrow, route in picture.routes.items():
        assert distance_to_rim(route.points[0], picture.boxes[arrow[0]]) < 3
        assert distance_to_rim(route.points[-1], picture.boxes[arrow[1]]) < 3
        for name, box in picture.boxes.items():
            assert name in arrow or not crosses(route.points, box), (arrow, name)
        for owner, label in labels.items():
            assert crosses(route.points, label) == (owner == arrow), (arrow, owner)
    return len(labels) / len(picture.routes)


def size_of(picture):
    left, top, right, bottom = zip(*(box.bounds() for box in picture.boxes.values()), strict=True)
    return max(right) - min(left), max(bottom) - min(top)


@pytest.mark.parametrize(
    ("variables", "arrows", "seeds", "least_labelled"),
    [(5, 6, 20, 0.99), (10, 16, 15, 0.95), (20, 40, 5, 0.9), (50, 150, 2, 0.85)],
)
def test_tidy_arrows_miss_variables_and_labels(variables, arrows, seeds, least_labelled):
    dags = [spread_out(random_dag(variables, arrows, seed)) for seed in range(seeds)]
    shares = [assert_clean(labelled(dag)) for dag in dags]
    assert sum(shares) / seeds >= least_labelled


@pytest.mark.parametrize("seed", range(12))
def test_arrows_still_miss_them_after_variables_are_moved(seed):
    dag, chance = random_dag(12, 20, seed), random.Random(seed)
    placed = tidy_positions(dag)
    for name in chance.sample(sorted(dag), 6):
        del placed[name]
        x, y = chance.choice(list(placed.values()))
        dropped = x + chance.uniform(-150, 150), y + chance.uniform(-100, 100)
        placed[name] = free_position(placed, name, dropped, snug=True)
    nx.set_node_attributes(dag, placed, "pos")
    assert_clean(labelled(dag))


def test_editing_a_large_graph_keeps_most_routes_and_stays_clean():
    dag, chance = spread_out(random_dag(30, 70, 0)), random.Random(0)
    picture = labelled(dag)
    for _ in range(10):
        dag.remove_edge(*chance.choice(list(dag.edges)))
        dag.add_edge(*chance.choice(list(combinations(dag, 2))))
        name, beside = chance.sample(list(dag), 2)
        others = {other: at for other, at in dag.nodes(data="pos") if other != name}
        dag.nodes[name]["pos"] = free_position(others, name, others[beside], snug=True)
        before, picture = picture, arrange(dag, {}, picture)
        kept = [a for a, route in picture.routes.items() if before.routes.get(a) == route]
        assert assert_clean(picture) > 0.7 and len(kept) > 20


def test_an_arrow_goes_round_a_wall_of_variables():
    dag = nx.DiGraph([("from", "to")])
    nx.set_node_attributes(dag, {"from": (0, 0), "to": (240, 0)}, "pos")
    dag.add_nodes_from((f"brick {i}", {"pos": (120, 36 * i)}) for i in range(-8, 9))
    assert assert_clean(labelled(dag)) == 1


def test_an_arrow_between_close_neighbours_is_long_enough_to_see():
    dag = nhefs().dag.copy()
    nx.set_node_attributes(dag, tidy_positions(dag), "pos")
    dag.add_edges_from([("Sex", "Weight 1971"), ("Age", "Years smoking")])
    picture = labelled(dag)
    assert_clean(picture)
    assert (
        sum(math.dist(*step) for step in pairwise(picture.routes["Sex", "Weight 1971"].points)) > 30
    )


def test_nhefs_fits_the_editor_at_full_size_with_every_label():
    picture = labelled(nhefs().dag)
    width, height = size_of(picture)
    assert assert_clean(picture) == 1
    assert width <= 1.03 * FRAME[0] and height <= 1.03 * FRAME[1]


@pytest.mark.parametrize("frame", [FRAME, (920, 440), (1340, 660)])
def test_thirty_variables_are_packed_to_fill_the_frame(frame):
    dag = nx.convert_node_labels_to_integers(random_dag(30, 45, 1))
    dag = nx.relabel_nodes(dag, "Measure {}".format)
    dag.remove_nodes_from(list(nx.isolates(dag)))
    nx.set_node_attributes(dag, tidy_positions(dag, frame), "pos")
    picture = labelled(dag)
    assert_clean(picture)
    zooms = [room / size for room, size in zip(frame, size_of(picture), strict=True)]
    assert min(zooms) > 0.65 and max(zooms) < 1.2 * min(zooms)


def test_the_arrow_of_the_question_keeps_its_label_in_a_crowd():
    dag = tutorial().dag.copy()
    dag.nodes["X"]["exposure"] = dag.nodes["Y"]["outcome"] = True
    picture = labelled(dag)
    assert_clean(picture)
    assert picture.routes["X", "Y"].label


@pytest.mark.parametrize("seed", range(3))
def test_arrows_routed_for_their_room_hold_still_under_any_question(seed):
    dag = random_dag(8, 14, seed)
    nx.set_node_attributes(dag, tidy_positions(dag), "pos")
    room, drawings = dict.fromkeys(dag.edges, "+0.000 points"), set()
    for cause, effect in dag.edges:
        asked = dag.copy()
        asked.nodes[cause]["exposure"] = asked.nodes[effect]["outcome"] = True
        picture = arrange(asked, {(cause, effect): "risk ratio 1.60 per 10"}, room=room)
        assert_clean(picture)
        drawings.add(tuple(route.points for route in picture.routes.values()))
    assert len(drawings) == 1


def test_a_confounder_sits_above_and_between_exposure_and_outcome():
    dag = nx.DiGraph([("Z", "X"), ("Z", "Y"), ("X", "Y")])
    dag.nodes["X"]["exposure"] = dag.nodes["Y"]["outcome"] = True
    x, y, z = (tidy_positions(dag)[name] for name in "XYZ")
    assert x[0] < z[0] < y[0] and z[1] < x[1] == y[1]


@pytest.mark.parametrize("seed", range(5))
def test_causes_come_first_whatever_the_order_of_input(seed):
    dag = random_dag(9, 14, seed)
    placed = tidy_positions(dag)
    assert any(all(placed[a][axis] < placed[b][axis] for a, b in dag.edges) for axis in (0, 1))
    backward = nx.DiGraph(reversed(list(dag.edges)))
    backward.add_nodes_from(dag)
    assert tidy_positions(backward) == placed


def test_graphs_without_arrows():
    assert tidy_positions(nx.DiGraph()) == {}
    assert ElementTree.fromstring(to_svg([])).tag == SVG + "svg"
    picture = arrange(random_dag(70, 0, 0))
    width, height = size_of(picture)
    assert not any(a.overlaps(b) for a, b in combinations(picture.boxes.values(), 2))
    assert 0.5 < width / height < 2


def test_given_positions_are_kept_or_scaled_up_and_gaps_are_filled():
    dag = nx.DiGraph([("A", "B"), ("B", "C"), ("C", "D")])
    pixels = {"A": (0, 0), "B": (200, 0), "C": (200, 150)}
    nx.set_node_attributes(dag, pixels, "pos")
    assert drawn_positions(dag).items() >= pixels.items()
    nx.set_node_attributes(dag, {"A": (-1, 0), "B": (0.5, 0), "C": (0.5, 1.2)}, "pos")
    placed = drawn_positions(dag)
    assert placed["A"][0] < placed["B"][0] == placed["C"][0] and placed["B"][1] < placed["C"][1]
    assert_clean(labelled(dag))
    nx.set_node_attributes(dag, placed, "pos")
    assert drawn_positions(dag) == placed


def test_long_names_wrap_and_are_cut_short():
    assert name_box("Hours of sleep on a working day").lines == (
        "Hours of sleep on a",
        "working day",
    )
    endless = name_box("w" * 5000)
    assert len(endless.lines) == 3 and endless.lines[-1].endswith("…") and endless.width < 160


def test_svg_keeps_names_and_labels_as_text():
    names = ["<script>x</script>", 'a & "b"\x01']
    root = ElementTree.fromstring(to_svg([tuple(names)], {tuple(names): "<b>"}, title="</title>"))
    tags = {part.tag.removeprefix(SVG) for part in root.iter()}
    assert tags == {"svg", "title", "rect", "g", "text", "polyline", "polygon"}
    assert {text.text for text in root.iter(SVG + "text")} == {names[0], 'a & "b"', "<b>"}


def test_svg_dashes_unmeasured_variables_and_loses_no_label():
    dag = random_dag(10, 40, 0)
    dag.add_node("U", latent=True)
    labels = {arrow: f"#{i}#" for i, arrow in enumerate(dag.edges)}
    picture = to_svg(dag, labels)
    assert picture.count("stroke-dasharray") == 1
    assert all(picture.count(label) == 1 for label in labels.values())


def test_effects_set_label_sign_and_width():
    effects = pd.DataFrame(
        [
            ("A", "Y", "per unit", 3.456, 0.8, ""),
            ("B", "Y", "per unit", -0.0123, -0.05, ""),
            ("C", "Y", "b vs a", 0.5, 0.1, ""),
            ("C", "Y", "c vs a", -2.0, -0.4, ""),
            ("D", "Y", "per unit", math.nan, math.nan, "not identified: D ← U → Y"),
        ],
        columns=["source", "target", "contrast", "estimate", "standardised", "note"],
    ).assign(identified=[True] * 4 + [False])
    a, b, c, d = arrow_looks(effects).values()
    assert [look.label for look in (a, b, c, d)] == ["+3.5", "−0.012", "−2.0†", "not identified"]
    assert [look.sign for look in (a, b, c)] == ["positive", "negative", "neutral"]
    assert a.width > c.width > b.width and not d.identified
    picture = ElementTree.fromstring(to_svg([(name, "Y") for name in "ABCD"], effects=effects))
    written = {text.text for text in picture.iter(SVG + "text")}
    assert {"not identified", "raises", "lowers", "† largest of several"} <= written
    assert "⚠ poor overlap" not in written
