"""Gradient boosting. More rows earn more rounds.

It starts from the spline fit. Trees that start from the mean leave part of each confounder's
trend unexplained, and the treatment takes the credit.
"""

from functools import cache, partial
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import ThreadpoolController

from slem.data.weighting import unless_even
from slem.learners.smoothers import Products, splines
from slem.learners.task import Predictor, Task
from slem.learners.trees import TreeGrower, votes_of

_RATE = 0.2
_MOST_PRODUCTS = 15
_ROWS_FOR_HISTOGRAMS = 2000
_LEAST_EVENTS = 30  # with fewer, the rows set aside cannot say when to stop


def gradient_boosting(task: Task) -> Predictor:
    start = splines(task)
    with_start = task._replace(x=_beside(start, task.x))
    return partial(_after, start, boosting_from_last_column(with_start))


def boosting_from_last_column(task: Task) -> Predictor:
    """Trees that improve on the predictions that are the last input."""
    products = Products.of(task._replace(x=task.x[:, :-1]), False, _MOST_PRODUCTS)
    boost = _by_histograms if len(task.x) >= _ROWS_FOR_HISTOGRAMS else _by_newton_steps
    return partial(_widely, products, boost(task._replace(x=_widened(products, task.x))))


def _beside(start: Predictor, x: np.ndarray) -> np.ndarray:
    return np.column_stack([x, start(x).round(7)])


def _after(start: Predictor, trees: Predictor, x: np.ndarray) -> np.ndarray:
    return trees(_beside(start, x))


def _widened(products: Products, x: np.ndarray) -> np.ndarray:
    """Products join the inputs, since trees need many splits to mimic one."""
    return np.column_stack([products.rows(x[:, :-1]).T, x])


def _widely(products: Products, trees: Predictor, x: np.ndarray) -> np.ndarray:
    return trees(_widened(products, x))


def _by_newton_steps(task: Task) -> Predictor:
    x, y, _, binary, _ = task
    grower = TreeGrower(task, max_depth=3, min_samples_leaf=6, max_features=min(x.shape[1], 16))
    score, trees = _start(x, binary), []
    for _ in range(max(int(0.7 * len(x) ** 0.5), 12)):
        rows = grower.some_rows(int(0.6 * len(x)) + 1)
        fitted = expit(score) if binary else score
        variance = np.maximum(fitted * (1 - fitted), 0.03) if binary else np.ones(len(x))
        trees.append(grower.grow((y - fitted) / variance, rows, variance[rows]))
        score = score + _RATE * trees[-1](grower.x)
    return partial(_summed, trees, binary)


def _start(x: np.ndarray, binary: bool) -> np.ndarray:
    return logit(x[:, -1].clip(1e-4, 1 - 1e-4)) if binary else x[:, -1]


def _summed(trees: list[Predictor], binary: bool, x: np.ndarray) -> np.ndarray:
    score = _start(x, binary) + _RATE * votes_of(trees, x).sum(axis=0)
    return expit(score) if binary else score


def _by_histograms(task: Task) -> Predictor:
    x, y, counts, binary, seed = task
    if binary and min(y.sum(), (1 - y).sum()) < _LEAST_EVENTS:
        return partial(_summed, [], binary)
    model = (HistGradientBoostingClassifier if binary else HistGradientBoostingRegressor)(
        learning_rate=_RATE,
        max_iter=300,
        max_leaf_nodes=int(np.clip(len(x) ** 0.5 / 6, 12, 63)),
        l2_regularization=1.0,
        early_stopping=True,
        n_iter_no_change=8,
        random_state=seed,
    )
    with _openmp().limit(limits=1):
        model.fit(x, y if binary else y - x[:, -1], unless_even(counts))
    return partial(_from_histograms, model, binary)


def _from_histograms(model: Any, binary: bool, x: np.ndarray) -> np.ndarray:
    with _openmp().limit(limits=1):
        return model.predict_proba(x)[:, 1] if binary else x[:, -1] + model.predict(x)


@cache
def _openmp() -> ThreadpoolController:
    """Held to one thread, so that sums keep their order and parallel fits do not compete."""
    return ThreadpoolController().select(user_api="openmp")
