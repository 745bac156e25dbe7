"""One look for each kind of thing, the same in every plot and in the report."""

from slem_widgets.present import colours
from slem_widgets.present.charts.chart import Pen

# The stylesheet gives these the theme's colours. The report has the fallbacks.
_ACCENT = f"var(--slem-accent, {colours.INTERVENED})"
_TRUTH = f"var(--slem-truth, {colours.TRUTH})"

# Later pens draw over earlier ones.
PENS = {
    "data": Pen("area", colours.OBSERVED, width=0, opacity=0.35),
    "control band": Pen("area", colours.OBSERVED, width=0, opacity=0.22),
    "whole band": Pen("area", _ACCENT, width=0, opacity=0.12),
    "band": Pen("area", _ACCENT, width=0, opacity=0.26),
    "outline": Pen("area", _ACCENT, opacity=0.12),
    "rows": Pen("circle", colours.OBSERVED, width=0, opacity=0.35, size=12),
    "treated rows": Pen("square", _ACCENT, width=0, opacity=0.25, size=12),
    "nearest row": Pen("line", colours.TEXT, width=0.5),
    "blend": Pen("line", f"color-mix(in srgb, {_ACCENT} 55%, transparent)", width=8),
    "forest": Pen("line", colours.PURPLE, width=1.4),
    "polynomial": Pen("line", colours.ORANGE, width=2.2),
    "straight": Pen("line", colours.TEXT, width=2, dash="dashed"),
    "zero": Pen("line", colours.OBSERVED, width=1),
    "observed": Pen("line", colours.OBSERVED, width=1.2, dash="dashed"),
    "observed points": Pen("square", colours.OBSERVED, width=1.5, opacity=0, size=28),
    "average": Pen("line", colours.TEXT, width=1.2, dash="dashed"),
    "setting": Pen("line", colours.TEXT, width=1, dash="dotted"),
    "control": Pen("line", colours.OBSERVED, dash="dashed"),
    "third arm": Pen("line", colours.ORANGE, width=1.2),
    "fourth arm": Pen("line", colours.PURPLE, width=1.2, dash="dashed"),
    "fifth arm": Pen("line", colours.VERMILLION, dash="dotted"),
    "compared": Pen("line", _ACCENT, width=1),
    "tails": Pen("line", _ACCENT, width=1),
    "estimate": Pen("line", _ACCENT, width=2.5),
    "estimate points": Pen("circle", _ACCENT, width=0),
    "truth": Pen("line", _TRUTH, width=3, dash="dotted"),
    "truth points": Pen("diamond", _TRUTH, width=0),
    "marker": Pen("circle", colours.TEXT, width=2, opacity=0, size=170),
}
