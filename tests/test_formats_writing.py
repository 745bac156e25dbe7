"""The writers on examples, and seeded properties of writing and reading together."""

import random
import re
from itertools import combinations

import networkx as nx
import pytest

from slem import is_adjustment_set, parse_dag, to_dagitty, to_dot, to_lavaan, to_svg, to_tikz
from slem.errors import SlemError
from slem.formats.attributes import MARKS
from slem.formats.reading import as_dag
from slem.graph.dag import latents

PIECES = [
    *"AbY01 _.,;:#!%&$^~*+-=|?@{}[]()<>\"'`\\\n\r\t\0“”‘’→é体😀",
    *"\xa0\u200b\u200d\ufeff\u2028\U000e0001\ud800",
    *["->", "<-", "<->", "--", "~~", "=~", ":=", "dag", "dag {", "bb", "NA", "U1", "[latent]"],
    *["\\n", "\\u0041", "%41", "&amp;", "<script>", "\\input{x}", "# slem: A = b", 'pos="1,2"'],
]


def random_dag(seed, marks=("exposure", "outcome", "latent", "adjusted", "selected")):
    rng = random.Random(seed)
    names = dict.fromkeys("".join(rng.choices(PIECES, k=rng.randint(1, 4))) for _ in range(7))
    dag = nx.DiGraph()
    for name in names:
        dag.add_node(name, **{mark: True for mark in marks if rng.random() < 0.25})
        if seed % 2:
            dag.nodes[name]["pos"] = (rng.gauss(0, 1) * 10 ** rng.randint(-8, 5), rng.random())
    dag.add_edges_from(pair for pair in combinations(names, 2) if rng.random() < 0.35)
    return as_dag(dag)


def test_dagitty_round_trip_keeps_everything():
    for seed in range(300):
        dag = random_dag(seed)
        read = parse_dag(to_dagitty(dag).encode().decode())
        assert dict(read.nodes(data=True)) == dict(dag.nodes(data=True)), seed
        assert list(read.edges) == list(dag.edges), seed


def test_lavaan_round_trip_keeps_names_and_is_safe_in_an_r_string():
    for seed in range(300):
        dag = random_dag(seed, marks=())
        text = to_lavaan(dag)
        read = parse_dag(text.encode().decode())
        assert (list(read), list(read.edges)) == (list(dag), list(dag.edges)), seed
        assert not set(text) & set("'\"\\")
        assert re.fullmatch(r"[\w.~+* \n]*", re.sub("#.*", "", text), re.ASCII)


def test_lavaan_keeps_the_independences_among_measured_variables():
    for seed in range(60):
        dag = random_dag(seed, marks=("exposure", "latent"))
        read = parse_dag(to_lavaan(dag))
        measured = sorted(set(dag) - latents(dag))
        assert sorted(set(read) - latents(read)) == measured
        rng = random.Random(seed)
        for a, b in combinations(measured, 2):
            given = {name for name in measured if name not in (a, b) and rng.random() < 0.5}
            assert nx.is_d_separator(read, a, b, given) == nx.is_d_separator(dag, a, b, given)


def test_fuzzed_text_is_read_or_refused():
    rng = random.Random(0)
    samples = [write(random_dag(seed)) for seed in range(10) for write in (to_dagitty, to_lavaan)]
    samples += ["A b -> {C, D e} <-> F [kg]\nF [latent]", "y + z ~ c(0, 1)*x + a*m\nd := a*2"] * 10
    samples += [
        "flowchart LR\nA[Dose] & B -- why --> C((x)):::latent\nC <--> D",
        "m <- dagify(y ~ x * w, x ~~ z, latent = c('z'), labels = c(x = 'Dose')) |> ggdag()",
        "g <- grViz('digraph { node [style=dashed] a, b -> c [dir=both] /* note */ }')",
        "X E @0,0\nY O\n\nX Y @1,1",
    ] * 5
    read = 0
    for _ in range(3000):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(PIECES) + text[at + rng.choice([0, 1, 5]) :]
        try:
            dag = parse_dag(text)
        except SlemError as error:
            assert re.match(r"Line \d+: ", str(error)), text
        else:
            read += 1
            assert nx.utils.graphs_equal(parse_dag(to_dagitty(dag)), dag), text
    assert 100 < read < 2900


def test_dot_round_trip_keeps_names_arrows_and_marks():
    for seed in range(100):
        dag = random_dag(seed)
        read = parse_dag(to_dot(dag))
        assert (list(read), list(read.edges)) == (list(dag), list(dag.edges)), seed
        for mark in MARKS:
            assert dict(read.nodes(data=mark)) == dict(dag.nodes(data=mark)), seed


@pytest.mark.parametrize("write", [to_dagitty, to_dot, to_lavaan])
@pytest.mark.parametrize("marks", ["selected", "selected, latent"])
def test_selection_still_blocks_identification_when_read_back(write, marks):
    dag = parse_dag(f"X -> Y -> In study; X -> In study; In study [{marks}]")
    assert not is_adjustment_set(parse_dag(write(dag)), "X", "Y", [])


@pytest.mark.parametrize("write", [to_tikz, to_svg])
def test_drawings_show_selection(write):
    assert write("X -> S; S [selected]") != write("X -> S")


def test_labels_notes_and_several_exposures_are_written_back():
    dag = parse_dag('dag { X [exposure, label="Dose, mg"] W [e] Z [confounder] Z -> {X W} }')
    assert dict(parse_dag(to_dagitty(dag)).nodes(data=True)) == {
        "W": {"exposure": True},
        "X": {"exposure": True, "label": "Dose, mg"},
        "Z": {"confounder": True},
    }
    assert parse_dag(to_dot(dag)).nodes["X"] == {"exposure": True, "label": "Dose, mg"}
    assert "{Dose, mg}" in to_tikz(dag)


def test_the_largest_dags_fit_the_text_limits():
    names = [f"a rather long variable name {number}" for number in range(200)]
    dag = as_dag([(cause, effect) for cause in names[:10] for effect in names[10:]])
    for write in (to_dagitty, to_lavaan):
        assert list(parse_dag(write(dag)).edges) == list(dag.edges)


def test_lavaan_example():
    text = to_lavaan("H [latent]; X -> H -> Weight gain; X -> Z; X <-> Z; Alone")
    assert [line for line in text.splitlines() if "Unmeasured" not in line] == [
        "# slem: Weight_gain = Weight gain",
        "Weight_gain ~ X",
        "Z ~ X",
        "X ~~ Z",
        "Weight_gain ~~ 0*Z",
        "Alone ~~ Alone",
    ]


def test_hostile_names_stay_inside_dot_strings():
    for seed in range(100):
        dag = random_dag(seed)
        skeleton = re.sub(r'"(?:[^"\\\n]|\\.)*"', "S", to_dot(dag)).splitlines()[2:-1]
        assert len(skeleton) == len(dag) + dag.number_of_edges()
        assert all(re.fullmatch(r"  S( -> S| \[[\w=, ]+\])?;", line) for line in skeleton)
    assert r'label="&amp;lt;\\N"' in to_dot([(r"&lt;\N", "Y")])
    assert '"U1" [style=dashed];' in to_dot("A <-> B")


def test_hostile_names_stay_text_in_tikz():
    harmless = r"\\text[a-z]+\{\}|\\texttt\{\\char34\}|\\[{}$&#_%]|-\{\}"
    harmless += r"|\\ensuremath\{\\\w+\}|\\'\{e\}|\\ifdefined\\Umathchar .\\else\[U\+\w+\]\\fi\{\}"
    for seed in range(100):
        dag = random_dag(seed)
        text = to_tikz(dag)
        labels = re.findall(r"^  \\node\[.*?\] \(n\d+\) at \(.*?\) \{(.*)\};$", text, re.MULTILINE)
        assert len(labels) == len(dag)
        assert len(text.splitlines()) == len(dag) + dag.number_of_edges() + 2
        assert not set(re.sub(harmless, "", "".join(labels))) & set("\\{}$&#_%^~")


@pytest.mark.parametrize("unit", [0.01, 300])
def test_tikz_fits_any_units_to_the_page_with_y_upwards(unit):
    text = to_tikz(f'dag {{ A [pos="0,0"] B [pos="0,{unit}"] C [pos="{10 * unit},0"] A -> B }}')
    assert re.findall(r"at \((.*?)\)", text) == ["0.00, 1.20", "0.00, 0.00", "12.00, 1.20"]


def test_tikz_bends_an_arrow_around_a_variable_in_its_way():
    text = to_tikz('dag { A [pos="0,0"] B [pos="1,0"] C [pos="2,0"] A -> {B -> C} }')
    assert "(n1) to[bend left] (n3)" in text
    assert "(n1) -- (n2)" in text


@pytest.mark.parametrize("write", [to_dagitty, to_lavaan, to_dot, to_tikz])
def test_writers_take_any_form_of_dag(write):
    pairs = [("X", "Y"), ("A", "X")]
    assert write(pairs) == write(nx.DiGraph(pairs)) == write("A -> X -> Y") != write([])


@pytest.mark.parametrize("write", [to_dagitty, to_dot, to_tikz])
@pytest.mark.parametrize("pos", ["12", (1,), (0, float("nan")), 3])
def test_a_bad_position_is_refused(write, pos):
    dag = nx.DiGraph()
    dag.add_node("X", pos=pos)
    with pytest.raises(SlemError, match="two finite numbers"):
        write(dag)
