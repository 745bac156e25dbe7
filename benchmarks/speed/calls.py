"""Every public call of the engine, with its intervals and default settings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import networkx as nx

import slem
from benchmarks.speed.cases import Case
from slem.data.fingerprint import fingerprints


@dataclass(frozen=True)
class Prepared:
    """A call on what `prepare` returns, which is not timed."""

    prepare: Callable[[Case], Any]
    work: Callable[[Case, Any], object]


Call = Callable[[Case], object] | Prepared


def ready(call: Call, case: Case) -> Callable[[], object]:
    if isinstance(call, Prepared):
        return partial(call.work, case, call.prepare(case))
    return partial(call, case)


def _asking(method: str, **keywords: Any) -> Callable[[Case], Any]:
    return lambda c: getattr(c.learner, method)(*c.question, **keywords)


def _edited(c: Case) -> nx.DiGraph:
    """The DAG without one of the outcome's other causes."""
    cause = max(set(c.dag.predecessors(c.outcome)) - {c.treatment})
    return nx.restricted_view(c.dag, [], [(cause, c.outcome)]).copy()


def _upper_half(c: Case) -> dict[str, tuple[float, float]]:
    return {c.moderator: (c.data[c.moderator].median(), c.data[c.moderator].max())}


def _rule(c: Case) -> slem.Estimate:
    middle = c.data[c.moderator].median()
    return c.learner.effect(
        *c.question, treated=lambda row: c.values[1 if row[c.moderator] > middle else 0]
    )


def _bootstrap(c: Case) -> object:
    untreated = {c.treatment: c.values[0]}
    asked = {"int_nodes_val": untreated, "int_nodes_valb": c.setting, "var_types": c.var_types}
    asked |= c.design | {"horizon": c.horizon}
    return slem.bootstrapper(2, data=c.data, dag=c.dag, n_jobs=1, **asked).summary()


def _outcome_arrays(c: Case) -> tuple[Any, Any]:
    rows = c.data[[*c.dag.predecessors(c.outcome), c.outcome]].select_dtypes("number").dropna()
    return rows.drop(columns=c.outcome).to_numpy(), rows[c.outcome].to_numpy()


def _infer(c: Case) -> object:
    return c.learner.infer(c.data, c.setting)


def _explore(c: Case) -> None:
    """Open it with both plots, set a slider, and make three edits that each need a new model."""
    from slem_widgets import Explorer  # whose memory the other calls must not be charged with

    explorer = Explorer(c.learner, None, *c.question, moderator=c.moderator).wait()
    explorer.sliders.controls["Z5"].slider.value = 1
    for arrow in [("Z1", "Y"), ("Z1", "M"), ("RM", "X")]:
        explorer.wait()
        with explorer.state.by_mouse():
            explorer.state.add_arrow(*arrow)
    explorer.wait().close()


ON_SCREEN: dict[str, Call] = {"an explorer in use": _explore}
ON_ANY_FIT: dict[str, Call] = {
    "fit with baseline": lambda c: c.fitted(baseline=True),
    "with_dag": Prepared(_edited, lambda c, dag: c.learner.with_dag(dag)),
    "predict": lambda c: c.learner.predict(c.data, c.outcome),
    "infer": _infer,
    "infer again": Prepared(
        _infer, lambda c, _: c.learner.infer(c.data, {c.treatment: c.values[0]})
    ),
    "infer a shift": lambda c: c.learner.infer(c.data, {c.dose: slem.Shift(0.1)}),
    "counterfactual": lambda c: c.learner.counterfactual(c.data, c.setting),
    "simulate": lambda c: c.learner.simulate(c.data, c.setting).mean(c.outcome),
    "get_0_1_ATE": lambda c: c.learner.get_0_1_ATE(c.data),
    "path_effects": lambda c: c.learner.path_effects(),
    "model_summary": lambda c: c.learner.model_summary(),
    "learner_weights": lambda c: c.learner.learner_weights(),
    "test_dag": lambda c: c.learner.test_dag(),
    "check_dag": lambda c: slem.check_dag(c.data, c.dag, **c.design),
    "bootstrapper of 2": _bootstrap,
    "SuperLearner": Prepared(_outcome_arrays, lambda c, xy: slem.SuperLearner().fit(*xy)),
    "same_data": Prepared(
        lambda c: dict(fingerprints(c.data, c.data.columns)),
        lambda c, columns: slem.same_data(c.data, len(c.data), columns),
    ),
}
EFFECT: dict[str, Call] = {"effect": _asking("effect")}
BY_ADJUSTMENT: dict[str, Call] = EFFECT | {
    "effect among the treated": _asking("effect", among="treated"),
    "effect in a subgroup": lambda c: c.learner.effect(*c.question, among=_upper_half(c)),
    "effect by regression": lambda c: c.learner.effect(*c.question, method="linear"),
    "effect of a dose": lambda c: c.learner.effect(c.dose, c.outcome),
    "effect of a rule": _rule,
    "an estimate's displays": Prepared(
        _asking("effect"), lambda c, found: (repr(found), found.e_value, found.to_frame())
    ),
    "moderation": lambda c: c.learner.moderation(*c.question, c.moderator),
    "moderation set": lambda c: c.learner.moderation(*c.question, c.moderator, kind="set"),
    "response_curve": _asking("response_curve"),
    "response_curve of a dose": lambda c: c.learner.response_curve(c.dose, c.outcome),
    "heterogeneity": _asking("heterogeneity"),
    "balance": _asking("balance"),
    "sensitivity": _asking("sensitivity"),
    "single_changes": _asking("single_changes"),
    "compare_dags": lambda c: slem.compare_dags(
        c.learner, {"drawn": c.dag, "edited": _edited(c)}, *c.question
    ),
}
MEDIATION: dict[str, Call] = {
    "mediation": _asking("mediation"),
    "mediation moderated": lambda c: c.learner.mediation(*c.question, by=c.moderator),
}
INSTRUMENT: dict[str, Call] = {"effect by an instrument": _asking("effect", instrument="I")}
RATIOS: dict[str, Call] = {
    f"effect as {scale}": _asking("effect", scale=scale) for scale in ("ratio", "odds ratio")
}
SURVIVAL: dict[str, Call] = {
    "effect by another horizon": _asking("effect", horizon=24),
    "at_horizon": lambda c: c.learner.at_horizon(24),
    "risk_curves": _asking("risk_curves"),
}
WAVES: dict[str, Call] = {
    "effect of always against never": lambda c: c.learner.effect(
        list(c.waves), c.outcome, *([value] * len(c.waves) for value in c.values)
    )
}


def _on_graph(function: Callable[..., object]) -> Call:
    return lambda c: function(c.dag)


def _on_question(function: Callable[..., object]) -> Call:
    return lambda c: function(c.dag, *c.question)


def _reading(write: Callable[[nx.DiGraph], str]) -> Call:
    return Prepared(lambda c: write(c.dag), lambda c, text: slem.parse_dag(text))


def _lines(dag: nx.DiGraph, form: str, separator: str = "\n") -> str:
    numbered = nx.convert_node_labels_to_integers(dag)
    return separator.join(
        form.format(f"v{cause}", f"v{effect}") for cause, effect in numbered.edges
    )


_OF_A_GRAPH = [
    *(slem.as_dag, slem.implied_independences, slem.tidy_positions, slem.arrange),
    *(slem.to_svg, slem.to_tikz, slem.to_dagitty, slem.to_dot, slem.to_lavaan),
]
_OF_A_QUESTION = [
    *(slem.adjustment_sets, slem.best_adjustment_set, slem.analyse_adjustment, slem.roles),
    *(slem.open_biasing_path, slem.instruments, slem.front_door, slem.not_identified),
]
_WRITERS = {
    "DAGitty": slem.to_dagitty,
    "DOT": slem.to_dot,
    "lavaan": slem.to_lavaan,
    "arrows": lambda dag: _lines(dag, "{} -> {}"),
    "Mermaid": lambda dag: "flowchart LR\n" + _lines(dag, "{} --> {}"),
    "dagify": lambda dag: "dagify(" + _lines(dag, "{1} ~ {0}", ", ") + ")",
}
ON_THE_GRAPH: dict[str, Call] = {
    **{function.__name__: _on_graph(function) for function in _OF_A_GRAPH},
    **{function.__name__: _on_question(function) for function in _OF_A_QUESTION},
    **{f"parse_dag of {name}": _reading(write) for name, write in _WRITERS.items()},
    "is_adjustment_set": lambda c: slem.is_adjustment_set(c.dag, *c.question, []),
    "path_text": lambda c: slem.path_text(c.dag, nx.dag_longest_path(c.dag)),
}
