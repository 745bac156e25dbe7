"""Handing freed memory back to the system."""

import ctypes
import sys

_LEAST_ROWS = 200_000


def release_memory(rows: int) -> None:
    """Linux keeps what each thread has freed for that thread, a gigabyte at a million rows."""
    if sys.platform == "linux" and rows >= _LEAST_ROWS:
        getattr(ctypes.CDLL(None), "malloc_trim", lambda _: None)(0)
