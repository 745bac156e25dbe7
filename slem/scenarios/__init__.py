"""Simulated studies for teaching, each with a story, one lesson and a truth to reveal."""

from slem.scenarios.bad_controls import collider, m_bias, mediator, selection
from slem.scenarios.common_causes import (
    confounding,
    nonlinear_confounding,
    poor_overlap,
    simpsons_paradox,
    unmeasured_confounder,
)
from slem.scenarios.feedback import Feedback, Mistake
from slem.scenarios.lookalikes import quartet
from slem.scenarios.scenario import Scenario
from slem.scenarios.varying_effects import moderation
from slem.scenarios.versions import plain_name
from slem.worlds.world import Parameter, World


def catalogue() -> list[Scenario]:
    """Every built-in scenario, in an order for teaching."""
    return [
        confounding(),
        simpsons_paradox(),
        collider(),
        selection(),
        mediator(),
        m_bias(),
        moderation(),
        nonlinear_confounding(),
        unmeasured_confounder(),
        poor_overlap(),
        *quartet(),
    ]


__all__ = [
    "Feedback",
    "Mistake",
    "Parameter",
    "Scenario",
    "World",
    "catalogue",
    "collider",
    "confounding",
    "m_bias",
    "mediator",
    "moderation",
    "nonlinear_confounding",
    "plain_name",
    "poor_overlap",
    "quartet",
    "selection",
    "simpsons_paradox",
    "unmeasured_confounder",
]
