"""Each row's score for the mean outcome under control and under treatment.

A score is a prediction plus a weighted residual. Its mean is the estimate, and its spread gives
the standard error.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from slem.learners.linear import LinearFit, balancing_weights, whitening, with_intercept
from slem.learners.smoothers import NaturalSpline, Predictor
from slem.model.mechanism import Options, level_probabilities
from slem.questions.contrast import Contrast

_RARE = 0.025
_SHARE_RARE = 0.1
_PREDICTABLE = 0.9


@dataclass(frozen=True)
class Sample:
    """The complete rows of one question. `target` marks those whose effect is wanted."""

    contrast: Contrast
    treatment: np.ndarray
    outcome: np.ndarray
    binary: bool
    covariates: np.ndarray
    groups: np.ndarray | None
    target_level: float | None

    @property
    def target(self) -> np.ndarray:
        if self.target_level is None:
            return np.ones(len(self.outcome))
        return (self.treatment == self.target_level).astype(float)

    def design(self, treatment: np.ndarray) -> np.ndarray:
        variable = self.contrast.variable
        centred = treatment if variable.discrete else (treatment - variable.mean) / variable.sd
        return np.column_stack([variable.encode(centred), self.covariates])


@dataclass(frozen=True)
class Scores:
    control: np.ndarray
    treated: np.ndarray
    approach: str
    method: str = ""
    overlap_note: str = ""
    least_variances: tuple[float, float] = (0.0, 0.0)
    predictions: pd.DataFrame | None = None


def linear_scores(sample: Sample, method: str) -> Scores:
    """Ordinary least squares, with residuals scaled for their leverage (HC2)."""
    design = sample.design(sample.treatment)
    fit = LinearFit.of(design, sample.outcome[:, None], classify=False)
    basis = with_intercept(design)
    leverage = ((basis @ whitening(basis)) ** 2).sum(axis=1) / len(basis)
    residuals = sample.outcome - fit.predict(design)[:, 0]
    scaled = residuals / np.sqrt(np.maximum(1 - leverage, 0.01))
    *arms, width = sample.contrast.arms(sample.treatment)
    share = sample.target / width
    scores = []
    for arm in map(sample.design, arms):
        weights = balancing_weights(basis, share @ with_intercept(arm) / len(arm))
        noise = weights * scaled
        scores.append(share * fit.predict(arm)[:, 0] + noise - noise.mean())
    return Scores(scores[0], scores[1], method)


def doubly_robust_scores(sample: Sample, options: Options) -> Scores:
    *arms, width = sample.contrast.arms(sample.treatment)
    observed = sample.design(sample.treatment)
    learner = options.learner(sample.binary, "outcome")
    variants = [observed, *map(sample.design, arms)]
    learner.fit(observed, sample.outcome, sample.groups)
    fitted = [learner.held_out(x, np.arange(len(x))) for x in variants]
    if sample.binary:
        fitted = [level_probabilities(learner, values, 2)[:, 1] for values in fitted]
    residuals = sample.outcome - fitted[0]
    if sample.contrast.variable.discrete:
        return _by_propensity(sample, options, fitted[1:], residuals)
    basis, note = _dose_basis(sample, options)
    control, treated = (
        mean / width
        + residuals
        * balancing_weights(basis(sample.treatment), basis(arm).T @ (1 / width) / len(arm))
        for arm, mean in zip(arms, fitted[1:], strict=True)
    )
    return Scores(
        control, treated, "doubly robust", "cross-fitted doubly robust (Riesz weights)", note
    )


def _by_propensity(
    sample: Sample, options: Options, means: list[np.ndarray], residuals: np.ndarray
) -> Scores:
    assert sample.contrast.codes
    size, levels = len(residuals), len(sample.contrast.variable.levels)
    learner = options.learner(True, "treatment", unshrink=False)
    learner.fit(sample.covariates, sample.treatment, sample.groups)
    raw = level_probabilities(learner, learner.oof_predictions_, levels)
    # A rare treatment has small propensities even in a trial, so bounds follow its share.
    rarity = np.minimum(2 * np.bincount(sample.treatment.astype(int), minlength=levels) / size, 1)
    floor = rarity * min(5 / (np.sqrt(size) * np.log(size)), 0.1)
    chances = np.clip(raw, floor, 1 - floor[::-1] if levels == 2 else 1)
    level = sample.target_level
    wanted = np.ones(size) if level is None else chances[:, int(level)]
    scores, variances, rare = [], [], np.zeros(size, dtype=bool)
    for code, mean in zip(map(int, sample.contrast.codes), means, strict=True):
        in_arm = sample.treatment == code
        scores.append(sample.target * mean + in_arm * wanted / chances[:, code] * residuals)
        rare |= raw[:, code] < _RARE * rarity[code] * wanted
        # What the arm's variance would be had its unlikely rows turned up as often as they should.
        expected_weight = (wanted**2 / np.maximum(raw[:, code], 1 / size)).mean()
        variances.append(float((residuals[in_arm] ** 2).mean() * expected_weight / size))
    predictions = pd.DataFrame(
        {
            "treated": sample.treatment == sample.contrast.codes[1],
            "control": sample.treatment == sample.contrast.codes[0],
            "propensity": chances[:, int(sample.contrast.codes[1])],
            "mean_control": means[0],
            "mean_treated": means[1],
        }
    )
    method, share = "cross-fitted doubly robust (AIPW)", rare[sample.target > 0].mean()
    if share <= _SHARE_RARE:
        return Scores(scores[0], scores[1], "doubly robust", method, predictions=predictions)
    note = (
        f"Poor overlap: {share:.0%} of rows have almost no counterpart in the other group. For "
        "them the estimate rests on the outcome model alone, and the interval is widened."
    )
    return Scores(
        scores[0],
        scores[1],
        "doubly robust",
        method,
        note,
        (variances[0], variances[1]),
        predictions,
    )


def _dose_basis(sample: Sample, options: Options) -> tuple[Predictor, str]:
    """Functions of the dose and covariates that the residuals' weights must balance."""
    variable, size = sample.contrast.variable, len(sample.treatment)
    usual, note = np.zeros(size), ""
    if sample.covariates.shape[1]:
        learner = options.learner(False, "treatment", unshrink=False)
        learner.fit(sample.covariates, sample.treatment, sample.groups)
        usual = (learner.oof_predictions_ - variable.mean) / variable.sd
        if learner.cv_score_ > _PREDICTABLE:
            note = (
                f"Poor overlap: the adjusted variables explain {learner.cv_score_:.0%} of "
                f"{variable.name}, which leaves little variation to learn its effect from."
            )
    curved = not options.baseline and size >= 100 and len(np.unique(sample.treatment)) > 2
    knots = 3 if sample.contrast.codes is None else int(np.clip(size**0.38, 4, 20))
    spline = NaturalSpline(sample.design(sample.treatment), 0, knots) if curved else None

    def basis(dose: np.ndarray) -> np.ndarray:
        design = sample.design(dose)
        straight = np.column_stack([with_intercept(design), usual])
        if spline is None:
            return straight
        return np.column_stack([straight, spline(design), usual**2, usual * design[:, 0]])

    return basis, note
