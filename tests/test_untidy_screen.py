"""What the explorer, its report and its script make of gaps, poor overlap and several arms."""

import json
import re
from html import unescape

import numpy as np
import pandas as pd
import polars as pl
import pytest

import slem
from slem.wording import format_number
from slem_widgets import EffectPlot, Explorer, ExplorerState
from slem_widgets.panels.headline import DetailsPanel
from slem_widgets.present.scene import describe_doing, describe_scene
from tests.test_export import run

DAG = "Z -> X; Z -> Y; X -> Y"
MEDIATED = f"{DAG}; X -> M -> Y"
ROWS = 400


def study(arms=("no", "yes"), luck=1.0):
    """Each arm adds 2 to Y. With less `luck`, Z all but decides the arm."""
    rng = np.random.default_rng(0)
    z, w = rng.normal(size=(2, ROWS))
    arm = pd.qcut(z + luck * rng.normal(size=ROWS), len(arms), labels=False)
    m = arm + rng.normal(size=ROWS)
    y = arm + m + z + w + rng.normal(size=ROWS)
    return pd.DataFrame({"Z": z, "W": w, "X": np.array(arms)[arm], "M": m, "Y": y})


def with_gaps(data, name):
    return data.assign(**{name: data[name].mask(np.arange(ROWS) % 5 == 0)})


def words(html):
    """The text, with that of each explanation that opens on demand."""
    html = re.sub(r'<span popover[^>]*data-help="([^"]*)">', r" \1 ", html)
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def on_screen(widget):
    own = widget.value if isinstance(getattr(widget, "value", None), str) else ""
    return " ".join([words(own), *map(on_screen, getattr(widget, "children", ()))])


@pytest.fixture
def opened():
    explorers = []

    def open_explorer(data, dag=DAG, moderator=None, **options):
        explorers.append(Explorer(data, dag, "X", "Y", moderator, baseline=True, **options))
        return explorers[-1].wait()

    yield open_explorer
    errors = [explorer.state.error for explorer in explorers]
    for explorer in explorers:
        explorer.close()
    assert not any(errors)


def test_what_is_missing_is_said_once(opened):
    explorer = opened(with_gaps(study(), "Y"), MEDIATED, "Z")
    [note] = explorer.estimate.notes
    assert "80" in note and explorer.estimate.n == ROWS
    assert "400 rows, 80 of them lacking Y" in words(explorer.headline.text.value)
    for tab in ("Paths", "Mediation"):
        explorer.tabs.select(tab)
        assert on_screen(explorer).count(note) == 1
    report = words(explorer.to_text("report"))
    assert report.count(note) == 1 and "missing at random" in report
    assert "bootstrap" not in report and "Leaving out rows" not in report


def test_a_plot_with_no_headline_beside_it_keeps_its_notes():
    state = ExplorerState(with_gaps(study(), "Y"), DAG, "X", "Y", baseline=True)
    state.wait()
    assert state.estimate.notes[0] in EffectPlot(state).chart.note
    state.close()


def test_dropping_rows_reaches_the_file_the_script_and_the_report(opened, tmp_path):
    data, path = with_gaps(study(), "Y"), tmp_path / "study.json"
    opened(data, missing="drop", path=path).close()
    saved = json.loads(path.read_text())
    assert saved["options"]["missing"] == "drop"
    explorer = opened(data, path=path)
    assert explorer.estimate.n == 320
    assert run(explorer.to_code(), data)[0]["estimate"].estimate == explorer.estimate.estimate
    assert "Leaving out rows with missing values in Y" in words(explorer.to_text("report"))
    explorer.close()
    assert "missing" not in opened(data, missing="allow", path=path).to_code()
    assert "missing" not in json.loads(path.read_text())["options"]


@pytest.mark.parametrize(("missing", "chosen"), [("allow", {"Z"}), ("drop", {"Z", "W"})])
def test_the_dags_choice_is_what_the_estimate_adjusted_for(opened, missing, chosen):
    explorer = opened(with_gaps(study(), "W"), f"{DAG}; W -> Y", missing=missing)
    explorer.tabs.select("Assumptions")
    ticks = explorer.tabs.views["Assumptions"].adjustment.ticks
    variables = describe_scene(explorer.state, True, None)[0]["variables"]
    assert set(explorer.estimate.adjusted_for) == chosen
    assert {name for name in ticks if ticks[name].value} == chosen
    assert {each["name"] for each in variables if "adjusted" in each["classes"]} == chosen
    explorer.state.adjust_for("Z", False)
    assert explorer.adjusted == chosen - {"Z"}


def test_a_drawn_reason_for_dropout_is_no_selection_on_screen_either(opened):
    data = study()
    data["Stayed"] = (data["M"] + np.random.default_rng(1).normal(size=ROWS) > -0.5).astype(int)
    data["Y"] = data["Y"].where(data["Stayed"] == 1)
    dag = slem.as_dag(f"{MEDIATED}; M -> Stayed")
    dag.nodes["Stayed"]["selected"] = True
    explorer = opened(data, dag)
    explorer.tabs.select("Assumptions")
    assert not explorer.estimate.biased
    assert "Valid adjustment" in explorer.tabs.views["Assumptions"].adjustment.verdict.value


def test_poor_overlap_is_said_once_and_marks_its_arrow(opened):
    explorer = opened(study(luck=0.3), moderator=None)
    explorer.interventions = {"X": "yes"}
    [note] = explorer.estimate.notes
    assert explorer.estimate.poor_overlap and on_screen(explorer).count(note) == 1
    arrows = describe_scene(explorer.state, False, None)[0]["arrows"]
    marked = [arrow for arrow in arrows if "⚠" in arrow["label"]]
    assert [(arrow["source"], arrow["target"]) for arrow in marked] == [("X", "Y")]
    assert "poor overlap" in marked[0]["detail"] and "⚠" in explorer.to_text("svg")
    explorer.adjusted = []  # the headline's estimate no longer has the trouble, and the plot's has
    assert note in explorer.effect_plot.chart.note


def test_no_overlap_is_refused_once_and_in_its_own_words(opened):
    explorer = opened(study(luck=0), MEDIATED + "; W -> Y", "W")
    explorer.interventions = {"X": "yes"}
    reason = str(explorer.state.refusal)
    assert explorer.estimate is None and reason in words(explorer.headline.text.value)
    assert on_screen(explorer).count(reason) == 1 and "stays open" not in on_screen(explorer)
    assert "estimate points" not in explorer.effect_plot.chart.layers
    assert explorer.effect_plot.chart.note == "Not identified."
    notes = {note["name"]: note for note in describe_doing(explorer.state)["notes"]}
    assert reason in notes["Y"]["detail"]
    for tab in ("Details", "Assumptions", "Mediation", "Overlap"):
        explorer.tabs.select(tab)
        assert "for the reason given with the answer" in on_screen(explorer.tabs.views[tab])
        assert on_screen(explorer).count(reason) == 1
    report = explorer.to_text("report")
    assert reason in words(report) and 'class="answer"' not in report


def test_the_headline_says_whom_a_selected_sample_speaks_for(opened):
    dag = slem.as_dag(f"{DAG}; Z -> S")
    dag.nodes["S"].update(selected=True, latent=True)
    text = words(opened(study(), dag).headline.text.value)
    assert "(yes, against no), among those selected on S, raises Y" in text


@pytest.mark.parametrize("levels", [None, ["low", "medium", "high"]])
def test_every_arm_and_level_is_in_the_details_the_report_and_the_script(opened, levels, capsys):
    data = study(arms=("a", "b", "c"), luck=2)
    if levels:
        data["Y"] = pd.qcut(data["Y"], 3, labels=levels)
    explorer = opened(data)
    arms = explorer.estimate.to_frame()
    assert len(arms) == (6 if levels else 2)
    panel = DetailsPanel(explorer)
    explorer.wait()
    details, report = words(panel.text.value), words(explorer.to_text("report"))
    run(explorer.to_code(), data, print=print)
    printed = capsys.readouterr().out
    for row in arms.itertuples():
        label = row.contrast.removeprefix("X = ").replace("vs", "against")
        label += f", on the chance of {row.measure[2:-1]}" if levels else ""
        entry = label + format_number(row.estimate * (100 if levels else 1))
        assert entry in details and entry in report
        assert explorer.estimate.display.number(row.estimate) in printed


def test_the_moderation_caption_gives_the_test(opened):
    data = study()
    flat = opened(data, f"{DAG}; W -> Y", "W")
    p = flat.learner.moderation("X", "Y", "W").attrs["p_value"]
    assert p > 0.05 and f"no moderation: p = {p:.3f}" in flat.moderation_plot.chart.note
    data["Y"] += 2 * data["W"] * (data["X"] == "yes")
    assert "p < 0.001" in opened(data, f"{DAG}; W -> Y", "W").moderation_plot.chart.note


def test_the_counted_level_is_the_last_real_answer(opened):
    data = study()
    data["Y"] = np.where(data["W"] > 1, "Prefer not to say", np.where(data["Y"] > 1, "Yes", "No"))
    explorer = opened(data)
    explorer.interventions = {"X": "yes"}
    assert "chance of Y = Yes by" in words(explorer.headline.text.value)
    assert "chance of Y = Yes: " in words(explorer.sliders.readout.value)
    assert explorer.effect_plot.chart.y.label == "Chance of Y = Yes"


def test_the_script_keeps_codes_that_were_declared_real(opened):
    loaded = study()
    loaded.loc[:9, "Y"] = 99
    data = loaded.copy()
    data.attrs["keep"] = {"Y": [99]}
    with pytest.raises(slem.SlemError, match="code for a missing"):
        slem.DAGLearner(DAG).fit(loaded)
    explorer = opened(data)
    assert run(explorer.to_code(), loaded)[0]["estimate"].estimate == explorer.estimate.estimate


def test_columns_settle_dag_text_and_polars_gives_the_same_numbers(opened, tmp_path):
    data = study().rename(columns={"M": "A B"})
    text = "X -> A B -> Y"
    edges = [("A B", "Y"), ("X", "A B")]
    with pytest.raises(slem.SlemError):
        slem.as_dag(text)
    frame, expected = pl.DataFrame(data.to_dict("list")), opened(data, edges).estimate.estimate
    for _ in ("new", "from the file"):
        explorer = opened(frame, text, path=tmp_path / "study.json")
        assert explorer.edges == edges and explorer.estimate.estimate == expected
        explorer.edges = text
        explorer.close()
