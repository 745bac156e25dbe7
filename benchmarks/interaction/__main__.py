"""How soon the picture follows the mouse in Chromium.

Run it on an idle machine: python -m benchmarks.interaction [--frontend lab] [STUDY ...]
"""

import argparse

from benchmarks.interaction import drags, gestures
from benchmarks.interaction.studies import STUDIES
from benchmarks.interaction.timing import page_with_stopwatch, read_command
from tests.browser.harness import App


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
    parser.add_argument("--only", choices=["drags", "gestures"])
    given = read_command(parser, STUDIES)
    with page_with_stopwatch(given.frontend) as app:
        for name in given.names:
            run_study(app, name, given.only)


if __name__ == "__main__":
    main()
