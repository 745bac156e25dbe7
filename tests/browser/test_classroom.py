"""The classroom as students meet it: served by the command, and played with the mouse."""

from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.harness import write_notebook
from tests.browser.served import draw, graph_of, serving

# It loads much sooner than an explorer, and counts its clicks in the kernel.
COUNTER = """
    import ipywidgets
    button = ipywidgets.Button(description="Clicks: ")
    button.on_click(lambda _: setattr(button, "description", button.description + "I"))
    button
"""
NO_BEFOREUNLOAD = 'addEventListener("beforeunload", (event) => event.stopImmediatePropagation())'
NOTE_SOCKETS = """
    window.sockets = [];
    window.WebSocket = class extends WebSocket {
      constructor(...given) { super(...given); sockets.push(this); }
    };
"""


@pytest.fixture
def visit(browser, tmp_path):
    """Serves the built-in page, and opens it as one more visitor with each call."""
    with serving(browser, tmp_path) as served:
        yield served.visit


@pytest.fixture(scope="module")
def _own_server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    notebook = folder / "week 1.ipynb"
    write_notebook(notebook)
    options = ["--challenge", "--presentation", "--max-kernels=1"]
    with serving(browser, folder, notebook, *options) as served:
        served.notebook = notebook
        yield served


@pytest.fixture
def own(_own_server):
    """Serves a lecturer's `own.notebook` to one page at a time. Closing it must stop its kernel."""
    write_notebook(_own_server.notebook, COUNTER)
    yield _own_server
    while _own_server.pages:
        _own_server.pages.pop().close()
    _own_server.wait_until(lambda kernels: not kernels)


def click_counter(page, clicks):
    page.get_by_role("button", name="Clicks").click()
    expect(page.get_by_role("button", name="Clicks")).to_have_text(f"Clicks: {clicks}")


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
    expect(feedback).to_contain_text("leaves out part of the story. Mark: 2 of 3")
    expect(feedback).to_contain_text("Missing: Family income → Tutoring. The story calls for it")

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


def test_a_kernel_lasts_as_long_as_its_page_and_a_full_room_says_so(own):
    student = own.new_page()
    student.add_init_script(NOTE_SOCKETS)
    click_counter(own.visit(student), "I")
    first = own.kernels()

    kernel_id = student.evaluate("sockets[0].url").split("/")[-2]
    unsigned = student.request.post(f"{own.url}voila/api/shutdown/{kernel_id}")
    assert unsigned.status == 403

    student.evaluate("sockets[0].close(4000)")  # the network blinks
    student.wait_for_function("sockets[1]?.readyState === WebSocket.OPEN")
    latecomer = own.new_page()
    assert latecomer.goto(own.url).status == 503
    expect(latecomer.get_by_role("main")).to_contain_text("It has room for 1 open page.")
    expect(latecomer.locator("meta[http-equiv=refresh]")).to_have_attribute("content", "15")
    latecomer.goto("about:blank")
    click_counter(student, "II")
    assert own.kernels() == first and len(first) == 1

    second_tab = own.new_page(beside=student)
    assert second_tab.goto(own.url).status == 503
    expect(second_tab.get_by_role("main")).to_contain_text("One of the places is yours")
    second_tab.close()

    assert student.reload(wait_until="commit").status == 200
    click_counter(student, "I")
    own.wait_until(lambda kernels: len(kernels) == 1 and kernels != first)

    student.context.clear_cookies()  # so that only its socket can say goodbye
    student.close()
    own.wait_until(lambda kernels: not kernels)
    assert latecomer.goto(own.url, wait_until="commit").status == 200


def test_a_tablet_that_reloads_in_a_full_room_gets_its_seat_back(own):
    student = own.new_page()
    student.add_init_script(NO_BEFOREUNLOAD)
    click_counter(own.visit(student), "I")
    assert student.reload(wait_until="commit").status == 503  # its goodbye comes only now
    assert own.new_page().goto(own.url).status == 503
    click_counter(student, "I")


def test_a_page_that_is_left_before_its_scripts_load_frees_its_kernel(own):
    page = own.new_page()
    page.route("**/voila.js", lambda route: route.abort())
    page.goto(own.url)
    assert len(own.kernels()) == 1
    page.goto("about:blank")
    own.wait_until(lambda kernels: not kernels)


def test_a_request_that_is_dropped_while_the_notebook_runs_frees_its_kernel(own, tmp_path):
    started, finish = tmp_path / "started", tmp_path / "finish"
    slow = f"""
        import pathlib, time
        pathlib.Path({str(started)!r}).touch()
        while not pathlib.Path({str(finish)!r}).exists():
            time.sleep(0.05)
    """
    write_notebook(own.notebook, slow)
    with closing(HTTPConnection(urlsplit(own.url).netloc)) as connection:
        connection.request("GET", "/")
        own.wait_until(lambda kernels: kernels and started.exists())
    finish.touch()
    own.wait_until(lambda kernels: not kernels)


def test_options_reach_a_lecturers_notebook_and_its_typo_is_explained(own):
    working = """
        from slem import scenarios
        from slem_widgets import Classroom
        Classroom(scenarios.confounding(), baseline=True)
    """
    typo = 'scenarios.Scenario(scenarios.confounding().world, "Tutoring", "<b>Exam mark")'
    write_notebook(own.notebook, working, typo)
    page = own.visit()
    expect(page.locator(".slem-headline")).to_contain_text("by assumption")
    assert graph_of(page).arrows() == []
    expect(page.get_by_label("Challenge")).to_be_hidden()
    expect(page.locator(".slem-explorer.slem-large")).to_be_visible()

    failure = page.locator(".slem-failure")
    expect(failure).to_contain_text("stopped at cell 2")
    expect(failure).to_contain_text("'<b>Exam mark'")
    expect(failure).to_contain_text("Did you mean 'Exam mark'?")
    assert "--show_tracebacks" not in page.content() and "scenarios.Scenario" not in page.content()


def test_a_classroom_in_jupyterlab_finds_its_work_in_a_new_kernel(notebook):
    cell = "from slem_widgets import Classroom\nClassroom(challenge=True, baseline=True)"
    app = notebook(cell)
    page, menu = app.page, app.page.get_by_label("Scenario")
    menu.select_option(index=2)
    expect(page.locator(".slem-story")).to_contain_text("Running")
    draw(page, "Running club", "Knee pain")
    expect(menu.locator("option:checked")).to_contain_text("started")
    app.run_cell(1)
    expect(page.locator(".slem-label")).to_have_count(1)
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(page.locator(".slem-explorer[data-link=gone]")).to_be_attached()
    app.run_all_cells()
    expect(page.locator(".slem-explorer[data-link=live] .slem-label")).to_have_count(1)
    expect(menu.locator("option:checked")).to_contain_text("started")
    assert graph_of(page).arrows() == [("Running club", "Knee pain")] and app.errors == []
