"""One look for each kind of thing, the same in every plot and in the report."""

from slem_widgets.present import colours
from slem_widgets.present.charts.chart import Pen

# The stylesheet lightens these in a dark theme. The report has the fallbacks.
_BLUE = f"var(--slem-accent, {colours.INTERVENED})"
_GREEN = f"var(--slem-truth, {colours.TRUTH})"

# Later pens draw over earlier ones.
PENS = {
    "data": Pen("area", colours.OBSERVED, width=0, opacity=0.42),
    "band": Pen("area", colours.SKY, width=0, opacity=0.38),
    "outline": Pen("area", _BLUE, opacity=0.12),
    "cloud": Pen("circle", _BLUE, width=0, opacity=0.35, size=18),
    "zero": Pen("line", colours.OBSERVED, width=1),
    "observed": Pen("line", colours.OBSERVED, dash="dashed"),
    "observed points": Pen("square", colours.OBSERVED, width=1.5, opacity=0, size=50),
    "average": Pen("line", colours.TEXT, width=1.5, dash="dashed"),
    "tails": Pen("line", _BLUE, width=1),
    "estimate": Pen("line", _BLUE, width=2.5),
    "estimate points": Pen("circle", _BLUE, width=0),
    "truth": Pen("line", _GREEN, width=3, dash="dotted"),
    "truth points": Pen("diamond", _GREEN, width=0),
    "marker": Pen("circle", colours.ORANGE, width=2.5, opacity=0, size=160),
}
