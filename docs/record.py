"""Record the README's pictures from the real widget: `python -m docs.record`."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

from tests.browser.graph_driver import Graph
from tests.browser.harness import App, find_chromium, serve

IMAGES = Path(__file__).parent / "images"
NHEFS = """
study = slem.datasets.nhefs()
ex = Explorer(study.data, study.dag, study.treatment, study.outcome, study.moderator)
"""
UNDRAW = 'ex.edges = [arrow for arrow in ex.edges if arrow != ("Age", "Weight gain")]'
Point = tuple[float, float]


class Film:
    """Frames of the explorer, with the mouse drawn in."""

    def __init__(self, app: App) -> None:
        self.app, self.pointer = app, (300.0, 300.0)
        self.frames: list[tuple[Image.Image, int]] = []

    def picture(self) -> Image.Image:
        page = self.app.page
        screen = page.locator(".slem-explorer").bounding_box()
        height = self.frames[0][0].height if self.frames else screen["y"] + screen["height"]
        clip = {"x": 0, "y": 0, "width": 2 * screen["x"] + screen["width"], "height": height}
        return Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")

    def shoot(self, milliseconds: int) -> None:
        frame, (x, y) = self.picture(), self.pointer
        ImageDraw.Draw(frame).polygon([(x, y), (x, y + 22), (x + 15, y + 15)], "black", "white")
        self.frames.append((frame, milliseconds))

    def glide(self, end: Point, steps: int) -> None:
        start = self.pointer
        for step in range(1, steps + 1):
            x, y = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
            self.pointer = x, y
            self.app.page.mouse.move(x, y)
            self.app.run("None")  # lets the kernel answer the move
            self.shoot(110)

    def drag(self, start: Point, *stops: Point) -> None:
        self.glide(start, 3)
        self.app.page.mouse.down()
        for stop in stops:
            self.glide(stop, 6)
        self.app.page.mouse.up()
        self.hold()

    def hold(self) -> None:
        self.app.run("ex.wait() and None")
        self.app.settle()
        self.shoot(2200)

    def save(self, path: Path) -> None:
        first, *rest = (frame.quantize(96, dither=Image.Dither.NONE) for frame, _ in self.frames)
        durations = [milliseconds for _, milliseconds in self.frames]
        first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


def record(app: App) -> None:
    app.mount(NHEFS)
    still = Film(app)
    still.hold()
    still.picture().save(IMAGES / "explorer.png", optimize=True)

    app.run(UNDRAW)
    graph, film = Graph(app), Film(app)
    film.hold()
    film.drag(graph.rim("Age"), graph.centre("Weight gain"))
    box = app.page.get_by_role("slider", name="Age", exact=True).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    film.drag((x, y), (x + 85, y), (x - 50, y))
    film.save(IMAGES / "explorer.gif")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    chromium = find_chromium()
    with TemporaryDirectory() as folder, serve("voila", folder) as url, sync_playwright() as driver:
        record(App(driver.chromium.launch(executable_path=chromium), url))


if __name__ == "__main__":
    main()
