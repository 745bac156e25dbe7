"""Real data that ship with the package."""

from importlib.resources import files

import pandas as pd

from slem.datasets.dataset import Dataset
from slem.formats.reading import as_dag

NHEFS_CREDIT = (
    "NHANES I Epidemiologic Follow-up Study (NHEFS), US National Center for Health Statistics. "
    "The subset is that of Hernán and Robins, Causal Inference: What If, taken from the "
    "causaldata package by Nick Huntington-Klein, with columns renamed and codes labelled."
)
NHEFS_LEVELS = {
    "Quit smoking": ["no", "yes"],
    "Sex": ["male", "female"],
    "Race": ["white", "Black or other"],
    "Education": [
        "8th grade or less",
        "some high school",
        "high school",
        "some college",
        "college",
    ],
    "Exercise": ["much", "moderate", "little or none"],
    "Activity": ["very active", "moderately active", "inactive"],
}
NHEFS_UNITS = {
    "Weight gain": "kg",
    "Weight 1971": "kg",
    "Age": "years",
    "Years smoking": "years",
    "Cigarettes/day": "cigarettes a day",
}


def nhefs() -> Dataset:
    """Did quitting smoking between 1971 and 1982 change the weight of 1,629 US smokers?

    "Weight gain" and "Weight 1971" are in kilograms, and the gain is missing for 63 people.
    The other nine columns were recorded in 1971, and the DAG treats each as a confounder.
    """
    with files("slem.datasets").joinpath("nhefs.csv").open(encoding="utf-8") as file:
        data = pd.read_csv(file)
    data.attrs["units"] = dict(NHEFS_UNITS)
    var_types = dict.fromkeys(data.columns, "cont")
    for name, levels in NHEFS_LEVELS.items():
        data[name] = pd.Categorical(data[name], levels, ordered=True)
        var_types[name] = "bin" if len(levels) == 2 else "cat"
    treatment, outcome, *confounders = data.columns
    arrows = [(cause, effect) for cause in confounders for effect in (treatment, outcome)]
    dag = as_dag([(treatment, outcome), *arrows])
    return Dataset(data, dag, var_types, treatment, outcome, "Age", None, None, NHEFS_CREDIT)
