"""One HTML file with working sliders. Every position is drawn here, and the page looks it up."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from slem.data.variables import Variable
from slem.errors import SlemError
from slem.progress import tracked
from slem_widgets.present import answer, what_if
from slem_widgets.present.anonymity import crowded_range
from slem_widgets.present.charts import svg
from slem_widgets.present.charts.chart import Chart, round_step
from slem_widgets.present.charts.distribution import Distribution
from slem_widgets.present.charts.moderation import moderation_chart, with_setting
from slem_widgets.present.charts.what_if_curve import WhatIfCurve
from slem_widgets.present.charts.what_if_risks import following_controls
from slem_widgets.present.diagram import dag_svg
from slem_widgets.present.for_readers import ForReaders, on_common_axes, without_extremes
from slem_widgets.present.influence import by_influence
from slem_widgets.present.markup import render, stylesheet
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.errors import unless_refused
from slem_widgets.state.snapshot import WhatIf

_SCRIPT = Markup(Path(__file__).with_suffix(".js").read_text("utf-8"))
_STEPS_IN_ALL, _FEWEST_STEPS, _MOST_STEPS = 500, 20, 50
_PIECE_START = re.compile(r"(?=<(?:g|path|text|span|button|div)\b)")

Frame = dict[str, str]  # the HTML of each part of the page that moves


def shared_page(analysis: Analysis) -> str:
    analysis = ForReaders.of(analysis, interventions={})
    positions, drawer = _positions(analysis), _Drawer(analysis)
    controls = tracked(positions.items(), len(positions), "Trying each control")
    frames = [drawer.frames([{name: value} for value in values]) for name, values in controls]
    (at_rest,) = drawer.frames([{}])
    pieces, lookup = _packed([[at_rest], *frames])
    facts = {
        "controls": [(analysis.variables[name], values) for name, values in positions.items()],
        "at_rest": {part: Markup(html) for part, html in at_rest.items()},
        "headline": Markup(_headline(analysis)),
        "assumptions": unless_refused(lambda: analysis.effect().assumptions) or (),
        "lookup": {"pieces": pieces, "rest": lookup[0][0], "controls": lookup[1:]},
        "style": Markup(stylesheet("shared", "touch", "answer", "shared_page")),
    }
    return render("shared_page.page", analysis, what_if.named, _SCRIPT, date.today(), **facts)


def _headline(analysis: Analysis) -> str:
    if not analysis.document.asked:
        return ""
    with suppress(SlemError):
        if not analysis.effect().assumed:
            return answer.headline(analysis, None, {})
    return render("shared_page.no_number", answer.sentence(analysis))


def _positions(analysis: ForReaders) -> dict[str, list[Any]]:
    """The values that each control offers, for the variables that are a cause of anything."""
    document, rows = analysis.document, analysis.snapshot.every_row
    settable = [name for name, variable in analysis.variables.items() if not variable.event]
    causes = [name for name in settable if document.dag.out_degree(name)]
    sliders = sum(not analysis.variables[name].discrete for name in causes)
    steps = int(np.clip(_STEPS_IN_ALL // max(sliders, 1), _FEWEST_STEPS, _MOST_STEPS))
    positions = {}
    for name in by_influence(document, causes, analysis.snapshot):
        variable = analysis.variables[name]
        if variable.discrete:
            rare = analysis.rare_levels(name)
            values = [level for level in variable.levels if level not in rare]
        else:
            values = _round_values(variable, rows.column(name)[rows.weights > 0], steps)
        if len(values) > 1:
            positions[name] = values
    return positions


def _round_values(variable: Variable, observed: np.ndarray, most: int) -> list[float]:
    """Across the curves' range, and clear of the outermost rows."""
    grid = variable.grid()
    low, high = np.clip([grid[0], grid[-1]], *crowded_range(observed))
    step = max(round_step(((high - low) or 1.0) / most), variable.integer)
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [float(f"{count * step:.12g}") for count in counts]


@dataclass(frozen=True)
class _Drawer:
    """The graph, the readout and the two plots, as the explorer would show them."""

    analysis: Analysis

    def frames(self, settings: list[dict[str, Any]]) -> list[Frame]:
        frames, plots = [], []
        for setting in settings:
            found = self.analysis.snapshot.what_if(setting)
            readout = "Move a control, and the graph shows what changes."
            if self.analysis.document.outcome is not None:
                readout = what_if.readout(self.analysis, found)
            frames.append({"graph": str(dag_svg(self.analysis, found)), "readout": readout})
            plots.append(self._plots(found))
        steady = [on_common_axes(list(charts)) for charts in zip(*plots, strict=True)]
        for at, frame in enumerate(frames):
            frame["plots"] = "".join(_figure(charts[at]) for charts in steady)
        return frames

    def _plots(self, found: WhatIf) -> list[Chart]:
        """The second answers the control in hand."""
        document, plots = self.analysis.document, []
        if self._curve:
            plots.append(without_extremes(self._curve.chart(found)))
        if self._moderation and set(found.interventions) <= {document.moderator}:
            moderator = self.analysis.variables[str(document.moderator)]
            plots.append(with_setting(self._moderation, moderator, found))
        elif document.outcome is not None:
            distribution = Distribution(self.analysis.learner, document.outcome)
            plots.append(distribution.chart(found, self.analysis.truth))
        return plots

    @cached_property
    def _curve(self) -> WhatIfCurve | None:
        return unless_refused(lambda: following_controls(self.analysis))

    @cached_property
    def _moderation(self) -> Chart | None:
        return unless_refused(lambda: without_extremes(moderation_chart(self.analysis, "among")))


def _figure(chart: Chart) -> str:
    return render("shared_page.figure", chart, svg.chart_svg(chart), svg.key(chart))


def _packed(controls: Iterable[list[Frame]]) -> tuple[list[str], list[list[dict[str, list[int]]]]]:
    """Frames are much alike. So each piece of HTML is stored once, and frames list its number."""
    numbers: dict[str, int] = {}

    def pack(html: str) -> list[int]:
        return [numbers.setdefault(piece, len(numbers)) for piece in _PIECE_START.split(html)]

    lookup = [
        [{part: pack(html) for part, html in frame.items()} for frame in frames]
        for frames in controls
    ]
    return list(numbers), lookup
