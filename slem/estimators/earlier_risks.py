"""Risks at the times before a horizon, from the ensembles that were fitted at the horizon."""

from functools import partial

import numpy as np
from scipy.special import logit

from slem.data.variables import Variable
from slem.data.weighting import mean_of_known
from slem.determinism import fingerprint
from slem.estimators.ensembles import Effort, Ensembles
from slem.estimators.sample import Sample
from slem.learners.linear import LinearFit, standardiser
from slem.model.mechanism import Columns, Predictor, design_matrix

_EDGE = 1e-6
_RIDGE_PER_COLUMN = 1.0


class EarlierRisks(Ensembles):
    """No time needs an ensemble of its own. `response` holds the stand-ins of the time in hand.

    Hazards start as proportional, and a logistic regression takes up any departure from that.
    """

    def __init__(self, sample: Sample, effort: Effort, final: np.ndarray) -> None:
        super().__init__(sample, effort)
        self.response = self._final = final
        self._quick = Ensembles(sample, Effort.CURVE)
        self._risks: dict[tuple[bytes, ...], np.ndarray] = {}

    def of_outcome(self, outcome: Variable, code: int | None, inputs: tuple[str, ...]) -> Predictor:
        at_horizon = partial(self._remembered, super().of_outcome(outcome, code, inputs), inputs)
        if self.response is self._final:
            return at_horizon
        sample, variables = self._sample, [*map(self._model.variable, inputs)]
        power = self._overall_hazard(self.response) / self._overall_hazard(self._final)

        def terms(columns: Columns, entries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            risks = at_horizon(columns, entries).clip(_EDGE, 1 - _EDGE)[:, None]
            return np.hstack([logit(risks), design_matrix(variables, columns)]), 1 - (
                1 - risks
            ) ** power

        x, start = terms(sample.column, np.arange(len(sample)))
        standardised = standardiser(x)
        known = ~np.isnan(self.response)
        departure = LinearFit.of(
            standardised(x[known]),
            self.response[known, None],
            True,
            start[known],
            _RIDGE_PER_COLUMN * x.shape[1],
            sample.weights[known],
        )

        def earlier(columns: Columns, entries: np.ndarray) -> np.ndarray:
            x, start = terms(columns, entries)
            return departure.predict(standardised(x), start)[:, 0]

        return earlier

    def of_predictions(
        self, response: np.ndarray, inputs: tuple[str, ...], main: bool
    ) -> Predictor:
        if self.response is self._final:
            return super().of_predictions(response, inputs, main)
        return self._quick.of_predictions(response, inputs, main)

    def _remembered(
        self, at_horizon: Predictor, inputs: tuple[str, ...], columns: Columns, entries: np.ndarray
    ) -> np.ndarray:
        key = tuple(map(fingerprint, (entries, *map(columns, inputs))))
        if key not in self._risks:
            self._risks[key] = at_horizon(columns, entries)
        return self._risks[key]

    def _overall_hazard(self, values: np.ndarray) -> float:
        return -np.log1p(-np.clip(mean_of_known(values, self._sample.weights), _EDGE, 1 - _EDGE))
