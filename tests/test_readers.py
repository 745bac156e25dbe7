"""The report, the script and the notebook, as somebody else will read them."""

import base64
import re
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from nbconvert import HTMLExporter, LatexExporter
from nbformat.v4 import new_code_cell, new_notebook

import slem
from slem_widgets import Explorer
from slem_widgets.present.anonymity import FEWEST, pooled_counts
from slem_widgets.present.still import Still
from tests.kernel import run_cleanly
from tests.pages import Page

TRIAL = "Age -> Arm -> Cured; Age -> Cured; Sex -> Cured; Arm -> Pain -> Cured"
ASKED = {"control": "low", "treated": "high", "level": "no", "among": {"Sex": "f"}}


@pytest.fixture(scope="module")
def trial():
    rng = np.random.default_rng(0)
    age, arm = rng.normal(50, 10, 600), rng.integers(3, size=600)
    pain = arm + rng.normal(size=600)
    cured = arm + pain / 2 + (age - 50) / 10 + rng.logistic(size=600) > 1.5
    return pd.DataFrame(
        {
            "Age": age,
            "Sex": rng.choice(["f", "m"], 600),
            "Arm": pd.Categorical.from_codes(arm, ["placebo", "low", "high"]),
            "Pain": pain,
            "Cured": np.where(cured, "yes", "no"),
        }
    )


def opened(data, dag=TRIAL, *question, **options):
    explorer = Explorer(data, dag, *question or ("Arm", "Cured"), baseline=True, **options)
    return closing(explorer.wait())


def printed_by(explorer, data, capsys):
    exec(explorer.to_code(), {"data": data})
    return capsys.readouterr().out


@pytest.mark.parametrize("scale", ["difference", "ratio"])
def test_report_and_script_follow_the_whole_question_and_give_every_arm(trial, scale, capsys):
    with opened(trial, scale=scale, **ASKED) as explorer:
        page, printed = Page(explorer.to_text("report")), printed_by(explorer, trial, capsys)
        asked = {**ASKED, "scale": scale}
        answer = explorer.learner.effect("Arm", "Cured", **asked)
        third = explorer.learner.effect("Arm", "Cured", **asked | {"treated": "placebo"})
    assert page.says(answer.sentence(), third.display.amount(third.estimate))
    assert page.says(
        f"{answer.display.amount(answer.estimate).replace('ratio', 'ratio of')} (95% conf"
    )
    assert printed.startswith(f"THE ANSWER: {answer.sentence()}")
    assert printed.count(answer.sentence_parts()[0]) == 1
    assert third.display.amount(third.estimate) in printed
    if scale == "difference":
        assert f"{answer.estimate:.2f}" not in page.text.partition("Appendix")[0]


def test_a_wrong_adjustment_is_never_called_the_answer(trial, capsys):
    with opened(trial) as explorer:
        sound = explorer.estimate
        explorer.adjusted = {"Pain"}
        page, printed = Page(explorer.to_text("report")), printed_by(explorer, trial, capsys)
    assert page.says("Wrong adjustment", f"With the DAG's own adjustment: {sound.sentence()}")
    assert re.findall(r"rows; adjusted for (\w+)", page.text) == ["Pain", "Age", "Age", "nothing"]
    assert printed.startswith("NOT THE EFFECT")
    assert f"THE ANSWER, with the DAG's own adjustment: {sound.sentence()}" in printed


def test_the_nhefs_report_is_ready_to_send():
    study = slem.datasets.nhefs()
    question = study.treatment, study.outcome, "Age"
    explorer = Explorer(study.data, study.dag, *question, learner_list=["LR", "BR"], k=2)
    with closing(explorer):
        prose = Page(explorer.to_text("report")).text.partition("To reproduce")[0]
    assert "The adjustment stays valid" in prose and "(Vowels, 2023)" in prose
    assert re.search(r"One as strong as .* Could move [\d.]+ kg to", prose)
    assert not re.search(r"\b(LR|BR|[Ss]witch|[Cc]lick|[Dd]rag|slider|control's|learner\.)", prose)
    assert re.search(r"contradict it for (\d+),.* The \1 related pairs", prose)


def test_the_dag_test_gives_a_direction_only_where_the_drawing_has_one():
    dag = "Age -> Quit smoking -> Weight gain; Sex -> Weight gain"
    tests = slem.check_dag(data := slem.datasets.nhefs().data, slem.as_dag(dag, data.columns))
    assert dict(zip(tests["arrow"], tests["directed"], strict=True)) == {
        ("Age", "Sex"): False,
        ("Sex", "Quit smoking"): False,
        ("Age", "Weight gain"): True,
    }


@pytest.mark.parametrize("rows", [4, 12, 60, 2000])
def test_no_bar_of_a_histogram_stands_for_a_few_rows(rows):
    values = np.random.default_rng(0).lognormal(size=rows)
    pooled = pooled_counts(values, edges := np.linspace(0, 60, 241))
    runs = np.split(pooled, np.flatnonzero(np.diff(pooled)) + 1)
    assert all(run.sum() == 0 or run.sum() > FEWEST - 1e-9 for run in runs)
    assert pooled.sum() == pytest.approx(rows if rows >= FEWEST else 0)
    values[values.argmax()] = 59
    assert (pooled_counts(values, edges) == pooled).all()


@pytest.mark.parametrize("form", ["report", "page"])
def test_no_rows_value_is_in_a_page(form):
    z, x, y = np.random.default_rng(0).normal(size=(3, 200))
    data = pd.DataFrame({"Z": 5000 + 300 * z, "X": 70 + 9 * (z + x), "Y": 900 + 80 * (x + y)})
    data.loc[0, "Y"] = 87654.3
    with opened(data, "Z -> X -> Y; Z -> Y", "X", "Y", "Z") as explorer:
        explorer.interventions = {"X": 75}
        html = explorer.to_text(form)
    outermost = np.sort(data.to_numpy(), axis=0)[[0, 1, -2, -1]].ravel()
    words = set(re.findall(r"\d[\d,.]*\d", re.sub(r'\w+=\\?"[^"]*"', "", html).replace(",", "")))
    assert not words & {f"{value:.5g}" for value in outermost}
    marks_per_path = [path.count("M") for path in re.findall(r' d=\\?"([^"]*)"', html)]
    assert 1 < max(marks_per_path) <= 10


def test_a_level_that_one_row_has_gives_that_row_away_nowhere(trial):
    rare = trial.astype({"Arm": str})
    rare.loc[0, "Arm"], rare.loc[1, "Sex"] = "odd", "x"
    with opened(rare, "Arm -> Pain; Sex -> Pain", "Arm", "Pain", "Sex") as explorer:
        report, page, drawing = map(explorer.to_text, ("report", "page", "svg"))
    assert "Sex = m vs f" in drawing and "Sex = x vs f" not in drawing
    assert Page(report).says("Sex = x vs f Left out", "odd against placebo no estimate")
    for html in (report, page):  # three of the four arms, and two of the three sexes
        dots = [path.count("M") for path in re.findall(r' d="(M[^"]*a4 4[^"]*)"', html)]
        assert {3, 2} <= set(dots) and max(dots) == 3
    assert not re.search(r"<button[^>]*>(odd|x)<", page)


def test_the_still_never_keeps_a_stale_number_or_a_preview(monkeypatch):
    outputs = []
    monkeypatch.setattr(
        "slem_widgets.export.still_keeper.display", lambda data, **_: outputs.append(data)
    )
    data = slem.datasets.linear(5000).data
    with opened(data, "Z -> X -> Y", "X", "Y") as explorer:
        explorer._ipython_display_()
        old = repr(explorer.wait())
        assert outputs[-1]["text/plain"] == old == explorer.estimate.sentence()
        with explorer.state.by_mouse():
            explorer.state.add_arrow("Z", "Y")
            assert "not been worked out" in outputs[-1]["text/plain"]
            assert "image/png" not in outputs[-1] and "Z → Y" in outputs[-1]["text/html"]
        assert repr(explorer.wait()) == outputs[-1]["text/plain"] != old
        del outputs[:]
        with explorer.state.by_mouse():
            explorer.interventions = {"X": 1}
            assert explorer.state.reading.preview and not outputs
        mean = explorer.wait().result["Y"].mean()
    (shown,) = {Page(output["text/html"]).text for output in outputs}
    assert float(re.search(r"Mean Y \S+ (\S+)", shown)[1].replace("−", "-")) == round(mean, 2)


def test_a_notebook_does_not_typeset_the_dollar_signs_of_a_still():
    html = Still("Rent raises Debt by 3 $ per 100 $.").bundle("name")["text/html"]
    assert re.match(r'<div class="[^"]*tex2jax_ignore mathjax_ignore', html)


def test_the_saving_lines_advice_stays_inside_its_tooltip(trial, tmp_path):
    for path in (None, tmp_path / "my first study.json"):
        with opened(trial, "Arm -> Cured", path=path) as explorer:
            assert Page(explorer.saving.line.value).attributes == {"role", "class", "title"}


SETUP = """
import slem
from slem_widgets import Explorer
from slem_widgets.bench import Bench
study = slem.datasets.linear(300)
explorer = Explorer(study.data, "Z -> X -> Y", "X", "Y", "Z", learner_list=["LR", "BR"])
explorer
"""
EDITS = """
with explorer.state.by_mouse():
    explorer.edges += [("Z", "Y")]
    explorer.interventions = {"X": 1}
"""
OTHERS = [
    "print(explorer.estimate.sentence())",
    "%load_ext slem_widgets",
    "%%dag\nRain -> Mud",
    "Bench(slem.scenarios.confounding(), 'graph', baseline=True)",
    "import ipywidgets; ipywidgets.VBox([Explorer(study.data, study.dag, 'X', 'Y', k=2)])",
]


def test_a_notebook_that_nbconvert_runs_shows_its_last_answer_and_plain_images(tmp_path):
    notebook = new_notebook(cells=[new_code_cell(code) for code in (SETUP, EDITS, *OTHERS)])
    run_cleanly(notebook, tmp_path, store_widget_state=True)
    answer = notebook.cells[2].outputs[0].text.strip()
    (live, still), (_, sketch), (_, bench) = (notebook.cells[at].outputs for at in (0, 4, 5))
    assert (live.data["text/plain"], still.data["text/plain"]) == ("", answer)
    assert bench.data["text/plain"].startswith("A causal diagram")  # its answer is the exercise
    for output in (still, sketch, bench):
        assert base64.b64decode(output.data["image/png"]).startswith(b"\x89PNG")

    html, _ = HTMLExporter().from_notebook_node(notebook)
    assert "Estimating" not in html and "not been worked out" not in html
    page = Page(html)
    assert page.says(answer, "Simulated, with X set to 1")
    assert "Z → Y" in page.images[0]["alt"] and page.images[0]["alt"].count("Plot:") == 2
    assert "Rain → Mud" in page.images[2]["alt"]
    assert LatexExporter().from_notebook_node(new_notebook(cells=notebook.cells[:1]))[1]["outputs"]


def test_a_long_sentence_is_whole_in_plain_text():
    study = slem.datasets.nhefs()
    asked = {"among": {"Sex": "female", "Age": (30, 60)}, "baseline": True}
    explorer = Explorer(study.data, study.dag, "Quit smoking", "Weight gain", **asked).wait()
    assert explorer._repr_mimebundle_()["text/plain"] == explorer.estimate.sentence()
    explorer.close()
