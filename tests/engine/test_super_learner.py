import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, RegressorMixin, clone, is_classifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks
from worlds import normals

from slem import SlemError, SuperLearner
from slem.learners.stacking import convex_weights

PAPER = ["Elastic", "LR", "MLP", "SV", "AB", "RF", "BR", "poly"]
X = normals(3, 300).T
NOISE = normals(1, 300, seed=1)[0]


class Raises(RegressorMixin, BaseEstimator):
    def fit(self, x, y):
        raise RuntimeError("out of order")

    def predict(self, x):
        return x[:, 0]


class Blank(Raises):
    def fit(self, x, y):
        return self

    def predict(self, x):
        return np.full(len(x), np.nan)


@parametrize_with_checks(
    [SuperLearner(["LR", "poly"], k=2, task=task) for task in ("regression", "classification")]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", [*PAPER, "splines", "GB"])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_each_family_learns_each_kind_of_target(name, classes):
    y = X[:, 0] + 0.3 * NOISE
    if classes:
        y = np.array(list("abc"))[np.digitize(y, [-0.4, 0.4][: classes - 1])]
    learner = SuperLearner([name], k=2).fit(X, y)
    assert learner.cv_score_ > 0.3
    assert is_classifier(learner) == bool(classes)
    if classes:
        assert learner.predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_default_library_holds_the_papers_families_with_convex_weights():
    learner = SuperLearner().fit(X, X[:, 0] * X[:, 1] + 0.3 * NOISE)
    assert set(PAPER) <= set(learner.weights_.index)
    assert learner.weights_.min() >= 0 and learner.weights_.sum() == pytest.approx(1)
    assert learner.cv_scores_.notna().all()
    assert learner.cv_score_ > 0.85 > 0.1 > learner.cv_scores_["LR"]


def test_weights_match_a_general_optimiser():
    residuals = normals(4, 200).T + NOISE[:200, None] * [1, 0.5, 2, 0.2]
    best = minimize(
        lambda w: np.mean((residuals @ w) ** 2),
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-12,
    )
    assert convex_weights(residuals) == pytest.approx(best.x, abs=1e-5)


def test_out_of_fold_predictions_match_scikit_learns():
    x, y = StandardScaler().fit_transform(X), X[:, 0] + NOISE
    learner = SuperLearner([KNeighborsRegressor()]).fit(x, y)
    expected = cross_val_predict(KNeighborsRegressor(), x, y, cv=PredefinedSplit(learner.folds_))
    assert learner.oof_predictions_ == pytest.approx(expected, abs=1e-5)
    assert learner.cross_fit(x, y, [x])[0] == pytest.approx(expected, abs=1e-5)


def test_copies_of_a_row_share_a_fold_so_memorising_earns_nothing():
    rows = np.repeat(np.arange(100), 3)
    x, y = X[rows], X[rows, 0] + NOISE[rows]
    learner = SuperLearner(["LR", ("memory", KNeighborsRegressor(1))])
    assert clone(learner).fit(x, y).weights_["memory"] > 0.8
    assert learner.fit(x, y, groups=rows).weights_["memory"] < 0.3


def test_any_estimator_can_be_a_candidate():
    library = [make_pipeline(StandardScaler(), Ridge()), LinearSVC(), KNeighborsClassifier()]
    learner = SuperLearner(library, task="classification")
    assert cross_val_score(learner, X, X[:, 0] > 0, cv=2).min() > 0.9
    assert not learner.fit(X, X[:, 0] > 0).dropped_


def test_a_failing_candidate_is_dropped_and_named():
    learner = SuperLearner(["LR", Raises(), Blank()]).fit(X, X[:, 0] + NOISE)
    assert "out of order" in learner.dropped_["Raises"] and "NaN" in learner.dropped_["Blank"]
    assert learner.weights_["LR"] == 1
    with pytest.raises(SlemError, match="Every learner failed.*out of order"):
        SuperLearner([Raises()]).fit(X, NOISE)
