"""Memory for each student of `slem-widgets classroom`: python -m benchmarks.classroom_memory

Three visitors open the page in Chromium, and one of them tours every scenario.
"""

import platform
import socket
import subprocess
import sys
import time

import psutil
from playwright.sync_api import Page, expect, sync_playwright

from slem.scenarios import catalogue
from tests.browser.harness import find_chromium

VISITORS = 3


def report(stage: str, server: psutil.Process) -> None:
    kernels = [p for p in server.children(recursive=True) if "ipykernel" in " ".join(p.cmdline())]
    usage = [kernel.memory_full_info() for kernel in kernels]
    resident, private = (max(getattr(u, kind) for u in usage) / 1e6 for kind in ("rss", "uss"))
    print(f"{stage}: largest of {len(usage)} kernels {resident:.0f} MB, {private:.0f} MB unshared")


def tour(page: Page) -> None:
    page.get_by_label("Sample size").select_option("10,000 rows")
    expect(page.locator(".slem-headline")).to_contain_text("10,000 rows")
    for index, scenario in list(enumerate(catalogue()))[1:]:
        page.get_by_label("Scenario").select_option(index=index)
        expect(page.locator(".slem-story")).to_contain_text(scenario.title)
        page.get_by_role("button", name="Reveal the truth").click()
        expect(page.locator(".slem-truth")).to_be_visible()
    page.get_by_role("button", name="Draw 20 more samples").click()
    expect(page.locator(".slem-pile-bar")).to_contain_text("21 samples")


def main() -> None:
    expect.set_options(timeout=300_000)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = psutil.Popen(
        [sys.executable, "-m", "slem_widgets", "classroom", "--no-browser", f"--port={port}"],
        stderr=subprocess.DEVNULL,
    )
    try:
        while server.poll() is None and not server.net_connections():
            time.sleep(0.2)
        with sync_playwright() as playwright:
            path = find_chromium()
            browser = playwright.chromium.launch(executable_path=path)
            pages = [browser.new_page() for _ in range(VISITORS)]
            for page in pages:
                page.set_default_timeout(300_000)
                page.goto(f"http://127.0.0.1:{port}/")
                expect(page.locator(".slem-headline")).to_contain_text("95% interval")
            print(f"{platform.platform()}, Python {platform.python_version()}")
            report("First scenario", server)
            tour(pages[0])
            report("After 10,000 rows, every scenario and 20 repeats", server)
            print(f"Server: {server.memory_info().rss / 1e6:.0f} MB")
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    main()
