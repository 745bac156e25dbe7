"""The bar that asks: the effect of what, against what, on what, for whom, and on what scale?"""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets

from slem.data.censored_time import CensoredTime
from slem_widgets.panels.lists import NOTHING, fill
from slem_widgets.present.markup import as_html
from slem_widgets.present.question_options import (
    Options,
    chosen_range,
    offer_details,
    offer_instruments,
    offer_roles,
    usual_values,
)
from slem_widgets.present.wording import read_typed
from slem_widgets.state.document import ROLES
from slem_widgets.view import View, box, html, plain, set_class

_LISTS = {
    "treatment": "Effect of",
    "between": "Slope, or two values",
    "treated": "Treated level",
    "control": "against",
    "outcome": "on",
    "level": "being",
    "among": "among",
    "scale": "as",
    "instrument": "using instrument",
    "moderator": "varying with",
}
_BOXES = {
    "treated": "Treated value",
    "control": "against",
    "horizon": "by",
    "low": "Lowest value",
    "high": "to",
}
_ONLY_FOR_SCREEN_READERS = ("between", "treated", "low")


class QuestionBar(View):
    """The whole question as a sentence. `lists` and number `boxes` appear where they apply."""

    STYLES = ("answer",)

    def build(self) -> None:
        lists = self.lists = {
            n: plain(widgets.Dropdown)(description=text) for n, text in _LISTS.items()
        }
        boxes = self.boxes = {
            name: plain(widgets.Text)(description=text, continuous_update=False)
            for name, text in _BOXES.items()
        }
        for controls, handle in ((lists, self._choose), (boxes, self._type)):
            for name, control in controls.items():
                set_class(control, "slem-unlabelled", name in _ONLY_FOR_SCREEN_READERS)
                self.on_input(control, partial(self._then_redraw, handle, name))
        for role in ROLES:
            lists[role].add_class(f"slem-{role}")
        self.large = plain(widgets.Checkbox)(description="Large type", indent=False)
        self.on_input(self.large, partial(setattr, self.state, "presentation"))
        self._time = html("slem-note")
        self._later = html("slem-note")
        cause = [lists[name] for name in ("treatment", "between", "treated", "control")]
        cause.insert(1, self._later)
        self._phrases = [
            box("slem-phrase", *cause, boxes["treated"], boxes["control"]),
            box("slem-phrase", lists["outcome"], lists["level"], boxes["horizon"], self._time),
            box("slem-phrase", lists["among"], boxes["low"], boxes["high"]),
            box("slem-phrase", lists["scale"]),
            box("slem-phrase", lists["instrument"]),
            box("slem-phrase", lists["moderator"]),
        ]
        self.add_class("slem-question")
        self.show(*self._phrases, self.large.add_class("slem-size"))
        self.watch(f"dag data variables units presentation asked {' '.join(ROLES)}", self._draw_all)

    def _draw_all(self) -> None:
        state, document = self.state, self.state.document
        offers = offer_roles(state) | offer_details(state)
        offers["instrument"] = offer_instruments(document, state.variables)
        for name, dropdown in self.lists.items():
            fill(dropdown, offers.get(name, Options((), None)))
        typed: dict[str, Any] = {}
        if "between" in offers and offers["between"].chosen:
            typed |= {"treated": document.treated, "control": document.control}
        if offers.get("among") and (ranged := chosen_range(document)):
            typed |= {"low": ranged[1], "high": ranged[2]}
        time = state.variables.get(document.outcome)
        if censored := isinstance(time, CensoredTime):
            typed["horizon"] = time.horizon
            self._time.value = as_html(time.unit or time.time * (time.time != time.name))
        set_class(self._time, "slem-hidden", not censored)
        self._later.value = as_html(" ".join(f"and {name}" for name in document.treatments[1:]))
        set_class(self._later, "slem-hidden", not document.in_waves)
        for name, entry in self.boxes.items():
            entry.value = _as_typed(typed.get(name))
            set_class(entry, "slem-hidden", name not in typed)
        for phrase in self._phrases:
            set_class(phrase, "slem-hidden", not phrase.children[0].options)
        self.large.value = state.presentation

    def _then_redraw(self, handle: Callable[[str, Any], None], name: str, value: Any) -> None:
        try:
            handle(name, value)
        finally:  # what was refused must not stay on show
            self._draw_all()

    def _choose(self, name: str, value: Any) -> None:
        state, value = self.state, None if value is NOTHING else value
        if name in (*ROLES, "control", "treated"):
            state.choose(name, value)
        elif name == "between":
            ends = usual_values(state.variables[state.treatment]) if value else (None, None)
            state.change(control=ends[0], treated=ends[1], scale="difference")
        else:
            state.change(**{name: value})

    def _type(self, name: str, text: str) -> None:
        usual = name == "horizon" and not text.strip()
        state, value = self.state, None if usual else read_typed(text)
        if name in ("control", "treated", "horizon"):
            state.change(**{name: value})
        elif value is not None and (ranged := chosen_range(state.document)):
            variable, (low, high) = state.variables[ranged[0]], ranged[1:]
            # An end that is typed past the other sends that one to the edge of the data.
            if name == "low":
                low, high = value, high if value <= variable.code(high) else variable.high
            else:
                low, high = low if value >= variable.code(low) else variable.low, value
            state.change(among={variable.name: (low, high)})


def _as_typed(value: Any) -> str:
    """With no separator of thousands, which could be read back as a decimal comma."""
    return "" if value is None else value if isinstance(value, str) else f"{value:.10g}"
