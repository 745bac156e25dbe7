"""One Chromium, one Voilà server and one JupyterLab server for all the browser tests."""

from itertools import count

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.harness import HOST_CELL, App, find_chromium, lacking, serve, write_notebook

NOTEBOOK_NUMBERS = count(1)


@pytest.fixture(scope="session")
def browser():
    path = find_chromium()
    if path is None:
        lacking("No Chromium found. Put one on PATH, or set SLEM_CHROMIUM to its path.")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def voila_url(browser, tmp_path_factory):
    with serve("voila", tmp_path_factory.mktemp("voila")) as url:
        yield url


@pytest.fixture(scope="session")
def lab_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="session")
def lab_url(browser, lab_folder):
    with serve("lab", lab_folder) as url:
        yield url


@pytest.fixture(scope="session")
def _voila_page(browser, voila_url):
    return App(browser, voila_url)


@pytest.fixture(scope="session")
def _lab_page(browser, lab_url):
    return App(browser, lab_url)


def _lend(shared):
    shared.errors.clear()
    yield shared
    errors = list(shared.errors)
    shared.page.mouse.up()
    shared.run("unmount()")
    assert errors == []


@pytest.fixture
def app(_voila_page):
    """The shared Voilà page. A test fails if the page raises an error during it."""
    yield from _lend(_voila_page)


@pytest.fixture
def lab(_lab_page):
    """As `app`, in JupyterLab with the file browser open."""
    yield from _lend(_lab_page)
    _lab_page.set_theme("Light")


@pytest.fixture
def notebook(browser, lab_url, lab_folder):
    """`notebook(*cells)` runs a new notebook, with a page and kernel of its own, in JupyterLab.

    The bridge's cell comes first. The file is at the `path` of the `App` returned.
    """
    opened = []

    def run(*cells):
        name = f"notebook-{next(NOTEBOOK_NUMBERS)}"
        path = lab_folder / name / f"{name}.ipynb"
        path.parent.mkdir()
        write_notebook(path, HOST_CELL, *cells)
        route = f"workspaces/{name}/tree/{name}/{path.name}"
        opened.append(App(browser, lab_url.replace("tree/page.ipynb", route)))
        opened[-1].path = path
        return opened[-1]

    yield run
    for page in opened:
        page.close()
