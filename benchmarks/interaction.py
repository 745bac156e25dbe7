"""How soon the picture follows the mouse in Chromium.

Run it on an idle machine: python -m benchmarks.interaction [--frontend lab] [PART ...]
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.study import CACHE
from tests.browser.graph_driver import CY, Graph
from tests.browser.harness import PATIENCE_MS, App, find_chromium, serve

OPEN = "ex = Explorer(study.data, study.dag, 'X', 'Y', 'RM', var_types=study.var_types, k=6)"
LARGE_GRAPH = """
rng = np.random.default_rng(0)
pairs = [(a, b) for b in range(50) for a in range(max(b - 12, 0), b)]
arrows = [pairs[at] for at in sorted(rng.choice(len(pairs), 150, replace=False))]
values = rng.normal(size=(600, 50))
for a, b in sorted(arrows, key=lambda arrow: arrow[1]):
    values[:, b] += 0.3 * values[:, a]
data = pd.DataFrame(values).add_prefix("V")
ex = Explorer(data, [(f"V{a}", f"V{b}") for a, b in arrows], "V41", "V45", k=6)
"""
COUNT_FITS = """
fits, fit = [], slem.SuperLearner.fit
slem.SuperLearner.fit = lambda *given, **named: fits.append(1) or fit(*given, **named)
"""

READOUT = "changed('.slem-readout')"
PLOT = "changed('.slem-plots > .slem-plot svg.svg-figure')"
CURVES = "cleared('.slem-plot.slem-stale')"
FITTED = "cleared('.slem-label.stale')"
ANSWERED = "cleared('.slem-headline.slem-stale')"
PAUSE_SECONDS = 0.3  # long enough for the curves to be redrawn

Times = dict[str, list[float]]


def timed(app: App, trigger: str | None, gesture: Callable[[], object], *goals: str) -> list[float]:
    """Milliseconds from the gesture's last `trigger` event until each goal has been painted."""
    app.page.evaluate("given => stopwatch.arm(...given)", [trigger, goals, PATIENCE_MS])
    time.sleep(random.uniform(0, 1 / 60))  # a hand does not keep time with the screen's frames
    gesture()
    return app.page.evaluate("stopwatch.times")


@contextmanager
def holding(app: App, name: str) -> Iterator[Callable[[], None]]:
    """Hold a slider's handle down. Yields a function that moves it on, to and fro."""
    page = app.page
    handle = page.get_by_role("slider", name=name, exact=True)
    handle.hover()
    box = handle.bounding_box()
    track = handle.locator("xpath=ancestor::*[contains(@class, 'noUi-base')]").bounding_box()
    shares = [*np.linspace(0.25, 0.75, 11), *np.linspace(0.7, 0.3, 9)]
    places = iter([track["x"] + share * track["width"] for share in shares] * 100)

    def move() -> None:
        page.mouse.move(next(places), box["y"] + box["height"] / 2)

    page.mouse.down()
    for _ in range(3):
        move()
        time.sleep(0.03)
    time.sleep(PAUSE_SECONDS)
    yield move
    page.mouse.up()


def drag(app: App, name: str, goal: str = READOUT, moves: int = 100) -> list[float]:
    with holding(app, name) as move:
        return [timed(app, "pointermove", move, goal)[0] for _ in range(moves)]


def edits(app: App, arrows: list[tuple[str, str]], where: str = "") -> Times:
    """Draw each arrow and undo it, counting the models that are fitted on the way back."""
    graph, mouse = Graph(app), app.page.mouse
    undo = graph.box.get_by_role("button", name="Undo", exact=True)
    drawn, undone, refits = [], [], 0
    app.run(COUNT_FITS)
    for source, target in arrows:
        graph.surface.scroll_into_view_if_needed()
        graph.click(source)
        ends = graph.centre(target)
        mouse.move(*ends)
        shown = f"{CY}.edges().length > {len(graph.arrows())}"
        drawn.append(
            timed(app, "pointerup", lambda at=ends: mouse.click(*at), shown, FITTED, ANSWERED)
        )
        assert (source, target) in graph.arrows()
        assert app.run("len(fits)") > 0, "The fits are not being counted."
        app.run("fits.clear()")
        undone.append(timed(app, "pointerup", undo.click, FITTED, ANSWERED, CURVES))
        app.settle()
        refits += app.run("len(fits)")
    app.run("slem.SuperLearner.fit = fit")
    print(f"{len(arrows)} undos{where} fitted {refits} models", flush=True)
    shown_at, fitted_at, answered_at = map(list, zip(*drawn, strict=True))
    return {
        f"arrow drawn{where}: arrow on screen": shown_at,
        f"arrow drawn{where}: numbers on the arrows": fitted_at,
        f"arrow drawn{where}: the answer and its interval": answered_at,
        f"undo{where}: all numbers and bands": [max(times) for times in undone],
    }


def run_code(app: App, rows: int) -> list[float]:
    """From sending the code that opens an explorer to its graph, and to its arrows' numbers."""
    app.run("unmount()")
    app.run(f"study = slem.datasets.tutorial({rows})")
    goals = [f"!!document.querySelector('{part}')" for part in (".slem-node-note", ".slem-label")]
    return timed(app, None, lambda: app.run(f"{OPEN}\nmount()"), *goals)


def opening(app: App) -> Times:
    runs = [run_code(app, 600) for _ in range(4)]
    graph, numbers = map(list, zip(*runs[1:], strict=True))  # the first run loads the scripts
    return {"code run: graph on screen": graph, "code run: first numbers": numbers}


def sliders(app: App) -> Times:
    app.mount(f"study = slem.datasets.tutorial(600)\n{OPEN}")
    times = {"slider RM: readout": drag(app, "RM")}
    app.run("ex.interventions = {}")
    # Z5 is upstream of four models and of both curves, so it is the costliest slider.
    return times | {
        "slider Z5: readout": drag(app, "Z5"),
        "slider Z5: effect plot": drag(app, "Z5", PLOT),
    }


def arrows(app: App) -> Times:
    app.mount(f"study = slem.datasets.tutorial(600)\n{OPEN}")
    return edits(app, [(source, "Y") for source in ("Z1", "I1", "I2", "RM")])


def many_rows(app: App) -> Times:
    graph, numbers = run_code(app, 100_000)
    times = drag(app, "Z5")  # with the answer's interval still being computed
    with holding(app, "Z5") as move:
        timed(app, "pointermove", move, "document.body.textContent.includes('Preview on a sample')")
    return {
        "100,000 rows, code run: graph on screen": [graph],
        "100,000 rows, code run: first numbers": [numbers],
        "100,000 rows, slider Z5: readout": times,
    }


def many_variables(app: App) -> Times:
    app.mount(LARGE_GRAPH)
    return edits(app, [(source, "V45") for source in ("V3", "V10", "V17")], ", 50 variables")


PARTS = {part.__name__: part for part in (opening, sliders, arrows, many_rows, many_variables)}


def report(times: Times) -> None:
    speed = CACHE / "speed.json"
    refit = json.loads(speed.read_text())["slem_learn"]["fit"] if speed.exists() else None
    for name, values in times.items():
        median, high = np.percentile(values, [50, 95])
        line = f"{name:62} n={len(values):<3} median {median:5.0f} ms"
        if len(values) >= 20:
            line += f", 95th percentile {high:.0f} ms"
        if refit and name.startswith("arrow drawn:"):
            line += f", {1000 * refit / median:.0f}x faster than slem-learn's refit"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--frontend", default="voila", choices=["voila", "lab", "notebook"])
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(unknown)}")
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(given.frontend, folder) as url,
        sync_playwright() as playwright,
    ):
        chromium = find_chromium()
        app = App(playwright.chromium.launch(executable_path=chromium), url)
        app.page.add_script_tag(path=Path(__file__).with_name("stopwatch.js"))
        for name in given.parts or PARTS:
            report(PARTS[name](app))
        assert not app.errors, app.errors


if __name__ == "__main__":
    main()
