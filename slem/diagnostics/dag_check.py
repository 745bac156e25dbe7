"""Testing every independence that a DAG implies against the data."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd

from slem.data.frames import as_frame, column_of, refuse_extra_rows
from slem.data.typing_rules import describe
from slem.data.variables import Variable
from slem.determinism import one_blas_thread
from slem.diagnostics.dependence import dependence_p_value
from slem.diagnostics.regression import MOST_ROWS, Array
from slem.formats.reading import DagLike, as_dag
from slem.graph.dag import latents
from slem.graph.independences import implied_independences
from slem.progress import tracked

ALPHA = 0.05
COLUMNS = {
    "first": str,
    "second": str,
    "given": object,
    "n": int,
    "p_value": float,
    "arrow": object,
    "directed": bool,
}


def check_dag(
    data: pd.DataFrame,
    dag: DagLike,
    variables: Mapping[str, Variable] | None = None,
    groups: str | None = None,
    seed: int = 42,
) -> pd.DataFrame:
    """Test the DAG's implied independences, strongest evidence against it first.

    Parameters
    ----------
    variables : descriptions from `describe`; any not given are inferred.
    groups : the column that marks rows from the same person or cluster.
    seed : picks the 5,000 rows that a test uses when there are more.

    Returns
    -------
    One row per claim "`first` is independent of `second` given `given`", with the complete rows
    used (`n`), `p_value` (NaN if too little data or variation is left), Holm's `p_adjusted`,
    `violated` (below 0.05), and the pair whose `arrow` would account for a failure without making a
    loop. The data cannot choose that arrow's direction. It is `directed` only where the DAG already
    has one of the two upstream of the other. `attrs["note"]` says if rows were sampled.
    """
    graph = as_dag(dag)
    data = as_frame(data, graph)
    refuse_extra_rows(data, graph)
    measured = sorted(set(graph) - latents(graph))
    described = {name: (variables or {}).get(name) or describe(data, name) for name in measured}
    values = {name: variable.read(data) for name, variable in described.items()}
    membership = (
        np.arange(len(data)) if groups is None else pd.factorize(column_of(data, groups))[0]
    )
    shuffled = np.random.default_rng(seed).permutation(len(data))
    claims = implied_independences(graph)
    depths = {name: at for at, row in enumerate(nx.topological_generations(graph)) for name in row}
    tests = []
    sampled = False
    with one_blas_thread():
        for first, second, given in tracked(claims, len(claims), "Testing the DAG"):
            names = [first, second, *given]
            complete = np.isfinite([values[name] for name in names]).all(axis=0) & (membership >= 0)
            rows = np.sort(shuffled[complete[shuffled]][:MOST_ROWS])
            sampled |= len(rows) < complete.sum()
            columns = [(values[name][rows], described[name].discrete) for name in names]
            clusters = None if groups is None else pd.factorize(membership[rows])[0]
            p_value = dependence_p_value(columns[0], columns[1], columns[2:], clusters)
            arrow = tuple(sorted((first, second), key=lambda name: (depths[name], name)))
            directed = nx.has_path(graph, *arrow)
            tests.append((first, second, given, len(rows), p_value, arrow, directed))
    table = pd.DataFrame(tests, columns=list(COLUMNS)).astype(COLUMNS)
    table = table.sort_values("p_value", kind="stable", ignore_index=True)
    table.insert(5, "p_adjusted", _holm(table["p_value"].to_numpy()))
    table.insert(6, "violated", table["p_adjusted"] < ALPHA)
    table.attrs["note"] = f"Tests use a random {MOST_ROWS:,} rows at most." if sampled else ""
    return table


def _holm(ascending: Array) -> Array:
    """Holm's correction. Untested claims (NaN) come last and do not count."""
    remaining = np.isfinite(ascending).sum() - np.arange(len(ascending))
    return np.minimum(np.maximum.accumulate(ascending * remaining), 1.0)
