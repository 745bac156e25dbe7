"""One Chromium, one Voilà server and one kernel for all the browser tests."""

import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.harness import App, find_chromium, serve


@pytest.fixture(scope="session")
def browser():
    path = find_chromium()
    if path is None:
        reason = "No Chromium found. Put one on PATH, or set SLEM_CHROMIUM to its path."
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def voila_url(browser, tmp_path_factory):
    with serve("voila", tmp_path_factory.mktemp("voila")) as url:
        yield url


@pytest.fixture(scope="session")
def _shared_app(browser, voila_url):
    return App(browser, voila_url)


@pytest.fixture
def app(_shared_app):
    """The shared page. A test fails if the page raises an error during it."""
    _shared_app.errors.clear()
    yield _shared_app
    errors = list(_shared_app.errors)
    _shared_app.page.mouse.up()
    _shared_app.run("unmount()")
    assert errors == []
