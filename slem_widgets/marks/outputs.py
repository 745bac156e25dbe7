"""Writing the results, without replacing a file that the lecturer has since changed."""

import hashlib
import re
from itertools import chain, count
from pathlib import Path

from slem_widgets.saving.files import write_atomically

SPREADSHEET, PAGE = "marks.xlsx", "lecture.html"
_WRITTEN = ".slem-marks"  # the checksums of what was written in this folder


def is_output(path: Path) -> bool:
    return bool(re.fullmatch(r"marks(-\d+)?\.xlsx|lecture(-\d+)?\.html", path.name))


def write_output(wanted: Path, content: bytes) -> Path:
    """As `wanted`, or else under the first numbered name that is free or holds only our work."""
    ledger = wanted.with_name(_WRITTEN)
    written = ledger.read_bytes().split() if ledger.is_file() else []

    def may_replace(path: Path) -> bool:
        # Excel and LibreOffice leave these beside a file that is open, perhaps with unsaved edits.
        is_open = any(
            path.with_name(n).exists() for n in (f"~${path.name}", f".~lock.{path.name}#")
        )
        return path.is_file() and not is_open and _checksum(path.read_bytes()) in written

    names = chain([wanted], (wanted.with_stem(f"{wanted.stem}-{number}") for number in count(2)))
    path = next(name for name in names if not name.exists() or may_replace(name))
    write_atomically(path, content, overwrite=True)
    write_atomically(ledger, b"\n".join([*written, _checksum(content)]), overwrite=True)
    return path


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
