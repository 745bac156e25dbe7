"""Whether an explorer in a real kernel levels off under long use, and survives interrupts.

Long use is run with baseline=True, whose fits are quick. The interrupts use the default learners.
"""

import ast
import sys
import time
from collections.abc import Callable
from textwrap import dedent
from typing import Any

import psutil
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

from slem_widgets.runtime.cells import STAND_INS_KEPT

SETUP = """
import gc, itertools, random, threading, time
import ipywidgets, slem
from slem.graph.dag import causal_order
from slem_widgets import Explorer

study = slem.datasets.tutorial(600)
order, chance = causal_order(study.dag), random.Random(0)

def edit():
    # Mostly graphs never seen before, so that a cache without a bound would keep growing.
    state, kind = ex.state, chance.random()
    a, b = sorted(chance.sample(order, 2), key=order.index)
    with state.by_mouse():
        if kind < 0.1:
            state.undo()
        elif kind < 0.2 and a not in ("X", "Y", "RM") and a in state.dag:
            state.remove_variable(a)
        elif state.dag.has_edge(a, b):
            state.remove_arrow(a, b)
        else:
            state.add_arrow(a, b)
    if chance.random() < 0.8:  # the other edits are overtaken by the next, in mid-fit
        state.learner
    assert not state.error, state.error

def slide():
    slider = ex.sliders.controls[chance.choice(["RM", "Z5", "M"])].slider
    slider.set_state({"value": chance.uniform(slider.min, slider.max)})
    if chance.random() < 0.01:
        time.sleep(0.15)  # a rest, which starts the curves and their bands
    assert not ex.state.error, ex.state.error

def census():
    ex.wait()
    time.sleep(0.2)
    gc.collect()
    widgets = ipywidgets.widgets.widget._instances
    return threading.active_count(), len(widgets), len(gc.get_objects())

def usable():
    ex.wait()
    ex.edges = list(study.dag.edges)[1:]
    ex.interventions = {"X": 1}
    return ex.status == "Ready" and not ex.state.error and bool(ex.result["Y"].notna().all())
"""
OPEN = "ex = Explorer(study.data, study.dag, 'X', 'Y', 'RM', var_types=study.var_types, k=6, {})"
QUICK = OPEN.format("baseline=True") + "\nex.wait()"
# An edit can remove a variable, and with it its control. Counts are compared on the same graph.
EDITS = "for _ in range(100): edit()\nex.edges = list(study.dag.edges)"
STAGES = 5
SPARE_MB = 10  # the allocator's own unrest, between the middle of a run and its end
KEPT_BY_IPYTHON = 600  # objects in a closed explorer: Out[...] holds a cell's last 1,000 results

INTERRUPTED = {
    "the opening fit": OPEN.format("") + "\nex.learner",
    "a refit from Python": "ex.edges = list(itertools.combinations(order, 2))",
    "a bootstrapper": "slem.bootstrapper(10_000, data=study.data, dag=study.dag, n_jobs=2)",
}


class Kernel:
    def __init__(self) -> None:
        # With no kernel folders to search, the kernel is this very Python.
        self.manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self.manager.start_kernel()
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(120)
        self.process = psutil.Process(self.manager.provisioner.pid)

    def run(self, code: str, answer: str = "None") -> Any:
        reply = self.client.execute_interactive(
            dedent(code), user_expressions={"answer": answer}, output_hook=lambda _: None
        )["content"]
        reply = reply["user_expressions"]["answer"] if reply["status"] == "ok" else reply
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        return ast.literal_eval(reply["data"]["text/plain"])

    def interrupt(self, code: str, under_way: Callable[[], bool]) -> float:
        """Seconds from the interrupt until the cell has stopped."""
        self.client.execute(code, stop_on_error=False)
        deadline = time.monotonic() + 120
        while not under_way():
            assert time.monotonic() < deadline, f"This never got under way: {code}"
            time.sleep(0.02)
        start = time.monotonic()
        self.manager.interrupt_kernel()
        reply = self.client.get_shell_msg(timeout=120)["content"]
        assert reply.get("ename") == "KeyboardInterrupt", reply
        return time.monotonic() - start

    def workers(self) -> list[psutil.Process]:
        """Child processes, but for the idle trackers that Python keeps for its semaphores."""
        children = self.process.children(recursive=True)
        return [child for child in children if "resource_tracker" not in " ".join(child.cmdline())]

    def close(self) -> None:
        self.client.stop_channels()
        self.manager.shutdown_kernel()


def cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(process.cpu_times().user for process in processes)


def levels_off(kernel: Kernel, name: str, cell: str, runs: int = 1, kept: int = 0) -> bool:
    """`kept` is how many objects each run of the cell may leave behind."""
    counts = []
    for _ in range(STAGES):
        for _ in range(runs):
            kernel.run(cell)
        threads, widgets, objects = kernel.run("", "census()")
        counts.append((round(kernel.process.memory_info().rss / 2**20), threads, widgets, objects))
    memory, threads, widgets, objects = zip(*counts, strict=True)
    middle = STAGES // 2
    level = (
        memory[-1] <= memory[middle] + SPARE_MB
        and threads[-1] <= threads[0]
        and widgets[-1] <= widgets[0]
        and objects[-1] <= 1.01 * objects[middle] + kept * runs * (STAGES - 1 - middle)
    )
    print(f"{name}, after each fifth: {'level' if level else 'STILL GROWING'}")
    print(
        f"  MB {memory}\n  threads {threads}\n  widgets {widgets}\n  objects {objects}", flush=True
    )
    return level


def survives(kernel: Kernel, name: str, code: str) -> bool:
    threads = kernel.run("", "census()")[0]
    began = cpu_seconds([kernel.process])

    def under_way() -> bool:
        if "bootstrapper" in code:
            return cpu_seconds(kernel.workers()) > 8  # past their imports, and into replicates
        return cpu_seconds([kernel.process]) > began + 0.15

    stopped = kernel.interrupt(code, under_way)
    usable = kernel.run("", "usable()")
    stray_threads, stray_workers = kernel.run("", "census()")[0] - threads, len(kernel.workers())
    print(
        f"interrupting {name}: stopped in {stopped:.2f} s, explorer usable: {usable}, "
        f"{stray_threads} more threads, {stray_workers} worker processes",
        flush=True,
    )
    return usable and stray_threads <= 0 and not stray_workers


def main() -> None:
    kernel = Kernel()
    try:
        kernel.run(SETUP)
        for _ in range(STAND_INS_KEPT + 1):  # so many earlier runs leave a stand-in by design
            kernel.run(QUICK)
        passed = [
            levels_off(kernel, "500 edits", EDITS),
            levels_off(kernel, "5,000 slider moves", "for _ in range(1000): slide()"),
            levels_off(kernel, "30 runs of the cell", QUICK, runs=6, kept=KEPT_BY_IPYTHON),
            *(survives(kernel, name, code) for name, code in INTERRUPTED.items()),
        ]
    finally:
        kernel.close()
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
