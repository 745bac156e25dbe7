"""Simulated studies for teaching, each with a story, one lesson and a truth to reveal."""

from slem.scenarios.bad_controls import collider, m_bias, mediator, selection
from slem.scenarios.claims import breakfast_club, missing_arrow, rival_stories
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
from slem.scenarios.shapes import flu_jab, home_visits
from slem.scenarios.varying_effects import moderation
from slem.scenarios.versions import plain_name
from slem.scenarios.whole_studies import night_shifts, volunteering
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
        missing_arrow(),
        rival_stories(),
        breakfast_club(),
        home_visits(),
        flu_jab(),
        volunteering(),
        night_shifts(),
    ]


__all__ = [
    "Feedback",
    "Mistake",
    "Parameter",
    "Scenario",
    "World",
    "missing_arrow",
    "rival_stories",
    "breakfast_club",
    "home_visits",
    "flu_jab",
    "volunteering",
    "night_shifts",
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
