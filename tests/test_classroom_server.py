"""What the command tells the lecturer, and its kernels, about where work is kept."""

import pytest

from slem_widgets.__main__ import main
from slem_widgets.classroom.pages import ClassroomServer


@pytest.mark.parametrize("options, course", [([], "classroom"), (["--course", " Epi 2 "], "Epi 2")])
def test_the_course_and_own_versions_reach_the_kernels(monkeypatch, options, course):
    launched = []
    monkeypatch.setattr("voila.app.Voila.launch_instance", launched.extend)
    assert main(["classroom", "--own-versions", *options]) == 0
    assert {f"--Kernels.course={course}", "--Kernels.options=own_versions"} <= set(launched)


def test_moving_to_another_port_is_not_passed_over(monkeypatch):
    server, warnings = ClassroomServer(), []
    monkeypatch.setattr(server.log, "warning", warnings.append)
    ports = server.random_ports(8866, 5)
    assert next(ports) == 8866 and not warnings
    assert next(ports) == 8867 and "Port 8866 is taken" in warnings[0]
