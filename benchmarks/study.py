"""Running a simulation study: in parallel or on a Dask cluster, and resuming where it stopped."""

import argparse
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

import slem

CACHE = Path(__file__).parent / ".cache"
Records = list[dict[str, Any]]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; -1 is one per core")
    parser.add_argument("--scheduler", help="the address of a Dask scheduler to run on")
    parser.add_argument("--fresh", action="store_true", help="forget earlier results")
    return parser


def run(
    name: str,
    trial: Callable[..., Records],
    tasks: Sequence[tuple],
    options: argparse.Namespace,
    folder: Path = CACHE,
) -> pd.DataFrame:
    """The records of `trial(*task)` for every task. Finished tasks are kept on disk."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.jsonl"
    if options.fresh:
        path.unlink(missing_ok=True)
    path.touch()
    done = dict(json.loads(line) for line in path.read_text().splitlines())
    waiting = [task for task in tasks if _key(task) not in done]
    with _backend(options.scheduler), path.open("a") as file:
        jobs = (delayed(_quietly)(trial, task) for task in waiting)
        finished = Parallel(options.jobs, return_as="generator_unordered")(jobs)
        for key, records in tqdm(finished, name, total=len(waiting), mininterval=10):
            done[key] = records
            print(json.dumps([key, records]), file=file, flush=True)
    return pd.DataFrame([record for task in tasks for record in done[_key(task)]])


def carrying(dag: nx.DiGraph, treatment: str, outcome: str) -> list[tuple[str, str]]:
    """The arrows into the causal paths. Leaving out the rest saves time and changes no number."""
    on_paths = nx.descendants(dag, treatment) & (nx.ancestors(dag, outcome) | {outcome})
    return [(cause, effect) for cause, effect in dag.edges if effect in on_paths]


def infer_contrast(learner: slem.DAGLearner, data: pd.DataFrame) -> float:
    treated, control = (learner.infer(data, {"X": value})["Y"] for value in (1, 0))
    return float((treated - control).mean())


def _key(task: tuple) -> str:
    return hashlib.sha1(repr(task).encode()).hexdigest()[:16]


def _quietly(trial: Callable[..., Records], task: tuple) -> tuple[str, Records]:
    with slem.monitor(lambda fraction, text: None):
        return _key(task), trial(*task)


@contextmanager
def _backend(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    from dask.distributed import Client

    with Client(scheduler), parallel_config(backend="dask"):
        yield
