"""Data to try slem on: NHEFS and simulated studies."""

from slem.datasets.dataset import Dataset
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

__all__ = [
    "Dataset",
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
