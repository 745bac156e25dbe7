"""The box that a variable is drawn in. All lengths are pixels, and y grows downward."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

Point = tuple[float, float]
Arrow = tuple[str, str]

FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
NAME_SIZE = 13
LABEL_SIZE = 11
LINE_HEIGHT = 15
_WIDEST_LINE = 136
_MOST_LINES = 3
_NARROWEST_BOX = 76
# Upper bounds on glyph widths in FONT, as a share of the font size.
_GLYPHS = {"ijl'|": 0.26, " ftI.,:;!/[]\\": 0.28, "r()-": 0.34, "cksvxyzJ": 0.5, "mMw%": 0.86}
_SHARES = {glyph: share for glyphs, share in _GLYPHS.items() for glyph in glyphs}


@dataclass(frozen=True)
class Box:
    """A rectangle given by its centre, with the lines of text inside it."""

    x: float
    y: float
    width: float
    height: float
    lines: tuple[str, ...] = ()

    def bounds(self, margin: float = 0) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        across, down = self.width / 2 + margin, self.height / 2 + margin
        return self.x - across, self.y - down, self.x + across, self.y + down

    def overlaps(self, other: "Box", gap: float = 0) -> bool:
        return (
            abs(self.x - other.x) < (self.width + other.width) / 2 + gap
            and abs(self.y - other.y) < (self.height + other.height) / 2 + gap
        )


def extent(boxes: Iterable[Box], margin: float = 0) -> tuple[float, float, float, float]:
    """The bounds that hold all the boxes."""
    left, top, right, bottom = zip(*(box.bounds(margin) for box in boxes), strict=True)
    return min(left), min(top), max(right), max(bottom)


def name_box(name: str, at: Point = (0, 0)) -> Box:
    """The box for a name, with one spare line for a note such as its role or its change."""
    lines = _wrap(name)
    width = max(_NARROWEST_BOX, round(max(text_width(line) for line in lines)) + 16)
    return Box(at[0], at[1], width, LINE_HEIGHT * len(lines) + 19, lines)


def text_width(text: str, size: float = NAME_SIZE) -> float:
    return size * sum(map(_share, text))


def _share(glyph: str) -> float:
    if glyph in "W@…" or unicodedata.east_asian_width(glyph) in "WF":
        return 1.0
    return _SHARES.get(glyph, 0.75 if glyph.isupper() else 0.57 if glyph.isascii() else 0.62)


def _wrap(name: str) -> tuple[str, ...]:
    rest = " ".join("".join(c if c.isprintable() else " " for c in name[:200]).split())
    lines: list[str] = []
    while text_width(rest) > _WIDEST_LINE:
        fits = next(n for n in range(len(rest)) if text_width(rest[: n + 1]) > _WIDEST_LINE)
        if len(lines) == _MOST_LINES - 1:
            rest = rest[: fits - 2] + "…"
            break
        cut = max(rest.rfind(" ", 0, fits + 1), rest.rfind("_", 0, fits)) + 1
        cut = cut if cut > fits // 3 else fits
        lines.append(rest[:cut].rstrip())
        rest = rest[cut:]
    return (*lines, rest)
