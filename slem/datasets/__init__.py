"""Data to try slem on: NHEFS, simulated studies, and the `World` they are written in."""

from slem.datasets.dataset import Dataset
from slem.datasets.equations import Draw
from slem.datasets.real import nhefs
from slem.datasets.studies import (
    binary_mediator,
    cubic,
    linear,
    many_confounders,
    mediation,
    nonlinear,
    rough_confounding,
    spread_mediator,
    threshold_mediator,
    tutorial,
)
from slem.datasets.truth import Truth
from slem.datasets.world import Parameter, World

__all__ = [
    "Dataset",
    "Draw",
    "Parameter",
    "Truth",
    "World",
    "binary_mediator",
    "cubic",
    "linear",
    "many_confounders",
    "mediation",
    "nhefs",
    "nonlinear",
    "rough_confounding",
    "spread_mediator",
    "threshold_mediator",
    "tutorial",
]
