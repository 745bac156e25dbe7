"""The chain of regressions that gives an outcome's mean when several variables are set."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import networkx as nx

from slem.errors import NotIdentifiedError, SlemError
from slem.graph.adjustment import best_adjustment_set
from slem.graph.dag import latents
from slem.graph.paths import open_biasing_path, path_text, selection
from slem.graph.separation import d_separated, first_met, moral_graph, reach, without
from slem.graph.stated_moderators import stated_moderators
from slem.wording import in_words

# For each variable that is set, those that its new value turns on. A shifted one follows itself.
Follows = Mapping[str, Collection[str]]


class Step(NamedTuple):
    """A regression on `inputs`, read with the variables in `sets` at their new values.

    The last step regresses the outcome, and each earlier one what the next gives. `confounders`
    are the inputs that the treatment's chances are judged from, if this step sets it. `products`
    of its inputs join the regression as further terms.
    """

    inputs: tuple[str, ...]
    sets: tuple[str, ...]
    confounders: tuple[str, ...] = ()
    products: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def setting(cls, name: str, covariates: Iterable[str], ignored: Collection[str] = ()) -> "Step":
        others = set(covariates)
        return cls(tuple(sorted(others | {name})), (name,), tuple(sorted(others - set(ignored))))


def frugal_adjustment_set(
    dag: nx.DiGraph, treatment: str, outcome: str, including: Collection[str], costly: Iterable[str]
) -> set[str] | None:
    """The best adjustment set, but with as few of the `costly` variables as will do."""
    best = best_adjustment_set(dag, treatment, outcome, including)
    for name in costly:
        without = _hiding(dag, [name])
        if (other := best_adjustment_set(without, treatment, outcome, including)) is not None:
            dag, best = without, other
    return best


def regime_steps(
    dag: nx.DiGraph,
    outcome: str,
    follows: Follows,
    including: Collection[str] = (),
    costly: Collection[str] = (),
    last: str | None = None,
) -> list[Step]:
    """A step for each set variable that matters, by the sequential back-door criterion.

    `including` joins the first step. Where the DAG leaves the order open, `last` is put off.
    """
    timeline = nx.compose(dag, _rewired(dag, follows))
    if not nx.is_directed_acyclic_graph(timeline):
        loop = sorted({name for name, _ in nx.find_cycle(timeline)} & follows.keys())
        raise SlemError(f"The rules for {in_words(loop)} each need the other's result first.")
    matter = reach([outcome], _rewired(dag, follows).predecessors) & follows.keys()
    ranked = nx.lexicographical_topological_sort(timeline, lambda name: (name == last, name))
    waiting = [name for name in ranked if name in matter]
    steps: list[Step] = []
    history = set(including)
    while waiting:
        later, refusals = reach(waiting, timeline.successors), []
        for name in (n for n in waiting if not nx.ancestors(timeline, n) & set(waiting)):
            others = {other: follows[other] for other in waiting if other != name}
            graph = _hiding(_rewired(dag, others), later - {name, outcome})
            needed = history | set(follows[name]) - {name}
            if (found := frugal_adjustment_set(graph, name, outcome, needed, costly)) is not None:
                break
            refusals.append(_confounded(dag, graph, name, outcome, needed))
        else:
            raise refusals[0]
        steps.append(Step.setting(name, found, ignored=found - _nearest(dag, name, found)))
        history = found | {name}
        waiting.remove(name)
    return steps


def joined_steps(
    dag: nx.DiGraph, steps: list[Step], follows: Follows, treatment: str
) -> list[Step]:
    """As few regressions as will do, where only `treatment` has its chances modelled."""
    joined: list[Step] = []
    for inputs, (name,), *_ in steps:
        step = Step.setting(name, set(inputs) - {name})
        if joined and _can_join(dag, joined[-1], step, follows[name]):
            earlier = joined.pop()
            confounders = earlier.confounders if treatment in earlier.sets else step.confounders
            step = Step(step.inputs, (*earlier.sets, name), confounders)
        joined.append(step)
    return joined


def with_stated_products(dag: nx.DiGraph, steps: Iterable[Step]) -> tuple[Step, ...]:
    """Each step with the products that the drawing states, of its inputs, for what lies ahead."""
    stated = stated_moderators(dag)

    def products(inputs: set[str]) -> tuple[tuple[str, str], ...]:
        ahead = (each for each in stated if each.target not in inputs)
        return tuple((each.source, each.by) for each in ahead if {each.source, each.by} <= inputs)

    return tuple(step._replace(products=products(set(step.inputs))) for step in steps)


def _can_join(dag: nx.DiGraph, first: Step, second: Step, follows: Collection[str]) -> bool:
    """Whether one regression serves both: nothing that it adds is related to what `first` sets."""
    given = set(first.inputs) - set(first.sets)
    free = set(second.confounders) - set(first.inputs) | set(follows) - given
    return not free & set(first.sets) and all(
        d_separated(dag, name, other, given) for name in first.sets for other in free
    )


def _nearest(dag: nx.DiGraph, name: str, history: set[str]) -> set[str]:
    """The part of its history that says all that the whole does about a treatment."""
    held = selection(dag, name)
    return first_met(without(moral_graph(dag, [name, *history, *held]), held), [name], history)


def _confounded(
    dag: nx.DiGraph, graph: nx.DiGraph, name: str, outcome: str, needed: set[str]
) -> NotIdentifiedError:
    """`graph` has the later treatments set, and hides what comes after `name`."""
    held = selection(dag, name, outcome)
    causes = reach([name, outcome, *needed, *held], graph.predecessors) - latents(graph)
    path = open_biasing_path(graph, name, outcome, causes - {name, outcome}) or ()
    why = f"nothing measured before {name} will do"
    if path:
        why = (
            f"the path {path_text(graph, path)} stays open, whatever is adjusted for before {name}"
        )
    message = f"The effect on {outcome} is not identified by adjustment: {why}"
    if held:
        message += f". The sample is selected on {in_words(sorted(held))}"
    hidden = [other for other in path if other in latents(dag)]
    remedy = f"Measure {in_words(hidden)}, or set" if hidden else "Set"
    return NotIdentifiedError(f"{message}. {remedy} fewer variables.", path)


def _rewired(dag: nx.DiGraph, follows: Follows) -> nx.DiGraph:
    """The DAG in which each set variable has only the causes of its new value."""
    graph = nx.DiGraph(dag)
    graph.remove_edges_from(dag.in_edges([name for name in follows if name not in follows[name]]))
    graph.add_edges_from((cause, n) for n in follows for cause in sorted(follows[n]) if cause != n)
    return graph


def _hiding(dag: nx.DiGraph, names: Iterable[str]) -> nx.DiGraph:
    graph = nx.DiGraph(dag)
    nx.set_node_attributes(graph, dict.fromkeys(names, True), "latent")
    return graph
