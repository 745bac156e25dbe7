"""The interventions, and the changes that they make, in words."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from slem.data.variables import Variable
from slem.drawing.boxes import LABEL_SIZE, name_box, text_width
from slem.drawing.looks import with_true_minus
from slem.questions.contrast import Contrast
from slem.questions.display import Display
from slem.questions.interventions import AS_OBSERVED, Fixed, Rule, Setting, Shift, read_setting
from slem.questions.question import Question
from slem_widgets.present import wording
from slem_widgets.present.markup import Row, Table, render
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.document import Document
from slem_widgets.state.observable import same
from slem_widgets.state.snapshot import WhatIf


@dataclass(frozen=True)
class Change:
    """A variable's simulated mean, or the chance of one `level`, and what it is measured from."""

    variable: Variable
    level: Any
    before: float
    after: float

    @classmethod
    def of(cls, variable: Variable, what_if: WhatIf, document: Document) -> "Change":
        asked = {document.outcome: document.level}
        has_arms = variable.discrete and not (variable.constant or variable.event)
        if variable.name == document.treatment and has_arms:
            contrast = Contrast.of(variable, document.control, document.treated)
            asked[variable.name] = contrast.values[1]
        code = variable.outcome_code(asked.get(variable.name))
        level = None if code is None else variable.levels[code]
        after = what_if.simulation.mean(variable.name, level)
        return cls(variable, level, after - what_if.change(variable.name, level), after)

    @property
    def subject(self) -> str:
        name = self.variable.name
        if self.variable.event:
            return self.variable.measure(self.variable.outcome_code(self.level))
        return f"chance of {name} = {self.level}" if self.variable.discrete else f"mean {name}"

    def amount(self, value: float) -> str:
        return self._number(value, 3) + self._unit

    @property
    def brief(self) -> str:
        """For the variable's box in the graph."""
        before, after = self._number(self.before, 2), self._number(self.after, 2)
        mark = "%" * self.variable.discrete
        unit = self._unit if self.level is None or self.variable.indicator else f"% {self.level}"
        forms = f"{before} → {after}{unit}", f"{before} → {after}{mark}", f"→ {after}{mark}"
        if len(self.variable.levels) > 2:  # a share with no level's name would be misread
            forms = forms[0], f"→ {after}{unit}", "shares change"
        return _fitting(self.variable, *forms)

    @property
    def _unit(self) -> str:
        return "%" if self.variable.discrete else f" {self.variable.unit}".rstrip()

    def _number(self, value: float, digits: int) -> str:
        """To `digits` of the variable's spread, so that the decimals hold still during a drag."""
        spread = 50 if self.variable.discrete else self.variable.sd or 1
        decimals = max(0, digits - 1 - math.floor(math.log10(spread)))
        number = Display.of_mean(self.variable).scaled(value)
        return with_true_minus(f"{number:z,.{decimals}f}") if math.isfinite(number) else "–"


def named(variable: Variable) -> str:
    """With its unit, for an axis."""
    unit = "" if variable.discrete else variable.unit
    return f"{variable.name} ({unit})" if unit else variable.name


def if_set(question: Question) -> str:
    """The title of the effect plot."""
    whom = question.among.words
    return f"If {question.treatment.name} were set" + f", among {whom}" * bool(whom)


def common_value(setting: Setting | None) -> float | None:
    """The code that an intervention gives everybody, if it gives them all one value."""
    return float(setting.code) if isinstance(setting, Fixed) else None


def position_of(variable: Variable, interventions: Mapping[str, Any]) -> float | None:
    """Where the variable's control stands on a plot's axis."""
    if variable.name not in interventions:
        return None
    return common_value(read_setting(variable, interventions[variable.name]))


def describe_setting(variable: Variable, setting: Setting) -> tuple[str, str]:
    """What the graph writes inside do(), and the same as a phrase."""
    unit = f" {variable.unit}".rstrip()
    match setting:
        case Shift(amount):
            by = wording.setting(amount, signed=True)
            return f"shift {by}", f"shifted by {by}{unit}"
        case Fixed(code) if variable.discrete:
            label = variable.label(variable.levels[int(code)])
            return label, f"set to {label}"
        case Fixed(code):
            return variable.label(code), f"set to {variable.label(code)}{unit}"
        case Rule():
            return "rule", "set by a function"
    return "random", "set by a distribution"


def interventions_in_words(analysis: Analysis) -> str:
    phrases = []
    for name, value in analysis.document.interventions.items():
        variable = analysis.variables[name]
        phrases.append(f"{name} {describe_setting(variable, read_setting(variable, value))[1]}")
    return wording.listed(phrases)


def variable_notes(analysis: Analysis, what_if: WhatIf) -> dict[str, dict[str, str]]:
    """For the graph's boxes: the variables under do(), and what becomes of their descendants."""
    notes = {}
    for name, value in what_if.interventions.items():
        variable = analysis.variables[name]
        inside, phrase = describe_setting(variable, read_setting(variable, value))
        text = _fitting(variable, f"do({inside})", inside, "set")
        notes[name] = {"kind": "set", "text": text, "detail": phrase}
    for name in sorted(what_if.changes.keys() & analysis.variables.keys() - notes.keys()):
        if refusal := what_if.simulation.refused.get(name):
            detail = wording.refusal_note(analysis.learner.dag, refusal)
            text = "not identified"
            if name == analysis.document.outcome and (caveat := detour_note(analysis.document)):
                text, detail = "not simulated", caveat
            notes[name] = {"kind": "unknown", "text": text, "detail": detail}
        else:
            change = Change.of(analysis.variables[name], what_if, analysis.document)
            before, after = map(change.amount, (change.before, change.after))
            detail = f"simulated {change.subject} {after}, from {before} with nothing set"
            notes[name] = {"kind": "changed", "text": change.brief, "detail": detail}
    return notes


def detour_note(document: Document) -> str:
    """Why the simulation may differ from the answer, or lack a number where that has one."""
    detour = document.detour
    return detour and f"The answer uses {detour}, which a simulation cannot."


def readout(analysis: Analysis, what_if: WhatIf, said: Collection[str] = ()) -> str:
    """What the simulation makes of the outcome. `said` are notes that stand elsewhere."""
    outcome, change = analysis.document.outcome, None
    if outcome is not None and what_if.changes.get(outcome) is not None:
        change = Change.of(analysis.variables[outcome], what_if, analysis.document)
    cautions = () if analysis.snapshot.stands_for else what_if.simulation.extrapolated
    caution = wording.sentences(*(note for note in cautions if note not in said))
    return render("what_if.readout", what_if, analysis.document, change, caution)


def estimable(document: Document, what_if: WhatIf) -> bool:
    """Whether the interventions make a change to the outcome that could be given an interval."""
    moved = any(not same(value, AS_OBSERVED) for value in what_if.interventions.values())
    outcome = document.outcome or ""
    by_door = outcome in what_if.simulation.refused and document.door is not None
    return moved and (by_door or what_if.changes.get(outcome) is not None)


def changes_table(analysis: Analysis) -> Table:
    what_if, rows = analysis.what_if, []
    for name, known in what_if.changes.items():
        cells = [name, "", "not identified"]
        if known is not None:
            change = Change.of(analysis.variables[name], what_if, analysis.document)
            subject = change.subject[0].upper() + change.subject[1:]
            cells = [subject, change.amount(change.before), change.amount(change.after)]
        rows.append(Row(cells))
    return Table("slem-table", ["", "With nothing set", "Simulated"], rows)


def _fitting(variable: Variable, *forms: str) -> str:
    """The fullest form that the variable's box has room for, or else the last."""
    room = name_box(variable.name).width
    return next((form for form in forms if text_width(form, LABEL_SIZE) <= room), forms[-1])
