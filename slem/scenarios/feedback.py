"""Marking a student's DAG: which arrows are wrong, and whether that changes the answer."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from slem.errors import SlemError, suggestion
from slem.graph.adjustment import best_adjustment_set, is_adjustment_set
from slem.graph.dag import latents
from slem.graph.paths import open_biasing_path, path_text


@dataclass(frozen=True)
class Mistake:
    """A "missing", "extra" or "reversed" arrow. A reversed one is given the right way round."""

    kind: str
    cause: str
    effect: str
    mattered: bool = False

    def sentence(self) -> str:
        arrow = f"{self.cause} → {self.effect}"
        what = {
            "missing": f"Missing: {arrow}.",
            "extra": f"Extra: {arrow}.",
            "reversed": f"Reversed: you drew {self.effect} → {self.cause}, but {arrow}.",
        }[self.kind]
        return f"{what} It {'mattered' if self.mattered else 'did not matter'} for this question."


@dataclass(frozen=True, repr=False)
class Feedback:
    """`right` says whether the analysis is sound; `path` is the true path behind any bias."""

    right: bool
    verdict: str
    path: tuple[str, ...]
    mistakes: tuple[Mistake, ...]

    def __repr__(self) -> str:
        arrows = [mistake.sentence() for mistake in self.mistakes] or ["Every arrow is right."]
        return "\n".join([self.verdict, *arrows])


class _Judgement(NamedTuple):
    right: bool
    verdict: str
    path: tuple[str, ...] = ()


def compare_dags(
    drawn: nx.DiGraph,
    true: nx.DiGraph,
    treatment: str,
    outcome: str,
    selection: Collection[str] = (),
    adjusted: Collection[str] | None = None,
) -> Feedback:
    """Follow the drawn DAG to its analysis, and judge that analysis by the true DAG."""
    drawn = _in_true_names(drawn, true)
    measured = sorted(set(true) - latents(true))
    for name in [*(set(drawn) - latents(drawn)), *(adjusted or ())]:
        if name not in measured:
            raise SlemError(f"{name!r} is not measured in this study. {suggestion(name, measured)}")
    marker = _Marker(drawn, true, treatment, outcome, frozenset(selection))
    mistakes = _mistakes(drawn, true)
    judgement = marker.judge(mistakes, adjusted)
    culprits = set() if judgement.right else marker.culprits(mistakes)
    marked = [replace(mistake, mattered=mistake in culprits) for mistake in mistakes]
    return Feedback(*judgement, tuple(sorted(marked, key=lambda mistake: not mistake.mattered)))


def _in_true_names(drawn: nx.DiGraph, true: nx.DiGraph) -> nx.DiGraph:
    """Students name their own unmeasured variables, so pair them off by the arrows they share."""

    def arrows(dag: nx.DiGraph, node: str) -> set[tuple[str, str]]:
        return {("to", n) for n in dag.succ[node]} | {("from", n) for n in dag.pred[node]}

    likeness = sorted(
        (own != real, -len(arrows(drawn, own) & arrows(true, real)), own, real)
        for own in latents(drawn)
        for real in latents(true)
    )
    names: dict[str, str] = {}
    for differs, shared, own, real in likeness:
        if (shared or not differs) and own not in names and real not in names.values():
            names[own] = real
    names |= {own: f"{own} (unmeasured)" for own in latents(drawn) - set(names) if own in true}
    return nx.relabel_nodes(drawn, names)


def _mistakes(drawn: nx.DiGraph, true: nx.DiGraph) -> list[Mistake]:
    wanted = [
        Mistake("reversed" if drawn.has_edge(effect, cause) else "missing", cause, effect)
        for cause, effect in sorted(true.edges - drawn.edges)
    ]
    extra = [(a, b) for a, b in sorted(drawn.edges - true.edges) if not true.has_edge(b, a)]
    return wanted + [Mistake("extra", cause, effect) for cause, effect in extra]


@dataclass
class _Marker:
    drawn: nx.DiGraph
    true: nx.DiGraph
    treatment: str
    outcome: str
    selection: frozenset[str]

    def culprits(self, mistakes: list[Mistake]) -> set[Mistake]:
        """The mistakes that mislead on their own, lie on the guilty path, or are worth mending."""
        judgement = self.judge(mistakes)
        if judgement.right:
            return set()
        steps = {frozenset(step) for step in pairwise(judgement.path)}
        found = {
            mistake
            for mistake in mistakes
            if frozenset((mistake.cause, mistake.effect)) in steps
            or self._is_right([mistake]) is False
            or self._is_right([other for other in mistakes if other != mistake])
        }
        tolerated: list[Mistake] = []
        for mistake in (m for m in mistakes if m not in found):
            if self._is_right([*tolerated, mistake]) is False:
                found.add(mistake)
            else:
                tolerated.append(mistake)
        return found

    def judge(
        self, mistakes: Iterable[Mistake], adjusted: Collection[str] | None = None
    ) -> _Judgement:
        """Judge the analysis of somebody who makes just these mistakes."""
        believed = self._graph_with(mistakes)
        question = (self.treatment, self.outcome)
        if not nx.has_path(believed, *question):
            return self._judge_no_effect()
        if adjusted is not None:
            return self._judge_adjustment({*adjusted, *self.selection}, "You chose to adjust for")
        plan = best_adjustment_set(believed, *question, including=self.selection)
        if plan is None:
            return self._judge_refusal()
        return self._judge_adjustment(set(plan), "Your DAG leads you to adjust for")

    def _is_right(self, mistakes: list[Mistake]) -> bool | None:
        """None if just these mistakes would make a loop."""
        acyclic = nx.is_directed_acyclic_graph(self._graph_with(mistakes))
        return self.judge(mistakes).right if acyclic else None

    def _graph_with(self, mistakes: Iterable[Mistake]) -> nx.DiGraph:
        graph = self.true.copy()
        graph.add_nodes_from(latents(self.drawn), latent=True)
        for mistake in mistakes:
            if mistake.kind == "extra":
                graph.add_edge(mistake.cause, mistake.effect)
            else:
                graph.remove_edge(mistake.cause, mistake.effect)
            if mistake.kind == "reversed":
                graph.add_edge(mistake.effect, mistake.cause)
        return graph

    def _judge_no_effect(self) -> _Judgement:
        claim = f"Your DAG says that {self.treatment} has no effect on {self.outcome}"
        if not nx.has_path(self.true, self.treatment, self.outcome):
            return _Judgement(True, f"{claim}, and that is right.")
        path = tuple(nx.shortest_path(self.true, self.treatment, self.outcome))
        return _Judgement(False, f"{claim}, but it acts along {path_text(self.true, path)}.", path)

    def _judge_refusal(self) -> _Judgement:
        claim = "Your DAG says that no adjustment can give the effect"
        plan = best_adjustment_set(
            self.true, self.treatment, self.outcome, including=self.selection
        )
        if plan is None:
            return _Judgement(True, f"{claim}, and that is right.")
        return _Judgement(False, f"{claim}, but adjusting for {self._names(plan)} does.")

    def _judge_adjustment(self, plan: set[str], opening: str) -> _Judgement:
        question = (self.treatment, self.outcome)
        claim = f"{opening} {self._names(plan)}"
        if is_adjustment_set(self.true, *question, plan):
            return _Judgement(True, f"{claim}, which leaves no path to bias the answer.")
        between = nx.descendants(self.true, self.treatment) & nx.ancestors(self.true, self.outcome)
        if blockers := sorted(plan & between):
            path = self._causal_path(blockers[0])
            why = "That blocks part of the effect itself:"
        elif open_path := open_biasing_path(self.true, *question, plan):
            path = tuple(open_path)
            why = "The answer is biased, because this path is then open:"
        else:  # what is left is a consequence of a mediator or of the outcome
            stage, echo = min(
                (stage, name)
                for stage in between | {self.outcome}
                for name in plan & nx.descendants(self.true, stage)
            )
            path = self._causal_path(stage)
            why = f"{echo} is a consequence of {stage}, so holding it fixed distorts"
        return _Judgement(False, f"{claim}. {why} {path_text(self.true, path)}.", path)

    def _causal_path(self, through: str) -> tuple[str, ...]:
        first = nx.shortest_path(self.true, self.treatment, through)
        return (*first, *nx.shortest_path(self.true, through, self.outcome)[1:])

    def _names(self, plan: Iterable[str]) -> str:
        chosen = " and ".join(sorted(set(plan) - self.selection)) or "nothing"
        selected = " and ".join(sorted(self.selection))
        return f"{chosen} (in a sample selected on {selected})" if selected else chosen
