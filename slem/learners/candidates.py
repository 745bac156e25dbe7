"""The library of candidate learners, and one way to fit any of them to any kind of target."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.linear_model import BayesianRidge, ElasticNet
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVR
from sklearn.utils.validation import has_fit_parameter

from slem.data.weighting import in_proportion, unless_even
from slem.errors import SlemError, suggestion
from slem.learners.linear import LinearFit, rarity_penalty
from slem.learners.network import network
from slem.learners.smoothers import Predictor, polynomial, splines
from slem.learners.trees import adaboost, forest, gradient_boosting

Trainer = Callable[[np.ndarray, np.ndarray, np.ndarray, bool, int], Predictor]


class Units:
    """How a continuous outcome is standardised."""

    def __init__(self, y: np.ndarray) -> None:
        self.level, self.unit, self._values = y.mean(), y.std() or 1.0, np.unique(y)

    def restore(self, y: np.ndarray) -> np.ndarray:
        """The values as given. Undoing the arithmetic could turn a zero negative."""
        return self._values[((self._values - self.level) / self.unit).round(7).searchsorted(y)]


@dataclass(frozen=True)
class Candidate:
    """A learner. `train(x, y, counts, classify, seed)` returns a function that predicts from `x`.

    `counts` weigh the rows. It is given one column of the target at a time, unless it is `joint`.
    A `cheap` one is never stopped early. One that scales badly sees a sample of `most_rows`.
    """

    name: str
    train: Trainer
    cheap: bool = False
    joint: bool = False
    most_rows: int | None = None

    def fit(
        self, x: np.ndarray, y: np.ndarray, counts: np.ndarray, classify: bool, seed: int
    ) -> Predictor:
        if self.most_rows and len(x) > self.most_rows:
            rows = np.random.default_rng(seed).choice(len(x), self.most_rows, replace=False)
            x, y, counts = x[rows], y[rows], counts[rows]
        if self.joint:
            return self.train(x, y, counts, classify, seed)
        parts = [
            (self.train if np.ptp(column) else _mean)(x, column.copy(), counts, classify, seed)
            for column in y.T
        ]
        # No sample can show that a chance is far below one in its size.
        return partial(_by_column, parts, 0.1 / len(x) if classify else None)


def _by_column(parts: list[Predictor], floor: float | None, x: np.ndarray) -> np.ndarray:
    predictions = np.column_stack([part(x) for part in parts])
    if floor is None:
        return predictions
    predictions = predictions.clip(floor, 1 - floor)
    return predictions / predictions.sum(axis=1, keepdims=True) if len(parts) > 1 else predictions


def _straight(slopes: np.ndarray, intercept: float, x: np.ndarray) -> np.ndarray:
    return x @ slopes + intercept


def _mean(x: np.ndarray, y: np.ndarray, counts: np.ndarray, binary: bool, seed: int) -> Predictor:
    return partial(_straight, np.zeros(x.shape[1]), np.average(y, weights=counts))


def _linear(
    x: np.ndarray, y: np.ndarray, counts: np.ndarray, classify: bool, seed: int
) -> Predictor:
    return LinearFit.steady(x, y, classify, counts=counts).predict


def _through_logistic(score: Predictor, link: LinearFit, x: np.ndarray) -> np.ndarray:
    return link.predict(score(x)[:, None])[:, 0]


def _calibrated(score: Predictor, x: np.ndarray, y: np.ndarray, counts: np.ndarray) -> Predictor:
    """Turn a score into a probability."""
    scores = score(x)[:, None]
    link = LinearFit.of(
        scores, y[:, None], True, ridge=rarity_penalty(x, y) * scores.var(), counts=counts
    )
    return partial(_through_logistic, score, link)


def _elastic(
    x: np.ndarray, y: np.ndarray, counts: np.ndarray, binary: bool, seed: int
) -> Predictor:
    spread = y.std()
    model = ElasticNet(alpha=2 / np.sqrt(len(x)), tol=1e-3, max_iter=20_000).fit(
        x, y / spread, unless_even(counts)
    )
    score = partial(_straight, model.coef_ * spread, model.intercept_ * spread)
    return _calibrated(score, x, y, counts) if binary else score


def _second_class(model: Any, x: np.ndarray) -> np.ndarray:
    return model.predict_proba(x)[:, 1]


def _bayes(x: np.ndarray, y: np.ndarray, counts: np.ndarray, binary: bool, seed: int) -> Predictor:
    if not np.ptp(x, axis=0).any():
        return _mean(x, y, counts, binary, seed)
    if binary:
        return partial(_second_class, GaussianNB(var_smoothing=0.05).fit(x, y, unless_even(counts)))
    model = BayesianRidge().fit(x, y, unless_even(counts))
    return partial(_straight, model.coef_, model.intercept_)


def _kernel_sum(model: SVR, x: np.ndarray) -> np.ndarray:
    """The fitted SVR's predictions by matrix products, several times quicker than its own."""
    support, gamma = model.support_vectors_, model.gamma
    right = np.column_stack([2 * support, -np.ones(len(support)), -(support**2).sum(axis=1)])
    left = gamma * np.column_stack([x, (x**2).sum(axis=1), np.ones(len(x))])
    blocks = [left[start : start + 128] @ right.T for start in range(0, len(x), 128)]
    sums = [np.exp(block, out=block) @ model.dual_coef_[0] for block in blocks]
    return np.concatenate(sums) + model.intercept_[0]


def _support_vectors(
    x: np.ndarray, y: np.ndarray, counts: np.ndarray, binary: bool, seed: int
) -> Predictor:
    model = SVR(gamma=0.5 / x.shape[1], epsilon=0.4 * y.std(), C=y.std(), tol=0.01).fit(
        x, y, counts
    )
    score = partial(_kernel_sum, model)
    return _calibrated(score, x, y, counts) if binary else score


def _adaboost(
    x: np.ndarray, y: np.ndarray, counts: np.ndarray, binary: bool, seed: int
) -> Predictor:
    score = adaboost(x, y, counts, binary, seed)
    return _calibrated(score, x, y, counts) if binary else score


def _fitted(estimator: Any, x: np.ndarray, y: np.ndarray, counts: np.ndarray, seed: int) -> Any:
    """A seeded copy. One that takes no weights gets each row as often as its weight asks."""
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    model = clone(estimator).set_params(**dict.fromkeys(unset, seed))
    if has_fit_parameter(model, "sample_weight"):
        return model.fit(x, y, sample_weight=unless_even(counts))
    rows = in_proportion(counts)
    return model.fit(x[rows], y[rows])


def _flat(model: Any, x: np.ndarray) -> np.ndarray:
    return np.ravel(model.predict(x)).astype(float)


def _standardised(model: Any, units: Units, x: np.ndarray) -> np.ndarray:
    return (_flat(model, x) - units.level) / units.unit


def _custom(
    estimator: Any,
    units: Units | None,
    x: np.ndarray,
    y: np.ndarray,
    counts: np.ndarray,
    binary: bool,
    seed: int,
) -> Predictor:
    if not is_classifier(estimator):
        try:
            with np.errstate(invalid="ignore"):
                return partial(_flat, _fitted(estimator, x, y, counts, seed))
        except Exception:  # models of counts and amounts refuse a centred outcome
            if units is None:
                raise
            model = _fitted(estimator, x, units.restore(y), counts, seed)
            return partial(_standardised, model, units)
    if not binary:
        raise SlemError("a classifier cannot predict a continuous variable")
    model = _fitted(estimator, x, y.astype(int), counts, seed)
    if hasattr(model, "predict_proba"):
        return partial(_second_class, model)
    return _calibrated(getattr(model, "decision_function", partial(_flat, model)), x, y, counts)


LIBRARY = {
    candidate.name: candidate
    for candidate in [
        Candidate("LR", _linear, cheap=True, joint=True),
        Candidate("Elastic", _elastic),
        Candidate("BR", _bayes),
        Candidate("poly", polynomial, cheap=True),
        Candidate("splines", splines, cheap=True),
        Candidate("MLP", network, most_rows=5000),
        Candidate("SV", _support_vectors, most_rows=800),
        Candidate("AB", _adaboost, most_rows=4000),
        Candidate("RF", forest),
        Candidate("GB", gradient_boosting, most_rows=200_000),
        Candidate("mean", _mean, cheap=True),
    ]
}


def choose_candidates(
    learner_list: Iterable[Any] | None, units: Units | None = None
) -> list[Candidate]:
    """Candidates from names, scikit-learn estimators and (name, estimator) pairs."""
    if learner_list is None:
        return list(LIBRARY.values())
    if isinstance(learner_list, str) or not isinstance(learner_list, Iterable):
        raise SlemError(f"learner_list must be a list, such as ['LR', 'RF'], not {learner_list!r}.")
    chosen: dict[str, Candidate] = {}
    seen: Counter[str] = Counter()
    for entry in learner_list:
        if isinstance(entry, str):
            if entry not in LIBRARY:
                raise SlemError(f"There is no learner {entry!r}. {suggestion(entry, LIBRARY)}")
            chosen[entry] = LIBRARY[entry]
            continue
        named = isinstance(entry, tuple) and len(entry) == 2
        name, estimator = entry if named else (type(entry).__name__, entry)
        usable = all(hasattr(estimator, method) for method in ("fit", "predict", "get_params"))
        if isinstance(estimator, type) or not usable:
            raise SlemError(
                f"{entry!r} is not a learner. Give a name such as 'RF', or a scikit-learn "
                "estimator with its brackets, such as Ridge()."
            )
        seen[name] += 1
        name = f"{name} {seen[name]}" if seen[name] > 1 or name in LIBRARY else str(name)
        chosen[name] = Candidate(name, partial(_custom, estimator, units))
    if not chosen:
        raise SlemError("learner_list is empty. Name a learner, or leave it out to use them all.")
    return list(chosen.values())
