"""A progress bar shows only where someone is watching."""

import io
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from slem.progress import tracked

ROOT = Path(__file__).parents[1]
WORK = "from slem.progress import tracked; print(sum(tracked(range(4), 4, 'Adding', at_once=True)))"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_piped_output_holds_only_what_was_printed():
    done = subprocess.run([sys.executable, "-c", WORK], capture_output=True, text=True, cwd=ROOT)
    assert (done.stdout, done.stderr) == ("6\n", "")


def test_a_terminal_shows_the_bar():
    with redirect_stdout(Terminal()) as screen:
        assert list(tracked(range(4), 4, "Adding", at_once=True)) == [0, 1, 2, 3]
    assert "Adding: 100%" in screen.getvalue()


def test_a_notebook_shows_the_bar():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(WORK)])
    NotebookClient(notebook, resources={"metadata": {"path": ROOT}}).execute()
    assert "Adding: 100%" in "".join(output.text for output in notebook.cells[0].outputs)
