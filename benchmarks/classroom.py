"""A class in Chromium, all at once: python -m benchmarks.classroom [VISITORS]

Each visitor of `slem-widgets classroom` arrives, drags a slider, deletes an arrow, reloads and
leaves. Every step is begun on all the pages before any is waited for. The browser shares the
server's cores, which a real class's would not, so its time is given too.
"""

import os
import platform
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Page, sync_playwright

from tests.browser.harness import find_chromium
from tests.browser.served import Served, graph_of, serving

PATIENCE_MS = 900_000
# Each page times itself: from its request, or from the hand's last move, until a test holds.
STOPWATCH = """
    window.times = {};
    let since = 0;
    for (const name of ["pointerup", "keydown"]) {
      addEventListener(name, (event) => (since = event.timeStamp), true);
    }
    window.text = (selector) => document.querySelector(selector)?.textContent ?? "";
    window.time = (name, holds) => new MutationObserver((_, observer) => {
      if (!holds()) return;
      times[name] = (performance.now() - since) / 1000;
      observer.disconnect();
    }).observe(document, { childList: true, characterData: true, subtree: true });
    time("graph", () => document.querySelector(".slem-surface"));
    time("answer", () => text(".slem-headline").includes("95% interval"));
"""
TIME_A_CHANGE = """([name, selector, word]) => {
    const before = text(selector);
    time(name, () => text(selector) !== before && text(selector).includes(word));
}"""
ARROW = ("Family income", "Exam mark")


def report_times(pages: list[Page], name: str, label: str) -> None:
    for page in pages:
        page.wait_for_function("name => name in (window.times ?? {})", arg=name, polling=500)
    seconds = [page.evaluate("name => times[name]", name) for page in pages]
    print(f"{label:<26} median {median(seconds):6.2f} s   slowest {max(seconds):6.2f} s")


def report_memory(served: Served, label: str) -> None:
    """Libraries that the kernels share are counted once in the total."""
    kernels = [psutil.Process(pid).memory_full_info() for pid in served.kernels()]
    server = served.process.memory_full_info()
    total = server.rss + sum(kernel.uss for kernel in kernels)
    print(
        f"{label:<26} {total / 1e6:,.0f} MB in all: the server {server.rss / 1e6:.0f}, and "
        f"{len(kernels)} kernels of up to {max(kernel.uss for kernel in kernels) / 1e6:.0f} "
        f"unshared ({max(kernel.rss for kernel in kernels) / 1e6:.0f} resident)"
    )


def cpu_seconds(*processes: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def arrive(served: Served, pages: list[Page]) -> None:
    server_before = cpu_seconds(served.process)
    for page in pages:
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(STOPWATCH)
        page.evaluate("url => { setTimeout(() => location.assign(url)); }", served.url)
    report_times(pages, "graph", "Arrive, to the graph")
    report_times(pages, "answer", "Arrive, to the answer")
    room = [served.process, *served.process.children()]
    browser = [p for p in psutil.Process().children(recursive=True) if p not in room]
    shares = {
        "its kernel": cpu_seconds(*room[1:]),
        "the server": cpu_seconds(served.process) - server_before,
        "the browser": cpu_seconds(*browser),
    }
    costs = ", ".join(f"{who} {seconds / len(pages):.1f}" for who, seconds in shares.items())
    print(f"{'CPU seconds for a page':<26} {costs}")


def drag(pages: list[Page]) -> None:
    for page in pages:
        knob = page.get_by_role("slider", name=ARROW[0], exact=True)
        knob.hover()
        box = knob.bounding_box()
        page.mouse.down()
        page.mouse.move(box["x"] + 100, box["y"] + box["height"] / 2, steps=10)
        page.mouse.up()
        # The reading follows the drag, so only one more step has an end that is known.
        page.wait_for_selector(".slem-reading")
    for page in pages:
        page.evaluate(TIME_A_CHANGE, ["slider", ".slem-readout", ""])
        page.keyboard.press("End")
    report_times(pages, "slider", "Slider, to its reading")


def edit(pages: list[Page]) -> None:
    for page in pages:
        graph = graph_of(page)
        graph.surface.scroll_into_view_if_needed()
        graph.click_arrow(*ARROW)
    for page in pages:
        page.evaluate("time('drawn', () => document.querySelectorAll('.slem-label').length < 3)")
        page.evaluate(TIME_A_CHANGE, ["edited", ".slem-headline", "not adjusted"])
        page.keyboard.press("Delete")
    report_times(pages, "drawn", "Edit, to the drawing")
    report_times(pages, "edited", "Edit, to the answer")


def reload(served: Served, pages: list[Page]) -> None:
    before = served.kernels()
    for page in pages:
        page.evaluate("() => { times = {}; setTimeout(() => location.reload()); }")
    report_times(pages, "graph", "Reload, to the graph")
    report_times(pages, "answer", "Reload, to the answer")
    kept = sum(
        len(arrows := graph_of(page).arrows()) == 2 and ARROW not in arrows for page in pages
    )
    outlived = len(before & served.kernels())
    print(f"{'After the reload':<26} {kept} of {len(pages)} edits kept, {outlived} old kernels")
    if outlived or kept < len(pages):
        sys.exit("A kernel outlived its page, or work was lost.")


def leave(served: Served, pages: list[Page]) -> None:
    for page in pages:
        page.close()
    closed = time.monotonic()
    served.wait_until(lambda kernels: not kernels)
    print(
        f"{'After the last page closes':<26} no kernel is left in {time.monotonic() - closed:.1f} s"
    )


def main(visitors: int = 30) -> None:
    machine = f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    print(f"{visitors} visitors, in a room for just as many. {machine}")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        with serving(browser, Path(folder), f"--max-kernels={visitors}") as served:
            pages = [served.new_page() for _ in range(visitors)]
            arrive(served, pages)
            report_memory(served, "Memory on arrival")
            drag(pages)
            edit(pages)
            report_memory(served, "Memory after the work")
            reload(served, pages)
            report_memory(served, "Memory after the reload")
            leave(served, pages)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
