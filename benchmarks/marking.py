"""How long `slem-widgets marks` takes for a class in which everyone has their own version.

python -m benchmarks.marking [STUDENTS] [CHALLENGES] [FOLDER]
"""

import random
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
import psutil

from slem.scenarios import Scenario, catalogue
from slem_widgets.coursework.hand_in import HandIn, ScenarioWork
from slem_widgets.marks.command import mark_folder
from slem_widgets.state.document import Document
from slem_widgets.teaching.attempt import Attempt


def drawing(scenario: Scenario, luck: random.Random) -> Document:
    """The true DAG, with an arrow here and there left out, reversed or added."""
    dag = scenario.dag
    slips = [arrow[::-1] for arrow in dag.edges if luck.random() < 0.1]
    slips += [tuple(luck.sample(sorted(dag), 2))] * (luck.random() < 0.3)
    dag.remove_edges_from([arrow for arrow in dag.edges if luck.random() < 0.15])
    for cause, effect in slips:
        dag.remove_edges_from([(effect, cause)])
        if not nx.has_path(dag, effect, cause):
            dag.add_edge(cause, effect)
    return Document().changed(dag=dag, treatment=scenario.treatment, outcome=scenario.outcome)


def write_class(folder: Path, students: int, challenges: int) -> None:
    luck, offered = random.Random(0), catalogue()[:challenges]
    for number in range(1, students + 1):
        name, works = f"student {number}", []
        for scenario in offered:
            commit = Attempt(drawing(scenario, luck), scenario.rows, seed=number)
            works.append(ScenarioWork(scenario.key, name, True, commit, (commit,)))
        (folder / f"{name}.json").write_text(HandIn(name, scenarios=tuple(works)).to_text())


def cpu_seconds() -> float:
    ours = psutil.Process()
    return sum(sum(process.cpu_times()[:2]) for process in (ours, *ours.children()))


def main(students: str = "200", challenges: str = "14", keep_in: str = "") -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(keep_in or temporary)
        write_class(folder, int(students), int(challenges))
        began, began_cpu = time.perf_counter(), cpu_seconds()
        mark_folder(folder)
        seconds, cpu = time.perf_counter() - began, cpu_seconds() - began_cpu
    print(f"{students} students, {challenges} challenges: {seconds:.0f} s, {cpu:.0f} s of CPU")


if __name__ == "__main__":
    main(*sys.argv[1:])
