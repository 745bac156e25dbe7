"""How strong a hidden confounder would have to be, beside the measured ones."""

from math import isfinite
from typing import Any

import ipywidgets as widgets

from slem_widgets.panels.help import term
from slem_widgets.panels.wording import amount, unit
from slem_widgets.state import explain
from slem_widgets.style import escape
from slem_widgets.view import View, set_class
from slem_widgets.worker import Priority

BENCHMARKS_SHOWN = 4


class SensitivitySection(View):
    def __init__(self, source: Any, *, active: bool = True) -> None:
        super().__init__(source, active=active)
        self.text = widgets.HTML()
        title = widgets.HTML(f"<h4>{term('sensitivity', 'What if a confounder is missing?')}</h4>")
        self.show(widgets.Box([title]).add_class("slem-title"), self.text)
        self.watch("stale estimate refusal treatment outcome", self._update)

    def _update(self) -> None:
        state = self.state
        self.cancel()
        asked = state.treatment is not None and state.outcome is not None
        waiting = asked and (state.stale or (state.estimate is None and state.refusal is None))
        set_class(self.text, "slem-stale", waiting)
        if waiting:
            return
        if not asked or state.estimate is None:
            self._say("There is no estimate to put to the test.")
        elif state.estimate.biased:
            self._say("This adjustment is already biased. Choose a valid one first.")
        else:
            learner, question = state.snapshot.learner, (state.treatment, state.outcome)
            adjusted, outcome = state.adjusted, state.variables[state.outcome]
            self.compute(
                "sensitivity",
                lambda: _describe(learner.sensitivity(*question, adjust=adjusted), outcome),
                lambda html: setattr(self.text, "value", html),
                Priority.BAND,
                fail=lambda error: self._say(explain(error)),
                dim=self.text,
            )

    def _say(self, text: str) -> None:
        self.text.value = f"<div class='slem-note'>{escape(text)}</div>"


def _describe(found: Any, outcome: Any) -> str:
    sentence = f"<div>{escape(found.sentence())}</div>"
    if found.benchmarks.empty:
        return sentence
    head = ["One as strong as", "Explains of treatment", "Explains of outcome"]
    head.append(f"Could move {amount(found.estimate.estimate, outcome)}{unit(outcome)} to")
    rows = "".join(
        f"<tr><td>{escape(row.Index)}</td><td>{row.treatment_r2:.1%}</td>"
        f"<td>{row.outcome_r2:.1%}</td>"
        f"<td>{amount(row.estimate, outcome) if isfinite(row.estimate) else 'anything'}</td></tr>"
        for row in found.benchmarks.head(BENCHMARKS_SHOWN).itertuples()
    )
    top = "".join(f"<th scope='col'>{cell}</th>" for cell in head)
    return (
        f"{sentence}<table class='slem-table slem-benchmarks'><thead><tr>{top}</tr></thead>"
        f"<tbody>{rows}</tbody></table>"
    )
