"""Serving the classroom, or a lecturer's own notebook, with Voilà."""

import argparse
import importlib.util
import tempfile
from pathlib import Path


def serve_classroom(options: argparse.Namespace) -> None:
    """Run Voilà, which starts a kernel for each visitor, until interrupted."""
    if importlib.util.find_spec("voila") is None:
        raise OSError("the classroom needs Voilà. Install it with: pip install voila")
    from voila.app import Voila

    if options.notebook and not (
        options.notebook.is_file() and options.notebook.suffix == ".ipynb"
    ):
        raise OSError(f"{options.notebook} is not a notebook. Name an .ipynb file, or none.")
    # Voilà also serves the pictures beside a notebook, so ours gets a folder to itself.
    with tempfile.TemporaryDirectory(prefix="slem-classroom-") as folder:
        notebook = options.notebook
        if notebook is None:
            notebook = Path(folder, "classroom.ipynb")
            _write_notebook(notebook, options)
        Voila.launch_instance([str(notebook), *voila_arguments(options)])


def voila_arguments(options: argparse.Namespace) -> list[str]:
    arguments = [
        f"--Voila.ip={options.host}",
        f"--port={options.port}",
        f"--theme={options.theme}",
        "--VoilaConfiguration.strip_sources=True",
        # A closed laptop never says goodbye, and its kernel would keep its memory.
        "--MappingKernelManager.cull_idle_timeout=1800",
        "--MappingKernelManager.cull_interval=120",
    ]
    if options.host not in ("127.0.0.1", "localhost", "::1"):
        arguments.append("--token")
    if options.no_browser:
        arguments.append("--no-browser")
    return arguments


def _write_notebook(path: Path, options: argparse.Namespace) -> None:
    import nbformat  # it comes with Voilà

    settings = f"challenge={options.challenge or None}, presentation={options.presentation}"
    cell = nbformat.v4.new_code_cell(f"from slem_widgets import Classroom\n\nClassroom({settings})")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "title": "Causal inference classroom"}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=metadata), path)
