"""What users saved with a release opens whole. Never edit these files.

Release 0.1.0 itself wrote those in its folder, which are in format version 1.
"""

import json
import shutil
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

import slem
from slem_widgets import Explorer

RELEASE = Path(__file__).with_name("0.1.0")
VERSION_2 = Path(__file__).with_name("version-2")
NHEFS = slem.datasets.nhefs().data
DATA = NHEFS.assign(
    Clinic=NHEFS.index % 40, Größe=NHEFS.Age % 7, Followed=1, Older=NHEFS.index % 3 == 0
)


def copied(name, folder, source=RELEASE / "studies"):
    path = Path(shutil.copy(source / name, folder))
    return path, json.loads(path.read_bytes())


def assert_holds_the_drawing(dag, saved):
    assert sorted(map(list, dag.edges)) == saved["arrows"]
    assert set(dag) == set(saved["variables"])
    for name, entry in saved["variables"].items():
        assert list(dag.nodes[name]["pos"]) == entry["position"]
        for flag in ("latent", "selected"):
            assert bool(dag.nodes[name].get(flag)) == entry.get(flag, False)


@pytest.mark.parametrize("name", ["everything.json", "exported.json", "empty.json"])
def test_a_study_opens_whole_and_saves_whole(name, tmp_path):
    path, saved = copied(name, tmp_path)
    explorer = Explorer(DATA, path=path)
    assert_holds_the_drawing(explorer.dag, saved)
    question = {role: getattr(explorer, role) for role in ("treatment", "outcome", "moderator")}
    question["adjusted"] = None if explorer.adjusted is None else sorted(explorer.adjusted)
    assert question == saved["question"]
    assert explorer.var_types == saved["types"]
    options = explorer.learner.get_params() | {"groups": explorer.learner.groups_}
    assert options.items() >= saved["options"].items()
    again = json.loads(explorer.to_text("study"))
    explorer.close()
    for section in ("variables", "arrows", "types", "interventions"):
        assert again[section] == saved[section]


def test_version_1_is_left_alone_until_an_edit_makes_it_version_2(tmp_path):
    path, saved = copied("everything.json", tmp_path)
    explorer = Explorer(DATA, path=path)
    assert json.loads(path.read_bytes()) == saved
    explorer.state.change(among="treated")
    explorer.close()
    now = json.loads(path.read_bytes())
    assert (now["version"], now["question"]["among"]) == (2, "treated")
    for section in ("variables", "types", "question", "interventions", "options", "cell"):
        assert now[section].items() >= saved[section].items()
    assert now["arrows"] == saved["arrows"]


def test_version_1_keeps_its_adjustment_beside_the_cell_that_made_it(tmp_path):
    path, saved = copied("everything.json", tmp_path)
    dag = slem.as_dag([tuple(arrow) for arrow in saved["arrows"]])
    for name, entry in saved["variables"].items():
        dag.add_node(name, **{mark: entry.get(mark, False) for mark in ("latent", "selected")})
    for name, mark in {
        "Quit smoking": "exposure",
        "Weight gain": "outcome",
        "Age": "adjusted",
    }.items():
        dag.nodes[name][mark] = True
    explorer = Explorer(DATA, dag, path=path, baseline=True)
    assert explorer.adjusted == {"Age", "Sex"} and not explorer.autosave.offers
    explorer.close()


@pytest.mark.parametrize("name", ["everything.json", "ratio.json", "scenario.json"])
def test_version_2_opens_whole_and_saves_whole(name, tmp_path):
    path, saved = copied(name, tmp_path, VERSION_2)
    explorer = Explorer(slem.scenarios.confounding() if saved["scenario"] else DATA, path=path)
    assert_holds_the_drawing(explorer.dag, saved)
    assert len(explorer.state.data) == saved["scenario"].get("rows", len(DATA))
    again = json.loads(explorer.autosave.study.to_bytes())
    explorer.close()
    assert again | {"cell": {}} == saved | {"cell": {}}


def test_every_kind_of_intervention_comes_back(tmp_path):
    explorer = Explorer(DATA, path=copied("everything.json", tmp_path)[0])
    held = explorer.interventions
    explorer.close()
    weight = held.pop("Weight 1971")
    assert (weight.mean(), weight.std()) == (70, 5)
    assert held == {
        "Quit smoking": "yes",
        "Cigarettes/day": slem.Shift(-1.5),
        "Exercise": {"much": 0.25, "moderate": 0.75},
        "Years smoking": 20.5,
        "Größe": 3,
        "Older": True,
    }


def test_a_drawing_made_without_data_opens(tmp_path, monkeypatch):
    path, saved = copied("sketch.json", tmp_path)
    monkeypatch.chdir(tmp_path)
    shell = InteractiveShell()
    shell.run_line_magic("load_ext", "slem_widgets")
    sketch = shell.run_cell_magic("dag", f"path={path.name}", "Dose -> Pain; Dose <-> Pain")
    assert_holds_the_drawing(sketch.dag, saved)
    assert sketch.dag.nodes["Dose"]["exposure"] and sketch.dag.nodes["Pain"]["outcome"]
    sketch.close()


def test_an_exported_script_runs():
    names = {"data": DATA}
    exec((RELEASE / "exported_script.txt").read_text("utf-8"), names)
    assert 2.4 < names["estimate"].estimate < 4.4
