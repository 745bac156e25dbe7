"""The explorer under npm's html-manager, which stands in for VS Code and for Colab."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.graph_driver import Graph
from tests.browser.harness import HOST_CELL, PATIENCE_MS, App, lacking

PACKAGES = {"html-manager": "@jupyter-widgets/html-manager@1.0.15", "requirejs": "requirejs@2.3.8"}
AS_COLAB = "import sys, types\nsys.modules['google.colab'] = types.ModuleType('colab')\n"
EXPLORER = """
study = slem.datasets.linear(300)
ex = Explorer(study.data, study.dag, "X", "Y", "Z", baseline=True)
"""
LIGHT_INK_ON_DARK = """
dark => {
  const pen = document.createElement("canvas").getContext("2d");
  const isLight = (colour) => {
    pen.reset();
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    return pen.getImageData(0, 0, 1, 1).data[1] > 127;
  };
  const style = (selector) => getComputedStyle(document.querySelector(selector));
  const cy = document.querySelector(".slem-editor .custom-widget")._cyreg.cy;
  const inks = [style(".slem-sentence").color, style(".slem-plot .tick text").fill];
  inks.push(cy.nodes()[0].style("color"));
  const grounds = [style(".slem-explorer").backgroundColor];
  grounds.push(cy.nodes()[0].style("background-color"));
  return inks.every((ink) => isLight(ink) === dark) && !(dark && grounds.some(isLight));
}
"""


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """The page, the two npm packages, and the bundles that the widgets' own wheels bring."""
    npm = shutil.which("npm") or lacking("No npm found. Install Node.js.")
    folder = tmp_path_factory.mktemp("html-manager")
    fetch = [npm, "pack", "--prefer-offline", "--silent", *PACKAGES.values()]
    archives = subprocess.check_output(fetch, cwd=folder, text=True).split()
    for name, archive in zip(PACKAGES, archives, strict=True):
        with tarfile.open(folder / archive) as package:
            package.extractall(folder / name, filter=getattr(tarfile, "data_filter", None))
    shutil.copy(Path(__file__).with_name("html_manager.html"), folder)
    (folder / "nbextensions").symlink_to(Path(sys.prefix, "share/jupyter/nbextensions"))
    return folder


class HtmlManager(App):
    """A page with no Jupyter front end, on a kernel of the shared server."""

    def __init__(self, browser, lab_url, site, as_colab):
        self._site, self._as_colab, self._server = site, as_colab, urlsplit(lab_url)
        super().__init__(browser, lab_url)

    def open(self, url):
        host, token = self._server.netloc, self._server.query
        kernel = self.page.request.post(f"http://{host}/api/kernels?{token}").json()["id"]
        self._kernel = f"{host}/api/kernels/{kernel}"
        self.page.route(
            "**/site/**",
            lambda route: route.fulfill(path=self._site / route.request.url.split("/site/")[1]),
        )
        self.page.context.grant_permissions(["local-network-access"])
        self.page.goto(f"http://{host}/site/html_manager.html")
        code = AS_COLAB * self._as_colab + HOST_CELL
        address = f"ws://{self._kernel}/channels?{token}"
        self.page.evaluate("given => runCell(...given)", [address, code, self._as_colab])

    def close(self):
        self.page.request.delete(f"http://{self._kernel}?{self._server.query}")
        self.page.close()


@pytest.fixture
def host(request, browser, lab_url, site):
    app = HtmlManager(browser, lab_url, site, as_colab=request.param == "Colab")
    yield app
    app.close()
    assert app.errors == []


def edit_and_drag(app):
    app.mount(EXPLORER)
    page, graph = app.page, Graph(app)
    before = page.locator(".slem-headline").inner_text()
    graph.click_arrow("Z", "Y")
    graph.keys("Delete")
    assert (
        graph.arrows()
        == [tuple(arrow) for arrow in app.run("ex.edges")]
        == [("X", "Y"), ("Z", "X")]
    )
    assert page.locator(".slem-headline").inner_text() != before
    graph.draw("Z", "Y")

    marks = "all => all.map(mark => mark.outerHTML)"
    plots = page.locator(".slem-plot svg :is(path.line, .object_grp)")
    before = plots.evaluate_all(marks)
    handle = page.get_by_role("slider", name="Z", exact=True).bounding_box()
    graph.drag((handle["x"] + 5, handle["y"] + 5), (handle["x"] + 40, handle["y"] + 5))
    assert app.run("ex.interventions")["Z"] > 0
    assert before and plots.evaluate_all(marks) != before
    assert page.locator(".jupyter-widgets-error-widget").count() == 0
    return graph


@pytest.mark.parametrize("host", ["VS Code"], indirect=True)
def test_it_works_follows_the_dark_theme_and_notices_a_silent_kernel(host):
    page, graph = host.page, edit_and_drag(host)
    page.wait_for_function(LIGHT_INK_ON_DARK, arg=False)
    page.evaluate("useDarkTheme()")
    page.wait_for_function(LIGHT_INK_ON_DARK, arg=True)

    page.evaluate("window.cutOff = true")
    graph.click("X")
    notice = page.locator(".slem-link")
    expect(notice).to_contain_text("Run this cell again", timeout=PATIENCE_MS)
    assert "Ready" not in page.locator(".slem-explorer").inner_text()
    page.evaluate("window.cutOff = false")
    expect(notice).to_be_hidden(timeout=PATIENCE_MS)


@pytest.mark.parametrize("host", ["Colab"], indirect=True)
def test_under_colab_it_needs_no_thread_and_no_newer_model(host):
    # pyzmq starts a thread of its own for the first large message, which is not the explorer's.
    host.run("from zmq.utils.garbage import gc; gc.start()")
    host.run("import threading; threading.Thread.start = None")
    edit_and_drag(host)
    host.run("list(ex.tabs.views.values())")
    kinds = "{widget._model_name for widget in ipywidgets.widgets.widget._instances.values()}"
    styles = {kind for kind in host.run(kinds) if kind.endswith("StyleModel")}
    assert styles <= {
        f"{name}StyleModel"
        for name in ("Button", "Description", "Progress", "Slider", "ToggleButtons")
    }
    assert host.run("ex.state.error") == ""
