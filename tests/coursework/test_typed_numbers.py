"""A typed number is read rightly or sent back, since a misreading would cost the first try."""

import pytest

from slem_widgets.exercises import read_number


@pytest.mark.parametrize("typed", ["About -2,8", "≈ ‑2.8", "－２．８", "—2.8 points", "-\xa02.8"])
def test_any_keyboards_minus_and_a_hedge_are_read(typed):
    assert read_number(typed) == -2.8


@pytest.mark.parametrize("typed", ["2.8-", "(2.8)", "minus 2.8"])
def test_a_sign_in_doubt_is_sent_back(typed):
    assert read_number(typed) is None
