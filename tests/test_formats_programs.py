"""The writers' text, given to the programs that it is written for."""

import json
import os
import shutil
import subprocess

import networkx as nx
import pytest

from slem import parse_dag, to_dot, to_tikz
from tests.test_formats_writing import random_dag

NAMES = [
    "Age ≥ 65",
    "CO₂ (µg/m³)",
    "β-blocker ΔΩ",
    "Größe Âge Łódź ąę",
    "A\u0302ge Nguyễn x\u0304",
    "50% $ & # _ {}",
    '\\ ^ ~ < > | " `',
    "体重 Вес 😀",
]


def run(program, *arguments, **options):
    if not shutil.which(program) and os.environ.get("CI") != "true":
        pytest.skip(f"{program} is not installed")
    done = subprocess.run([program, *arguments], capture_output=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[-2000:]
    return done.stdout


def test_pdflatex_compiles_any_names_and_marks(tmp_path):
    blocks = [range(0x20, 0x400), range(0x1E00, 0x2300)]  # Latin, Greek, punctuation and symbols
    letters = "".join(chr(code) for block in blocks for code in block)
    names = [letters[at : at + 20] for at in range(0, len(letters), 20)]
    dags = ["X -> Y", [], nx.path_graph(NAMES, nx.DiGraph), nx.empty_graph(names, nx.DiGraph)]
    body = "\n".join(map(to_tikz, [*dags, *map(random_dag, range(10))]))
    (tmp_path / "dags.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{tikz}}\begin{{document}}{body}\end{{document}}",
        encoding="utf-8",
    )
    run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "dags.tex", cwd=tmp_path)
    assert b"Missing character" not in (tmp_path / "dags.log").read_bytes()


def test_tikz_spells_out_only_what_pdflatex_has_no_glyph_for():
    assert [name for name in NAMES if "[U+" in to_tikz([(name, "Y")])] == ["体重 Вес 😀"]


def drawn_by_graphviz(text):
    drawing = json.loads(run("dot", "-Tjson", input=text.encode()))
    shown = {
        node["_gvid"]: "".join(step.get("text", "") for step in node["_ldraw_"])
        for node in drawing["objects"]
        if "nodes" not in node
    }
    return {(shown[edge["tail"]], shown[edge["head"]]) for edge in drawing.get("edges", [])}


def test_graphviz_draws_the_names_and_arrows():
    dag = nx.path_graph([*NAMES, "&lt; \\N", "node", "ends in \\"], nx.DiGraph)
    assert drawn_by_graphviz(to_dot(dag)) == set(dag.edges)
    for dag in map(random_dag, range(10)):
        run("dot", "-Tsvg", input=to_dot(dag).encode())


@pytest.mark.parametrize(
    "body", ["a, b -> c, d", "a -> b, c -> d", "a -> {b -> c} -> d e", "a:n -> subgraph s {b; c}"]
)
def test_dot_is_read_as_graphviz_reads_it(body):
    text = f"digraph {{ {body} }}"
    assert set(parse_dag(text).edges) == drawn_by_graphviz(text)
