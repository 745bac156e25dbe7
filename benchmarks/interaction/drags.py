"""A drag against the empty round trip: a plain slider whose value Python copies into a label.

The two take turns on one page. The trip depends on the pace, so there are three.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle

import numpy as np
from playwright.sync_api import Locator

from benchmarks.interaction.timing import changed, timed
from tests.browser.harness import App

BESIDE_EMPTY_TRIP = """
plain = ipywidgets.FloatSlider(max=1, step=0.001, readout=False)
label = ipywidgets.HTML().add_class("empty-trip")
plain.observe(lambda change: setattr(label, "value", f"{change.new:.3f}"), "value")
widget = ipywidgets.VBox([ipywidgets.HBox([plain, label]).add_class("plain"), ex])
"""
MARKS = "svg.svg-figure :is(.curve, .object_grp)"
EFFECT = f".slem-plots > .slem-plot {MARKS}"
SECOND = f".slem-stack > .slem-plot:not(.slem-behind) {MARKS}"  # moderation, or the outcomes

PACES = ("after a pause", "back to back", "in a sweep")
ROUNDS, PAUSED_MOVES, STEADY_MOVES, SWEEP_MOVES = 2, 8, 8, 30
PAUSE_SECONDS = 0.2
HEADING = f"{'Drag: ms to the marks / empty trip':44}" + "".join(f"{p:>20}" for p in PACES)
HEADING += "  messages     kB"


@contextmanager
def holding(handle: Locator) -> Iterator[Callable[[], None]]:
    """Hold a slider's handle down. Yields a function that moves it on, to and fro."""
    mouse = handle.page.mouse
    handle.hover()
    box = handle.bounding_box()
    track = handle.locator("xpath=ancestor::*[contains(@class, 'noUi-base')]").bounding_box()
    shares = cycle([*np.linspace(0.25, 0.75, 11), *np.linspace(0.7, 0.3, 9)])

    def move() -> None:
        mouse.move(track["x"] + next(shares) * track["width"], box["y"] + box["height"] / 2)

    mouse.down()
    yield move
    mouse.up()


def at_each_pace(app: App, handle: Locator, parts: tuple[str, ...]) -> dict[str, list[float]]:
    """Milliseconds until the last of `parts` follows a move, or in a sweep between its paints."""
    goals, found = [changed(part) for part in parts], {}

    def step(pause: float) -> float:
        time.sleep(pause)
        return max(timed(app, "pointermove", move, *goals))

    with holding(handle) as move:
        move()
        move()
        app.settle()  # the first move switches the control on, and may bring up another plot
        found["after a pause"] = [step(PAUSE_SECONDS) for _ in range(PAUSED_MOVES)]
        app.page.evaluate("part => stopwatch.follow(part)", parts[0])
        found["back to back"] = [step(0) for _ in range(STEADY_MOVES)]
        traffic = app.page.evaluate("stopwatch.stop()")
        found |= {unit: [traffic[unit] / STEADY_MOVES] for unit in ("messages", "bytes")}
        app.page.evaluate("part => stopwatch.follow(part)", parts[0])
        for _ in range(SWEEP_MOVES):
            move()  # the browser takes one for each frame
        found["in a sweep"] = list(np.diff(app.page.evaluate("stopwatch.stop()")["paints"]))
    app.settle()
    return found


def drag(app: App, label: str, name: str, *plots: str) -> None:
    """Time the slider for `name` until all of `plots` have followed."""
    plain = app.page.locator(".plain .noUi-handle")
    handle = app.page.get_by_role("slider", name=name, exact=True)
    turns = [
        (at_each_pace(app, plain, (".empty-trip",)), at_each_pace(app, handle, plots))
        for _ in range(ROUNDS)
    ]
    empty, ours = (
        {key: np.median([value for turn in side for value in turn[key]]) for key in side[0]}
        for side in zip(*turns, strict=True)
    )
    ratios = [f"{ours[p]:.0f} / {empty[p]:.0f} = {ours[p] / empty[p]:.2f}" for p in PACES]
    line = f"{label:44}" + "".join(f"{ratio:>20}" for ratio in ratios)
    print(f"{line}{ours['messages']:10.1f}{ours['bytes'] / 1000:7.1f}", flush=True)
    app.run("ex.interventions = {}")
