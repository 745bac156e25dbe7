"""The effect plot for a censored time: the risk under each arm, up to the horizon."""

from dataclasses import replace
from typing import Any

import pandas as pd

from slem.data.censored_time import CensoredTime
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.layers import gist_of, ribbon
from slem_widgets.present.what_if import if_set
from slem_widgets.present.wording import value_of
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.errors import unless_refused

_BANDS = {"control": "control band", "estimate": "band"}
_OTHERS = ("third arm", "fourth arm", "fifth arm")
RISK_PENS = ("control", "control band", *_OTHERS, "setting")  # beside those of any curve


def risk_chart(analysis: Analysis, outcome: CensoredTime) -> Chart:
    """Only the two arms that are compared have bands, since more would hide each other."""
    question, table = analysis.question, _curves(analysis)
    treatment, layers, bands = question.treatment, {}, {}
    for pen, arm in arms_by_pen(analysis).items():
        curve = table[table["arm"] == arm]
        label = treatment.label(arm) if question.contrast.values else value_of(treatment, arm)
        layers[pen] = Layer(curve["time"], curve["estimate"], label)
        if pen in _BANDS:
            bands[_BANDS[pen]] = ribbon(curve["time"], curve["band_low"], curve["band_high"])
    layers |= bands
    arms, horizon = [*arms_by_pen(analysis).values()], table["time"].max()
    if (truth := analysis.ask_truth("risk_curves", values=arms, times=[horizon])) is not None:
        layers["truth points"] = Layer(truth["time"], truth["estimate"], "truth")
    up = Axis.spanning(f"Risk of {outcome.event}", [0], *(layer.y for layer in layers.values()))
    up = replace(up, low=0, percent=True)
    layers["setting"] = Layer([horizon, horizon], [0, up.high], "horizon")
    time = outcome.time + f" ({outcome.unit})" * (outcome.unit not in ("", outcome.time))
    across = replace(Axis.spanning(time, table["time"]), low=0)
    note = "Each 95% band holds for its whole curve at once."
    if layers.keys() & _OTHERS:
        note += f" Only {' and '.join(layers[pen].label for pen in _BANDS)} have one here."
    notes = note, *table.attrs["notes"]
    return Chart(if_set(question), across, up, layers, notes, gist_of(table, "95% bands"))


def arms_by_pen(analysis: Analysis) -> dict[str, Any]:
    """In rising order. For a slope, the lowest and highest doses stand for the two compared."""
    arms = _curves(analysis)["arm"].unique().tolist()
    pair = analysis.question.contrast.values or (min(arms), max(arms))
    others = [arm for arm in arms if arm not in pair]
    others = others if len(others) <= len(_OTHERS) else []
    pens = dict(zip((*pair, *others), (*_BANDS, *_OTHERS), strict=False))
    code = analysis.question.treatment.code
    return {pens[arm]: arm for arm in sorted(pens, key=code)}


def arms_asked(analysis: Analysis) -> dict[str, Any]:
    """The keywords of `risk_curves`: none for every arm, or else the two that are compared.

    One arm that is not followed to the horizon must not cost the others their curves.
    """
    pair, levels = analysis.question.contrast.values, analysis.question.treatment.levels
    if 2 < len(levels) <= len(_BANDS) + len(_OTHERS):
        every = unless_refused(lambda: analysis.table("risk_curves"))
        if every is not None and set(pair) <= set(every["arm"]):
            return {}
    return {"values": list(pair)} if pair else {}


def _curves(analysis: Analysis) -> pd.DataFrame:
    return analysis.table("risk_curves", **arms_asked(analysis))
