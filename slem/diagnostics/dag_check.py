"""Testing every independence that a DAG implies against the data."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd

from slem.data.design import Design
from slem.data.frames import as_frame, refuse_extra_rows
from slem.data.preparation import read_variable
from slem.data.table import Table
from slem.data.variables import Variable
from slem.determinism import one_blas_thread
from slem.diagnostics.dependence import dependence_p_value
from slem.diagnostics.regression import MOST_ROWS
from slem.diagnostics.screening import Tested, screened
from slem.formats.reading import DagLike, as_dag
from slem.graph.dag import latents
from slem.graph.independences import Independence, implied_independences
from slem.graph.separation import reach
from slem.inference.simultaneous import holm
from slem.model.mechanism import Options
from slem.model.model import Model
from slem.progress import tracked

ALPHA = 0.05
_MOST_UNSCREENED = 100
_MARGIN = 200  # a claim that comes within this factor of failing gets a test of its own
_MOST_CONFIRMED = 50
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
    *,
    weights: str | None = None,
    strata: str | None = None,
    events: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Test the DAG's implied independences, strongest evidence against it first.

    Parameters
    ----------
    variables : descriptions from `describe`; any not given are inferred.
    groups, weights, strata, events : columns, as for `DAGLearner.fit`.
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
    design, given = Design(groups, weights, strata, events), variables or {}
    described = {
        name: given.get(name) or read_variable(data, name, None, design) for name in measured
    }
    table = Table(data, described, design.read_units(data)[0], design.read_weights(data))
    if not any(variable.event for variable in described.values()):
        return check_table(table, graph, seed)
    return check_model(Model(graph, table, Options(None, 5, False, seed, "allow")), graph)


def check_model(
    model: Model, graph: nx.DiGraph, claims: list[Independence] | None = None
) -> pd.DataFrame:
    """A censored time is tested by its risk at its horizon, or else at its usual one."""
    model = model.at_usual_horizons()
    risks = {name: model.censoring(name).stand_ins for name in model.times}
    found = check_table(model.table.with_columns(risks), graph, model.options.seed, claims)
    notes = [f"{name} is tested by the {time.measure(1)}." for name, time in model.times.items()]
    found.attrs["note"] = " ".join([found.attrs["note"], *notes]).strip()
    return found


def check_table(
    table: Table, graph: nx.DiGraph, seed: int, claims: list[Independence] | None = None
) -> pd.DataFrame:
    """`claims` are tested in place of the graph's own."""
    shuffled = np.random.default_rng(seed).permutation(table.size)
    shuffled = shuffled[table.weights[shuffled] > 0]
    claims = implied_independences(graph) if claims is None else claims
    with one_blas_thread():
        tested, unconfirmed = _tested(table, claims, shuffled)
    depths = {name: at for at, row in enumerate(nx.topological_generations(graph)) for name in row}
    below = {name: reach([name], graph.successors) for name in graph}
    tests = []
    for claim in claims:
        cause, effect = sorted(claim[:2], key=lambda name: (depths[name], name))
        tests.append((*claim, *tested[claim], (cause, effect), effect in below[cause]))
    found = pd.DataFrame(tests, columns=list(COLUMNS)).astype(COLUMNS)
    found = found.sort_values("p_value", kind="stable", ignore_index=True)
    found.insert(5, "p_adjusted", holm(found["p_value"].to_numpy()))
    found.insert(6, "violated", found["p_adjusted"] < ALPHA)
    notes = []
    if len(shuffled) > MOST_ROWS and found["n"].max() == MOST_ROWS:
        notes.append(f"Tests use a random {MOST_ROWS:,} rows at most.")
    if unconfirmed:
        notes.append(f"Only the {_MOST_CONFIRMED} clearest failures were checked by a closer fit.")
    found.attrs["note"] = " ".join(notes)
    return found


def _tested(
    table: Table, claims: list[Independence], shuffled: np.ndarray
) -> tuple[dict[Independence, Tested], bool]:
    """Each claim's result, and whether so many fail that some had only the first look."""
    tested = screened(table, claims, shuffled) if len(claims) > _MOST_UNSCREENED else {}
    bar = ALPHA / max(len(claims), 1)
    unjudged = [claim for claim in claims if claim not in tested]
    suspects = [claim for claim, (_, p_value) in tested.items() if p_value < _MARGIN * bar]
    suspects.sort(key=lambda claim: tested[claim][1])
    confirmed = 0
    for claim in tracked(unjudged + suspects, len(unjudged + suspects), "Testing the DAG"):
        suspected = claim in tested
        if suspected and confirmed == _MOST_CONFIRMED:
            return tested, True
        tested[claim] = _own_test(table, claim, shuffled)
        confirmed += suspected and tested[claim][1] < bar
    return tested, False


def _own_test(table: Table, claim: Independence, shuffled: np.ndarray) -> Tested:
    names = [claim.first, claim.second, *claim.given]
    timed = [bool(table.variables[name].event) for name in names]
    if any(timed[2:]) or all(timed[:2]):  # its value is not known
        return 0, np.nan
    complete = np.all([np.isfinite(table.column(name)) for name in names], axis=0)
    rows = np.sort(shuffled[complete[shuffled]][:MOST_ROWS])
    first, second, *given = ((table.column(n)[rows], table.variables[n].discrete) for n in names)
    groups = None if table.groups is None else table.units(rows)
    by_mean = timed[0], timed[1]
    return len(rows), dependence_p_value(first, second, given, groups, table.weights[rows], by_mean)
