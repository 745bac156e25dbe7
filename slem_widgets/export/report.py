"""The report: one HTML file that needs no script, no network and no other file."""

from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path

import networkx as nx

import slem
from slem import SlemError
from slem.wording import format_number
from slem_widgets.export import markup
from slem_widgets.export.prose import assumptions, methods_paragraph, settings
from slem_widgets.export.scene import Scene
from slem_widgets.export.script import script
from slem_widgets.panels.mediation import mediation_html, mediation_table, require_mediator
from slem_widgets.plots.chart import Chart
from slem_widgets.plots.distribution import Distribution
from slem_widgets.plots.effect import effect_chart, with_marker
from slem_widgets.plots.moderation import KINDS, moderation_chart
from slem_widgets.plots.overlap import overlap_chart
from slem_widgets.plots.pens import PENS
from slem_widgets.plots.svg import chart_svg, key_html
from slem_widgets.style import escape

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_TESTS_LISTED = 10

Section = Callable[[Scene], Iterator[str]]


def report_html(scene: Scene) -> str:
    document = scene.document
    title = (
        f"Effect of {document.treatment} on {document.outcome}" if scene.asked else "Causal model"
    )
    parts = [
        markup.heading(title, 1),
        markup.paragraph(f"{len(scene.learner.data_):,} rows · {date.today()}", "slem-note"),
        _or_refusal(_answer, scene),
    ]
    sections: dict[str, list[Section]] = {
        "The DAG": [_diagram],
        "Assumptions": [_assumptions],
        "Estimates": [_comparison, _simulation, _mediation],
        "Plots": [_plots],
        "Direct effect of each arrow": [_paths],
        "Diagnostics": [_models, _dag_test, _sensitivity],
        "Methods": [_methods],
        "To reproduce": [_reproduction],
    }
    for name, writers in sections.items():
        if body := "".join(_or_refusal(write, scene) for write in writers):
            parts += [markup.heading(name, 2), body]
    css = Path(__file__).with_suffix(".css").read_text("utf-8")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{css}</style></head><body>\n"
        + "\n".join(parts)
        + "\n</body></html>\n"
    )


def _or_refusal(write: Section, scene: Scene) -> str:
    """A part that slem refuses to work out gives the reason, and the rest carries on."""
    parts: list[str] = []
    try:
        for part in write(scene):
            parts.append(part)
    except SlemError as refusal:
        parts.append(markup.paragraph(refusal, "warning"))
    return "".join(parts)


def _answer(scene: Scene) -> Iterator[str]:
    if not scene.asked:
        yield markup.paragraph("No treatment and outcome were chosen.", "slem-note")
        return
    estimate = scene.snapshot.effect(scene.document)
    if estimate.biased:
        yield markup.paragraph("Wrong adjustment: this is not the effect.", "warning")
    yield markup.paragraph(estimate.sentence(), "answer")
    for note in estimate.notes:
        yield markup.paragraph(note, "warning" if estimate.poor_overlap else "slem-note")


def _diagram(scene: Scene) -> Iterator[str]:
    if scene.document.dag:
        drawing = slem.to_svg(scene.document.marked_dag(), effects=scene.snapshot.path_effects)
        yield f'<div class="diagram">{drawing}</div>'
        key = "Arrows carry their direct effects. “…” marks the largest of several, listed below."
        yield markup.paragraph(key, "slem-note")


def _assumptions(scene: Scene) -> Iterator[str]:
    yield markup.bullets(assumptions(scene))


def _comparison(scene: Scene) -> Iterator[str]:
    document, answer = scene.document, scene.estimate
    if answer is None:
        return
    yield markup.heading(f"Total effect: {answer.contrast}")
    choices: dict[str, dict] = {"Wrong adjustment" if answer.biased else "Answer": {}}
    if answer.biased:
        choices["Answer"] = {"adjust": None}
    if nx.has_path(document.dag, document.treatment, document.outcome):
        choices["For comparison"] = {"method": "linear"}
    choices["Association only"] = {"method": "unadjusted", "adjust": None}
    rows = []
    for role, options in choices.items():
        try:
            found = scene.snapshot.effect(document, **options)
        except SlemError as refusal:
            rows.append([role, refusal, "", "", "", ""])
        else:
            interval = markup.interval(found.ci_low, found.ci_high)
            rows.append([role, found.method, found.estimate, interval, found.se, found.n])
    if (true := scene.query().ask_truth(lambda w: w.effect(*scene.asked))) is not None:
        rows.append(["Truth", "from the simulated world", true, "", "", ""])
    yield markup.table(["", "Method", "Estimate", "95% interval", "Standard error", "Rows"], rows)


def _simulation(scene: Scene) -> Iterator[str]:
    if not scene.document.interventions:
        return
    yield markup.heading(f"Simulated, with {settings(scene)}")
    reading, rows = scene.reading, []
    for name, change in reading.changes.items():
        variable = scene.learner.variables_[name]
        label = f"P({name} = {variable.label(variable.levels[-1])})" if variable.discrete else name
        if change is None:
            rows.append([label, "not identified", ""])
        else:
            rows.append([label, reading.simulation.mean(name), format_number(change, True)])
    yield markup.table(["Variable", "Mean", "Change from as observed"], rows)
    for sentence in reading.simulation.extrapolated:
        yield markup.paragraph(sentence, "warning")


def _mediation(scene: Scene) -> Iterator[str]:
    try:
        require_mediator(scene.query())
    except SlemError:
        return
    yield markup.heading("Mediation")
    yield mediation_html(mediation_table(scene.query()))


def _paths(scene: Scene) -> Iterator[str]:
    if scene.document.dag.edges:
        yield markup.table(
            ["Arrow", "Contrast", "Estimate", "95% interval", "Standardised", ""],
            (
                [f"{row.source} → {row.target}", row.contrast, row.estimate]
                + [markup.interval(row.ci_low, row.ci_high), row.standardised, row.note]
                for row in scene.learner.path_effects().itertuples()
            ),
        )


def _plots(scene: Scene) -> Iterator[str]:
    if not scene.asked:
        return
    query, by = scene.query(), scene.document.moderator
    charts = [
        _figure(lambda: with_marker(effect_chart(query), query, scene.reading)),
        _figure(
            lambda: Distribution(scene.learner, query.outcome).chart(scene.reading, scene.truth)
        ),
    ]
    if by:
        charts += [_figure(moderation_chart, scene.query(but=by), by, kind) for kind in KINDS]
    charts.append(_figure(overlap_chart, query, scene.document.adjusted))
    yield f'<div class="plots">{"".join(dict.fromkeys(charts))}</div>'


def _figure(draw: Callable[..., Chart], *arguments: object) -> str:
    try:
        chart = draw(*arguments)
    except SlemError as refusal:
        return markup.paragraph(f"A plot is left out. {refusal}", "slem-note")
    return (
        f"<figure>{markup.heading(chart.title)}{chart_svg(chart, PENS)}<figcaption>"
        f"{key_html(chart, PENS)}{markup.paragraph(chart.note, 'slem-note')}</figcaption></figure>"
    )


def _models(scene: Scene) -> Iterator[str]:
    summary, weights = scene.learner.model_summary(), scene.learner.learner_weights()
    rows = []
    for name, model in summary.iterrows():
        used = weights[(weights["variable"] == name) & (weights["weight"] >= 0.005)]
        ranked = used.sort_values("weight", ascending=False).itertuples()
        blend = ", ".join(f"{row.learner} {row.weight:.0%}" for row in ranked)
        fit = f"{model['metric']} {format_number(model['score'])}"
        rows.append([name, int(model["rows_used"]), int(model["rows_dropped"]), fit, blend])
    if rows:
        yield markup.heading("Models")
        yield markup.table(["Variable", "Rows", "Incomplete", "Cross-validated", "Learners"], rows)


def _dag_test(scene: Scene) -> Iterator[str]:
    yield markup.heading("The DAG against the data")
    tests = scene.learner.test_dag().dropna(subset="p_value")
    if tests.empty:
        yield markup.paragraph("The DAG implies no independence that these data can test.")
        return
    failed = int(tests["violated"].sum())
    yield markup.paragraph(
        f"Implied independences tested: {len(tests)}. Contradicted, after correcting for multiple "
        f"testing: {failed}. A failure suggests a missing arrow or a hidden common cause; the data "
        "cannot choose the arrow's direction. A pass does not prove the DAG right."
    )
    yield markup.table(
        ["Claimed independent", "Given", "Corrected p", ""],
        (
            [f"{row.first} and {row.second}", ", ".join(sorted(row.given)) or "nothing"]
            + ["< 0.001" if row.p_adjusted < 0.001 else f"{row.p_adjusted:.3f}"]
            + ["contradicted" if row.violated else ""]
            for row in tests.head(_TESTS_LISTED).itertuples()
        ),
    )
    if len(tests) > _TESTS_LISTED:
        note = f"The {_TESTS_LISTED} smallest p-values are shown. learner.test_dag() gives all."
        yield markup.paragraph(note, "slem-note")


def _sensitivity(scene: Scene) -> Iterator[str]:
    if scene.estimate is None or not nx.has_path(scene.document.dag, *scene.asked):
        return
    yield markup.heading("Sensitivity to an unmeasured confounder")
    found = scene.learner.sensitivity(*scene.asked, adjust=scene.document.adjusted)
    yield markup.paragraph(found.sentence())


def _methods(scene: Scene) -> Iterator[str]:
    yield markup.paragraph(methods_paragraph(scene))


def _reproduction(scene: Scene) -> Iterator[str]:
    yield markup.listing(script(scene))
    text = markup.listing(slem.to_dagitty(scene.document.marked_dag()))
    yield f"<details><summary>The DAG as DAGitty text</summary>{text}</details>"
