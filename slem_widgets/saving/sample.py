"""A scenario's size, seed and world, to and from a study."""

from typing import Any

from slem_widgets.saving.study import Study
from slem_widgets.saving.values import plain

TRAITS = ("rows", "seed", "parameters")


def sample_of(scenario: Any) -> dict[str, Any]:
    return {
        "title": scenario.definition.title,
        "rows": plain(scenario.rows),
        "seed": plain(scenario.seed),
        "parameters": {name: plain(value) for name, value in scenario.parameters.items()},
    }


def wanted_sample(saved: Study, cell: dict[str, Any]) -> dict[str, Any]:
    """The saved sample, but for what has since been changed in the cell's scenario."""
    if saved.sample.get("title") != cell["title"]:
        return cell
    before = saved.cell.get("scenario")
    before = before if isinstance(before, dict) else cell
    return saved.sample | {part: value for part, value in cell.items() if value != before.get(part)}


def resample(scenario: Any, sample: dict[str, Any]) -> None:
    for trait in TRAITS:
        if getattr(scenario, trait) != sample[trait]:
            setattr(scenario, trait, sample[trait])
