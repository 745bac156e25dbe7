"""The tables of arrows and of models."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from slem.dag_learner import DAGLearner
from slem_widgets.present import wording
from slem_widgets.present.markup import Row, Table, Term, fragment
from slem_widgets.state.document import Document

_LEAST_WEIGHT = 0.005


def paths_table(effects: pd.DataFrame, document: Document, said: Sequence[str]) -> Table:
    """`Analysis.arrows`, with the question's arrows first."""
    arrows = effects.fillna({"note": ""}).to_dict("records")
    arrows.sort(
        key=lambda row: (row["target"] != document.outcome, row["source"] != document.treatment)
    )
    rows: list[Row] = []
    first_with: dict[str, str] = {}
    for row in arrows:
        numbers = ["–" if row["identified"] else Term("not identified"), "", ""]
        if pd.notna(row["estimate"]):
            display = row["display"]
            numbers = [
                replace(display, per="").amount(row["estimate"]),  # the contrast names the step
                display.interval(row["ci_low"], row["ci_high"]) or "–",
                wording.number(row["standardised"]),
            ]
        arrow, note = f"{row['source']} → {row['target']}", row["note"]
        if note == " ".join(said):
            note = ""
        elif note in first_with:
            note = "" if first_with[note] == arrow else f"See the note on {first_with[note]}."
        elif note:
            first_with[note] = arrow
        remarks = fragment("models.arrow_remarks", row["total"], row["poor_overlap"], note)
        rows.append(Row([arrow, (row["contrast"], remarks), *numbers]))
    numbers = [
        Term("Effect along the arrow"),
        Term("interval", "95% interval"),
        Term("Standardised"),
    ]
    return Table("slem-table slem-paths", ["Arrow", Term("Contrast"), *numbers], rows)


def models_table(learner: DAGLearner) -> Table:
    weights, rows = learner.learner_weights().fillna({"note": ""}), []
    for name, model in learner.model_summary().iterrows():
        counts = model["rows_used"], model["rows_dropped"]
        used = fragment("models.rows_used", *counts, learner.table_.weighted)
        score = Term(model["metric"]), " ", wording.number(model["score"])
        blend = _blend(weights[weights["variable"] == name])
        rows.append(Row([name, wording.type_name(learner.variables_[name]), used, score, blend]))
    head = ["Variable", "Type", "Rows used", Term("cross-validated", "Cross-validated fit")]
    return Table("slem-table slem-models", [*head, Term("weights", "Learners and weights")], rows)


def _blend(weights: pd.DataFrame) -> str:
    used = weights[weights["weight"] >= _LEAST_WEIGHT].sort_values("weight", ascending=False)
    rows = []
    for row in weights.itertuples():
        numbers = wording.percent(row.weight), wording.number(row.score)
        rows.append(Row([fragment("models.learner", row.learner), *numbers, row.note]))
    every = Table("slem-table", ["Learner", "Weight", "Score", ""], rows)
    return fragment("models.blend", list(used.itertuples()), every)
