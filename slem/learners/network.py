"""The neural network candidate: one small hidden layer beside a linear path.

It stops after a fixed number of steps by design, which scikit-learn's network would warn about.
"""

from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from slem.learners.linear import rarity_penalty, with_intercept
from slem.learners.task import Predictor, Task

_UNITS = 10
_DECAY = 1.0


def network(task: Task) -> Predictor:
    x, y, counts, binary, seed = task
    # Single precision halves the time, and so few steps never come near its limit.
    design, y, counts = (part.astype(np.float32) for part in (with_intercept(x), y, counts))
    inputs = design.shape[1]
    decay = np.concatenate([np.full((inputs + 1) * _UNITS, _DECAY), np.full(inputs, 0.01)])
    if binary:
        decay[1 - inputs :] += rarity_penalty(x, y)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        single = flat.astype(np.float32)
        hidden, score = _forward(single, design)
        miss = (expit(score) if binary else score) - y
        total = counts @ (np.logaddexp(0, score) - y * score if binary else miss**2 / 2)
        miss *= counts
        outgoing = single[inputs * _UNITS : -inputs]
        incoming = (design.T * miss) @ (1 - hidden * hidden) * outgoing
        slope = np.concatenate([incoming.ravel(), miss @ hidden, miss @ design]) + decay * flat
        return (float(total) + decay @ flat**2 / 2) / len(y), slope / len(y)

    start = np.random.default_rng(seed).normal(scale=inputs**-0.5, size=len(decay))
    start[inputs * _UNITS :] *= 0.1
    steps = int(np.clip(len(x) / 15, 40, 100) + max(len(x) - 2500, 0) / 40)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps})
    return partial(_predict, best.x, binary)


def _forward(flat: np.ndarray, design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    inputs = design.shape[1]
    hidden = np.tanh(design @ flat[: inputs * _UNITS].reshape(inputs, _UNITS))
    return hidden, hidden @ flat[inputs * _UNITS : -inputs] + design @ flat[-inputs:]


def _predict(flat: np.ndarray, binary: bool, x: np.ndarray) -> np.ndarray:
    score = _forward(flat, with_intercept(x))[1]
    return expit(score) if binary else score
