"""Writing files so that none is ever half-written, or replaced by surprise."""

import os
import secrets
import shutil
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock
from platformdirs import user_state_path

from slem.errors import SlemError

PathLike = str | os.PathLike[str]


class ChangedMeanwhileError(SlemError):
    """The file on disk is not the one we last saw."""


def as_path(path: PathLike) -> Path:
    """Resolve once, so that a later change of directory cannot move the file."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in os.fspath(path):
        raise SlemError(f"{path!r} is not a file name. Give one such as 'study.json'.")
    resolved = Path(path).expanduser().resolve()
    if resolved.exists() and not resolved.is_file():
        raise SlemError(f"{resolved} is a folder or a device, not a file. Give a file's name.")
    if not resolved.parent.is_dir():
        raise SlemError(f"There is no folder {resolved.parent}. Create it, or give another path.")
    return resolved


def own_folder() -> Path:
    """Where drafts and the lock are kept, away from the user's folders and from other users."""
    folder = user_state_path("slem-widgets", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def free_name(path: Path) -> Path:
    """`path` if nothing is there, or else study-2.json, study-3.json, ..."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(name for name in numbered if not name.exists()) if path.exists() else path


def name_taken(path: Path, how: str) -> SlemError:
    other = free_name(path).name
    return SlemError(
        f"{path} {how}. Choose another name, such as {other!r}, or pass overwrite=True."
    )


def write_atomically(
    path: Path, content: bytes, *, replacing: bytes | None = None, overwrite: bool = False
) -> None:
    """Write the whole file or nothing. An existing file must hold exactly `replacing`."""
    temporary = path.with_name(f".slem-{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with _only_writer():
            if path.exists():
                if not overwrite and not _holds(path, replacing):
                    raise ChangedMeanwhileError(f"{path.name} was changed by something else.")
                if not os.access(path, os.W_OK):
                    raise PermissionError(0, "it is read-only")
                shutil.copymode(path, temporary)
            os.replace(temporary, path)
    except OSError as error:
        raise SlemError(
            f"{path} cannot be written: {error.strerror or error}. Give another path."
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def _holds(path: Path, content: bytes | None) -> bool:
    same_size = content is not None and path.stat().st_size == len(content)
    return same_size and path.read_bytes() == content


def _only_writer() -> AbstractContextManager[object]:
    """Keep the user's other kernels from writing between our check and our rename."""
    # Having no lock, as under a read-only home folder, is no reason to lose an edit.
    with suppress(OSError, NotImplementedError):
        return FileLock(own_folder() / "writing.lock").acquire(timeout=5)
    return nullcontext()
