"""Writing lavaan model syntax."""

from itertools import combinations

import networkx as nx

from slem.formats.lavaan_names import comment_text, stand_in_comment, stand_ins
from slem.formats.reading import DagLike, as_dag
from slem.graph.dag import causal_order, latents
from slem.graph.paths import selection
from slem.graph.stated_moderators import stated_moderators

_MOST_ZERO_COVARIANCES = 100


def to_lavaan(dag: DagLike) -> str:
    """Write the lavaan path model that a DAG implies for its measured variables.

    A hidden common cause becomes ``~~``, and a route through unmeasured mediators becomes a
    regression. A name that R cannot take gets a stand-in, recorded in a comment for `parse_dag`.

    Examples
    --------
    >>> print(to_lavaan("X -> M -> Y; X -> Y"))
    M ~ X
    Y ~ M + X
    <BLANKLINE>
    """
    graph = as_dag(dag)
    selected = selection(graph)
    hidden = latents(graph) - selected  # selection links variables in a way that no path can
    paths, confounded = _measured_part(graph, hidden)
    r_name = stand_ins(list(paths))
    lines = [stand_in_comment(r_name[name], name) for name in paths if r_name[name] != name]
    lines += [
        f"# Unmeasured, so present only through the paths it makes: {comment_text(name)}"
        for name in sorted(hidden)
    ]
    lines += [f"# slem: the sample is selected on {r_name[name]}" for name in sorted(selected)]
    products = [each for each in stated_moderators(graph) if not hidden.intersection(each)]
    for name in causal_order(paths):
        terms = [r_name[cause] for cause in sorted(paths.predecessors(name))]
        terms += [f"{r_name[p.source]}:{r_name[p.by]}" for p in products if p.target == name]
        if terms:
            lines.append(f"{r_name[name]} ~ {' + '.join(terms)}")
    lines += [f"{r_name[one]} ~~ {r_name[other]}" for one, other in sorted(confounded)]
    # Unless told otherwise, sem() lets the residuals of final outcomes covary: a hidden cause.
    finals = [name for name in paths if paths.in_degree(name) and not paths.out_degree(name)]
    apart = [pair for pair in combinations(finals, 2) if pair not in confounded]
    if len(apart) <= _MOST_ZERO_COVARIANCES:
        lines += [f"{r_name[one]} ~~ 0*{r_name[other]}" for one, other in apart]
    else:
        lines.append("# Fit with lavaan(model, data, auto.var = TRUE): sem() adds covariances.")
    alone = set(nx.isolates(paths)).difference(*confounded)
    lines += [f"{r_name[name]} ~~ {r_name[name]}" for name in sorted(alone)]
    return "".join(f"{line}\n" for line in lines)


def _measured_part(graph: nx.DiGraph, hidden: set[str]) -> tuple[nx.DiGraph, set[tuple[str, str]]]:
    """The latent projection: arrows among the measured, and their pairs with a hidden cause."""
    reached: dict[str, set[str]] = {}  # the first measured variable on each route out of a node
    for name in reversed(causal_order(graph)):
        routes = (reached[child] if child in hidden else {child} for child in graph[name])
        reached[name] = set().union(*routes)
    paths = nx.DiGraph({name: sorted(reached[name]) for name in graph if name not in hidden})
    return paths, {pair for name in hidden for pair in combinations(sorted(reached[name]), 2)}
