from pathlib import Path

import pytest

from slem_widgets.__main__ import main

LESSONS = Path(__file__).parents[1] / "lessons"


def test_lessons_are_copied_and_a_students_work_is_kept(tmp_path, capsys):
    folder = tmp_path / "new" / "week 1"
    assert main(["lessons", str(folder)]) == 0
    first, second, *_ = notebooks = sorted(folder.glob("*.ipynb"))
    assert len(notebooks) == 6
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
