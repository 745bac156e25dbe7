"""How soon the picture follows the mouse in Chromium.

Run it on an idle machine: python -m benchmarks.interaction [--frontend lab] [STUDY ...]
"""

import argparse
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.interaction import drags, gestures
from benchmarks.interaction.studies import STUDIES
from tests.browser.harness import App, find_chromium, serve


def run_study(app: App, name: str, only: str | None) -> None:
    study = STUDIES[name]
    if only == "drags" and not study.drags:
        return
    print(f"\n{name}", flush=True)
    app.mount(study.code + drags.BESIDE_EMPTY_TRIP)
    if study.drags and only != "gestures":
        print(drags.HEADING)
        study.drags(app)
    if only != "drags":
        print(gestures.HEADING)
        study.gestures(gestures.Hand(app))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"any of {', '.join(STUDIES)}; by default all")
    parser.add_argument("--frontend", default="voila", choices=["voila", "lab", "notebook"])
    parser.add_argument("--only", choices=["drags", "gestures"])
    given = parser.parse_args()
    if unknown := set(given.studies) - set(STUDIES):
        parser.error(f"no study is called {', '.join(unknown)}")
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(given.frontend, folder) as url,
        sync_playwright() as playwright,
    ):
        app = App(playwright.chromium.launch(executable_path=find_chromium()), url)
        app.page.add_script_tag(path=Path(__file__).parents[1] / "stopwatch.js")
        for name in given.studies or STUDIES:
            run_study(app, name, given.only)
        assert not app.errors, app.errors


if __name__ == "__main__":
    main()
