"""Serving the classroom, or a lecturer's own notebook, with Voilà."""

import argparse
import importlib.util
import tempfile
from pathlib import Path

BUILT_IN = Path("classroom.ipynb")
KERNEL_OPTIONS = ("challenge", "presentation", "own_versions")
# Importing is most of what a page costs, and the collector would search it all many times over.
_BUILT_IN_CELL = """
import gc

gc.disable()
from slem_widgets import Classroom

gc.freeze()
gc.enable()
Classroom()
"""


def serve_classroom(options: argparse.Namespace) -> None:
    """Run Voilà, which starts a kernel for each visitor, until interrupted."""
    if importlib.util.find_spec("voila") is None:
        raise OSError("the classroom needs Voilà. Install it with: pip install voila")
    from slem_widgets.classroom.pages import ClassroomServer

    if options.notebook:
        _require_notebook(options.notebook)
    # Voilà also serves the pictures beside a notebook, so ours gets a folder to itself.
    with tempfile.TemporaryDirectory(prefix="slem-classroom-") as folder:
        notebook = options.notebook
        if notebook is None:
            notebook = folder / BUILT_IN
            _write_notebook(notebook)
        print(f"Limit on open pages: {options.max_kernels} (see --max-kernels)", flush=True)
        ClassroomServer.launch_instance([str(notebook), *voila_arguments(options)])


def voila_arguments(options: argparse.Namespace) -> list[str]:
    chosen = [name for name in KERNEL_OPTIONS if getattr(options, name)]
    course = options.course.strip() or (options.notebook or BUILT_IN).stem
    arguments = [
        f"--Voila.ip={options.host}",
        f"--port={options.port}",
        f"--theme={options.theme}",
        "--VoilaConfiguration.strip_sources=True",
        f"--Kernels.limit={options.max_kernels}",
        f"--Kernels.options={' '.join(chosen)}",
        f"--Kernels.course={course}",
    ]
    if options.host not in ("127.0.0.1", "localhost", "::1"):
        arguments.append("--token")
    if options.no_browser:
        arguments.append("--no-browser")
    return arguments


def _require_notebook(path: Path) -> None:
    import nbformat  # it comes with Voilà

    if not (path.is_file() and path.suffix == ".ipynb"):
        raise OSError(f"{path} is not a notebook. Name an .ipynb file, or none.")
    try:
        nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise OSError(f"{path} is damaged. Open it in Jupyter and save it again.") from error


def _write_notebook(path: Path) -> None:
    import nbformat

    cell = nbformat.v4.new_code_cell(_BUILT_IN_CELL)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "title": "Causal inference classroom"}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=metadata), path)
