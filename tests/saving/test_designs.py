"""The design, the instrument and the horizon are saved, and checked when the data change."""

import json

import pytest

from slem import SlemError
from tests import real_studies as studies

SURVEY = {"frame": studies.survey(200), "treatment": "Course", "outcome": "Score"}
COHORT = {"frame": studies.cohort(300), "treatment": "Drug", "outcome": "Months"}


def test_a_design_marked_on_screen_outlasts_its_cell_until_that_changes(reopen, path):
    state, _ = reopen(path, studies.SURVEY, **SURVEY, groups="Town")
    state.design = {"weights": "Weight", "strata": "Region"}
    again, _ = reopen(path, studies.SURVEY, **SURVEY, groups="Town")
    assert again.design == state.design and again.estimate.ci_low == state.estimate.ci_low
    changed, _ = reopen(path, studies.SURVEY, **SURVEY, groups="Town", weights=None)
    assert changed.design == {"strata": "Region"}


def test_a_draft_brings_its_design_back(reopen, kernel):
    state, _ = reopen(None, studies.SURVEY, **SURVEY)
    with state.by_mouse():
        state.change(design={"weights": "Weight"})
    kernel.restart()
    assert reopen(None, studies.SURVEY, **SURVEY)[0].design == {"weights": "Weight"}


def test_a_study_is_not_opened_without_its_weights(reopen, path):
    reopen(path, studies.SURVEY, **SURVEY, weights="Weight")
    saved, data = path.read_bytes(), SURVEY["frame"]
    renamed = data.rename(columns={"Weight": "wt"})
    for frame, why in [(renamed, "weights=None"), (data.assign(Weight=-1), "negative")]:
        with pytest.raises(SlemError, match=why):
            reopen(path, frame=frame)
    assert path.read_bytes() == saved
    assert reopen(path, frame=renamed, renamed={"Weight": "wt"})[0].design == {"weights": "wt"}


def test_an_instrument_follows_its_column(reopen, path):
    data, asked = studies.lottery(300), {"treatment": "Course", "outcome": "Score"}
    state, _ = reopen(path, studies.LOTTERY, data, **asked, instrument="Lottery")
    frame = data.rename(columns={"Lottery": "Draw"})
    again, _ = reopen(path, frame=frame, renamed={"Lottery": "Draw"})
    assert again.instrument == "Draw"
    assert again.estimate.estimate == pytest.approx(state.estimate.estimate)


def test_a_horizon_follows_its_columns_and_is_left_off_past_the_follow_up(reopen, path):
    events, data = {"Months": "Died"}, COHORT["frame"]
    reopen(path, studies.COHORT, **COHORT, events=events, horizon=50, scale="odds ratio")
    names = {"Months": "Time", "Died": "Death"}
    data = data.rename(columns=names)
    with pytest.raises(SlemError, match="events="):
        reopen(path, frame=data, renamed={"Months": "Time"})
    state, _ = reopen(path, frame=data, renamed=names)
    assert state.design == {"events": {"Time": "Death"}}
    assert (state.horizon, state.estimate.scale) == (50, "odds ratio")

    shorter = data.assign(Time=data.Time.clip(upper=30), Death=data.Death * (data.Time <= 30))
    with pytest.warns(UserWarning, match="The horizon could not be restored"):
        state, _ = reopen(path, frame=shorter)
    assert (state.horizon, state.estimate.question.horizon) == (None, 30)


@pytest.mark.parametrize(
    ("section", "entry"),
    [
        ("options", {"weights": 3}),
        ("options", {"events": ["Months"]}),
        ("question", {"instrument": {"a": 1}}),
        ("question", {"instrument": 3}),
        ("question", {"horizon": [1]}),
    ],
)
def test_a_malformed_part_is_damage(reopen, path, section, entry):
    reopen(path, studies.SURVEY, **SURVEY)[0].close()
    saved = json.loads(path.read_bytes())
    saved[section] |= entry
    path.write_text(json.dumps(saved))
    with pytest.raises(SlemError, match="damaged"):
        reopen(path, **SURVEY)
