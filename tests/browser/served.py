"""A running `slem-widgets classroom`, and what its visitors do."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import psutil
from playwright.sync_api import expect

from tests.browser.graph_driver import Graph
from tests.browser.harness import PATIENCE_MS, _stop, _wait_for_port

expect.set_options(timeout=PATIENCE_MS)


class Served:
    """All that the server or a kernel writes for its user goes to `home`."""

    def __init__(self, browser, folder):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.browser, self.url = browser, f"http://127.0.0.1:{self.port}/"
        self.log, self.home = folder / "log", folder / "home"
        self.computers, self.pages, self.errors = [], [], []

    def start(self, *options):
        command = [sys.executable, "-m", "slem_widgets", "classroom", "--no-browser"]
        folders = dict.fromkeys(["XDG_STATE_HOME", "IPYTHONDIR"], str(self.home))
        with self.log.open("a") as log:
            self.process = psutil.Popen(
                [*command, f"--port={self.port}", *options],
                env=os.environ | folders,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        _wait_for_port(self.process, self.port, self.log)

    def stop(self):
        _stop(self.process)

    def new_page(self, beside=None):
        """A visitor with cookies and storage of their own, or another tab `beside` a page."""
        if beside is None:
            self.computers.append(self.browser.new_context(viewport={"width": 1280, "height": 720}))
        page = (beside.context if beside else self.computers[-1]).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.pages.append(page)
        return page

    def visit(self, page=None):
        page = page or self.new_page()
        page.goto(self.url, wait_until="commit")
        return page

    def kernels(self):
        running = set()
        for child in self.process.children():
            with suppress(psutil.Error):
                if "ipykernel_launcher" in child.cmdline():
                    running.add(child.pid)
        return running

    def wait_until(self, holds):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not holds(self.kernels()):
            assert time.monotonic() < deadline, f"Kernels still running: {self.kernels()}"
            time.sleep(0.05)


@contextmanager
def serving(browser, folder, *options):
    served = Served(browser, folder)
    try:
        served.start(*options)
        yield served
        # anywidget raises this on a slow machine. The widgets recover, as test_reload.py shows.
        assert [error for error in served.errors if "Failed to initialize" not in error] == []
    finally:
        for computer in served.computers:
            computer.close()
        served.stop()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def downloaded(page, button, folder):
    with page.expect_download() as download:
        press(page, button)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def restore(page, path):
    with page.expect_file_chooser() as chooser:
        press(page, "Restore")
    chooser.value.set_files(path)


def sign(page, student):
    page.get_by_label("Name or number").first.fill(student)
    page.keyboard.press("Enter")


def graph_of(page):
    return Graph(SimpleNamespace(page=page, settle=lambda: None))


def draw(page, source, target):
    graph = graph_of(page)
    graph.surface.scroll_into_view_if_needed()
    count = len(graph.arrows())
    graph.draw(source, target)
    expect(graph.box.locator(".slem-label")).to_have_count(count + 1)
