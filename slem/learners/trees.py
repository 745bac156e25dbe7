"""Forest and boosting candidates.

They drive scikit-learn's trees directly: on small data its ensemble classes spend longer checking
input than predicting, and a slider predicts dozens of times a second.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.tree import DecisionTreeRegressor

from slem.learners.histogram import histogram_boosting
from slem.learners.smoothers import Predictor, splines

_ROWS_PER_TREE = 4000
_RATE = 0.2
_ROWS_FOR_HISTOGRAMS = 2000


class _TreeGrower:
    """Trees grown on samples of one table."""

    def __init__(self, x: np.ndarray, counts: np.ndarray, seed: int, **tree_options: float) -> None:
        self.x = np.ascontiguousarray(x, dtype=np.float32)
        self.counts = counts
        self.random = np.random.default_rng(seed)
        self.template = DecisionTreeRegressor(
            random_state=np.random.RandomState(seed), **tree_options
        )

    def grow(self, y: np.ndarray, rows: np.ndarray, weights: np.ndarray | float = 1.0) -> Predictor:
        weights = weights * self.counts[rows]
        fitted = self.template.fit(self.x[rows], y[rows], weights, check_input=False).tree_
        return partial(_leaf_values, fitted, fitted.value[:, 0, 0].copy())


def _leaf_values(tree: Any, leaves: np.ndarray, x: np.ndarray) -> np.ndarray:
    return leaves[tree.apply(x)]


def _votes(trees: list[Predictor], x: np.ndarray) -> np.ndarray:
    single = np.ascontiguousarray(x, dtype=np.float32)
    return np.array([tree(single) for tree in trees])


def _average(trees: list[Predictor], x: np.ndarray) -> np.ndarray:
    return _votes(trees, x).mean(axis=0)


def _boosted(start: Predictor, trees: list[Predictor], binary: bool, x: np.ndarray) -> np.ndarray:
    score = _score(start(x), binary) + _RATE * _votes(trees, x).sum(axis=0)
    return expit(score) if binary else score


def _score(mean: np.ndarray, binary: bool) -> np.ndarray:
    return logit(mean.clip(1e-4, 1 - 1e-4)) if binary else mean


def _median(trees: list[Predictor], shares: np.ndarray, x: np.ndarray) -> np.ndarray:
    votes = _votes(trees, x)
    order = votes.argsort(axis=0)
    middle = (shares[order].cumsum(axis=0) >= 0.5).argmax(axis=0)
    columns = np.arange(len(x))
    return votes[order[middle, columns], columns]


def forest(x: np.ndarray, y: np.ndarray, counts: np.ndarray, binary: bool, seed: int) -> Predictor:
    """A random forest, on half-samples."""
    size = min(len(x) // 2 + 1, _ROWS_PER_TREE)
    grower = _TreeGrower(
        x, counts, seed, min_samples_leaf=4, max_features=0.6 if x.shape[1] > 3 else 1.0
    )
    trees = [grower.grow(y, grower.random.choice(len(x), size, replace=False)) for _ in range(24)]
    return partial(_average, trees)


def gradient_boosting(
    x: np.ndarray, y: np.ndarray, counts: np.ndarray, binary: bool, seed: int
) -> Predictor:
    """Stochastic gradient boosting with Newton steps; more data earn more rounds.

    It starts from the spline fit. Trees that start from the mean leave part of each confounder's
    trend unexplained, and the treatment takes the credit.
    """
    if len(x) >= _ROWS_FOR_HISTOGRAMS:
        return histogram_boosting(x, y, counts, binary, seed)
    rounds, size = max(int(0.7 * len(x) ** 0.5), 12), int(0.6 * len(x)) + 1
    grower = _TreeGrower(x, counts, seed, max_depth=3, min_samples_leaf=6)
    start = splines(x, y, counts, binary, seed)
    score, trees = _score(start(x), binary), []
    for _ in range(rounds):
        rows = grower.random.choice(len(x), size, replace=False)
        if binary:
            fitted = expit(score)
            variance = np.maximum(fitted * (1 - fitted), 0.03)
            trees.append(grower.grow((y - fitted) / variance, rows, variance[rows]))
        else:
            trees.append(grower.grow(y - score, rows))
        score += _RATE * trees[-1](grower.x)
    return partial(_boosted, start, trees, binary)


def adaboost(
    x: np.ndarray, y: np.ndarray, counts: np.ndarray, binary: bool, seed: int
) -> Predictor:
    """Drucker's AdaBoost.R2: refit on the hard rows, and take the weighted median."""
    grower = _TreeGrower(x, counts, seed, max_depth=3, min_samples_leaf=5)
    attention = np.full(len(x), 1 / len(x))
    trees: list[Predictor] = []
    say = []
    for _ in range(10):
        rows = grower.random.choice(len(x), min(len(x), _ROWS_PER_TREE), p=attention)
        tree = grower.grow(y, rows)
        miss = np.abs(y - tree(grower.x))
        miss /= miss.max() + 1e-12
        error = max(attention @ miss, 1e-9)
        if error >= 0.5 and trees:
            break
        odds = min(error / (1 - error + 1e-9), 0.999)
        trees.append(tree)
        say.append(-np.log(odds))
        attention *= odds ** (1 - miss)
        attention /= attention.sum()
    return partial(_median, trees, np.array(say) / sum(say))
