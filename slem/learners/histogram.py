"""Gradient boosting for large tables. It stops early, so its capacity grows with the rows."""

from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import ThreadpoolController

from slem.data.weighting import unless_even
from slem.learners.smoothers import Predictor, Smooth, splines

_LEAST_EVENTS = 30  # with fewer, the rows set aside cannot say when to stop


def histogram_boosting(
    x: np.ndarray, y: np.ndarray, counts: np.ndarray, binary: bool, seed: int
) -> Predictor:
    start = splines(x, y, counts, binary, seed)
    if binary and min(y.sum(), (1 - y).sum()) < _LEAST_EVENTS:
        return start
    model = (HistGradientBoostingClassifier if binary else HistGradientBoostingRegressor)(
        learning_rate=0.2,
        max_iter=300,
        max_leaf_nodes=int(np.clip(len(x) ** 0.5 / 6, 12, 63)),
        l2_regularization=1.0,
        early_stopping=True,
        n_iter_no_change=12,
        random_state=seed,
    )
    features = _features(start, x)
    with _openmp().limit(limits=1):
        model.fit(features, y if binary else y - features[:, -1], unless_even(counts))
    return partial(_predict, model, start)


def _features(start: Smooth, x: np.ndarray) -> np.ndarray:
    """The spline fit and its products join the inputs: trees need many splits to mimic them."""
    return np.column_stack([x, start.products(x), start(x)])


def _predict(model: Any, start: Smooth, x: np.ndarray) -> np.ndarray:
    features = _features(start, x)
    with _openmp().limit(limits=1):
        if start.binary:
            return model.predict_proba(features)[:, 1]
        return features[:, -1] + model.predict(features)


@cache
def _openmp() -> ThreadpoolController:
    """Held to one thread, so that sums keep their order and parallel fits do not compete."""
    return ThreadpoolController().select(user_api="openmp")
