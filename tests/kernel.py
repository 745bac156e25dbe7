"""Running a notebook in a clean kernel, as a reader would."""

import os
import re
import sys
from pathlib import Path
from textwrap import dedent

from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^( *)```py[^\n]*\n(.*?)^\1```", re.M | re.S)


def examples(page):
    return [dedent(code) for _, code in EXAMPLE.findall(page.read_text("utf-8"))]


def run_cleanly(notebook, folder, store_widget_state=False):
    """Run every cell in `folder`. An error, or anything that a cell sends to stderr, fails."""
    # With no kernel folders to search, the kernel is this very Python.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    environment = {
        **os.environ,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": str(ROOT),
        "IPYTHONDIR": str(folder.with_name(f"{folder.name}-ipython")),
    }
    # Under pytest, ipykernel would not pass on what C code and child processes write to stderr.
    environment.pop("PYTEST_CURRENT_TEST", None)
    client = NotebookClient(
        notebook,
        km=manager,
        timeout=600,
        store_widget_state=store_widget_state,
        shutdown_kernel="immediate",
    )
    client.execute(cwd=str(folder), env=environment, cleanup_kc=True)
    complaints = [
        f"{cell.source}\n>>> {output.text}"
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        if output.get("name") == "stderr"
    ]
    assert not complaints, "\n\n".join(complaints)
