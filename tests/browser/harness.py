"""A notebook server, and a page whose kernel the tests can drive."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

import nbformat
import psutil
import pytest

ROOT = Path(__file__).parents[2]
HOST_CELL = "from tests.browser.bridge import host\nhost"
PATIENCE_MS = 90_000
NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


def find_chromium():
    named = os.environ.get("SLEM_CHROMIUM")
    return next(filter(None, map(shutil.which, [named] if named else NAMES)), None)


def lacking(reason):
    """A program that a test needs is not there."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def write_notebook(path, *cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(metadata={"kernelspec": kernel})
    notebook.cells = [nbformat.v4.new_code_cell(dedent(cell)) for cell in cells]
    nbformat.write(notebook, path)


@contextmanager
def serve(frontend, folder, *cells):
    """Serve a notebook on loopback with "voila", "lab" or "notebook", and yield its address."""
    folder = Path(folder)
    write_notebook(folder / "page.ipynb", *(cells or [HOST_CELL]))
    settings = folder / "CONFIG/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    # JupyterLab's offer of news would cover part of the page.
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex(16)
    jupyter = ["--ip=127.0.0.1", "--allow-root", f"--IdentityProvider.token={token}"]
    offline = ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    offline.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
    command, route = {
        "voila": (["voila", "page.ipynb", "--Voila.ip=127.0.0.1", f"--token={token}"], ""),
        "lab": (
            ["jupyterlab", *jupyter, *offline, "--LabApp.expose_app_in_browser=True"],
            "lab/tree/page.ipynb",
        ),
        "notebook": (
            ["notebook", *jupyter, *offline, "--JupyterNotebookApp.expose_app_in_browser=True"],
            "notebooks/page.ipynb",
        ),
    }[frontend]
    environment = {
        **os.environ,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": str(ROOT),
        "OMP_NUM_THREADS": "1",
        "IPYTHONDIR": str(folder / "ipython"),
        "XDG_STATE_HOME": str(folder / "STATE"),
        **{f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA", "RUNTIME")},
    }
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", *command, "--no-browser", f"--port={port}"],
            cwd=folder,
            env=environment,
            stdout=log,
            stderr=log,
        )
    try:
        _wait_for_port(server, port, folder / "server.log")
        yield f"http://127.0.0.1:{port}/{route}?token={token}"
    finally:
        _stop(server)


def _wait_for_port(server, port, log):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{log.read_text()}")


def _stop(server):
    if server.poll() is not None:
        return
    processes = [psutil.Process(server.pid)]
    processes += processes[0].children(recursive=True)
    server.terminate()
    for straggler in psutil.wait_procs(processes, timeout=3)[1]:
        straggler.kill()
    server.wait()


class App:
    """A page that shows `bridge.host`. The kernel has slem, np, pd and slem_widgets' names."""

    def __init__(self, browser, url, width=1366, height=768):
        self.page = browser.new_page(viewport={"width": width, "height": height})
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("dialog", lambda dialog: dialog.accept())  # "Leave this page?"
        self.errors = []
        self.page.on("pageerror", self._note_error)
        self.open(url)
        self.page.wait_for_function("window.slemKernel !== undefined")

    def open(self, url):
        self.page.goto(url)
        self.in_notebook = ".ipynb" in url
        if self.in_notebook:
            self.run_all_cells()

    def _note_error(self, error):
        # anywidget raises this on a slow machine. The widgets recover, as test_reload.py shows.
        if "[anywidget] Failed to initialize model" not in str(error):
            self.errors.append(error.stack or str(error))

    def run_all_cells(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )
        self.command("notebook:run-all-cells")

    def command(self, name, **arguments):
        """Run a JupyterLab or Notebook command."""
        self.page.evaluate(
            "([name, given]) => { window.jupyterapp.commands.execute(name, given); }",
            [name, arguments],
        )

    def run_cell(self, index, source=None):
        """Run a cell of the notebook, after replacing its source if one is given."""
        self.page.evaluate(
            """async ([index, source]) => {
              const notebook = window.jupyterapp.shell.currentWidget.content;
              notebook.deselectAll();
              notebook.activeCellIndex = index;
              if (source) notebook.activeCell.model.sharedModel.setSource(source);
              await window.jupyterapp.commands.execute("notebook:run-cell");
            }""",
            [index, source and dedent(source)],
        )

    def save_notebook(self):
        self.page.evaluate("window.jupyterapp.shell.currentWidget.context.save()")

    def reload(self):
        self.page.reload()
        self.page.wait_for_function("window.slemKernel !== undefined")

    def run(self, code):
        """Run Python in the kernel. The value of a last expression comes back through JSON."""
        reply = self.page.evaluate(
            "([code, patience]) => window.slemKernel(code, patience)", [dedent(code), PATIENCE_MS]
        )
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def mount(self, code, wait=True):
        """Close what is shown, run `code`, and show its `widget`, or else its `ex`."""
        self.run("unmount()")
        self.run(code)
        self.page.locator(f".{self.run('mount()')}").wait_for()
        if wait:
            self.settle()
        self.scroll_to(".test-host")

    def scroll_to(self, selector):
        """Bring the top of an element to the top of the page, or of the notebook's pane."""
        self.page.locator(selector).first.evaluate("part => part.scrollIntoView()")

    def set_theme(self, theme):
        """Switch JupyterLab to "Light" or "Dark"."""
        name = f"JupyterLab {theme}"
        if self.page.locator("body").get_attribute("data-jp-theme-name") != name:
            self.command("apputils:change-theme", theme=name)
            self.page.locator(f"body[data-jp-theme-name='{name}']").wait_for(state="attached")
            self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def settle(self):
        """Wait until the kernel has had every gesture, finished its work, and been painted."""
        # A widget holds back a new value until the kernel has dealt with its previous one.
        for _ in range(2):
            self.run("settle()")
            self.page.evaluate(
                "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
            )

    def screenshot(self, path):
        self.page.locator(".test-host").screenshot(path=path)

    def close(self):
        if self.in_notebook:
            self.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        self.page.close()
