"""The `%%dag` cell."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import slem
from slem_widgets import Explorer
from tests.pages import Page

MARKED = "dag { X [exposure]; Y [outcome]; Z -> X; Z -> Y; W -> Y; X -> Y; %s }"


@pytest.fixture
def people():
    z, w, x, y = np.random.default_rng(0).normal(size=(4, 120))
    return pd.DataFrame({"Z": z, "W": w, "X": z + x, "Y": x + z + w + y, "$a b": x + y})


@pytest.fixture
def shell(people, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.chdir(tmp_path)
    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell(config=config, user_ns={"people": people})
    shell.run_line_magic("load_ext", "slem_widgets")
    monkeypatch.setattr("slem_widgets.export.source.get_ipython", lambda: shell)
    yield shell
    shell.restore_sys_module_state()


@pytest.fixture
def dag(shell):
    opened = []

    def run(line, cell):
        opened.append(shell.run_cell_magic("dag", line, cell))
        return opened[-1]

    yield run
    for widget in opened:
        widget.close()


def words_in(widget):
    own = widget.value if isinstance(getattr(widget, "value", None), str) else ""
    return " ".join([Page(own).text, *map(words_in, getattr(widget, "children", ()))])


def test_a_frame_opens_the_explorer(shell, dag):
    explorer = dag('people treatment=X outcome="$a b" name=explorer', 'X -> "$a b"')
    assert shell.user_ns["explorer"] is explorer and isinstance(explorer, Explorer)
    assert (explorer.edges, explorer.outcome) == ([("X", "$a b")], "$a b")


def test_a_polars_frames_columns_settle_the_text(shell, dag, people):
    shell.user_ns["trial"] = pl.DataFrame(people.rename(columns={"W": "A B"}).to_dict("list"))
    explorer = dag("trial", "X -> A B -> Y")
    assert explorer.edges == [("A B", "Y"), ("X", "A B")]
    assert "same_data(trial," in explorer.to_code()


def test_the_script_names_the_frame_that_holds_the_rows_and_no_other(shell, dag, people):
    shell.user_ns.update(data=people, some=people[people.Z > 0].copy())
    explorer = dag("some treatment=X outcome=Y", "X -> Y")
    shell.user_ns["some"]["added"] = 1
    assert "same_data(some," in explorer.to_code()
    del shell.user_ns["some"]
    with pytest.raises(slem.SlemError, match="120 rows"):
        exec(explorer.to_code(), shell.user_ns)


def test_a_drawing_without_data_can_be_edited_and_saved(dag):
    sketch = dag("path=study.json", "mood ~ sleep + stress")
    sketch.state.add_arrow("stress", "sleep")
    with pytest.raises(slem.CycleError):
        sketch.state.add_arrow("mood", "stress")
    again = dag("path=study.json", "mood ~ sleep + stress")
    assert set(again.dag.edges) == {("sleep", "mood"), ("stress", "mood"), ("stress", "sleep")}
    assert again.state.error == "" and again.state.data is None
    assert again.state.columns == ["mood", "sleep", "stress"]


def test_a_drawing_without_data_leaves_in_every_format_that_needs_none(dag):
    sketch = dag("", "U [latent]; U -> A -> B")
    for form in ("dagitty", "dot"):
        assert sorted(slem.parse_dag(sketch.to_text(form)).edges) == [("A", "B"), ("U", "A")]
    exec(sketch.to_code(), names := {})
    assert names["dag"].nodes["U"]["latent"] and names["dag"].has_edge("A", "B")
    assert "B ~ A" in sketch.to_text("lavaan") and "<svg" in sketch.to_text("svg")
    with pytest.raises(slem.SlemError, match="needs data"):
        sketch.report()


@pytest.mark.parametrize("frame", ["people", ""])
@pytest.mark.parametrize(
    ("settings", "more", "message"),
    [
        ("", "Z [exposure]", "[exposure] on Z is not used"),
        ("", "Z [outcome]", "[outcome] on Z is not used"),
        ("treatment=W", "Z [adjusted]", "[adjusted] on Z is not used"),
    ],
)
def test_a_mark_that_is_not_followed_is_named(dag, frame, settings, more, message):
    assert message in words_in(dag(f"{frame} {settings}", MARKED % more))


def test_a_new_adjustment_in_the_cell_wins_over_the_study_file(dag):
    for marks, adjusted in [("", None), ("Z [adjusted]", {"Z"}), ("W [adjusted]", {"W"})]:
        explorer = dag("people path=study.json", MARKED % marks)
        assert explorer.adjusted == adjusted and "is not used" not in words_in(explorer)
        explorer.close()


@pytest.mark.parametrize(
    ("line", "cell", "message"),
    [
        ("peple", "X -> Z", "Did you mean 'people'"),
        ("people treatmnt=X", "X -> Z", "Did you mean 'treatment'"),
        ("people name=people", "X -> Z", "cannot name"),
        ('people outcome="Z', "X -> Z", "not closed"),
        ("people", "X -> Z -> X", "loop"),
        ("people", "X -> Q", "not a column"),
        ("people path=nowhere/study.json", "X -> Z", "no folder"),
        ("treatment=Q", "X -> Z", "not a variable"),
        ("", "A ~ B\nF =~ A", "ine 2"),
    ],
)
def test_a_refusal_is_one_line(shell, capsys, line, cell, message):
    result = shell.run_cell(f"%%dag {line}\n{cell}")
    assert isinstance(result.error_in_exec, UsageError)
    (printed,) = "".join(capsys.readouterr()).strip().splitlines()
    assert message in printed
