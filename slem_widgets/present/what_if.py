"""The interventions, and the changes that they make, in words."""

from typing import Any

from slem.data.variables import Variable
from slem.questions.interventions import Fixed, Rule, Setting, Shift, read_setting
from slem_widgets.present import wording
from slem_widgets.present.markup import Row, Table
from slem_widgets.state.analysis import Analysis


def common_value(setting: Setting | None) -> float | None:
    """The code that an intervention gives everybody, if it gives them all one value."""
    return float(setting.code) if isinstance(setting, Fixed) else None


def describe_setting(variable: Variable, setting: Setting) -> tuple[str, str]:
    """What the graph writes inside do(), and the same as a phrase."""
    match setting:
        case Shift(amount):
            return "shift", f"shifted by {wording.number(amount, signed=True)}"
        case Fixed(code):
            label = variable.label(variable.levels[int(code)] if variable.discrete else code)
            return label, f"set to {label}"
        case Rule():
            return "rule", "set by a function"
    return "random", "set by a distribution"


def interventions_in_words(analysis: Analysis) -> str:
    phrases = []
    for name, value in analysis.document.interventions.items():
        variable = analysis.variables[name]
        phrases.append(f"{name} {describe_setting(variable, read_setting(variable, value))[1]}")
    return wording.listed(phrases)


def describe_change(variable: Variable, change: float | None) -> dict[str, Any]:
    """For the note in a variable's box."""
    if change is None:
        return {"kind": "unknown", "text": "not identified"}
    kind, mark = (
        ("up", "▲ ") if change > 1e-12 else ("down", "▼ ") if change < -1e-12 else ("flat", "")
    )
    if variable.discrete:
        level, points = wording.counted_level(variable), f"{100 * change:+.1f}"
        detail = f"the chance of {level} changes by {points} percentage points"
        return {"kind": kind, "text": f"{mark}{points} pp {level}", "detail": detail}
    amount = wording.number(change, signed=True)
    return {"kind": kind, "text": mark + amount, "detail": f"the mean changes by {amount}"}


def changes_table(analysis: Analysis) -> Table:
    what_if, rows = analysis.what_if, []
    for name, change in what_if.changes.items():
        variable, numbers = analysis.variables[name], ["not identified", ""]
        if change is not None:
            mean = what_if.simulation.mean(name)
            numbers = [wording.number(mean), wording.number(change, signed=True)]
        rows.append(Row([variable.measure(variable.outcome_code()), *numbers]))
    return Table("slem-table", ["Variable", "Mean", "Change from as observed"], rows)
