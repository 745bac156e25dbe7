"""What differs between the programs that show widgets."""

import os
import sys

SERVED_OPTIONS, SERVED_COURSE = "SLEM_CLASSROOM_OPTIONS", "SLEM_CLASSROOM_COURSE"


def in_voila() -> bool:
    return os.environ.get("SERVER_SOFTWARE", "").startswith("voila")


def served_course() -> str:
    """The course that `slem-widgets classroom` serves with this kernel, or else nothing."""
    return os.environ.get(SERVED_COURSE, "")


def served_with(option: str) -> bool:
    """Whether the command was given "challenge", "presentation" or "own_versions"."""
    return option in os.environ.get(SERVED_OPTIONS, "").split()


def in_colab() -> bool:
    return "google.colab" in sys.modules


def has_threads() -> bool:
    """Pyodide cannot start a thread, and Colab drops the updates that one sends."""
    return not (sys.platform == "emscripten" or in_colab() or os.environ.get("SLEM_THREADS") == "0")
