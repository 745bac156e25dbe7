"""Cross-validation that spends little on the candidates that cannot win.

The quick candidates run first. A costly one goes on only while it adds to their blend.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from slem.learners.stacking import Stack

_ROWS_TO_JUDGE = 150
_MOST_ROWS_JUDGED = 3000
_NIMBLE = 8  # on a small table, such a learner costs so little that a hint earns it a full trial
_CLEAR, _LIKELY = 2.0, 1.0  # standard errors


def race(stack: Stack) -> None:
    quick = [name for name, each in stack.candidates.items() if not each.audition]
    costly = [name for name in stack.candidates if name not in quick]
    _run(stack, quick, _trails)
    # Without a leader that can take any shape, a trial on a sample would lose real winners.
    strict = "adaptive" in stack.candidates and bool(stack.held_out)
    if strict:
        _audition(stack, [name for name in costly if stack.candidates[name].audition < np.inf])
    _run(stack, costly, partial(_idles, strict))


def _run(
    stack: Stack, names: list[str], hopeless: Callable[[Stack, str, np.ndarray], bool]
) -> None:
    for fold in range(stack.k):
        stack.run_fold(names, fold)
        if _can_judge(stack, fold):
            running = [name for name in names if name in stack.held_out and name != "mean"]
            for name in sorted(running, key=stack.errors.__getitem__, reverse=True):
                if len(stack.held_out) > 1 and hopeless(stack, name, stack.folds <= fold):
                    stack.stop(name)


def _can_judge(stack: Stack, fold: int) -> bool:
    """Whether enough rows have been held out, and some are still to come."""
    enough = min(_ROWS_TO_JUDGE, max(len(stack.folds) / 2, _ROWS_TO_JUDGE / 3))
    return fold < stack.k - 1 and (stack.folds <= fold).sum() >= enough


def _trails(stack: Stack, name: str, seen: np.ndarray) -> bool:
    """Whether it is clearly worse than the best, and no clear help to the others."""
    others = [other for other in stack.held_out if other != name]
    best = min(others, key=stack.errors.__getitem__)
    own, theirs = (stack.misses(stack.held_out[each], seen) ** 2 for each in (name, best))
    gap = (own - theirs).sum(axis=1)
    worse = gap.sum() > _CLEAR * gap.std() * np.sqrt(len(gap))
    return worse and not _adds(
        stack, stack.held_out[name], _blend(stack, others, seen), seen, _CLEAR
    )


def _idles(strict: bool, stack: Stack, name: str, seen: np.ndarray) -> bool:
    if name not in stack.weights(seen):
        return True
    others = [other for other in stack.held_out if other != name]
    return strict and not _adds(
        stack, stack.held_out[name], _blend(stack, others, seen), seen, _LIKELY
    )


def _blend(stack: Stack, names: list[str], rows: np.ndarray | slice) -> np.ndarray:
    return stack.mix(stack.weights(rows, names))


def _adds(
    stack: Stack, predictions: np.ndarray, blend: np.ndarray, rows: np.ndarray, clear: float
) -> bool:
    """Whether a step from `blend` towards `predictions` lowers the error, and by enough.

    What a blend misses reaches an effect's bias times the root of the rows, in standard errors.
    """
    left = stack.misses(blend, rows)
    step = left - stack.misses(predictions, rows)
    along = (step * left).sum(axis=1)
    gain = along.sum() ** 2 / ((step**2).sum() * (left**2).sum() + 1e-300)
    matters = gain > 0.15 / np.sqrt(len(stack.folds))
    return bool(matters and along.sum() > clear * np.sqrt(along @ along))


def _audition(stack: Stack, names: list[str]) -> None:
    """One fit each, to a sample of half the folds, which is judged on the other half."""
    task, taught = stack.task, stack.folds < stack.k // 2
    judged = np.flatnonzero(~taught)
    judged = judged[:: len(judged) // _MOST_ROWS_JUDGED + 1]
    training, leading = stack.training(taught, stack.k + 1), stack.mix(stack.weights(slice(None)))
    rows = max(np.clip(task.x.size / 16, 2500, 10_000) / task.x.shape[1], 60)
    for name in names:
        candidate, sample, x = stack.candidates[name], training, task.x[judged]
        if candidate.improver and leading.shape[1] == 1:
            candidate = replace(candidate, train=candidate.improver)
            sample = training._replace(x=np.hstack([training.x, leading[taught].round(7)]))
            x = np.hstack([x, leading[judged].round(7)])
        if found := stack.attempt(candidate, sample.sample(rows * candidate.audition), x):
            predictions = np.empty_like(leading)
            predictions[judged] = found[1]
            stack.errors[name] = stack.error(predictions, judged)
            cheap = candidate.audition >= _NIMBLE and rows * candidate.audition >= taught.sum()
            if not _adds(stack, predictions, leading, judged, _LIKELY if cheap else _CLEAR):
                stack.stop(name)
