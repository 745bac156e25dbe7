"""Marking a student's DAG: which arrows are wrong, and whether that changes the answer."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import networkx as nx

from slem.errors import SlemError, suggestion
from slem.graph.dag import latents
from slem.graph.paths import Arrow
from slem.scenarios.answer_key import AnswerKey
from slem.scenarios.feedback import Feedback, Mistake
from slem.scenarios.judgement import Judgement, judge
from slem.scenarios.routes import Choices
from slem.scenarios.unmeasured import in_true_terms, paired
from slem.scenarios.versions import plain_name


def mark(drawn: nx.DiGraph, key: AnswerKey, choices: Choices) -> Feedback:
    """Compare the drawing with the story, and judge the analysis that it leads to."""
    drawn = _without_design(drawn, key)
    _check_names(drawn, key, choices)
    renamed = {own: real for own, real in paired(drawn, key.dag).items() if own != real}
    drawn = in_true_terms(drawn, key.dag)
    true = key.expected(drawn)
    marker = _Marker(key, frozenset(true.edges), choices)
    mistakes = _mistakes(drawn, true, key.unstated)
    right, verdict, path = marker.judgement(mistakes) or Judgement(False, "Your DAG has a loop.")
    culprits = set() if right else marker.culprits(mistakes)
    marked = [replace(mistake, mattered=mistake in culprits) for mistake in mistakes]
    marked.sort(key=lambda mistake: (not mistake.mattered, not mistake.counts))
    for own, real in sorted(renamed.items()):
        if any(real in (mistake.cause, mistake.effect) for mistake in mistakes):
            verdict += f" Your {own} is read as {real}."
    return Feedback(right, verdict, path, tuple(marked), key.out_of, tuple(drawn.edges))


def _check_names(drawn: nx.DiGraph, key: AnswerKey, choices: Choices) -> None:
    """The data show what is measured, so a slip over that is sent back and costs no mark."""
    measured = sorted(set(key.dag) - latents(key.dag))
    for name in [*(set(drawn) - latents(drawn)), *(choices.adjusted or ()), *choices.instruments]:
        if name not in measured:
            raise SlemError(f"{name!r} is not measured in this study. {suggestion(name, measured)}")
    columns = {plain_name(name): name for name in measured}
    for name in sorted(latents(drawn)):
        if column := columns.get(plain_name(name)):
            raise SlemError(
                f"You drew {name!r} as unmeasured, but the data have the column {column!r}. "
                "Remove yours, and draw its arrows from that column."
            )


def _without_design(drawn: nx.DiGraph, key: AnswerKey) -> nx.DiGraph:
    """An event's column may stand for its time. Beside it, as with weights, it is no variable."""
    events = key.design.events or {}
    drawn = nx.relabel_nodes(drawn, {events[time]: time for time in events if time not in drawn})
    for name in set(drawn) & {key.design.weights, *events.values()}:
        if drawn.succ[name]:
            raise SlemError(
                f"{name!r} only says how rows were recorded, so it causes nothing. Delete it."
            )
        drawn.remove_node(name)
    return drawn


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
    expected: frozenset[Arrow]
    choices: Choices

    def culprits(self, mistakes: list[Mistake]) -> set[Mistake]:
        """The mistakes that mislead on their own, lie on a guilty path, or are worth mending."""
        if not self._is_right([]):  # the student's own choice misleads, whatever they draw
            return self._on_guilty_paths(mistakes)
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
        judgement = self.judgement(mistakes)
        steps = {frozenset(step) for step in pairwise(judgement.path if judgement else ())}
        guilty = {m for m in mistakes if frozenset((m.cause, m.effect)) in steps}
        if not guilty:
            return guilty
        return guilty | self._on_guilty_paths([m for m in mistakes if m not in guilty])

    def _is_right(self, mistakes: list[Mistake]) -> bool | None:
        judgement = self.judgement(mistakes)
        return None if judgement is None else judgement.right

    def judgement(self, mistakes: Iterable[Mistake]) -> Judgement | None:
        """None if just these mistakes would make a loop."""
        arrows = set(self.expected)
        for mistake in mistakes:
            arrows ^= {(mistake.cause, mistake.effect)}
            if mistake.kind == "reversed":
                arrows.add((mistake.effect, mistake.cause))
        return _judged(self.key, frozenset(arrows), self.choices)


@lru_cache(maxsize=4096)  # one drawing's near misses are mostly another's
def _judged(key: AnswerKey, arrows: frozenset[Arrow], choices: Choices) -> Judgement | None:
    believed = nx.create_empty_copy(key.dag)
    believed.add_edges_from(sorted(arrows))
    believed.add_nodes_from(set(believed) - set(key.dag), latent=True)
    return judge(key, believed, choices) if nx.is_directed_acyclic_graph(believed) else None
