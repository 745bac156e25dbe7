"""A test of conditional independence for continuous and discrete variables.

Each of the two variables is described by a few shapes, and the conditioning variables are regressed
out of all of them. Under independence every product of two residuals, one from each side, has mean
zero.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special, stats

from slem.diagnostics.regression import Array, Column, SharedFit, design, standardised

FEWEST_ROWS = 20
MOST_LEVELS = 12
REFINEMENTS = 3
SUSPICIOUS = 0.05


def dependence_p_value(
    first: Column, second: Column, given: list[Column], groups: NDArray[np.intp] | None = None
) -> float:
    """The p-value for independence of two columns given others; NaN if it cannot be tested."""
    rows = len(first[0])
    if rows < FEWEST_ROWS:
        return np.nan
    (left, left_degree), (right, right_degree) = _shapes(*first), _shapes(*second)
    if not left.size or not right.size:
        return np.nan
    degrees = np.stack(np.meshgrid(left_degree, right_degree, indexing="ij"), axis=-1)
    fit = SharedFit(design(given, rows), np.hstack([left, right]))
    p_value = _p_value(fit, degrees, groups)
    # A fit that is too stiff leaves a false link, so an apparent one must survive a closer fit.
    if p_value < SUSPICIOUS:
        for _ in range(REFINEMENTS):
            if not fit.refine():
                break
        p_value = float(np.fmax(p_value, _p_value(fit, degrees, groups)))
    return p_value


def _shapes(values: Array, discrete: bool) -> tuple[Array, NDArray[np.intp]]:
    """A line, a U and an S in the ranks, or indicators of the commonest levels; with degrees."""
    levels, counts = np.unique(values, return_counts=True)
    if discrete:
        common = levels[np.argsort(-counts, kind="stable")][: min(len(levels) - 1, MOST_LEVELS)]
        return standardised((values[:, None] == common) * 1.0), np.ones(len(common), dtype=int)
    # Normal scores, capped so that no few rows decide the test.
    scores = np.clip(special.ndtri(stats.rankdata(values) / (len(values) + 1)), -2.2, 2.2)
    powers = np.vander(scores, min(len(levels), 4), increasing=True)
    shapes, scales = np.linalg.qr(powers)
    shapes *= np.sign(np.diag(scales))  # the signs would otherwise depend on the row order
    return standardised(shapes[:, 1:]), np.arange(1, powers.shape[1])


def _p_value(fit: SharedFit, degrees: NDArray[np.intp], groups: NDArray[np.intp] | None) -> float:
    left, right = np.hsplit(fit.residuals, [len(degrees)])
    rows = len(left)
    # A shape that the conditioning variables fix exactly has only rounding error left.
    left_varies, right_varies = left.std(axis=0) > 1e-4, right.std(axis=0) > 1e-4
    left, right = left[:, left_varies], right[:, right_varies]
    degrees = degrees[np.ix_(left_varies, right_varies)].reshape(-1, 2)
    if not degrees.size:
        return np.nan
    products = (left[:, :, None] * right[:, None, :]).reshape(rows, -1)
    total = products.sum(axis=0)
    if groups is None:
        leverage = (fit.basis**2).sum(axis=0)
    else:
        member = sparse.csr_array((np.ones(rows), (groups, np.arange(rows))))
        products = member @ products
        leverage = ((member @ fit.basis.T) ** 2).sum(axis=1) / member.sum(axis=1)
    # The first allows for unequal spread and for groups, but collapses when two rare levels never
    # meet. The second has the opposite faults. A link must convince both.
    covariances = [
        products.T @ (products / np.maximum(1 - leverage, 0.05)[:, None]),
        np.kron(left.T @ left, right.T @ right) / (rows - fit.terms),
    ]
    # A line, and a U either way, get tests of their own so that the other shapes do not drown them.
    families = [(degrees == simple).all(axis=1) for simple in [(1, 1), (2, 1), (1, 2)]]
    if not families[0].all():
        families.append(np.ones(len(degrees), dtype=bool))
    p_values = [
        max(_wald(total[family], covariance[np.ix_(family, family)]) for covariance in covariances)
        for family in families
        if family.any()
    ]
    return min(1.0, len(p_values) * min(p_values))


def _wald(total: Array, covariance: Array) -> float:
    variances, axes = np.linalg.eigh(covariance)
    kept = variances > max(variances[-1], 0) * 1e-9
    if not kept.any():
        return 1.0
    return float(special.chdtrc(kept.sum(), ((total @ axes[:, kept]) ** 2 / variances[kept]).sum()))
