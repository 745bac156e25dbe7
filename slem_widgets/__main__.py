"""The `slem-widgets` command: serve the classroom, copy the lessons, or mark hand-ins."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from slem.errors import SlemError
from slem_widgets.classroom.server import serve_classroom
from slem_widgets.marks.answers import in_lesson_order
from slem_widgets.marks.command import mark_folder
from slem_widgets.marks.course import LESSONS


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        if options.command == "lessons":
            copy_lessons(options.folder)
        elif options.command == "marks":
            mark_folder(options.folder, options.notebook, options.output)
        else:
            serve_classroom(options)
    except (OSError, SlemError) as error:
        print(f"slem-widgets: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="slem-widgets", description="Teach causal inference.")
    commands = parser.add_subparsers(dest="command", required=True)
    lessons = commands.add_parser("lessons", help="copy the lessons, overwriting nothing")
    lessons.add_argument("folder", type=_path, help="where to put them; made if need be")
    marks = commands.add_parser("marks", help="mark hand-ins: a spreadsheet, and a page to project")
    marks.add_argument("folder", type=_path, help="the hand-ins, which may be in subfolders")
    marks.add_argument(
        "--notebook",
        type=_path,
        nargs="+",
        action="extend",
        default=[],
        help="your own copies of notebooks with your scenarios or lessons; they are run",
    )
    marks.add_argument(
        "--output", type=_path, metavar="FOLDER", help="where to write (default: with the hand-ins)"
    )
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
    room.add_argument(
        "--own-versions", action="store_true", help="a student's name gives them their own samples"
    )
    room.add_argument(
        "--course",
        default="",
        metavar="NAME",
        help="browsers keep each course's work apart (default: the notebook's name)",
    )
    room.add_argument(
        "--max-kernels",
        type=_count,
        default=40,
        metavar="N",
        help="how many pages may be open at once, at about 400 MB each (default: %(default)s)",
    )
    room.add_argument("--no-browser", action="store_true", help="do not open a browser")
    return parser


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**16:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port; use a number from 1 to 65535")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} will not do; use a whole number, 1 or more")
    return int(text)


def copy_lessons(folder: Path) -> None:
    """Copy each lesson whose name is still free in `folder`."""
    names = in_lesson_order(path.name for path in LESSONS.iterdir() if path.is_file())
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        target, content = folder / name, (LESSONS / name).read_bytes()
        try:
            with target.open("xb") as file:
                file.write(content)
        except FileExistsError:
            print(f"kept    {target} (already there)")
        else:
            print(f"copied  {target}")


if __name__ == "__main__":
    sys.exit(main())
