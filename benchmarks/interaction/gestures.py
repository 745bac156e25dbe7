"""Single gestures: how soon each is answered, and how soon the screen has stopped changing."""

import time
from collections.abc import Callable

from benchmarks.interaction.timing import KERNEL_SECONDS, changed, cleared, timed
from tests.browser.graph_driver import Graph
from tests.browser.harness import App
from tests.browser.test_question import control

HEADING = f"{'Gesture':44}{'first sign':>12}{'its numbers':>13}{'all done':>10}{'kernel CPU':>12}"
HEADING += "  messages     kB"
LABELS, READOUT, ANSWER = ".slem-layer", ".slem-readout", ".slem-headline"
FITTED, ANSWERED = cleared(".slem-label.stale"), cleared(".slem-headline.slem-stale")
PAUSE_SECONDS = 0.1  # as between a person's gestures, so that no reply waits on TCP


class Hand:
    """Makes each gesture with real input, and prints a line of milliseconds for it."""

    def __init__(self, app: App) -> None:
        self.app, self.page, self.graph = app, app.page, Graph(app)

    def time(self, label: str, trigger: str, gesture: Callable[[], object], *goals: str) -> None:
        """The first goal is the first sign from Python, and a second that its numbers are in."""
        app = self.app
        app.settle()
        before = app.run(KERNEL_SECONDS)
        time.sleep(PAUSE_SECONDS)
        self.page.evaluate("stopwatch.follow('.slem-explorer')")
        times = timed(app, trigger, gesture, *goals)
        app.settle()
        seen = self.page.evaluate("stopwatch.stop()")
        done, work = max(*times, *seen["paints"]), 1000 * (app.run(KERNEL_SECONDS) - before)
        numbers = f"{times[1]:.0f}" if times[1:] else ""
        line = f"{label:44}{times[0]:12.0f}{numbers:>13}{done:10.0f}{work:12.0f}"
        print(f"{line}{seen['messages']:10}{seen['bytes'] / 1000:7.0f}", flush=True)

    def press(self, label: str, name: str, *goals: str, within: str = ".slem-explorer") -> None:
        button = self.page.locator(within).get_by_role("button", name=name, exact=True)
        button.hover()
        self.time(label, "pointerup", self._click, *goals)

    def set_level(self, name: str, level: str) -> None:
        row = f".slem-control[aria-label='{name}']"
        self.press(f"set {name} to a level", level, changed(READOUT), within=row)

    def type_value(self, name: str, text: str) -> None:
        self.page.get_by_label(f"Value of {name}", exact=True).fill(text)
        self.time(f"type a value of {name}", "keydown", self._enter, changed(READOUT))

    def reset(self) -> None:
        self.press("reset the controls", "Reset", changed(READOUT))

    def choose(self, label: str, name: str, option: str, *goals: str) -> None:
        def select() -> None:
            control(self.app, name).select_option(label=option)

        self.time(label, "change", select, *(goals or (changed(ANSWER), ANSWERED)))

    def type_in_question(self, label: str, name: str, text: str) -> None:
        control(self.app, name, "textbox").fill(text)
        self.time(label, "keydown", self._enter, changed(ANSWER), ANSWERED)

    def edit_arrows(self, source: str, target: str) -> None:
        """Draw an arrow and undo that, redo it, and delete it."""
        graph, refitted = self.graph, (changed(ANSWER), FITTED)
        graph.surface.scroll_into_view_if_needed()
        graph.click(source)
        graph.mouse.move(*graph.centre(target))
        self.time("draw an arrow", "pointerup", self._click, *refitted)
        assert (source, target) in graph.arrows()
        self.press("undo", "Undo", *refitted)
        self.press("redo", "Redo", *refitted)
        # In a crowded graph, only the keyboard is sure to reach this arrow.
        graph.mouse.move(*graph.centre(source))
        graph.surface.focus()
        for _ in graph.arrows():
            self.page.keyboard.press("ArrowDown")
            if graph.message.inner_text().startswith(f"{source} → {target}:"):
                break
        self.time("delete an arrow", "keydown", lambda: graph.surface.press("Delete"), *refitted)
        assert (source, target) not in graph.arrows()

    def move_variable(self, name: str) -> None:
        graph = self.graph
        graph.surface.scroll_into_view_if_needed()
        x, y = graph.centre(name)
        graph.mouse.move(x, y)
        graph.mouse.down()
        graph.mouse.move(x + 6, y - 6, steps=2)
        self.time("move a variable", "pointerup", graph.mouse.up, "replied()")

    def open_tabs(self, *titles: str) -> None:
        """By default, all of them."""
        for title in titles or self.app.run("list(ex.tabs.views)"):
            self.page.get_by_role("tab", name=title).hover()
            shown = "document.querySelector('.slem-tabs .slem-view:not(.seen)')"
            self.time(f"open the tab {title}", "pointerup", self._click, shown)
            self.page.locator(".slem-tabs .slem-view").evaluate_all(
                "views => views.forEach(view => view.classList.add('seen'))"
            )

    def hide_tabs(self) -> None:
        self.page.get_by_role("button", name="Hide", exact=True).click()
        self.app.scroll_to(".test-host")

    def _click(self) -> None:
        self.page.mouse.down()
        self.page.mouse.up()

    def _enter(self) -> None:
        self.page.keyboard.press("Enter")
