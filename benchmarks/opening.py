"""How soon an explorer's numbers are on screen in Chromium, from running the code that opens it.

Run it on an idle machine: python -m benchmarks.opening [--frontend lab] [--runs 3] [PART ...]
"""

import argparse
import time

import numpy as np
import pandas as pd

from benchmarks.interaction import OPEN, timed
from benchmarks.interaction.timing import page_with_stopwatch, read_command
from tests.browser.harness import App

SIZES = (600, 100_000, 1_000_000)
CLEARING_SECONDS = 0.3  # for the page to be rid of the last explorer
OPEN_NHEFS = "ex = Explorer(study.data, study.dag, 'Quit smoking', 'Weight gain', 'Age')"
FIT = "learner = slem.DAGLearner(study.dag).fit(study.data)"
SAME_FIT = "ex.wait().estimate.estimate == learner.effect('Quit smoking', 'Weight gain').estimate"
# The least that any program needs: the two libraries' own widgets, and the calls for the numbers.
BARE_WIDGETS = """
import bqplot, ipycytoscape
graph = ipycytoscape.CytoscapeWidget()
graph.graph.add_graph_from_networkx(study.dag, directed=True)
scales = {"x": bqplot.LinearScale(), "y": bqplot.LinearScale()}
band = bqplot.Lines(scales=scales, fill="inside")
axes = [bqplot.Axis(scale=scales["x"]), bqplot.Axis(scale=scales["y"], side="left")]
figure = bqplot.Figure(marks=[band], axes=axes)
graph.layout.width = figure.layout.width = "450px"
widget = ipywidgets.HBox([graph, figure])
"""
BARE_NUMBERS = f"""
{FIT}
learner.effect('Quit smoking', 'Weight gain')
learner.response_curve('Quit smoking', 'Weight gain')
table = learner.moderation('Quit smoking', 'Weight gain', 'Age')
"""
DRAW_BAND = "band.x, band.y = table['value'], table['ci_high']"
BARE_GOALS = {
    "widgets": "document.querySelector('.test-host:has(canvas) .bqplot .axis')",
    "band": "document.querySelector('.test-host .curve path[d*=L]')",
}
PEAK_MEMORY = "import resource; resource.getrusage(resource.RUSAGE_SELF).ru_maxrss"


def present(selector: str, least: int = 1) -> str:
    return f"document.querySelectorAll('{selector}').length >= {least}"


GOALS = {
    "graph": present(".slem-node-note"),
    "answer": present(".slem-headline .slem-number"),
    "plots": present(".slem-plot:not(.slem-behind, .slem-stale) .slem-picture:not(.slem-empty)", 2),
    "arrows": "[...document.querySelectorAll('.slem-label')].some((e) => /\\d/.test(e.innerText))",
}


def opened(
    app: App, study: str, code: str, runs: int, goals: dict[str, str] = GOALS, then: str = ""
) -> dict[str, float]:
    """The median seconds to each goal, and to all of them. The sliders work with the plots."""
    times = []
    for _ in range(runs):
        app.run(f"unmount()\nstudy = slem.datasets.{study}")
        time.sleep(CLEARING_SECONDS)
        times.append(timed(app, None, lambda: app.run(f"{code}\nmount()\n{then}"), *goals.values()))
    medians = np.median([[*each, max(each)] for each in times], axis=0) / 1000
    return dict(zip([*goals, "all"], medians, strict=True))


def seconds_for(app: App, code: str) -> float:
    return app.run(f"import time\nat = time.perf_counter()\n{code}\ntime.perf_counter() - at")


def in_line(times: dict[str, float]) -> str:
    return ", ".join(f"{goal} {seconds:.2f} s" for goal, seconds in times.items())


def rows(app: App, runs: int) -> None:
    found = {}
    for size in SIZES:
        times = found[size] = opened(app, f"tutorial({size})", OPEN, runs)
        ratio = times["all"] / found[SIZES[0]]["all"]
        print(f"{size:>9,} rows: {in_line(times)}; {ratio:.2f} times 600 rows", flush=True)


def nhefs(app: App, runs: int) -> None:
    """Ours, the floor and the fit take turns."""
    found = []
    for _ in range(runs):
        ours = opened(app, "nhefs()", OPEN_NHEFS, 1)
        app.settle()
        fit, numbers = seconds_for(app, FIT), seconds_for(app, BARE_NUMBERS)
        assert app.run(SAME_FIT), "The explorer fits something else."
        alone = opened(app, "nhefs()", BARE_WIDGETS, 1, {"widgets": BARE_GOALS["widgets"]})
        bare = opened(app, "nhefs()", BARE_WIDGETS, 1, BARE_GOALS, BARE_NUMBERS + DRAW_BAND)
        floor = {"bare widgets": alone["all"], "bare numbers": numbers, "both": bare["all"]}
        found.append({"fit": fit, **ours, **floor})
    times = pd.DataFrame(found).median()
    for goal, seconds in times.items():
        print(f"NHEFS, {goal}: {seconds:.2f} s, or {seconds / times['fit']:.1f} fits")


def refining(app: App, _: int) -> None:
    """Once, to the end. The peak is the kernel's since it started, in Linux's kilobytes."""
    app.run(f"unmount()\nimport time\nstudy = slem.datasets.tutorial({SIZES[-1]})")
    app.run(f"began = time.perf_counter()\n{OPEN}\nmount()")
    while app.run("ex.state.estimating"):
        app.page.wait_for_timeout(250)
    answer = app.run("time.perf_counter() - began")
    app.settle()
    print(
        f"{SIZES[-1]:,} rows: the full answer after {answer:.0f} s, everything after "
        f"{app.run('time.perf_counter() - began'):.0f} s, "
        f"peak memory {app.run(PEAK_MEMORY) / 1e6:.2f} GB"
    )


PARTS = {part.__name__: part for part in (rows, nhefs, refining)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    given = read_command(parser, PARTS)
    with page_with_stopwatch(given.frontend) as app:
        opened(app, "tutorial(600)", OPEN, 1)  # which loads the scripts
        for name in given.names:
            PARTS[name](app, given.runs)


if __name__ == "__main__":
    main()
