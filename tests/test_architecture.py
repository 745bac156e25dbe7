import ast
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

ROOT = Path(__file__).parent.parent
# Each room or loose file may import only from those before it.
ROOMS = {
    "slem": """
        errors limits wording markup progress determinism graph formats reasoning drawing data
        questions learners model inference estimators diagnostics dag_learner rivals bootstrap
        worlds datasets scenarios __init__
    """.split(),
    "slem_widgets": """
        runtime state present view editor plots panels saving export teaching coursework explorer
        bench exercises sketch magic classroom marks __main__ __init__
    """.split(),
}
WIDGET_LIBRARIES = {"ipywidgets", "bqplot", "ipycytoscape", "anywidget"}


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts)


def imports(path):
    """The modules that a file imports, with a package standing as its `__init__`."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (resolved(alias.name) or alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            for alias in node.names:
                named = resolved(f"{node.module}.{alias.name}") or resolved(node.module)
                yield named or node.module


def resolved(name):
    return next((module for module in (name, f"{name}.__init__") if module in FILES), None)


FILES = {module_of(path): path for path in ROOT.glob("slem*/**/*.py")}
IMPORTS = nx.DiGraph((name, used) for name, path in FILES.items() for used in imports(path))


@pytest.mark.parametrize("package", ROOMS)
def test_imports_run_one_way(package):
    def rank(module):
        return ROOMS[package].index(module.split(".")[1])

    inside = IMPORTS.subgraph(name for name in FILES if name.startswith(f"{package}."))
    assert [(name, used) for name, used in inside.edges if rank(used) > rank(name)] == []


def test_no_files_import_each_other_in_a_circle():
    assert [files for files in nx.strongly_connected_components(IMPORTS) if len(files) > 1] == []


def test_the_engine_loads_no_widget_library():
    code = "import slem, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT).split()
    assert not {*WIDGET_LIBRARIES, "slem_widgets"} & set(loaded)


def test_only_the_editor_knows_cytoscape():
    assert all(name.startswith("slem_widgets.editor.") for name in IMPORTS.pred["ipycytoscape"])


def test_present_needs_no_widget_library():
    presenting = [name for name in IMPORTS if name.startswith("slem_widgets.present.")]
    needed = {used.split(".")[0] for name in presenting for used in nx.descendants(IMPORTS, name)}
    assert "jinja2" in needed and not needed & WIDGET_LIBRARIES


def test_the_widgets_have_at_most_ten_loose_files():
    assert len([path for path in (ROOT / "slem_widgets").iterdir() if path.is_file()]) <= 10


def test_only_the_runtime_knows_threads_and_no_view_takes_a_turn():
    def rooms(names):
        return {name.split(".")[1] for name in names if name.startswith("slem_widgets.")}

    def mentions(name, *attributes):
        nodes = ast.walk(ast.parse(FILES[name].read_text(encoding="utf-8")))
        return any(isinstance(node, ast.Attribute) and node.attr in attributes for node in nodes)

    assert rooms(IMPORTS.pred["threading"]) == {"runtime"}
    taking = [name for name in FILES if mentions(name, "turn", "as_one", "in_background")]
    models = {"saving.autosave", "saving.opening", "teaching.scenario_state", "teaching.repeats"}
    models.add("coursework.workbook")
    views = [name for name in taking if name.removeprefix("slem_widgets.") not in models]
    assert rooms(views) == {"runtime", "state", "view"}
