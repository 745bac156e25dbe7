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
    "Died": ["no", "yes"],
}
NHEFS_UNITS = {
    "Weight gain": "kg",
    "Weight 1971": "kg",
    "Age": "years",
    "Years smoking": "years",
    "Cigarettes/day": "cigarettes a day",
    "Change in smoking": "cigarettes a day",
    "Cigarette price": "dollars",
}
_UNDRAWN = ["Change in smoking", "Cigarette price", "Died", "Months"]


def nhefs(*, all_columns: bool = False) -> Dataset:
    """Did quitting smoking between 1971 and 1982 change the weight of 1,629 US smokers?

    "Weight gain" and "Weight 1971" are in kilograms, and the gain is missing for 63 people.
    The other nine columns were recorded in 1971, and the DAG treats each as a confounder.

    `all_columns` adds four that are not in the DAG. "Change in smoking" is from 1971 to 1982.
    "Cigarette price" is that of a pack in 1982, in the dollars of 2008, and is missing for 92.
    "Died" says who had died by the end of 1992, and "Months" counts from the start of 1983 to that
    death, or else is 120.
    """
    with files("slem.datasets").joinpath("nhefs.csv").open(encoding="utf-8") as file:
        data = pd.read_csv(file)
    for name, levels in NHEFS_LEVELS.items():
        data[name] = pd.Categorical(data[name], levels, ordered=True)
    drawn = list(data.columns.drop(_UNDRAWN))
    data = data if all_columns else data[drawn].copy()
    data.attrs["units"] = {name: unit for name, unit in NHEFS_UNITS.items() if name in data}
    kinds = {name: "bin" if len(levels) == 2 else "cat" for name, levels in NHEFS_LEVELS.items()}
    var_types = {name: kinds.get(name, "cont") for name in drawn}
    treatment, outcome, *confounders = drawn
    arrows = [(cause, effect) for cause in confounders for effect in (treatment, outcome)]
    dag = as_dag([(treatment, outcome), *arrows])
    return Dataset(data, dag, var_types, treatment, outcome, "Age", None, None, NHEFS_CREDIT)
