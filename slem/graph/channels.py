"""The parts of an effect, told apart by the arrow on which they leave the treatment."""

from dataclasses import dataclass
from itertools import islice

import networkx as nx

from slem.graph.dag import latents
from slem.graph.identification import district
from slem.graph.paths import Arrow, Path, causal_arrows, causal_nodes
from slem.graph.separation import reach
from slem.wording import in_words

_MOST_PATHS = 16  # four mediators in a row, with every arrow among them, have 14 such ways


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
                f"reaches it through {others}. Its row is the path-specific effect that "
                f"avoids {others}."
            )
        tied = len(self.children) > 1
        return f"The separate effects of {names} are not identified: a cause is hidden." * tied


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

    def apart(members: frozenset[str]) -> list[frozenset[str]]:
        """Tied mediators can be told apart if they lie side by side, each with its own arrow."""
        own, between = members & children, members & mediators(dag, treatment, outcome)
        later = reach({child for name in between for child in dag[name]}, dag.successors)
        shared = (first_steps & hidden) & reach(own, dag.predecessors)
        if len(own) == 1 or outcome in members or between & later or shared:
            return [members]
        return [frozenset([name]) for name in own]

    districts = {frozenset(district(dag, child, relevant)) for child in children}
    found = [channel(part) for members in districts for part in apart(members)]
    return sorted(found, key=lambda each: sorted(each.children))


def reported_apart(found: list[Channel], outcome: str) -> list[Channel]:
    """The channels through mediators, if there are several ways through them to tell apart."""
    indirect = [channel for channel in found if channel.children != {outcome}]
    return [c for c in indirect if outcome not in c.children] if len(indirect) > 1 else []


def plain_paths(dag: nx.DiGraph, treatment: str, outcome: str, start: str) -> list[Path]:
    """The causal paths through the treatment's arrow into `start`, shortest first.

    There are none if they are too many to list, or if a hidden variable lies on one of their arrows
    or confounds it.
    """
    on_paths, hidden = causal_nodes(dag, treatment, outcome), latents(dag)
    onward = dag.subgraph(causal_nodes(dag, start, outcome))
    for name in onward:
        causes = reach([name], dag.predecessors) - hidden
        entries = hidden & on_paths & {name, *dag.predecessors(name)}
        if entries or district(dag, name, causes) & on_paths != {name}:
            return []
    rests = list(islice(nx.all_simple_paths(onward, start, outcome), _MOST_PATHS + 1))
    paths = sorted(((treatment, *rest) for rest in rests), key=lambda path: (len(path), path))
    return paths if len(paths) <= _MOST_PATHS else []


def serial_paths(dag: nx.DiGraph, treatment: str, outcome: str) -> dict[Channel, list[Path]]:
    """For each channel that goes on to the outcome in several ways, those ways, if few enough."""
    ways = {
        channel: plain_paths(dag, treatment, outcome, min(channel.children))
        for channel in channels(dag, treatment, outcome)
        if len(channel.children) == 1
    }
    several = {channel: paths for channel, paths in ways.items() if len(paths) > 1}
    return several if sum(map(len, several.values())) <= _MOST_PATHS else {}
