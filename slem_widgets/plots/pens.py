"""One look for each kind of thing, the same in every plot and in the report."""

from slem_widgets import style
from slem_widgets.plots.chart import Pen

# The stylesheet lightens these in a dark theme. The report has the fallbacks.
_BLUE = f"var(--slem-accent, {style.INTERVENED})"
_GREEN = f"var(--slem-truth, {style.TRUTH})"

# Later pens draw over earlier ones.
PENS = {
    "data": Pen("area", style.OBSERVED, width=0, opacity=0.42),
    "band": Pen("area", style.SKY, width=0, opacity=0.38),
    "outline": Pen("area", _BLUE, opacity=0.12),
    "cloud": Pen("circle", _BLUE, width=0, opacity=0.35, size=18),
    "zero": Pen("line", style.OBSERVED, width=1),
    "observed": Pen("line", style.OBSERVED, dash="dashed"),
    "observed points": Pen("square", style.OBSERVED, width=1.5, opacity=0, size=50),
    "average": Pen("line", style.TEXT, width=1.5, dash="dashed"),
    "tails": Pen("line", _BLUE, width=1),
    "estimate": Pen("line", _BLUE, width=2.5),
    "estimate points": Pen("circle", _BLUE, width=0),
    "truth": Pen("line", _GREEN, width=3, dash="dotted"),
    "truth points": Pen("diamond", _GREEN, width=0),
    "marker": Pen("circle", style.ORANGE, width=2.5, opacity=0, size=160),
}


def pens(*names: str) -> dict[str, Pen]:
    return {name: pen for name, pen in PENS.items() if name in names}
