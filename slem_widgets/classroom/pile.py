"""A dot for each sample's estimate: the pile's place shows bias, and its width shows chance."""

from collections import Counter

import ipywidgets as widgets
import numpy as np
import pandas as pd

from slem.wording import format_number
from slem_widgets import style
from slem_widgets.classroom.controls import ScenarioView
from slem_widgets.classroom.model import ScenarioState
from slem_widgets.panels.help import term
from slem_widgets.view import set_class

BATCH = 20
WIDTH, LEFT, RIGHT, TOP, ROW, DOT = 440, 8, 432, 14, 40, 6
COLOURS = {"naive": style.ORANGE, "yours": style.BLUE, "experiment": style.PURPLE}


class PilePlot(ScenarioView):
    def __init__(self, scenario: ScenarioState) -> None:
        super().__init__(scenario)
        self.more = widgets.Button()
        self.caption = widgets.HTML()
        self.picture = widgets.HTML().add_class("slem-pile")
        self._truth: tuple[object, float | None] = (None, None)
        self.on_click(self.more, self._start_or_stop)
        self.show(widgets.Box([self.caption, self.more]).add_class("slem-pile-bar"), self.picture)
        scenario.repeats.observe(lambda _: self._draw_pile() if self.comm else None, "changes")
        self.follow(self._draw_pile, "truth")

    @property
    def _running(self) -> bool:
        return len(self.scenario.repeats.waiting) > 1

    def _start_or_stop(self) -> None:
        if self._running:
            self.scenario.repeats.stop()
        else:
            self.scenario.repeat(BATCH)

    def _draw_pile(self) -> None:
        scenario, table = self.scenario, self.scenario.repeats.table
        asked = None if scenario.locked else scenario.asked
        set_class(self, "slem-absent", asked is None)
        if asked is None:
            return
        self.more.description = "Stop" if self._running else f"Draw {BATCH} more samples"
        self.caption.value = (
            f"<b>Repeated samples: {len(table)}</b> "
            f'<span class="slem-note">{term("bias or variance", "bias or variance?")}</span>'
        )
        labels = {"naive": "Naive" if asked.naive else "Unadjusted", "yours": "Your DAG"}
        if self.state.adjusted is not None:
            labels["yours"] = "Your adjustment"
        if scenario.experiment:
            labels["experiment"] = "Experiment"
        # The headline gives a change in probability in percentage points.
        scale = 100 if self.state.variables[asked.outcome].discrete else 1
        truth = self._true_effect()
        self.picture.value = draw_piles(scale * table, labels, truth and scale * truth)

    def _true_effect(self) -> float | None:
        state = self.state
        asked = (state.truth, state.treatment, state.outcome)
        if asked != self._truth[0]:
            self._truth = (asked, state.truth and state.truth.effect(*asked[1:]))
        return self._truth[1]


def draw_piles(table: pd.DataFrame, labels: dict[str, str], truth: float | None) -> str:
    """SVG with one row of stacked dots for each labelled column."""
    marks = [*table[list(labels)].to_numpy().ravel(), 0.0, truth or 0.0]
    low, high = np.nanmin(marks), np.nanmax(marks)
    margin = 0.08 * (high - low) or 1.0
    low, high, bottom = low - margin, high + margin, TOP + ROW * len(labels)

    def x(value: float) -> float:
        return round(LEFT + (value - low) / (high - low) * (RIGHT - LEFT), 1)

    parts, spoken = [], []
    for tick in _ticks(low, high):
        parts.append(f'<path class="slem-rule" d="M{x(tick)} {bottom}v4"/>')
        parts.append(_text(x(tick), bottom + 16, f"{tick:g}", "middle"))
    for row, (name, label) in enumerate(labels.items(), start=1):
        base, values = TOP + ROW * row, table[name].dropna()
        summary = _summary(values, len(table), truth)
        spoken.append(f"{label}: {summary}")
        parts.append(f'<path class="slem-rule" d="M{LEFT} {base}H{RIGHT}"/>')
        parts += [
            _text(LEFT, base - ROW + 14, label),
            _text(RIGHT, base - ROW + 14, summary, "end"),
        ]
        stacks = Counter(round(x(value) / DOT) * DOT for value in values)
        rise = min(DOT, (ROW - DOT - 12) / max(stacks.values(), default=1))
        parts += [
            f'<circle cx="{at}" cy="{base - DOT / 2 - rise * level:.1f}" r="{DOT / 2}" '
            f'fill="{COLOURS[name]}"/>'
            for at, height in stacks.items()
            for level in range(height)
        ]
    if truth is not None:
        line = f'd="M{x(truth)} {TOP - 2}V{bottom}" stroke="{style.TRUTH}"'
        parts.insert(0, f'<path {line} stroke-width="2" stroke-dasharray="2 3"/>')
        parts.append(_text(x(truth), TOP - 4, f"truth {format_number(truth)}", "middle"))
    return (
        f'<svg viewBox="0 0 {WIDTH} {bottom + 20}" role="img" '
        f'aria-label="Estimates from repeated samples. {". ".join(spoken)}">{"".join(parts)}</svg>'
    )


def _summary(values: pd.Series, samples: int, truth: float | None) -> str:
    if values.empty:
        return "gives no estimate" if samples else ""
    if len(values) == 1:
        return format_number(values.iloc[0])
    words = f"mean {format_number(values.mean())}, SD {values.std():.2g}"
    return words if truth is None else f"{words}, off by {values.mean() - truth:+.2g}"


def _ticks(low: float, high: float) -> list[float]:
    unit = 10 ** np.floor(np.log10((high - low) / 8))
    step = next(unit * n for n in (1, 2, 5, 10) if (high - low) / (unit * n) <= 8)
    return [n * step for n in range(int(np.ceil(low / step)), int(np.floor(high / step)) + 1)]


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'
