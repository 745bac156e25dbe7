import gc
import html
import re
import subprocess
import sys
import threading
import weakref
from types import MappingProxyType

import ipywidgets
import numpy as np
import pandas as pd
import pytest
import traitlets
from scipy import stats

import slem
from slem.wording import format_number
from slem_widgets import Explorer, ExplorerState, Headline, Sliders, StatusLine
from slem_widgets.panels.headline import DetailsPanel
from slem_widgets.present.what_if import interventions_in_words
from tests.test_explorer_state import EDGES, chain


def text(widget):
    return html.unescape(re.sub(r"<[^>]*>", "", widget.value.replace("<td", " <td")))


def details(explorer):
    panel = DetailsPanel(explorer)
    explorer.wait()
    return text(panel.text)


def live_widgets():
    return len(ipywidgets.widgets.widget._instances)


@pytest.fixture
def explorer():
    explorer = Explorer(chain(), [*EDGES, ("G", "Y")], "X", "Y", baseline=True).wait()
    yield explorer
    assert explorer.state.error == ""
    explorer.close()


def test_the_headline_gives_the_answer_its_interval_and_the_comparisons(explorer):
    estimate, shown = explorer.estimate, text(explorer.headline.text)
    assert f"raises Y by {format_number(estimate.estimate)}" in shown
    assert f"95% interval {format_number(estimate.ci_low)} to" in shown
    assert "Unadjusted" not in shown
    shown = details(explorer)
    for label, method in [("Linear", "linear"), ("Unadjusted", "unadjusted")]:
        number = explorer.learner.effect("X", "Y", method=method).estimate
        assert re.search(rf"{label}\s+{format_number(number)}", shown)


def test_the_headline_labels_what_is_not_an_effect(explorer):
    right = format_number(explorer.estimate.estimate)
    explorer.adjusted = {"C", "M"}
    shown = text(explorer.headline.text)
    assert "Wrong adjustment" in shown and "raises" not in shown and "lowers" not in shown
    assert f"The DAG's gives {right}" in shown
    linear = format_number(explorer.learner.effect("X", "Y", method="linear").estimate)
    assert re.search(rf"Answer\s+{right}.*Linear\s+{linear}", details(explorer), re.DOTALL)
    explorer.adjusted = None
    explorer.state.add_variable("U", latent=True)
    explorer.edges += [("U", "X"), ("U", "M")]
    shown = text(explorer.headline.text)
    assert "Not identified" in shown and "X ← U → M" in shown and not re.search(r"\d", shown)
    explorer.tabs.select("Paths")
    assert "not identified" in text(explorer.tabs.views["Paths"].table)
    explorer.edges = [("C", "X"), ("C", "Y")]
    assert "no effect on Y, by assumption" in text(explorer.headline.text)


def test_a_labelled_outcome_is_named_and_counted_in_percentage_points():
    got = ["collected"] * 30 + ["no"] * 70 + ["collected"] * 80 + ["no"] * 20
    data = pd.DataFrame({"offer": [0] * 100 + [1] * 100, "got": got})
    state = ExplorerState(data, [("offer", "got")], "offer", "got", baseline=True)
    headline = Headline(state)
    state.wait()
    assert "raises the chance of got = collected by 50.0 percentage points" in text(headline.text)
    state.level = "no"
    assert "lowers the chance of got = no: -50.0 percentage points" in text(headline.text)


def test_old_numbers_are_faded_from_the_moment_of_an_edit(explorer):
    explorer.tabs.select("Paths")
    numbers = [explorer.headline.text, explorer.sliders.readout, explorer.tabs.views["Paths"].table]
    with explorer.state.by_mouse():
        explorer.state.remove_arrow("C", "Y")
        assert all("slem-stale" in widget._dom_classes for widget in numbers)
    explorer.wait()
    assert not any("slem-stale" in widget._dom_classes for widget in numbers)


def test_controls_and_interventions_follow_each_other(explorer):
    x, g = explorer.sliders.controls["X"], explorer.sliders.controls["G"]
    x.slider.value = 1.0
    g.choice.value = 1
    assert explorer.interventions == {"X": 1.0, "G": "b"} and x.switch.value
    x.mode.value = "shift"
    x.slider.value = 0.5
    g.switch.value = False
    assert explorer.interventions == {"X": slem.Shift(0.5)}
    assert explorer.state.reading.changes["Y"] == pytest.approx(3, abs=0.2)

    explorer.interventions = {"X": 99, "G": {"a": 0.5, "c": 0.5}}
    assert (x.mode.value, float(x.number.value), g.remark.value) == ("set", 99, "varies")
    assert explorer.interventions["X"] == 99 and "outside" in text(explorer.sliders.readout)
    explorer.sliders.reset.click()
    assert explorer.interventions == {} and not x.switch.value and g.choice.value is None


def test_a_constant_has_no_control():
    state = ExplorerState(chain().assign(K=1), [("K", "Y"), ("X", "Y")], baseline=True)
    assert set(Sliders(state).controls) == {"X", "Y"}


def test_the_question_bar_places_columns_and_swaps_roles():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 70))).add_prefix("v")
    explorer = Explorer(wide, baseline=True).wait()
    assert len(explorer.dag) == 0 and explorer.sliders.controls == {}
    lists = explorer.question.lists
    lists["treatment"].value, lists["outcome"].value = "v3", "v69"
    lists["treatment"].value = "v69"
    assert (explorer.treatment, explorer.outcome, lists["outcome"].value) == ("v69", "v3", "v3")
    assert set(explorer.wait().dag) == {"v3", "v69"} and explorer.state.error == ""


def test_a_tab_works_only_while_it_is_shown(explorer):
    explorer.tabs.select("Paths")
    models, paths = explorer.tabs.views["Models"].table, explorer.tabs.views["Paths"].table
    assert models.value == "" and "X → M" in text(paths)
    explorer.tabs.select("Models")
    assert "300" in text(models) and "100%" in text(models)
    explorer.edges += [("X", "Y")]
    assert "X → Y" not in text(paths)
    explorer.tabs.select("Paths")
    assert "X → Y" in text(paths)


def test_the_explorers_traits_link_and_notify(explorer):
    choice = ipywidgets.Dropdown(options=["X", "M"])
    traitlets.link((explorer, "treatment"), (choice, "value"))
    results = []
    explorer.observe(lambda change: results.append(change.new), "result")
    choice.value = "M"
    assert "M raises Y" in text(explorer.headline.text)
    explorer.question.lists["treatment"].value = "X"
    assert choice.value == "X"
    explorer.interventions = {"X": 0.0}
    assert len(results) == 1 and results[0] is explorer.result


def test_close_frees_widgets_threads_and_models():
    widgets, threads = live_widgets(), set(threading.enumerate())
    explorer = Explorer(chain(), [*EDGES, ("G", "Y")], "X", "Y", "C", baseline=True)
    for title in explorer.tabs.views:
        explorer.tabs.select(title)
    explorer.interventions = {"X": slem.Shift(1)}
    explorer.state.remove_variable("G")
    learner, editor = weakref.ref(explorer.learner), weakref.ref(explorer.editor)
    explorer.close()
    gc.collect()
    assert live_widgets() == widgets and learner() is None and editor() is None
    assert not [t for t in set(threading.enumerate()) - threads if t.name.startswith("slem")]
    with pytest.raises(slem.SlemError, match="closed"):
        explorer.treatment = "M"


def test_a_refused_explorer_leaves_no_widgets():
    widgets = live_widgets()
    with pytest.raises(slem.SlemError):
        Explorer(chain(), [("X", "nothing")])
    assert live_widgets() == widgets


RERUNS = """
import gc, threading, ipywidgets, slem.datasets
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
def run(cell):
    shell.run_cell(cell, store_history=True).raise_error()
run("import slem; from slem_widgets import Explorer; d = slem.datasets.binary_mediator(100)")
run("kept = Explorer(d.data, d.dag, baseline=True)")
counts = []
for _ in range(30):
    run("ex = Explorer(d.data, d.dag, d.treatment, d.outcome, baseline=True)")
    counts.append(len(ipywidgets.widgets.widget._instances))
    assert threading.active_count() < 12
run("ex.wait(); kept.wait(); assert not kept.state.closed")
gc.collect()
assert counts[-1] == counts[1], counts
assert sum(isinstance(found, slem.DAGLearner) for found in gc.get_objects()) <= 6
"""


def test_rerunning_a_cell_levels_off_and_spares_other_cells(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    done = subprocess.run([sys.executable, "-c", RERUNS], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout


@pytest.mark.parametrize(
    ("name", "value", "on_graph", "in_report"),
    [
        ("X", 1.5, "do(1.5)", "X set to 1.5"),
        ("X", slem.Shift(-1), "do(shift -1)", "X shifted by -1"),
        ("X", stats.Normal(), "do(random)", "X set by a distribution"),
        ("X", stats.norm(0, 1), "do(random)", "X set by a distribution"),
        ("X", lambda row: row["C"], "do(rule)", "X set by a function"),
        ("G", " B", "do(b)", "G set to b"),
        ("G", MappingProxyType({"a": 0.5, "b": 0.5}), "do(random)", "G set by a distribution"),
    ],
)
def test_whatever_the_engine_takes_as_an_intervention_is_shown(
    explorer, name, value, on_graph, in_report
):
    explorer.interventions = {name: value}
    assert explorer.editor._controller.doing["notes"][0]["text"] == on_graph
    control = explorer.sliders.controls[name]
    varies = on_graph in ("do(random)", "do(rule)")
    written = control.remark if name == "G" else control.number
    assert control.switch.value and (written.value == "varies") == varies
    assert interventions_in_words(explorer.state.analysis()) == in_report
    assert "interventions = {" in explorer.to_code() and "slem-study" in explorer.to_text("study")


def test_a_level_too_long_for_its_box_still_reads_as_set():
    notes = {"CBT": "do(CBT)", "CBT (online)": "CBT (online)", "Mindfulness in a group": "set"}
    explorer = Explorer(chain(90).assign(G=[*notes] * 30), "G -> Y", baseline=True)
    for level, note in notes.items():
        explorer.interventions = {"G": level}
        assert explorer.editor._controller.doing["notes"][0]["text"] == note


def test_a_question_that_cannot_be_put_is_explained_everywhere():
    explorer = Explorer(chain().assign(K=1), "K -> M -> Y", "K", "Y", baseline=True)
    for title in explorer.tabs.views:
        explorer.tabs.select(title)
    explorer.wait()
    assert "is constant" in text(explorer.headline.text)
    assert "reason given with the answer" in explorer.effect_plot.chart.note
    assert "is constant" in explorer.to_text("report") and explorer.state.error == ""
    explorer.close()


def test_a_view_that_cannot_draw_an_error_does_not_loop(explorer):
    line = StatusLine(explorer)
    line.watch("failure", lambda: 1 / (explorer.state.failure is None))
    with explorer.state.by_mouse():
        explorer.state.add_arrow("Y", "X")
    assert "loop" in text(line.text)
    explorer.state.error = ""


def test_a_fault_in_the_estimator_ends_the_wait_for_an_answer(explorer, monkeypatch):
    monkeypatch.setattr(slem.DAGLearner, "effect", lambda *_, **__: 1 / 0)
    explorer.treatment = "M"
    shown = text(explorer.headline.text)
    assert "No estimate" in shown and "ZeroDivisionError" in shown
