"""Small studies with known answers, one for each kind of question. Each naive answer is wrong."""

import numpy as np
import pandas as pd
from scipy.special import expit

SURVEY = "Age -> Course; Age -> Score; Course -> Score"
LOTTERY = "Lottery -> Course; Drive -> Course; Drive -> Score; Course -> Score; Drive [latent]"
DOOR = "Course -> Practice -> Score; Drive -> Course; Drive -> Score; Drive [latent]"
WAVES = "First -> Pain -> Second -> Mood; First -> Mood; Pain -> Mood"
COHORT = "Age -> Drug; Age -> Months; Drug -> Months"
CLINIC = "Age -> Insured; Age -> Visits; Insured -> Visits; Age -> Admitted; Insured -> Admitted"


def _yes(chance, rng):
    return rng.random(len(chance)) < chance


def _worded(column):
    return np.where(column, "yes", "no")


def survey(rows=600):
    """Half the sample is old, and a tenth of the population: mean Age 34, and an effect of 1.4."""
    rng = np.random.default_rng(0)
    old = np.arange(rows) % 2
    age = 30 + 40 * old + rng.normal(0, 3, rows)
    course = _yes(0.4 + 0.2 * old, rng)
    score = age / 10 + course * (1 + 4 * old) + rng.normal(size=rows)
    design = {"Weight": np.where(old, 100, 900), "Region": old, "Town": np.arange(rows) // 10}
    return pd.DataFrame({"Age": age, "Course": _worded(course), "Score": score, **design})


def lottery(rows=2000, pull=3.0):
    """The effect is 2, and the hidden Drive makes it look far larger."""
    rng = np.random.default_rng(0)
    drive, won = rng.normal(size=rows), rng.integers(2, size=rows)
    course = _yes(expit(1.5 * drive + pull * (won - 0.5)), rng)
    score = 2 * course + 2 * drive + rng.normal(size=rows)
    return pd.DataFrame({"Lottery": _worded(won), "Course": _worded(course), "Score": score})


def door(rows=800):
    """The effect is 2, all of it through Practice."""
    rng = np.random.default_rng(0)
    drive = rng.normal(size=rows)
    course = _yes(expit(1.5 * drive), rng)
    practice = course + rng.normal(size=rows)
    score = 2 * practice + 2 * drive + rng.normal(size=rows)
    return pd.DataFrame({"Course": _worded(course), "Practice": practice, "Score": score})


def waves(rows=800):
    """Both doses give a mean Mood of 3, and the doses as they were taken one of about 1.4."""
    rng = np.random.default_rng(0)
    first = rng.integers(2, size=rows)
    pain = rng.normal(size=rows) - first
    second = _yes(expit(pain), rng)
    mood = first + second - pain + rng.normal(size=rows)
    doses = {"First": _worded(first), "Second": _worded(second)}
    return pd.DataFrame({**doses, "Pain": pain, "Mood": mood})


def monthly_hazard(age, drug):
    return 0.02 * np.exp((age - 60) / 10) * 0.5**drug


def cohort(rows=800):
    """The drug halves the hazard, and goes to the old. Follow-up ends by 60 months."""
    rng = np.random.default_rng(0)
    age = rng.normal(60, 8, rows)
    drug = _yes(expit((age - 60) / 8), rng)
    death = rng.exponential(1 / monthly_hazard(age, drug))
    end = np.minimum(rng.exponential(80, rows), 60)
    seen = {"Months": np.ceil(np.minimum(death, end)), "Died": (death <= end) * 1}
    return pd.DataFrame({"Age": age, "Drug": _worded(drug), **seen})


def clinic(rows=1000):
    """Insurance multiplies the visits by 1.5, and the odds of admission at any age by 2."""
    rng = np.random.default_rng(0)
    age = rng.normal(size=rows)
    insured = _yes(expit(age), rng)
    visits = rng.poisson(3 * 1.5**insured * np.exp(0.5 * age))
    admitted = _yes(expit(age + np.log(2) * insured - 0.5), rng)
    answers = {"Insured": _worded(insured), "Admitted": _worded(admitted)}
    return pd.DataFrame({"Age": 60 + 10 * age, "Visits": visits, **answers})
