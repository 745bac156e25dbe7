"""What a study's file holds of its individuals: with gaps, censored times and weights."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from slem.data.design import Design
from slem.errors import SlemError, suggestion
from slem.worlds.equations import Columns, Equation
from slem.worlds.individuals import Individuals


def recorded(people: Individuals, values: Columns) -> pd.DataFrame:
    frame = people.frame(values)
    for name, equation in people.equations.items():
        own = values[name][people.kept]
        for lost in equation.shows:
            frame[lost] = frame[lost].where(equation.is_on(own))
        if time := equation.censors:
            frame.loc[frame[time] > own, name] = "no"
            frame[time] = np.minimum(frame[time], own)
        if equation.samples:
            frame[name] = 1 / own
    return frame


def design_of(equations: Mapping[str, Equation]) -> Design:
    weights = next((name for name, equation in equations.items() if equation.samples), None)
    events = {equation.censors: name for name, equation in equations.items() if equation.censors}
    return Design(weights=weights, events=events or None)


def require_sound_record(new: Equation, earlier: Mapping[str, Equation]) -> None:
    """Refuse a function that would record, or use the record of, what it cannot."""
    for parent in new.parents:
        if earlier[parent].is_design or earlier[parent].shows:
            raise SlemError(f"{parent!r} only says how rows are recorded, so it causes nothing.")
    roles = new.shows, new.censors, new.samples, new.selects, new.latent
    if (new.shows or new.is_design) and sum(map(bool, roles)) > 1:
        raise SlemError(f"{new.name!r} has two jobs. Give shows, censors or samples on its own.")
    if new.samples and (other := design_of(earlier).weights):
        raise SlemError(f"{other!r} already samples this world. Multiply the two chances there.")
    taken = {name for equation in earlier.values() for name in equation.hides}
    free = [name for name, e in earlier.items() if e.is_measured and not e.shows]
    for name in new.hides:
        if name in taken:
            raise SlemError(f"{name!r} is already shown or censored by another function.")
        if name not in free:
            raise SlemError(
                f"{new.name!r} names {name!r}, which is no earlier, measured variable. "
                + suggestion(name, free)
            )
