"""What a reader gets: the saved notebook, the page with sliders, and the Export tab's files."""

import base64
import re
from contextlib import closing

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

import slem
from slem_widgets import Explorer
from tests.browser.graph_driver import Graph
from tests.browser.harness import PATIENCE_MS

expect.set_options(timeout=PATIENCE_MS)

CELL = """
import slem
from slem_widgets import Explorer
explorer = Explorer(slem.datasets.linear(300).data, "Z -> X -> Y", "X", "Y", "Z", baseline=True)
explorer
"""
STILL = "window.jupyterapp.shell.currentWidget.model.cells.get(1).outputs.get(1).data"


@pytest.fixture
def offline(browser):
    """Opens a file with no network."""
    with browser.new_context(offline=True, viewport={"width": 1366, "height": 768}) as context:

        def open_file(path):
            page = context.new_page()
            page.errors, page.asked_for = [], []
            page.on("pageerror", lambda error: page.errors.append(error))
            page.on("request", lambda request: page.asked_for.append(request.url))
            page.goto(path.as_uri())
            return page

        yield open_file


def kept_answer(app):
    """Wait until the notebook's second output has the explorer's answer in full."""
    app.run("state = get_ipython().user_ns['explorer'].state")
    app.settle()
    answer = app.run("state.estimate.sentence()")
    app.page.wait_for_function(
        f"answer => {STILL}['text/plain'] === answer && 'image/png' in {STILL}", arg=answer
    )
    return answer


def shows_the_still(page, answer):
    still = page.locator(".slem-still")
    expect(still).to_be_visible()
    expect(still).to_contain_text(answer)
    picture = still.locator("img").first
    assert picture.evaluate("async image => (await image.decode(), image.width)") > 600
    assert "Z → Y" in picture.get_attribute("alt")
    drawn = base64.b64decode(picture.get_attribute("src").partition(",")[2]).decode()
    assert drawn.count('role="img"') == 3  # the DAG and two plots
    assert not re.search(
        "Error displaying|Estimating|No renderer", page.locator("body").inner_text()
    )


def test_a_saved_notebook_shows_the_last_answer_with_no_kernel(notebook, offline, tmp_path):
    app = notebook(CELL, "%load_ext slem_widgets", "%%dag\nA -> B -> A")
    page = app.page
    refusal = page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
    expect(refusal).to_have_text(re.compile(r"^%%dag: [^\n]*form a loop[^\n]*\s*$"))
    app.scroll_to(".slem-explorer")
    page.locator(".slem-editor").wait_for()
    first = kept_answer(app)
    expect(page.locator(".slem-still")).to_be_hidden()

    # An update to the still leaves the focus in the widget.
    slider = page.locator(".slem-control .noUi-handle").first
    slider.focus()
    page.keyboard.press("ArrowRight")
    page.wait_for_function(f"{STILL}['text/html'].includes('Simulated, with')")
    expect(slider).to_be_focused()

    # This reload brings back an earlier run's outputs, and JupyterLab forgets their display ids.
    app.save_notebook()
    app.run_cell(1)
    app.reload()
    page.locator(".slem-editor").wait_for()
    app.scroll_to(".slem-explorer")
    app.run("state = get_ipython().user_ns['explorer'].state")
    Graph(app).draw("Z", "Y")
    answer = kept_answer(app)
    assert answer != first
    expect(page.locator(".slem-still")).to_be_hidden()
    app.save_notebook()

    saved = nbformat.read(app.path, as_version=4)
    assert first not in str(saved)
    exported = tmp_path / "exported.html"
    exported.write_text(HTMLExporter().from_notebook_node(saved)[0], "utf-8")
    shows_the_still(offline(exported), answer)

    # A copy with a changed cell has lost its signature, so it is not trusted.
    copy = app.path.with_name("untrusted.ipynb")
    for path in (app.path.with_name("trusted.ipynb"), copy):
        saved.cells[0].source += " " * (path == copy)
        nbformat.write(saved, path)
        app.command("application:close-all")
        relative = f"{path.parent.name}/{path.name}"
        app.command("docmanager:open", path=relative, kernelPreference={"shouldStart": False})
        page.wait_for_function(
            "path => window.jupyterapp.shell.currentWidget?.context?.path === path", arg=relative
        )
        page.locator(".slem-still").wait_for(state="attached")
        assert page.locator(".slem-still style").count() == (path != copy)
        shows_the_still(page, answer)


def test_the_shared_page_gives_the_engines_numbers_offline(offline, tmp_path):
    study = slem.datasets.nhefs()
    dag = study.dag.subgraph(["Quit smoking", "Weight gain", "Age", "Exercise", "Weight 1971"])
    question = "Quit smoking", "Weight gain", "Age"
    with closing(Explorer(study.data, dag.copy(), *question, baseline=True)) as explorer:
        page, learner = offline(explorer.share(tmp_path / "study.html")), explorer.learner
        expect(page.locator(".slem-headline")).to_contain_text(f"{explorer.estimate.estimate:.2f}")

    def agrees(name, value):
        shown = page.locator(".slem-reading").inner_text().removesuffix(" kg").replace("−", "-")
        mean = learner.infer(study.data, {name: value})["Weight gain"].mean()
        assert float(shown) == pytest.approx(mean, abs=0.0051)
        assert page.locator(".slem-control:not(.slem-off)").get_attribute("aria-label") == name
        assert "do(" in page.locator("#graph").text_content()

    at_rest = page.locator("main").inner_html()
    for name in ("Age", "Weight 1971"):
        control = page.get_by_role("group", name=name)
        track, seen = control.get_by_role("slider").bounding_box(), set()
        middle = track["y"] + track["height"] / 2
        page.mouse.move(track["x"] + track["width"] / 2, middle)
        page.mouse.down()
        for share in (0.0, 0.3, 1.0):
            page.mouse.move(track["x"] + share * track["width"], middle, steps=3)
            agrees(name, float(control.locator("output").inner_text()))
            assert control.get_by_role("slider").bounding_box() == track
            seen.add(page.locator("#plots").inner_html())
        page.mouse.up()
        assert len(seen) == 3
    page.get_by_role("button", name="yes").click()
    agrees("Quit smoking", "yes")
    for part in ("#graph", ".slem-headline", "#plots", ".slem-list"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Reset").click()
    assert page.locator("main").inner_html() == at_rest
    assert (page.errors, page.asked_for) == ([], [page.url])


def test_the_export_tab_gives_the_code_the_report_and_the_page(app):
    app.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    app.mount("ex = Explorer(slem.datasets.linear(200).data, 'X -> Y', 'X', 'Y', baseline=True)")
    app.page.get_by_role("tab", name="Export").click()
    app.page.get_by_role("button", name="Copy as code").click()
    expect(app.page.locator(".slem-export")).to_contain_text("Copied as Python")
    names = {"data": slem.datasets.linear(200).data}
    exec(app.page.evaluate("navigator.clipboard.readText()"), names)
    expect(app.page.locator(".slem-sentence")).to_contain_text(
        names["estimate"].sentence_parts()[1]
    )

    for label, name in [("Report", "report.html"), ("Page with sliders", "explorer.html")]:
        with app.page.expect_download() as download:
            app.page.get_by_role("button", name=label).click()
        assert download.value.suggested_filename == name
        assert ('id="lookup"' in download.value.path().read_text("utf-8")) == (label != "Report")


def test_a_dag_cell_says_what_it_leaves_unused(lab):
    lab.mount("""
        get_ipython().run_line_magic("load_ext", "slem_widgets")
        ex = get_ipython().run_cell_magic("dag", "", "dag { A [exposure]; B [exposure]; A -> B }")
    """)
    expect(lab.page.get_by_text("[exposure] on B is not used")).to_be_in_viewport(ratio=1)


def test_a_drawing_without_data_is_copied_in_any_format_through_edits(app):
    app.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    app.mount("from slem_widgets.sketch import Sketch; ex = Sketch('A -> B -> C')")
    app.page.get_by_label("Format").select_option("lavaan")
    app.scroll_to(".slem-editor")
    Graph(app).draw("A", "C")
    expect(app.page.get_by_label("Exported text")).to_have_value(re.compile(r"C ~ A \+ B"))
    app.page.get_by_role("button", name="Copy", exact=True).click()
    expect(app.page.locator(".slem-export")).to_contain_text("Copied as lavaan")
    assert "C ~ A + B" in app.page.evaluate("navigator.clipboard.readText()")
