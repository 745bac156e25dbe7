"""A censored time in the form that helps to fill other variables' gaps."""

from dataclasses import replace

import numpy as np

from slem.data.censored_time import CensoredTime
from slem.data.table import Table

_MOST_STAGES, _EVENTS_PER_STAGE = 4, 40


def with_fates(table: Table) -> Table:
    """Each censored time as a category: at which stage a row left follow-up, and in which way."""
    variables, columns = {}, {}
    for name, variable in table.variables.items():
        if isinstance(variable, CensoredTime):
            columns[name] = _fates(*variable.follow_up(table.data))
            high = max(int(np.nanmax(columns[name])), 1)
            variables[name] = replace(variable, levels=tuple(range(high + 1)), high=high)
    return table.with_columns(columns, variables)


def _fates(times: np.ndarray, events: np.ndarray) -> np.ndarray:
    """Numbered in order of time, so that their model is one of hazards."""
    struck = times[events == 1]
    stages = int(np.clip(len(struck) // _EVENTS_PER_STAGE, 1, _MOST_STAGES))
    marks = np.quantile(struck, np.arange(1, 2 * stages + 1) / (2 * stages))
    middles, ends = marks[::2], marks[1::2]
    # Being censored falls between two stages, on the nearer side.
    between = 2 * middles.searchsorted(times, "right")
    fates = np.where(events == 1, 2 * ends.searchsorted(times) + 1, between)
    known = ~np.isnan(times)
    return np.where(known, np.unique(fates[known]).searchsorted(fates), np.nan)
