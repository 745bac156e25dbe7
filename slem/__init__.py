"""Super Learner Equation Modeling: causal effects from a DAG and a data frame."""

from slem import datasets, scenarios
from slem.bootstrap import bootstrapper
from slem.dag_learner import DAGLearner
from slem.data.fingerprint import same_data
from slem.diagnostics.dag_check import check_dag
from slem.drawing.layout import tidy_positions
from slem.drawing.picture import arrange
from slem.drawing.svg import to_svg
from slem.drawing.tikz import to_tikz
from slem.errors import CycleError, ExtrapolationWarning, NotIdentifiedError, SlemError
from slem.formats.parse import parse_dag
from slem.formats.reading import as_dag
from slem.formats.write_dagitty import to_dagitty
from slem.formats.write_dot import to_dot
from slem.formats.write_lavaan import to_lavaan
from slem.graph.paths import path_text
from slem.graph.verdict import Verdict
from slem.inference.estimate import Estimate
from slem.learners.super_learner import SuperLearner
from slem.progress import monitor
from slem.questions.interventions import Shift
from slem.reasoning import (
    adjustment_sets,
    analyse_adjustment,
    best_adjustment_set,
    front_door,
    implied_independences,
    instruments,
    is_adjustment_set,
    not_identified,
    open_biasing_path,
    roles,
)
from slem.rivals import compare_dags

__all__ = [
    "CycleError",
    "DAGLearner",
    "Estimate",
    "ExtrapolationWarning",
    "NotIdentifiedError",
    "Shift",
    "SlemError",
    "SuperLearner",
    "Verdict",
    "adjustment_sets",
    "analyse_adjustment",
    "arrange",
    "as_dag",
    "best_adjustment_set",
    "bootstrapper",
    "check_dag",
    "compare_dags",
    "datasets",
    "front_door",
    "implied_independences",
    "instruments",
    "is_adjustment_set",
    "monitor",
    "not_identified",
    "open_biasing_path",
    "parse_dag",
    "path_text",
    "roles",
    "same_data",
    "scenarios",
    "tidy_positions",
    "to_dagitty",
    "to_dot",
    "to_lavaan",
    "to_svg",
    "to_tikz",
]
