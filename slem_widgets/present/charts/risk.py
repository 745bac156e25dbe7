"""The effect plot for a censored time: the risk under each of two arms, up to the horizon."""

from dataclasses import replace

from slem.data.censored_time import CensoredTime
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.layers import gist_of, ribbon
from slem_widgets.present.what_if import if_set
from slem_widgets.present.wording import number
from slem_widgets.state.analysis import Analysis

RISK_PENS = ("control", "control band", "setting")  # beside those of any curve


def risk_chart(analysis: Analysis, outcome: CensoredTime) -> Chart:
    """A slope has no arms, so it gets a low and a high value of the treatment."""
    question, table = analysis.question, analysis.table("risk_curves")
    treatment = question.treatment
    arms = question.contrast.values or (table["arm"].min(), table["arm"].max())
    layers = {}
    for arm, line, band in zip(
        arms, ("control", "estimate"), ("control band", "band"), strict=True
    ):
        curve = table[table["arm"] == arm]
        label = treatment.label(arm) if question.contrast.values else number(arm)
        layers[line] = Layer(curve["time"], curve["estimate"], label)
        layers[band] = ribbon(curve["time"], curve["band_low"], curve["band_high"])
    up = Axis.spanning(f"Risk of {outcome.event}", [0], *(layer.y for layer in layers.values()))
    up, horizon = replace(up, low=0, percent=True), table["time"].max()
    layers["setting"] = Layer([horizon, horizon], [up.low, up.high], "horizon")
    time = outcome.time + f" ({outcome.unit})" * bool(outcome.unit)
    across = replace(Axis.spanning(time, table["time"]), low=0)
    notes = "Each 95% band holds for its whole curve at once.", *table.attrs["notes"]
    return Chart(if_set(question), across, up, layers, notes, gist_of(table, "95% bands"))
