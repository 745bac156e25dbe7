from pathlib import Path

import nbformat
import pytest

from slem import SlemError, scenarios
from slem.worlds.world import World
from slem_widgets import Classroom, Explorer
from slem_widgets.__main__ import main
from slem_widgets.bench import Bench
from slem_widgets.classroom.pages import explain_failure
from slem_widgets.runtime.hosts import SERVED_OPTIONS

LESSONS = Path(__file__).parents[1] / "lessons"


def test_lessons_are_copied_and_a_students_work_is_kept(tmp_path, capsys):
    folder = tmp_path / "new" / "week 1"
    assert main(["lessons", str(folder)]) == 0
    first, second, *_ = notebooks = sorted(folder.glob("*.ipynb"))
    assert len(notebooks) == 12
    first.write_text("my answers")
    second.unlink()
    assert main(["lessons", str(folder)]) == 0
    assert first.read_text() == "my answers"
    assert second.read_bytes() == (LESSONS / second.name).read_bytes()
    assert f"kept    {first}" in capsys.readouterr().out


def test_a_file_in_the_folders_place_is_reported(tmp_path, capsys):
    taken = tmp_path / "notes"
    taken.write_text("keep me")
    assert main(["lessons", str(taken)]) == 1
    assert "notes" in capsys.readouterr().err and taken.read_text() == "keep me"


@pytest.mark.parametrize(
    "options, host, token", [([], "127.0.0.1", False), (["--host", "0.0.0.0"], "0.0.0.0", True)]
)
def test_the_classroom_is_private_unless_told_otherwise(monkeypatch, options, host, token):
    launched = []
    monkeypatch.setattr("voila.app.Voila.launch_instance", launched.extend)
    assert main(["classroom", *options]) == 0
    assert f"--Voila.ip={host}" in launched and ("--token" in launched) == token


def test_a_bad_port_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["classroom", "--port", "99999"])
    assert "1 to 65535" in capsys.readouterr().err


def test_a_missing_notebook_is_reported(tmp_path, capsys):
    assert main(["classroom", str(tmp_path / "week1.ipynb")]) == 1
    assert "week1.ipynb is not a notebook" in capsys.readouterr().err


@pytest.mark.parametrize("content", ["", "not JSON", "[]", '{"nbformat": 4}'])
def test_a_damaged_notebook_is_reported(tmp_path, capsys, monkeypatch, content):
    monkeypatch.setattr("voila.app.Voila.launch_instance", list)
    (tmp_path / "week1.ipynb").write_text(content)
    assert main(["classroom", str(tmp_path / "week1.ipynb")]) == 1
    assert "week1.ipynb is damaged" in capsys.readouterr().err


def test_the_limit_on_kernels_is_stated_and_checked(monkeypatch, capsys):
    monkeypatch.setattr("voila.app.Voila.launch_instance", list)
    assert main(["classroom"]) == 0
    assert "Limit on open pages: 40" in capsys.readouterr().out
    with pytest.raises(SystemExit):
        main(["classroom", "--max-kernels", "0"])
    assert "1 or more" in capsys.readouterr().err


def test_served_options_apply_to_an_explorer_or_say_why_not(monkeypatch):
    monkeypatch.setenv(SERVED_OPTIONS, "challenge presentation")
    scenario = scenarios.confounding()
    explorer = Explorer(scenario, baseline=True)
    assert explorer.scenario.locked and not explorer.edges and explorer.presentation
    explorer.close()
    with pytest.raises(SlemError, match="leave out --challenge"):
        Explorer(scenario.sample(), scenario.dag)


def test_a_served_challenge_overrules_the_notebook_and_large_type_can_be_turned_off(monkeypatch):
    monkeypatch.setenv(SERVED_OPTIONS, "challenge presentation")
    room = Classroom([scenarios.confounding()] * 2, challenge=False, baseline=True)
    room.explorer.presentation = False
    room.menu.index = 1
    assert room.explorer.scenario.locked and not room.explorer.presentation
    room.close()


def test_a_misspelt_option_and_a_slip_in_a_later_scenario_are_named():
    with pytest.raises(SlemError, match="Did you mean 'challenge'"):
        Classroom(chalenge=True)
    world = World()

    @world.variable("Dose")
    def dose(draw):
        return draw.normal(0, 1)

    @world.variable("Pain")
    def pain(draw, dose):
        return draw.normal(dose.sqaured, 1)

    room = Classroom([scenarios.confounding(), scenarios.Scenario(world, "Dose", "Pain")])
    room.menu.index = 1
    said = room._problem.value
    room.close()
    assert "Scenario 2 could not be opened" in said and "sqaured" in said
    assert "inside slem" not in said


@pytest.mark.parametrize(
    "kind, shown", [("CycleError", True), ("NameError", True), ("ConnectionError", False)]
)
def test_visitors_read_the_message_of_a_typo_but_not_of_any_error(kind, shown):
    error = {"ename": kind, "evalue": "its message", "traceback": ["its code"]}
    cell = nbformat.v4.new_code_cell(outputs=[nbformat.v4.new_output("error", **error)])
    explain_failure(cell, 0, {"content": error})
    (notice,) = [output.data["text/html"] for output in cell.outputs]
    assert ("its message" in notice) == shown and "its code" not in notice
    assert shown or kind in notice


def test_a_served_bench_takes_large_type_and_refuses_a_challenge(monkeypatch):
    monkeypatch.setenv(SERVED_OPTIONS, "presentation")
    bench = Bench(scenarios.confounding(), "graph", baseline=True)
    assert bench.state.presentation
    bench.close()
    monkeypatch.setenv(SERVED_OPTIONS, "challenge")
    with pytest.raises(SlemError, match="leave out --challenge"):
        Bench(scenarios.confounding(), "graph")
