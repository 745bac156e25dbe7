import ast
import subprocess
import sys
from pathlib import Path

import slem

ROOT = Path(__file__).parent.parent
# Each room may import only from the rooms before it.
ROOMS = ["graph", "learning", "estimation", "diagnostics", "dag_learner", "bootstrap", "scenarios"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def test_the_engine_loads_no_widget_library():
    code = "import slem, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"ipywidgets", "bqplot", "ipycytoscape", "anywidget", "slem_widgets"} & set(loaded)


def test_the_engines_imports_run_one_way():
    for path in (ROOT / "slem").rglob("*.py"):
        room = path.relative_to(ROOT / "slem").parts[0].removesuffix(".py")
        later = ROOMS[ROOMS.index(room) + 1 :] if room in ROOMS else []
        assert not [n for n in imports(path) if n[0] == "slem" and set(n[1:2]) & set(later)], path


def test_widgets_use_only_public_names_and_only_the_editor_knows_cytoscape():
    for path in (ROOT / "slem_widgets").rglob("*.py"):
        for name in imports(path):
            if name[0] == "slem" and name[1:]:
                assert name[1] in slem.__all__, (path, name)
            assert name[0] != "ipycytoscape" or "editor" in path.parts, path
