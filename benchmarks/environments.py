"""Other packages, each installed apart and asked through a process of its own."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

# What does not depend on our code is kept for the user, so that every checkout finds it.
SHARED_CACHE = user_cache_path("slem-benchmarks")
REQUIREMENTS = {
    "slem_learn": ["slem-learn==0.0.14"],
    "dowhy_gcm": ["dowhy==0.14"],
    "doubleml": ["doubleml==0.11.4", "lightgbm==4.7.0"],
    "econml": ["econml==0.17.1", "lightgbm==4.7.0"],
    "stochtree": ["stochtree==0.4.5"],
}


def ask(peer: str, job: dict[str, Any]) -> Any:
    """What the function named `peer` in peer_worker.py returns for the job."""
    worker = _worker(peer)
    print(json.dumps(job), file=worker.stdin, flush=True)
    if not (answer := worker.stdout.readline()):
        raise RuntimeError(f"{peer} failed. See {SHARED_CACHE / peer / 'log'}.")
    return json.loads(answer)


def installed(name: str, requirements: list[str]) -> Path:
    """The folder of a Python environment that holds these, made on first use."""
    SHARED_CACHE.mkdir(parents=True, exist_ok=True)
    folder = SHARED_CACHE / name
    with FileLock(SHARED_CACHE / f"{name}.lock"):
        if not (folder / "ready").exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            pip = [folder / "bin" / "python", "-m", "pip"]
            subprocess.run([*pip, "install", "-q", *requirements], check=True)
            (folder / "ready").touch()
    return folder


@cache
def _worker(peer: str) -> subprocess.Popen:
    """It ends when this process does. It is isolated, since slem-learn also imports as `slem`."""
    folder = installed(peer, REQUIREMENTS[peer])
    command = [folder / "bin" / "python", "-I", Path(__file__).with_name("peer_worker.py"), peer]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (folder / "log").open("w") as log:
        return subprocess.Popen(command, cwd=folder, stderr=log, text=True, **pipes)
