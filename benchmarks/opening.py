"""How soon an explorer's numbers are on screen in Chromium, from running the code that opens it.

Run it on an idle machine: python -m benchmarks.opening [--frontend lab] [--runs 3] [PART ...]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.interaction import OPEN, timed
from tests.browser.harness import App, find_chromium, serve

SIZES = (600, 100_000, 1_000_000)
OPEN_NHEFS = "ex = Explorer(study.data, study.dag, 'Quit smoking', 'Weight gain', 'Age')"
TIME_FIT = """
import time
began = time.perf_counter()
slem.DAGLearner(study.dag).fit(study.data)
time.perf_counter() - began
"""
# The kernel's own time to both bands, which leaves out what the browser needs to draw widgets.
TIME_BANDS = f"""
began = time.perf_counter()
{OPEN_NHEFS}
while not all("band" in plot.chart.layers for plot in (ex.effect_plot, ex.moderation_plot)):
    time.sleep(0.005)
time.perf_counter() - began
"""
PEAK_MEMORY = "import resource; resource.getrusage(resource.RUSAGE_SELF).ru_maxrss"


def present(selector: str, least: int = 1) -> str:
    return f"document.querySelectorAll('{selector}').length >= {least}"


GOALS = {
    "graph": present(".slem-node-note"),
    "answer": present(".slem-headline .slem-number"),
    "plots": present(".slem-plot:not(.slem-behind, .slem-stale) .slem-picture:not(.slem-empty)", 2),
    "arrows": "[...document.querySelectorAll('.slem-label')].some((e) => /\\d/.test(e.innerText))",
}


def opened(app: App, study: str, code: str, runs: int) -> dict[str, float]:
    """The median seconds to each goal, and to all of them. The sliders work with the plots."""
    times = []
    for _ in range(runs):
        app.run(f"unmount()\nstudy = slem.datasets.{study}")
        times.append(timed(app, None, lambda: app.run(f"{code}\nmount()"), *GOALS.values()))
    medians = np.median([[*each, max(each)] for each in times], axis=0) / 1000
    return dict(zip([*GOALS, "all"], medians, strict=True))


def in_line(times: dict[str, float]) -> str:
    return ", ".join(f"{goal} {seconds:.2f} s" for goal, seconds in times.items())


def rows(app: App, runs: int) -> None:
    found = {}
    for size in SIZES:
        times = found[size] = opened(app, f"tutorial({size})", OPEN, runs)
        ratio = times["all"] / found[SIZES[0]]["all"]
        print(f"{size:>9,} rows: {in_line(times)}; {ratio:.2f} times 600 rows", flush=True)


def nhefs(app: App, runs: int) -> None:
    times, fits, bands = opened(app, "nhefs()", OPEN_NHEFS, runs), [], []
    for _ in range(runs):
        app.run("unmount()\nstudy = slem.datasets.nhefs()")
        fits.append(app.run(TIME_FIT))
        bands.append(app.run(TIME_BANDS))
    fit, band = np.median(fits), np.median(bands)
    print(f"NHEFS: {in_line(times)}")
    print(
        f"NHEFS: a fit takes {fit:.2f} s. The bands take {band / fit:.1f} fits in the kernel, and "
        f"{times['plots'] / fit:.1f} to the screen, where the bare graph takes "
        f"{times['graph'] / fit:.1f}."
    )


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
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--frontend", default="voila", choices=["voila", "lab", "notebook"])
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(unknown)}")
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(given.frontend, folder) as url,
        sync_playwright() as playwright,
    ):
        app = App(playwright.chromium.launch(executable_path=find_chromium()), url)
        app.page.add_script_tag(path=Path(__file__).with_name("stopwatch.js"))
        opened(app, "tutorial(600)", OPEN, 1)  # which loads the scripts
        for name in given.parts or PARTS:
            PARTS[name](app, given.runs)
        assert not app.errors, app.errors


if __name__ == "__main__":
    main()
