"""Graph reasoning against brute force over every path and every subset."""

from itertools import combinations, pairwise, product

import networkx as nx
import numpy as np
import pytest

from slem import (
    adjustment_sets,
    analyse_adjustment,
    best_adjustment_set,
    front_door,
    implied_independences,
    instruments,
    is_adjustment_set,
    not_identified,
    open_biasing_path,
    roles,
)
from slem.errors import NotIdentifiedError, SlemError
from slem.graph.alternatives import conditional_front_door, instrument_covariates
from slem.graph.dag import latents
from slem.graph.verdict import instrument_fault


def graph(arrows, hidden=""):
    dag = nx.DiGraph(arrow.split(">") for arrow in arrows.split())
    nx.set_node_attributes(dag, dict.fromkeys(hidden.split(), True), "latent")
    return dag


def random_questions(count, size=7):
    for seed in range(count):
        rng = np.random.default_rng(seed)
        names = [f"v{i}" for i in rng.permutation(size)]
        dag = nx.DiGraph()
        dag.add_nodes_from(names)
        density = rng.uniform(0.25, 0.55)
        dag.add_edges_from(pair for pair in combinations(names, 2) if rng.random() < density)
        ends = sorted(rng.choice(size, 2, replace=False), reverse=seed % 8 == 0)
        x, y = (names[i] for i in ends)
        for name in names:
            dag.nodes[name]["latent"] = name not in (x, y) and rng.random() < 0.25
        yield dag, x, y


def subsets(names):
    return [set(c) for k in range(len(names) + 1) for c in combinations(sorted(names), k)]


def measured_subsets(dag, *without):
    return subsets(set(dag) - latents(dag) - set(without))


def all_paths(dag, x, y):
    return [tuple(path) for path in nx.all_simple_paths(dag.to_undirected(), x, y)]


def is_open(dag, path, given):
    for before, node, after in zip(path, path[1:], path[2:], strict=False):
        if dag.has_edge(before, node) and dag.has_edge(after, node):
            if not given & ({node} | nx.descendants(dag, node)):
                return False
        elif node in given:
            return False
    return True


def arrows_of(dag, paths):
    return {(a, b) if dag.has_edge(a, b) else (b, a) for path in paths for a, b in pairwise(path)}


def valid_sets(dag, x, y):
    paths = all_paths(dag, x, y)
    carriers = {node for path in paths if nx.is_path(dag, path) for node in path[1:]}
    banned = carriers.union(*(nx.descendants(dag, node) for node in carriers))
    biasing = [path for path in paths if not nx.is_path(dag, path)]
    return [
        given
        for given in measured_subsets(dag, x, y)
        if not given & banned and not any(is_open(dag, path, given) for path in biasing)
    ]


def test_sets_match_brute_force():
    counts = set()
    for dag, x, y in random_questions(250, size=8):
        valid = valid_sets(dag, x, y)
        minimal = [given for given in valid if not any(other < given for other in valid)]
        assert adjustment_sets(dag, x, y) == minimal
        counts.add(len(minimal))
        best = best_adjustment_set(dag, x, y)
        assert best in valid if valid else best is None
        for name in set(dag) - {x, y}:
            best = best_adjustment_set(dag, x, y, including=[name])
            holding = [given for given in valid if name in given]
            assert best in holding if holding else best is None
    assert {0, 1, 2} <= counts


def test_long_lists_of_sets_match_brute_force():
    longest = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        names = [f"v{i}" for i in range(9)]
        dag = nx.DiGraph(pair for pair in combinations(names, 2) if rng.random() < 0.22)
        dag.add_edges_from([(name, "XY"[i % 2]) for i, name in enumerate(names[4:])])
        dag.add_nodes_from(rng.choice(names, 2).tolist(), latent=True)
        valid = [z for z in measured_subsets(dag, "X", "Y") if nx.is_d_separator(dag, "X", "Y", z)]
        dag.add_edge("X", "Y")
        sets = adjustment_sets(dag, "X", "Y")
        assert sets == [given for given in valid if not any(other < given for other in valid)]
        longest = max(longest, len(sets))
    assert longest >= 6


def test_verdicts_match_brute_force():
    for dag, x, y in random_questions(120):
        valid, paths = valid_sets(dag, x, y), all_paths(dag, x, y)
        causal = [path for path in paths if nx.is_path(dag, path)]
        for given in measured_subsets(dag, x, y):
            verdict = analyse_adjustment(dag, x, y, given)
            biasing = [p for p in paths if p not in causal and is_open(dag, p, given)]
            carrying = arrows_of(dag, [p for p in causal if is_open(dag, p, given)])
            assert verdict.valid == (given in valid)
            assert verdict.causal_arrows == arrows_of(dag, causal)
            assert verdict.blocked_causal_arrows == verdict.causal_arrows - carrying
            assert arrows_of(dag, biasing) - carrying <= verdict.biasing_arrows
            assert verdict.biasing_arrows <= arrows_of(dag, biasing)
            named = open_biasing_path(dag, x, y, given)
            assert named in biasing if biasing else named is None


def test_a_selected_variable_is_always_held_fixed():
    for dag, x, y in random_questions(150):
        name = min(set(dag) - {x, y})
        dag.nodes[name]["latent"] = False
        valid = [given - {name} for given in valid_sets(dag, x, y) if name in given]
        dag.nodes[name]["selected"] = True
        assert adjustment_sets(dag, x, y) == [z for z in valid if not any(o < z for o in valid)]
        best = best_adjustment_set(dag, x, y)
        assert best in valid if valid else best is None
        for given in measured_subsets(dag, x, y, name):
            assert analyse_adjustment(dag, x, y, given).valid == (given in valid)
        for first, second, given in implied_independences(dag):
            assert nx.is_d_separator(dag, first, second, {*given, name})


def test_instruments_match_brute_force():
    found = 0
    for dag, x, y in random_questions(400):
        if not nx.has_path(dag, x, y):
            continue
        cut = dag.copy()
        cut.remove_edges_from(dag.out_edges(x))
        usable = set(dag) - latents(dag) - nx.descendants(dag, x) - {x}
        working = [
            (name, given)
            for name in usable
            for given in subsets(usable - {name})
            if nx.is_d_separator(cut, name, y, given)
            and not nx.is_d_separator(dag, name, x, given)
            and given <= nx.ancestors(dag, y) | nx.ancestors(dag, name)
        ]
        listed = instruments(dag, x, y)
        assert all(instrument in working for instrument in listed)
        assert {name for name, _ in listed} == {name for name, _ in working}
        found += len(listed)
    assert found > 30


def test_front_doors_match_brute_force():
    found = 0
    for dag, x, y in random_questions(300):
        if not nx.has_path(dag, x, y):
            continue
        behind_x = nx.restricted_view(dag, [], list(dag.out_edges(x)))
        doors = [
            door
            for door in measured_subsets(dag, x, y)
            if not nx.has_path(nx.restricted_view(dag, door, []), x, y)
            and nx.is_d_separator(behind_x, x, door, set())
            and nx.is_d_separator(
                nx.restricted_view(dag, [], list(dag.out_edges(door))), door, y, x
            )
        ]
        door = front_door(dag, x, y)
        assert door in doors if doors else door is None
        assert not any(other < door for other in doors)
        found += bool(doors)
    assert found > 10


def test_conditional_front_doors_match_brute_force():
    def works(dag, x, y, door, given):
        behind_x, behind = (nx.restricted_view(dag, [], [*dag.out_edges(n)]) for n in (x, door))
        return (
            not nx.has_path(nx.restricted_view(dag, door, []), x, y)
            and nx.is_d_separator(behind_x, x, set(door), set(given))
            and nx.is_d_separator(behind, set(door), y, {x, *given})
        )

    conditional = 0
    for dag, x, y in random_questions(400):
        dag.remove_edges_from([(x, y)])
        if not nx.has_path(dag, x, y):
            continue
        measured, after = set(dag) - latents(dag) - {x, y}, nx.descendants(dag, x)
        if found := conditional_front_door(dag, x, y):
            assert works(dag, x, y, *found) and found.covariates <= measured - after
            conditional += front_door(dag, x, y) is None
        else:
            pairs = product(subsets(measured & after), subsets(measured - after))
            assert not any(works(dag, x, y, *pair) for pair in pairs)
    assert conditional > 3


def test_an_instruments_covariates_are_valid_whenever_any_are():
    for dag, x, y in random_questions(200):
        usable = dict(instruments(dag, x, y))
        for name in set(dag) - latents(dag) - {x, y} if nx.has_path(dag, x, y) else ():
            fault = instrument_fault(dag, x, y, name, instrument_covariates(dag, x, y, [name]))
            assert (fault is None) == (name in usable)
            assert not fault or fault.path or "no tie" in fault.sentence


def test_independences_hold_and_cover_every_separable_pair():
    for dag, _, _ in random_questions(60):
        claims = implied_independences(dag)
        for first, second, given in claims:
            assert nx.is_d_separator(dag, first, second, set(given))
            assert not latents(dag) & {first, second, *given}
            assert not nx.has_path(dag, second, first)
        assert {frozenset(claim[:2]) for claim in claims} == {
            frozenset((a, b))
            for a, b in combinations(set(dag) - latents(dag), 2)
            if any(nx.is_d_separator(dag, a, b, given) for given in measured_subsets(dag, a, b))
        }


def test_a_graph_with_millions_of_sets_is_cut_short_and_says_so():
    dag = graph(" ".join(f"A{i}>X A{i}>B{i} B{i}>Y" for i in range(24)) + " X>Y")
    sets = adjustment_sets(dag, "X", "Y", limit=30)
    assert len({frozenset(given) for given in sets}) == 30
    assert sets.truncated and "cut short" in repr(sets)
    assert all(is_adjustment_set(dag, "X", "Y", given) for given in sets)
    assert not adjustment_sets(graph("A>X A>B B>Y X>Y"), "X", "Y", limit=2).truncated


def test_a_graph_with_trillions_of_paths_is_analysed():
    dag = nx.DiGraph((f"v{i}", f"v{j}") for j in range(52) for i in range(max(0, j - 3), j))
    dag.add_edge("v0", "v51")
    verdict = analyse_adjustment(dag, "v25", "v51", [])
    assert ("v0", "v51") in verdict.biasing_arrows and ("v25", "v26") in verdict.causal_arrows
    found = roles(dag, "v25", "v51")
    assert (found["v10"][0], found["v30"][0]) == ("confounder", "mediator")


def test_roles_and_the_efficient_set():
    dag = graph("Z>X Z>Y X>M M>Y I>X P>Y X>C Y>C M>D P>B")
    assert roles(dag, "X", "Y") == {
        "X": ("treatment",),
        "Y": ("outcome",),
        "Z": ("confounder",),
        "M": ("mediator",),
        "C": ("collider",),
        "I": ("instrument",),
        "P": ("precision",),
        "D": ("consequence",),
        "B": (),
    }
    assert best_adjustment_set(dag, "X", "Y") == {"Z", "P"}
    assert roles(graph("A>X A>M B>M B>Y X>Y", "A B"), "X", "Y")["M"][0] == "collider"


@pytest.mark.parametrize(
    ("arrows", "adjusted", "words"),
    [
        ("X>M M>Y", "M", "This blocks the effect, which runs X → M → Y; adjust for nothing."),
        ("X>M M>Y X>Y", "M", "blocks part of the effect"),
        ("X>Y X>C Y>C", "C", "collider C opens the biasing path X → C ← Y"),
        ("X>Y X>C Y>C C>D", "D", "D, an effect of the collider C,"),
        ("X>M M>Y M>D", "D", "caused by the mediator M"),
        ("X>Y Y>D", "D", "caused by the outcome"),
        ("Z>X Z>Y X>Y", "", "X ← Z → Y is open and mixes with the effect; adjust for Z"),
        ("Z>X Z>Y X>Y", "Z", "closes every biasing path"),
        ("U>X U>Y X>Y", "", "No valid set exists"),
        ("U>X U>Y X>Y", "U", "unmeasured"),
    ],
)
def test_the_sentence_gives_the_reason(arrows, adjusted, words):
    assert words in analyse_adjustment(graph(arrows, "U"), "X", "Y", adjusted.split()).sentence


def test_a_refusal_names_the_path_and_the_other_routes():
    error = not_identified(graph("U>X U>Y X>M M>Y I>X Z>X Z>Y", "U"), "X", "Y")
    assert isinstance(error, NotIdentifiedError) and error.path == ("X", "U", "Y")
    for words in ["X ← U → Y", "U is unmeasured", "I is an instrument", "route through M"]:
        assert words in str(error)


def test_bad_questions_are_refused():
    dag = graph("age>X age>Y X>Y")
    assert is_adjustment_set(dag, "X", "Y", "age")
    with pytest.raises(SlemError, match="Did you mean 'age'"):
        is_adjustment_set(dag, "X", "Y", ["agee"])
    with pytest.raises(SlemError, match="is the outcome"):
        analyse_adjustment(dag, "X", "Y", ["Y"])
    with pytest.raises(SlemError, match="both treatment and outcome"):
        adjustment_sets(dag, "X", "X")
    with pytest.raises(SlemError, match="limit"):
        adjustment_sets(dag, "X", "Y", limit=0)
