"""A scenario's size, seed and world, to and from a study."""

from dataclasses import replace
from typing import Any

from slem_widgets.saving.study import Study
from slem_widgets.saving.values import plain

TRAITS = "rows seed parameters locked"


def sample_of(scenario: Any, whole: bool = False) -> dict[str, Any]:
    """Strengths would give a challenge away, so it has only those that the student has moved."""
    secret = scenario.locked and not whole
    parameters = scenario.attempt.parameters if secret else scenario.parameters
    return {
        "title": scenario.definition.title,
        "rows": plain(scenario.rows),
        "seed": plain(scenario.seed),
        "parameters": {name: plain(value) for name, value in parameters.items()},
    }


def wanted_sample(saved: Study, cell: dict[str, Any]) -> dict[str, Any]:
    """The saved sample, but for what has since been changed in the cell's scenario."""
    if saved.sample.get("title") != cell["title"]:
        return cell
    before = saved.cell.get("scenario")
    before = before if isinstance(before, dict) else cell
    return saved.sample | {part: value for part, value in cell.items() if value != before.get(part)}


def resample(scenario: Any, sample: dict[str, Any], usual: dict[str, float]) -> None:
    """All at once, or not at all. A challenge that has begun again keeps its world too."""
    rows, seed = sample["rows"], sample["seed"] or 0
    parameters = usual | sample["parameters"]
    if (rows, seed, parameters) != (scenario.rows, scenario.seed, scenario.parameters):
        moved = {name: to for name, to in parameters.items() if to != usual.get(name)}
        attempt = replace(scenario.attempt, rows=rows, seed=seed, parameters=moved)
        scenario.restore(attempt, scenario.commits)
