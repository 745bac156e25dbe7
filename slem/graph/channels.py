"""The parts of an effect, told apart by the arrow on which they leave the treatment."""

from dataclasses import dataclass

import networkx as nx

from slem.graph.dag import latents
from slem.graph.identification import district
from slem.graph.paths import Arrow, causal_arrows, causal_nodes
from slem.graph.separation import reach
from slem.wording import in_words


@dataclass(frozen=True)
class Channel:
    """Children of the treatment that hidden causes tie together, so that they switch as one.

    `members` are all the variables so tied. `bypassed` mediators also lead to the children.
    `arrows` carry this part of the effect.
    """

    children: frozenset[str]
    members: frozenset[str]
    bypassed: frozenset[str]
    arrows: frozenset[Arrow]

    @property
    def label(self) -> str:
        bypassing = f", bypassing {in_words(sorted(self.bypassed))}" if self.bypassed else ""
        return f"via {in_words(sorted(self.children))}{bypassing}"

    @property
    def note(self) -> str:
        names, others = in_words(sorted(self.children)), in_words(sorted(self.bypassed))
        if self.bypassed:
            return (
                f"The natural indirect effect of {names} is not identified, as the treatment also "
                f"reaches it through {others}. This is the path-specific effect that avoids "
                f"{others}."
            )
        tied = len(self.children) > 1
        return "Their separate effects are not identified: a cause is hidden." if tied else ""


def mediators(dag: nx.DiGraph, treatment: str, outcome: str) -> set[str]:
    """The measured variables on causal paths."""
    return causal_nodes(dag, treatment, outcome) - latents(dag) - {treatment, outcome}


def channels(dag: nx.DiGraph, treatment: str, outcome: str) -> list[Channel]:
    hidden = latents(dag)
    first_steps = reach(dag[treatment], lambda name: dag[name] if name in hidden else ())
    children = first_steps & causal_nodes(dag, treatment, outcome) - hidden
    relevant = reach([outcome], dag.predecessors) - hidden

    def channel(members: frozenset[str]) -> Channel:
        own = members & children
        entries = reach(own, lambda name: hidden.intersection(dag.predecessors(name)))
        onward = reach(own, dag.successors)
        arrows = frozenset(
            (a, b)
            for a, b in causal_arrows(dag, treatment, outcome)
            if a in onward or (b in entries and (a == treatment or a in entries))
        )
        earlier = reach(own, dag.predecessors) & mediators(dag, treatment, outcome) - own
        return Channel(own, members, frozenset(earlier), arrows)

    districts = {frozenset(district(dag, child, relevant)) for child in children}
    return sorted(map(channel, districts), key=lambda found: sorted(found.children))


def reported_apart(found: list[Channel], outcome: str) -> list[Channel]:
    """The channels through mediators, if there are several ways through them to tell apart."""
    indirect = [channel for channel in found if channel.children != {outcome}]
    return [c for c in indirect if outcome not in c.children] if len(indirect) > 1 else []
