"""The `slem-widgets` command: serve the classroom, or copy the lessons."""

import argparse
import importlib.util
import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

PACKAGE = Path(__file__).parent


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        if options.command == "lessons":
            copy_lessons(options.folder)
        else:
            serve_classroom(options)
    except OSError as error:
        print(f"slem-widgets: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="slem-widgets", description="Teach causal inference.")
    commands = parser.add_subparsers(dest="command", required=True)
    lessons = commands.add_parser("lessons", help="copy the lessons, overwriting nothing")
    lessons.add_argument("folder", type=Path, help="where to put them; made if need be")
    room = commands.add_parser("classroom", help="serve the scenarios as a page, code hidden")
    room.add_argument(
        "notebook", type=Path, nargs="?", help="serve your own notebook in place of the scenarios"
    )
    room.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on (default: this computer only); any other needs the "
        "token in the printed link",
    )
    room.add_argument("--port", type=_port, default=8866, help="default: %(default)s")
    room.add_argument("--theme", choices=["light", "dark"], default="light")
    room.add_argument("--challenge", action="store_true", help="offer challenges only")
    room.add_argument("--presentation", action="store_true", help="large type, for a projector")
    room.add_argument("--no-browser", action="store_true", help="do not open a browser")
    return parser


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**16:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port; use a number from 1 to 65535")
    return int(text)


def copy_lessons(folder: Path) -> None:
    """Copy each lesson whose name is still free in `folder`."""
    # A wheel holds the lessons inside the package; a checkout has them beside it.
    source = PACKAGE / "lessons" if (PACKAGE / "lessons").is_dir() else PACKAGE.parent / "lessons"
    lessons = sorted(path for path in source.iterdir() if path.is_file())
    folder = folder.expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in lessons:
        target = folder / lesson.name
        content = lesson.read_bytes()
        try:
            with target.open("xb") as file:
                file.write(content)
        except FileExistsError:
            print(f"kept    {target} (already there)")
        else:
            print(f"copied  {target}")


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
            notebook.write_text(json.dumps(_notebook(options)), encoding="utf-8")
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


def _notebook(options: argparse.Namespace) -> dict:
    settings = f"challenge={options.challenge or None}, presentation={options.presentation}"
    code = f"from slem_widgets import Classroom\n\nClassroom({settings})"
    cell: dict = {"cell_type": "code", "execution_count": None, "outputs": [], "source": code}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {
        "cells": [{**cell, "id": "classroom", "metadata": {}}],
        "metadata": {"kernelspec": kernel, "title": "Causal inference classroom"},
        "nbformat": 4,
        "nbformat_minor": 5,
    }


if __name__ == "__main__":
    sys.exit(main())
