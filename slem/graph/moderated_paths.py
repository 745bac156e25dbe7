"""What the moderators that a drawing states, or fails to state, mean for one effect."""

import networkx as nx

from slem.graph.channels import channels, mediators
from slem.graph.paths import causal_nodes
from slem.graph.stated_moderators import Moderated, stated_moderators


def products_on_paths(dag: nx.DiGraph, treatment: str, outcome: str) -> list[Moderated]:
    """The statements that bear on the causal paths. A product has no order, so the factor that
    lies on those paths counts as the source.
    """
    on_paths = causal_nodes(dag, treatment, outcome)
    return [
        each if each.source in on_paths else Moderated(each.by, each.target, each.source)
        for each in stated_moderators(dag)
        if each.target in on_paths - {treatment}
    ]


def moderators_of(dag: nx.DiGraph, treatment: str, outcome: str) -> list[str]:
    """The measured variables, unaffected by the treatment, that are said to moderate its paths."""
    affected = nx.descendants(dag, treatment) | {treatment}
    products = products_on_paths(dag, treatment, outcome)
    names = {each.by for each in products if each.source in affected} - affected
    return sorted(name for name in names if not dag.nodes[name].get("latent"))


def usual_moderation(dag: nx.DiGraph, treatment: str, outcome: str, by: str) -> list[Moderated]:
    """The arrows that `by` is taken to moderate where the drawing does not say.

    They are the treatment's arrows into whatever `by` also points to, as in PROCESS's models 7 and
    8. If that is the outcome alone, the mediators' arrows into it count too, as in model 15.
    """
    on_paths = {treatment, outcome, *mediators(dag, treatment, outcome)}
    firsts = {name for channel in channels(dag, treatment, outcome) for name in channel.children}
    targets = on_paths.intersection(dag[by]) - {treatment} or firsts
    early = targets & firsts
    late = targets - early | ({outcome} if targets == {outcome} else set())
    arrows = {(treatment, target) for target in early}
    arrows |= {arrow for arrow in dag.in_edges(late) if arrow[0] in on_paths}
    return [Moderated(*arrow, by) for arrow in sorted(arrows)]
