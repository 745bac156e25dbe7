"""A table together with its DAG and its question."""

from dataclasses import dataclass, field

import networkx as nx
import pandas as pd

from slem.worlds.world import World


@dataclass(frozen=True, eq=False)
class Dataset:
    """Data ready to analyse. Only simulated data have a `truth` and a `world`."""

    data: pd.DataFrame = field(repr=False)
    dag: nx.DiGraph = field(repr=False)
    var_types: dict[str, str]
    treatment: str
    outcome: str
    moderator: str | None
    truth: float | None
    world: World | None
    credit: str
