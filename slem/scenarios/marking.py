"""Marking a student's DAG: which arrows are wrong, and whether that changes the answer."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

import networkx as nx

from slem.errors import SlemError, suggestion
from slem.graph.dag import latents
from slem.graph.paths import Arrow
from slem.scenarios.answer_key import AnswerKey
from slem.scenarios.feedback import Feedback, Mistake
from slem.scenarios.judgement import Judgement, judge
from slem.scenarios.unmeasured import in_true_terms


def mark(drawn: nx.DiGraph, key: AnswerKey, adjusted: Collection[str] | None = None) -> Feedback:
    """Compare the drawing with the story, and judge the analysis that it leads to."""
    measured = sorted(set(key.dag) - latents(key.dag))
    for name in [*(set(drawn) - latents(drawn)), *(adjusted or ())]:
        if name not in measured:
            raise SlemError(f"{name!r} is not measured in this study. {suggestion(name, measured)}")
    drawn = in_true_terms(drawn, key.dag)
    true = key.expected(drawn)
    marker = _Marker(key, true, latents(drawn))
    mistakes = _mistakes(drawn, true, key.unstated)
    judgement = judge(key, marker.graph_with(mistakes), adjusted)
    culprits = set() if judgement.right else marker.culprits(mistakes)
    marked = [replace(mistake, mattered=mistake in culprits) for mistake in mistakes]
    marked.sort(key=lambda mistake: (not mistake.mattered, not mistake.counts))
    return Feedback(*judgement, tuple(marked), out_of=len(key.dag.edges - key.unstated) + 1)


def _mistakes(drawn: nx.DiGraph, true: nx.DiGraph, unstated: frozenset[Arrow]) -> list[Mistake]:
    found = []
    for a, b in sorted(true.edges - drawn.edges):
        if drawn.has_edge(b, a):
            found.append(Mistake("reversed", a, b, counts=not {(a, b), (b, a)} <= unstated))
        else:
            found.append(Mistake("missing", a, b, counts=(a, b) not in unstated))
    extra = [(a, b) for a, b in sorted(drawn.edges - true.edges) if not true.has_edge(b, a)]
    return found + [Mistake("extra", a, b, counts=(a, b) not in unstated) for a, b in extra]


@dataclass
class _Marker:
    key: AnswerKey
    expected: nx.DiGraph
    unmeasured: Collection[str]
    _judged: dict[frozenset[Mistake], Judgement | None] = field(default_factory=dict)

    def culprits(self, mistakes: list[Mistake]) -> set[Mistake]:
        """The mistakes that mislead on their own, lie on a guilty path, or are worth mending."""
        if self._is_right(mistakes):
            return set()
        found = self._on_guilty_paths(mistakes) | {
            mistake
            for mistake in mistakes
            if self._is_right([mistake]) is False
            or self._is_right([other for other in mistakes if other != mistake])
        }
        tolerated: list[Mistake] = []
        for mistake in (m for m in mistakes if m not in found):
            if self._is_right([*tolerated, mistake]) is False:
                found.add(mistake)
            else:
                tolerated.append(mistake)
        return found

    def _on_guilty_paths(self, mistakes: list[Mistake]) -> set[Mistake]:
        """One fault can hide the next, so mend each guilty path and look again."""
        judgement = self._judge_once(mistakes)
        steps = {frozenset(step) for step in pairwise(judgement.path if judgement else ())}
        guilty = {m for m in mistakes if frozenset((m.cause, m.effect)) in steps}
        if not guilty:
            return guilty
        return guilty | self._on_guilty_paths([m for m in mistakes if m not in guilty])

    def _judge_once(self, mistakes: list[Mistake]) -> Judgement | None:
        """None if just these mistakes would make a loop."""
        made = frozenset(mistakes)
        if made not in self._judged:
            believed = self.graph_with(mistakes)
            acyclic = nx.is_directed_acyclic_graph(believed)
            self._judged[made] = judge(self.key, believed) if acyclic else None
        return self._judged[made]

    def _is_right(self, mistakes: list[Mistake]) -> bool | None:
        judgement = self._judge_once(mistakes)
        return None if judgement is None else judgement.right

    def graph_with(self, mistakes: Iterable[Mistake]) -> nx.DiGraph:
        graph = self.expected.copy()
        graph.add_nodes_from(self.unmeasured, latent=True)
        for mistake in mistakes:
            if mistake.kind == "extra":
                graph.add_edge(mistake.cause, mistake.effect)
            else:
                graph.remove_edge(mistake.cause, mistake.effect)
            if mistake.kind == "reversed":
                graph.add_edge(mistake.effect, mistake.cause)
        return graph
