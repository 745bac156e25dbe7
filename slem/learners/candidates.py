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
from slem.learners.adaptive import adaptive
from slem.learners.boosting import boosting_from_last_column, gradient_boosting
from slem.learners.linear import LinearFit, rarity_penalty
from slem.learners.network import network
from slem.learners.smoothers import polynomial, splines
from slem.learners.task import Predictor, Task
from slem.learners.trees import adaboost, forest

Trainer = Callable[[Task], Predictor]


class Units:
    """How a continuous outcome is standardised."""

    def __init__(self, y: np.ndarray) -> None:
        self.level, self.unit, self._values = y.mean(), y.std() or 1.0, np.unique(y)

    def restore(self, y: np.ndarray) -> np.ndarray:
        """The values as given. Undoing the arithmetic could turn a zero negative."""
        return self._values[((self._values - self.level) / self.unit).round(7).searchsorted(y)]


@dataclass(frozen=True)
class Candidate:
    """A learner. `train(task)` returns a function that predicts from inputs.

    It is given one column of the target at a time, unless it is `joint`, and a sample of
    `most_rows`. One that is not `quick` waits for those that are. With an `audition` it is first
    tried on that multiple of a forest's rows: as `improver` if it builds on another fit, which is
    then its last input.
    """

    name: str
    train: Trainer
    joint: bool = False
    most_rows: float = 100_000
    quick: bool = False
    audition: int | None = None
    improver: Trainer | None = None

    def fit(self, task: Task) -> Predictor:
        task = task.sample(self.most_rows)
        if self.joint:
            return self.train(task)
        columns = [task._replace(y=column.copy()) for column in task.y.T]
        parts = [(self.train if np.ptp(each.y) else _mean)(each) for each in columns]
        # No sample can show that a chance is far below one in its size.
        return partial(_by_column, parts, 0.1 / len(task.x) if task.classify else None)


def _by_column(parts: list[Predictor], floor: float | None, x: np.ndarray) -> np.ndarray:
    predictions = np.column_stack([part(x) for part in parts])
    if floor is None:
        return predictions
    predictions = predictions.clip(floor, 1 - floor)
    return predictions / predictions.sum(axis=1, keepdims=True) if len(parts) > 1 else predictions


def _straight(slopes: np.ndarray, intercept: float, x: np.ndarray) -> np.ndarray:
    return x @ slopes + intercept


def _mean(task: Task) -> Predictor:
    return partial(_straight, np.zeros(task.x.shape[1]), np.average(task.y, weights=task.counts))


def _linear(task: Task) -> Predictor:
    return LinearFit.steady(task.x, task.y, task.classify, counts=task.counts).predict


def _through_logistic(score: Predictor, link: LinearFit, x: np.ndarray) -> np.ndarray:
    return link.predict(score(x)[:, None])[:, 0]


def _calibrated(score: Predictor, task: Task) -> Predictor:
    """For classes, turn a score into a probability."""
    if not task.classify:
        return score
    scores = score(task.x)[:, None]
    ridge = rarity_penalty(task.x, task.y) * scores.var()
    link = LinearFit.of(scores, task.y[:, None], True, ridge=ridge, counts=task.counts)
    return partial(_through_logistic, score, link)


def _elastic(task: Task) -> Predictor:
    spread, model = task.y.std(), ElasticNet(2 / np.sqrt(len(task.x)), tol=1e-3, max_iter=20_000)
    model.fit(task.x, task.y / spread, unless_even(task.counts))
    return _calibrated(partial(_straight, model.coef_ * spread, model.intercept_ * spread), task)


def _second_class(model: Any, x: np.ndarray) -> np.ndarray:
    return model.predict_proba(x)[:, 1]


def _bayes(task: Task) -> Predictor:
    if not np.ptp(task.x, axis=0).any():
        return _mean(task)
    model = GaussianNB(var_smoothing=0.05) if task.classify else BayesianRidge()
    model.fit(task.x, task.y, unless_even(task.counts))
    if task.classify:
        return partial(_second_class, model)
    return partial(_straight, model.coef_, model.intercept_)


def _kernel_sum(model: SVR, x: np.ndarray) -> np.ndarray:
    """The fitted SVR's predictions by matrix products, several times quicker than its own."""
    support, gamma = model.support_vectors_, model.gamma
    right = np.column_stack([2 * support, -np.ones(len(support)), -(support**2).sum(axis=1)])
    left = gamma * np.column_stack([x, (x**2).sum(axis=1), np.ones(len(x))])
    blocks = [left[start : start + 128] @ right.T for start in range(0, len(x), 128)]
    sums = [np.exp(block, out=block) @ model.dual_coef_[0] for block in blocks]
    return np.concatenate(sums) + model.intercept_[0]


def _support_vectors(task: Task) -> Predictor:
    spread = task.y.std()
    model = SVR(gamma=0.5 / task.x.shape[1], epsilon=0.4 * spread, C=spread, tol=0.01)
    return _calibrated(partial(_kernel_sum, model.fit(task.x, task.y, task.counts)), task)


def _adaboost(task: Task) -> Predictor:
    return _calibrated(adaboost(task), task)


def _fitted(estimator: Any, task: Task, y: np.ndarray) -> Any:
    """A seeded copy. One that takes no weights gets each row as often as its weight asks."""
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    model = clone(estimator).set_params(**dict.fromkeys(unset, task.seed))
    if has_fit_parameter(model, "sample_weight"):
        return model.fit(task.x, y, sample_weight=unless_even(task.counts))
    rows = in_proportion(task.counts)
    return model.fit(task.x[rows], y[rows])


def _flat(model: Any, x: np.ndarray) -> np.ndarray:
    return np.ravel(model.predict(x)).astype(float)


def _standardised(model: Any, units: Units, x: np.ndarray) -> np.ndarray:
    return (_flat(model, x) - units.level) / units.unit


def _custom(estimator: Any, units: Units | None, task: Task) -> Predictor:
    if not is_classifier(estimator):
        try:
            with np.errstate(invalid="ignore"):
                return partial(_flat, _fitted(estimator, task, task.y))
        except Exception:  # models of counts and amounts refuse a centred outcome
            if units is None:
                raise
            return partial(_standardised, _fitted(estimator, task, units.restore(task.y)), units)
    if not task.classify:
        raise SlemError("a classifier cannot predict a continuous variable")
    model = _fitted(estimator, task, task.y.astype(int))
    if hasattr(model, "predict_proba"):
        return partial(_second_class, model)
    return _calibrated(getattr(model, "decision_function", partial(_flat, model)), task)


LIBRARY = {
    candidate.name: candidate
    for candidate in [
        Candidate("LR", _linear, joint=True, most_rows=np.inf, quick=True),
        Candidate("Elastic", _elastic, audition=16),
        Candidate("BR", _bayes, audition=16),
        Candidate("poly", polynomial, quick=True),
        Candidate("splines", splines, quick=True),
        Candidate("adaptive", adaptive, quick=True),
        Candidate("MLP", network, most_rows=10_000, audition=8),
        Candidate("SV", _support_vectors, most_rows=800, audition=2),
        Candidate("AB", _adaboost, most_rows=4000, audition=1),
        Candidate("RF", forest, audition=1),
        Candidate("GB", gradient_boosting, audition=4, improver=boosting_from_last_column),
        Candidate("mean", _mean, most_rows=np.inf, quick=True),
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
        chosen[name] = Candidate(name, partial(_custom, estimator, units), most_rows=np.inf)
    if not chosen:
        raise SlemError("learner_list is empty. Name a learner, or leave it out to use them all.")
    return list(chosen.values())
