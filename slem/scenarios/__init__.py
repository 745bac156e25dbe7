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
from slem.scenarios.detours import front_door, genetic_instrument, instrument
from slem.scenarios.feedback import Feedback, Mistake
from slem.scenarios.lookalikes import quartet
from slem.scenarios.lost_rows import dropout, hidden_gaps, missing_confounder, survey_weights
from slem.scenarios.over_time import survival, treatments_and_survival, two_treatments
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
        dropout(),
        hidden_gaps(),
        survey_weights(),
        missing_confounder(),
        instrument(),
        front_door(),
        genetic_instrument(),
        two_treatments(),
        survival(),
        treatments_and_survival(),
        volunteering(),
        night_shifts(),
    ]


__all__ = [
    "Feedback",
    "Mistake",
    "Parameter",
    "Scenario",
    "World",
    "breakfast_club",
    "catalogue",
    "collider",
    "confounding",
    "dropout",
    "flu_jab",
    "front_door",
    "genetic_instrument",
    "hidden_gaps",
    "home_visits",
    "instrument",
    "m_bias",
    "mediator",
    "missing_arrow",
    "missing_confounder",
    "moderation",
    "night_shifts",
    "nonlinear_confounding",
    "plain_name",
    "poor_overlap",
    "quartet",
    "rival_stories",
    "selection",
    "simpsons_paradox",
    "survey_weights",
    "survival",
    "treatments_and_survival",
    "two_treatments",
    "unmeasured_confounder",
    "volunteering",
]
