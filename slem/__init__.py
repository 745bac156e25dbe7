"""Super Learner Equation Modeling: causal effects from a DAG and a data frame."""

from slem import datasets, scenarios
from slem.bootstrap import BootstrapResult, bootstrapper
from slem.dag_learner import DAGLearner
from slem.datasets import Parameter, World
from slem.diagnostics.dag_check import check_dag
from slem.diagnostics.sensitivity import Sensitivity
from slem.errors import CycleError, ExtrapolationWarning, NotIdentifiedError, SlemError
from slem.estimation.estimate import Estimate
from slem.estimation.interventions import Shift
from slem.estimation.simulation import Simulation
from slem.graph.adjustment import adjustment_sets, best_adjustment_set, is_adjustment_set
from slem.graph.dag import DagLike, as_dag, causal_order, latents
from slem.graph.drawing import ArrowLook, Picture, arrange, arrow_looks, to_svg
from slem.graph.formats import parse_dag, to_dagitty, to_dot, to_lavaan, to_tikz
from slem.graph.independences import implied_independences
from slem.graph.layout import drawn_positions, free_position, tidy_positions
from slem.graph.paths import open_biasing_path, path_text
from slem.graph.roles import roles
from slem.graph.routes import front_door, instruments, not_identified
from slem.graph.verdict import Verdict, analyse_adjustment
from slem.learning.super_learner import SuperLearner
from slem.learning.typing_rules import describe
from slem.learning.variables import Variable
from slem.progress import monitor
from slem.wording import format_number

__all__ = [
    "ArrowLook",
    "BootstrapResult",
    "CycleError",
    "DAGLearner",
    "DagLike",
    "Estimate",
    "ExtrapolationWarning",
    "NotIdentifiedError",
    "Parameter",
    "Picture",
    "Sensitivity",
    "Shift",
    "Simulation",
    "SlemError",
    "SuperLearner",
    "Variable",
    "Verdict",
    "World",
    "adjustment_sets",
    "analyse_adjustment",
    "arrange",
    "arrow_looks",
    "as_dag",
    "best_adjustment_set",
    "bootstrapper",
    "causal_order",
    "check_dag",
    "datasets",
    "describe",
    "drawn_positions",
    "format_number",
    "free_position",
    "front_door",
    "implied_independences",
    "instruments",
    "is_adjustment_set",
    "latents",
    "monitor",
    "not_identified",
    "open_biasing_path",
    "parse_dag",
    "path_text",
    "roles",
    "scenarios",
    "tidy_positions",
    "to_dagitty",
    "to_dot",
    "to_lavaan",
    "to_svg",
    "to_tikz",
]
