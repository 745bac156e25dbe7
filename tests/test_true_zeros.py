"""An effect that is zero by its equations is not shown as the simulation's last digits."""

import pytest

from slem import scenarios


def test_routes_that_cancel_have_a_true_total_of_zero():
    cooking = scenarios.mediator().with_parameters(direct=6)
    parts = cooking.truth().mediation(cooking.treatment, cooking.outcome)["estimate"]
    assert cooking.true_effect() == parts["total"] == 0
    assert [parts["direct"], parts["indirect"]] == pytest.approx([6, -6], abs=1e-9)


def test_gains_and_losses_that_cancel_have_a_true_average_of_zero():
    assert scenarios.moderation().true_effect() == 0


def test_a_small_effect_is_not_taken_for_none():
    cooking = scenarios.mediator().with_parameters(direct=6.0001)
    assert cooking.true_effect() == pytest.approx(0.0001, rel=1e-6)
