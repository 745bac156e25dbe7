"""The graph that a reader fills in, which remembers the line that each arrow came from."""

from collections.abc import Collection, Iterable, Iterator
from itertools import count, product

import networkx as nx

from slem.errors import CycleError
from slem.formats.limits import MAX_STATED_ARROWS, MAX_TOKENS
from slem.formats.text import Token, excerpt, refusal
from slem.graph.dag import checked_dag
from slem.graph.stated_moderators import Moderated, set_moderators
from slem.limits import MAX_ARROWS, MAX_VARIABLES


def limited(tokens: Iterable[Token]) -> Iterator[Token]:
    for seen, token in enumerate(tokens):
        if seen >= MAX_TOKENS:
            raise refusal(
                token.line,
                f"the text passes the limit of {MAX_TOKENS:,} names and symbols. "
                "Remove what is repeated.",
            )
        yield token


class Draft:
    def __init__(self) -> None:
        self.graph = nx.DiGraph()
        self.arrows: dict[tuple[str, str], int] = {}  # with their lines
        self._confounded: set[tuple[str, str]] = set()
        self._moderated: set[Moderated] = set()
        self._stated = 0

    def add_variable(self, name: str, line: int) -> None:
        if not name:
            raise refusal(line, "a name is empty. Write the variable's name between the quotes.")
        self.graph.add_node(name)
        self._check_size(line)

    def link(self, left: Collection[str], arrow: str, right: Collection[str], line: int) -> None:
        """Join each variable on the left to each on the right, by "->", "<-" or "<->"."""
        self.count_stated(len(left) * len(right), line)
        for one, other in product(sorted(left), sorted(right)):
            if arrow != "<->":
                self.arrows.setdefault((one, other) if arrow == "->" else (other, one), line)
            elif one == other:
                raise refusal(line, f"{excerpt(one)} is on both sides of <->. Name two variables.")
            else:
                self._confounded.add((min(one, other), max(one, other)))
            self._check_size(line)

    def moderate(
        self, sources: Collection[str], targets: Collection[str], by: str, line: int
    ) -> None:
        """State that `by` moderates each of these arrows, which makes it a cause of their ends."""
        if by in {*sources, *targets}:
            raise refusal(
                line, f"{excerpt(by)} cannot moderate its own arrow. Name a third variable."
            )
        self.add_variable(by, line)
        self.count_stated(len(sources) * len(targets), line)
        self.link([by], "->", targets, line)
        self._moderated |= {Moderated(*arrow, by) for arrow in product(sources, targets)}

    def count_stated(self, arrows: int, line: int) -> None:
        self._stated += arrows
        if self._stated > MAX_STATED_ARROWS:
            raise refusal(
                line,
                f"the text multiplies out to more than the limit of {MAX_STATED_ARROWS:,} arrows, "
                "counting repeats. Use smaller groups, and state each arrow once.",
            )

    def finish(self) -> nx.DiGraph:
        self.graph.add_edges_from(self.arrows)
        set_moderators(self.graph, self._moderated)
        free_names = (f"U{number}" for number in count(1) if f"U{number}" not in self.graph)
        for pair, name in zip(sorted(self._confounded), free_names, strict=False):
            self._add_latent(name, pair)
        try:
            return checked_dag(self.graph)
        except CycleError as error:
            loop = error.loop
            arrows = zip(loop, [*loop[1:], loop[0]], strict=True)
            closing_line = max(self.arrows[arrow] for arrow in arrows)
            raise CycleError(f"Line {closing_line}: {error}", loop) from None

    def _add_latent(self, name: str, children: tuple[str, str]) -> None:
        self.graph.add_node(name, latent=True)
        self.graph.add_edges_from((name, child) for child in children)
        places = [self.graph.nodes[child].get("pos") for child in children]
        if all(places):
            # Beside the midpoint, clear of an arrow between the two, so the drawing stays whole.
            (x1, y1), (x2, y2) = sorted(places)
            beside = ((x1 + x2) / 2 + (y2 - y1) / 3, (y1 + y2) / 2 - (x2 - x1) / 3)
            self.graph.nodes[name]["pos"] = beside

    def _check_size(self, line: int) -> None:
        hidden = len(self._confounded)
        for size, limit, what in [
            (len(self.graph) + hidden, MAX_VARIABLES, "variables"),
            (len(self.arrows) + 2 * hidden, MAX_ARROWS, "arrows"),
        ]:
            if size > limit:
                counting = ", counting hidden common causes" if hidden else ""
                raise refusal(
                    line,
                    f"the DAG passes the limit of {limit} {what}{counting}. "
                    "Keep the part that bears on your question.",
                )
