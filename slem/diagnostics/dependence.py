"""A test of conditional independence for continuous and discrete variables.

Each of the two variables is described by a few shapes, and the conditioning variables are regressed
out of all of them. Under independence every product of two residuals, one from each side, has mean
zero.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special, stats

from slem.diagnostics.regression import NEGLIGIBLE, Array, Column, SharedFit, design, standardised

Flags = NDArray[np.bool_]

FEWEST_ROWS = 20
MOST_LEVELS = 12
REFINEMENTS = 3
SUSPICIOUS = 0.05
# Shares of the false alarms: a line, a U either way, and all shapes together. Each has a test of
# its own so that the others do not drown it, and most links are nearly straight. A large sample
# finds those anyway, so the shares even out between these numbers of rows.
SHARES = np.array([0.85, 0.065, 0.065, 0.02])
EVENING_ROWS = (200, 1000)
CHANCE_GAIN = 30  # in twice the log likelihood, from a closer fit with nothing to find


def dependence_p_value(
    first: Column,
    second: Column,
    given: list[Column],
    groups: NDArray[np.intp] | None = None,
    weights: Array | None = None,
    by_mean: tuple[bool, bool] = (False, False),
) -> float:
    """The p-value for independence of two columns given others; NaN if it cannot be tested.

    Of a column that is compared `by_mean`, nothing but the mean has a meaning.
    """
    rows = len(first[0])
    if rows < FEWEST_ROWS:
        return np.nan
    (left, left_degree), (right, right_degree) = map(shapes_of, (first, second), by_mean)
    if not left.size or not right.size:
        return np.nan
    families = families_of(left_degree, right_degree)
    fit = SharedFit(design(given, rows), np.hstack([left, right]), weights=weights)
    p_values = _p_values(fit, families, groups)
    if np.isnan(p_values).all():
        return np.nan
    # A fit that is too stiff leaves a false link, so an apparent one must survive a closer fit.
    if combined(p_values, rows) < SUSPICIOUS and (closer := _refined(fit, families)).any():
        p_values = np.fmax(p_values, np.where(closer, _p_values(fit, families, groups), np.nan))
    return float(combined(p_values, rows))


def families_of(left_degree: NDArray[np.intp], right_degree: NDArray[np.intp]) -> Flags:
    """For each of the `SHARES`, the pairs of shapes that it tests."""
    degrees = np.stack(np.meshgrid(left_degree, right_degree, indexing="ij"), axis=-1)
    simple = np.array([(degrees == pair).all(axis=-1) for pair in [(1, 1), (2, 1), (1, 2)]])
    return np.array([*simple, np.full(degrees.shape[:2], not simple[0].all())])


def combined(p_values: Array, rows: int) -> Array:
    """One p-value from those of the families, which lie along the last axis."""
    shares = SHARES + (SHARES.mean() - SHARES) * np.interp(rows, EVENING_ROWS, (0, 1))
    return np.minimum(np.nanmin(p_values / shares, axis=-1) * (np.isfinite(p_values) @ shares), 1)


def membership(groups: NDArray[np.intp]) -> sparse.csr_array:
    """The matrix that sums rows within their groups."""
    return sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))


def _refined(fit: SharedFit, families: Flags) -> Flags:
    """Refine the fit, and say for which families it gained more than it would by chance.

    In a small sample, chance terms take up the very rows that show a real link.
    """
    before = fit.residuals.var(axis=0)
    for _ in range(REFINEMENTS):
        if not fit.refine():
            break
    ratios = np.maximum(before, NEGLIGIBLE) / np.maximum(fit.residuals.var(axis=0), NEGLIGIBLE)
    left, right = np.split(len(fit.residuals) * np.log(ratios), [families.shape[1]])
    # A false link needs something missed on both sides, and grows with the product.
    gained = np.outer(left, right) > CHANCE_GAIN**2
    return np.array([gained[family].any() for family in families])


def shapes_of(column: Column, by_mean: bool) -> tuple[Array, NDArray[np.intp]]:
    """A line, a U and an S in the ranks, or indicators of the commonest levels; with degrees."""
    values, discrete = column
    levels, counts = np.unique(values, return_counts=True)
    if by_mean and len(levels) > 1:
        return standardised(values[:, None]), np.ones(1, dtype=int)
    if discrete:
        common = levels[np.argsort(-counts, kind="stable")][: min(len(levels) - 1, MOST_LEVELS)]
        return standardised((values[:, None] == common) * 1.0), np.ones(len(common), dtype=int)
    # Normal scores, capped so that no few rows decide the test.
    scores = np.clip(special.ndtri(stats.rankdata(values) / (len(values) + 1)), -2.2, 2.2)
    powers = np.vander(scores, min(len(levels), 4), increasing=True)
    shapes, scales = np.linalg.qr(powers)
    shapes *= np.sign(np.diag(scales))  # the signs would otherwise depend on the row order
    return standardised(shapes[:, 1:]), np.arange(1, powers.shape[1])


def _p_values(fit: SharedFit, families: Flags, groups: NDArray[np.intp] | None) -> Array:
    """One for each family, which flags pairs of shapes. NaN for a family with none to test."""
    # A shape that the conditioning variables fix exactly has only rounding error left.
    spread = fit.residuals.std(axis=0)
    left, right = np.hsplit(fit.residuals / np.maximum(spread, 1e-4), [families.shape[1]])
    left_varies, right_varies = np.split(spread > 1e-4, [families.shape[1]])
    families = (families & left_varies[:, None] & right_varies).reshape(len(families), -1)
    rows = len(left)
    products = (left[:, :, None] * right[:, None, :]).reshape(rows, -1)
    total = products.sum(axis=0)
    if groups is None:
        leverage = (fit.basis**2).sum(axis=0)
        # A real link would swell the variance that it is judged by. A U does so mostly in the
        # outer rows, which a correlation's influence values allow for.
        squares = (left[:, :, None] ** 2 + right[:, None, :] ** 2).reshape(rows, -1) / 2
        products -= total / rows * np.where(families[1] | families[2], squares, 1.0)
    else:
        member = membership(groups)
        products = member @ products
        leverage = ((member @ fit.basis.T) ** 2).sum(axis=1) / member.sum(axis=1)
    # The first allows for unequal spread and for groups, but collapses when two rare levels never
    # meet. The second has the opposite faults. A link must convince both.
    covariances = [
        products.T @ (products / np.maximum(1 - leverage, 0.05)[:, None]),
        np.kron(left.T @ left, right.T @ right) / (rows - fit.terms),
    ]
    p_values = [
        max(_wald(total[family], covariance[np.ix_(family, family)]) for covariance in covariances)
        if family.any()
        else np.nan
        for family in families
    ]
    return np.array(p_values)


def _wald(total: Array, covariance: Array) -> float:
    variances, axes = np.linalg.eigh(covariance)
    kept = variances > max(variances[-1], 0) * 1e-9
    if not kept.any():
        return 1.0
    return float(special.chdtrc(kept.sum(), ((total @ axes[:, kept]) ** 2 / variances[kept]).sum()))
