"""The classroom as students meet it: served by the command, and played with the mouse."""

import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.graph_driver import Graph
from tests.browser.harness import PATIENCE_MS, _stop, _wait_for_port

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def visit(browser, tmp_path):
    """Starts `slem-widgets classroom`, and opens it as one more visitor with each call."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "slem_widgets", "classroom", "--no-browser", f"--port={port}"]
    with (tmp_path / "log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log)
    pages, errors = [], []

    def open_page():
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(f"http://127.0.0.1:{port}/", wait_until="commit")
        pages.append(page)
        return page

    try:
        _wait_for_port(server, port, tmp_path / "log")
        yield open_page
        assert errors == []
    finally:
        for page in pages:
            page.close()
        _stop(server)


def graph_of(page):
    return Graph(SimpleNamespace(page=page, settle=lambda: None))


def draw(page, source, target):
    graph = graph_of(page)
    graph.surface.scroll_into_view_if_needed()
    count = len(graph.arrows())
    graph.draw(source, target)
    expect(graph.box.locator(".slem-label")).to_have_count(count + 1)


def test_one_visitor_plays_a_challenge_while_another_explores(visit):
    player, other = visit(), visit()
    for page in (player, other):
        expect(page.locator(".slem-headline")).to_contain_text("95% interval")
    assert "import" not in player.inner_text("body")
    untouched = other.locator(".slem-headline").inner_text()

    player.get_by_label("Challenge").check()
    expect(player.locator(".slem-headline")).to_contain_text("by assumption")
    assert graph_of(player).arrows() == []
    expect(player.get_by_role("button", name="Reveal the truth")).to_be_hidden()
    assert "Confounding" not in player.inner_text("body")
    draw(player, "Tutoring", "Exam mark")
    player.get_by_role("button", name="Commit").click()
    feedback = player.locator(".slem-feedback")
    expect(feedback).to_contain_text("Tutoring ← Family income → Exam mark")
    expect(feedback).to_contain_text("Missing: Family income → Exam mark. It mattered")
    expect(player.locator(".slem-truth")).to_contain_text("True effect: 3")

    draw(player, "Family income", "Exam mark")
    player.get_by_role("button", name="Commit again").click()
    expect(feedback).to_contain_text("Your analysis is sound")
    expect(feedback).to_contain_text("Missing: Family income → Tutoring. It did not matter")

    assert other.locator(".slem-headline").inner_text() == untouched
    assert len(graph_of(other).arrows()) == 3
    expect(other.locator(".slem-truth, .slem-feedback")).to_have_count(0)
    other.get_by_label("Sample size").select_option("200 rows")
    expect(other.locator(".slem-headline")).to_contain_text("200 rows")
    expect(player.locator(".slem-headline")).to_contain_text("1,000 rows")


def test_the_teaching_controls(app):
    app.mount("ex = Explorer(slem.scenarios.confounding(), baseline=True)")
    page = app.page
    for name in ("Run the experiment", "Reveal the truth", "Draw 20 more samples"):
        page.get_by_role("button", name=name).click()
        app.settle()
    expect(page.locator(".slem-headline")).to_contain_text("Experiment")
    expect(page.locator(".slem-dots i")).to_have_count(3 * 21)
    page.get_by_role("button", name="New sample").click()
    expect(page.locator(".slem-dots i")).to_have_count(3 * 22)

    page.get_by_role("slider", name="Points from tutoring").press("ArrowRight")
    expect(page.locator(".slem-truth")).to_contain_text("True effect: 4")
    expect(page.locator(".slem-dots i")).to_have_count(3)
