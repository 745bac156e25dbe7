"""The models behind an estimate, drawn over the data: the candidates, and double robustness."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from slem.errors import SlemError
from slem.inference.estimate import Estimate
from slem.scenarios.two_models import CANDIDATES, NEAREST, Fit, Target, TwoModels, effects
from slem_widgets.present.charts.chart import Axis, Chart, Layer
from slem_widgets.present.charts.layers import grouped, with_gaps
from slem_widgets.present.charts.svg import chart_svg, key, swatch
from slem_widgets.present.comparisons import Compared, alongside, forest
from slem_widgets.present.markup import Row, Table, Term, fragment, render
from slem_widgets.present.poster import poster
from slem_widgets.present.still import address
from slem_widgets.present.what_if import named
from slem_widgets.present.wording import learner
from slem_widgets.state.analysis import Analysis

TARGETS = {"Outcome of the treated": 1, "Outcome of the untreated": 0, "Who is treated": 2}
BLEND = "Super Learner"
PEN_OF = {"LR": "straight", "poly": "polynomial", "RF": "forest", NEAREST: NEAREST, BLEND: "blend"}
_SPOILED = ("LR",)
_MOST_DOTS = 1000
_CURVE_POINTS = 100
_SEEN = "R² on the very rows that it was fitted to. 1 is perfect."
_UNSEEN = "R² on rows kept out of its fit. Below 0 is worse than always guessing the average."

Shown = tuple[str, tuple[Chart, ...]]  # the HTML, and its charts with keys that need no table


@dataclass(frozen=True)
class Candidates:
    """How each candidate and their blend fare on one target, with all their curves in `chart`."""

    scores: dict[str, tuple[float, float]]
    weights: dict[str, float]
    chart: Chart

    @classmethod
    def of(cls, analysis: Analysis, which: str = "Outcome of the treated") -> "Candidates":
        """`which` is one of `TARGETS`. It fits models, so call it in a job."""
        study = two_models(analysis)
        target = study.targets[TARGETS[which]]
        fits = {name: target.fit([name]) for name in CANDIDATES} | {BLEND: target.fit(CANDIDATES)}
        layers = _data(target) | {PEN_OF[name]: _curve(fit) for name, fit in fits.items()}
        scores = {name: fit.scores() for name, fit in fits.items()}
        weights = fits[BLEND].learner.weights_.to_dict()
        return cls(scores, weights, _chart(analysis, study, [target], layers))

    def shown(self, hidden: Collection[str]) -> Shown:
        left_out = {PEN_OF[name] for name in hidden}
        layers = {pen: layer for pen, layer in self.chart.layers.items() if pen not in left_out}
        chart = replace(self.chart, layers=layers)
        html = render("inside_estimate.candidates", _figure(chart), self._table(hidden))
        names = {pen: name for name, pen in PEN_OF.items()}
        labelled = {
            pen: replace(layer, label=learner(names[pen])) if pen in names else layer
            for pen, layer in layers.items()
        }
        return html, (replace(chart, layers=labelled),)

    def _table(self, hidden: Collection[str]) -> Table:
        weights, rows = self.weights, []
        for name, scores in self.scores.items():
            switch = fragment("inside_estimate.switch", name, swatch(PEN_OF[name]), name in hidden)
            numbers = (f"{round(score, 2) + 0:.2f}" for score in scores)
            weight = fragment("inside_estimate.weight", weights[name]) if name in weights else ""
            rows.append(Row([switch, *numbers, weight]))
        scores_head = Term("", "Fit to seen rows", _SEEN), Term("", "Fit to unseen rows", _UNSEEN)
        head = ["Candidate", *scores_head, Term("weights", "Weight")]
        return Table("slem-table", head, rows, "The candidates")


def both_models(
    analysis: Analysis, others: Mapping[str, Estimate], spoil_outcome: bool, spoil_treatment: bool
) -> Shown:
    """The two models, and the effect from each and from both. It fits them, so call it in a job."""
    study = two_models(analysis)
    *arms, treatment = study.targets
    untreated, treated = (arm.fit(_SPOILED if spoil_outcome else CANDIDATES) for arm in arms)
    who = treatment.fit(_SPOILED if spoil_treatment else CANDIDATES)
    labels = [_arm_label(study, arm) for arm in arms]
    of_outcome = {
        "rows": _dots(arms[0]),
        "treated rows": _dots(arms[1]),
        "straight": _curve(untreated, labels[0]),
        "estimate": _curve(treated, labels[1]),
    }
    of_treatment = _data(treatment) | {"estimate": _curve(who, "the model")}
    charts = [
        _chart(analysis, study, arms, of_outcome),
        _chart(analysis, study, [treatment], of_treatment),
    ]
    found = effects(untreated, treated, who)
    rows = [
        Compared(Term("Unadjusted"), "comparison", found.unadjusted),
        Compared("Outcome's model alone", "comparison", found.by_outcome),
        Compared("Treatment's model alone", "comparison", found.by_weighting),
        Compared(Term("Doubly robust"), "answer", found.doubly_robust),
        *alongside(analysis, others),
    ]
    display = analysis.question.display
    figures = [_figure(chart) for chart in charts]
    return render("inside_estimate.both", figures, forest(rows, display), display), tuple(charts)


def as_image(charts: Sequence[Chart]) -> str:
    """For a saved notebook."""
    return fragment("inside_estimate.saved", address(poster("", charts)), charts) if charts else ""


def two_models(analysis: Analysis) -> TwoModels:
    """Raises SlemError, with the reason, if the question on screen cannot be drawn."""
    question, document = analysis.question, analysis.document
    if question.keywords or document.detour or any(document.design.values()):
        raise SlemError(
            "The models can be drawn only for the plain average effect, in a simple sample."
        )
    given = [analysis.variables[name] for name in analysis.effect().adjusted_for]
    return TwoModels.of(analysis.learner.data_, question.treatment, question.outcome, given)


def _chart(
    analysis: Analysis, study: TwoModels, targets: list[Target], layers: dict[str, Layer]
) -> Chart:
    """The axes hold every row, so that a curve is also seen where it had none to learn from."""
    first, true_heights = targets[0], np.empty(0)
    if analysis.truth is not None:
        curves = [study.true_curve(target, analysis.truth) for target in targets]
        x, true_heights = (with_gaps(part) for part in zip(*curves, strict=True))
        layers = layers | {"truth": Layer(x, true_heights, "truth")}
    across = Axis.spanning(named(study.confounder), first.x)
    if first.arm is None:
        label = f"Chance of {_arm_label(study, study.targets[1])}"
        return Chart("The treatment's model", across, Axis(label, percent=True), layers)
    up = Axis.spanning(named(study.outcome), first.y, true_heights)
    return Chart("The outcome's model", across, up, layers)


def _figure(chart: Chart) -> str:
    return fragment("inside_estimate.figure", chart_svg(chart), key(chart))


def _arm_label(study: TwoModels, arm: Target) -> str:
    return f"{study.treatment.name}: {study.treatment.label(arm.arm)}"


def _data(target: Target) -> dict[str, Layer]:
    if target.arm is not None:
        return {"rows": _dots(target, "the rows that it learns from")}
    shares = grouped(target.x, target.y).mean()
    return {"observed points": Layer(shares["x"], shares["y"], "share treated, in the data")}


def _dots(target: Target, label: str = "") -> Layer:
    shown = np.flatnonzero(target.rows[:_MOST_DOTS])
    return Layer(target.x[shown], target.y[shown], label)


def _curve(fit: Fit, label: str = "") -> Layer:
    """Also through the place of each dot, which one candidate meets exactly."""
    x = np.union1d(
        np.linspace(fit.target.x.min(), fit.target.x.max(), _CURVE_POINTS), _dots(fit.target).x
    )
    return Layer(x, fit.at(x), label)
