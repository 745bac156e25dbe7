"""The report's sentences about assumptions and methods, as plain text."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import Any

import networkx as nx

import slem
from slem.graph.dag import latents
from slem.wording import format_number
from slem_widgets.export.scene import Scene
from slem_widgets.saving.values import is_scalar

_LEARNERS = {
    "LR": "linear or logistic regression",
    "Elastic": "elastic net",
    "BR": "Bayesian ridge",
    "poly": "polynomial regression",
    "MLP": "a neural network",
    "SV": "support vectors",
    "AB": "AdaBoost",
    "RF": "a random forest",
    "GB": "gradient boosting",
    "mean": "the mean",
}


def assumptions(scene: Scene) -> Iterator[str]:
    dag, estimate = scene.document.dag, scene.estimate
    yield (
        "The DAG is right: each missing arrow stands for no direct effect, and no arrow points "
        "the wrong way. The data can contradict a DAG but cannot confirm it."
    )
    hidden = sorted(latents(dag))
    but = f", apart from {_listed(hidden)}" if hidden else ""
    yield f"No two variables share an unmeasured cause{but}."
    if estimate is not None:
        treatment, outcome = scene.asked
        yield slem.analyse_adjustment(dag, treatment, outcome, estimate.adjusted_for).sentence
        doubt = " The data cast doubt on this." if estimate.poor_overlap else ""
        yield f"Every kind of row could have had each value of {treatment} (overlap).{doubt}"
    groups = scene.options.get("groups")
    units = "Rows" if groups is None else f"Groups of rows with the same {groups}"
    yield f"{units} are independent, and no row's treatment affects another row's outcome."
    incomplete = [
        name for name in scene.document.measured if scene.learner.data_[name].isna().any()
    ]
    if incomplete:
        yield f"Leaving out rows with missing values in {_listed(incomplete)} adds no bias."


def methods_paragraph(scene: Scene) -> str:
    dag, options, estimate = scene.document.dag, scene.options, scene.estimate
    sentences = [
        f"We stated our causal assumptions as a directed acyclic graph with {len(dag)} variables "
        f"and {len(dag.edges)} arrows, and analysed {len(scene.learner.data_):,} rows with "
        f"slem-widgets {version('slem-widgets')} (seed {options['seed']}), which builds on Super "
        "Learner Equation Modeling (Vowels)."
    ]
    if options["baseline"]:
        model = "linear or logistic regression"
    else:
        names = scene.learner.learner_weights()["learner"].unique()
        tried = _listed(_LEARNERS.get(name, name) for name in names)
        model = (
            f"a Super Learner, a weighted blend of candidate models ({tried}) with weights chosen "
            f"by {options['k']}-fold cross-validation"
        )
    if dag.edges:
        sentences.append(
            f"Each variable was modelled from its direct causes by {model}, using the rows that "
            "were complete for that model."
        )
    if options.get("groups") is not None:
        sentences.append(f"Folds, resampling and standard errors respected {options['groups']}.")
    if estimate is not None and nx.has_path(dag, *scene.asked):
        sentences += _about_the_estimate(scene, estimate)
    elif estimate is not None:
        sentences.append(
            "The graph has no path from treatment to outcome, so it assumes no effect."
        )
    elif scene.asked:
        sentences.append("No estimate of the total effect is reported, for the reason given above.")
    return " ".join(sentences)


def settings(scene: Scene) -> str:
    """The interventions in words."""
    phrases = []
    for name, value in scene.document.interventions.items():
        if isinstance(value, slem.Shift):
            phrases.append(f"{name} shifted by {format_number(value.amount, signed=True)}")
        elif is_scalar(value):
            phrases.append(f"{name} set to {scene.learner.variables_[name].label(value)}")
        else:
            phrases.append(f"{name} set by a {'function' if callable(value) else 'distribution'}")
    return _listed(phrases)


def _about_the_estimate(scene: Scene, estimate: Any) -> list[str]:
    treatment, outcome = scene.asked
    adjusted = _listed(sorted(estimate.adjusted_for)) or "nothing"
    if estimate.biased:
        choice = "which, according to the graph, does not identify the effect"
    else:
        choice = "which, according to the graph, leaves no biasing path open"
    return [
        f"The total effect of {treatment} on {outcome} ({estimate.contrast}) was estimated from "
        f"{estimate.n:,} rows, adjusting for {adjusted}, {choice}.",
        f"The {estimate.method} estimate was {format_number(estimate.estimate)} "
        "(95% confidence interval "
        f"{format_number(estimate.ci_low)} to {format_number(estimate.ci_high)}).",
        "Curves were obtained by simulating interventions through the fitted models, with "
        "pointwise 95% bands from the bootstrap.",
    ]


def _listed(names: Iterable[str]) -> str:
    *rest, last = list(names) or [""]
    return f"{', '.join(rest)} and {last}" if rest else last
