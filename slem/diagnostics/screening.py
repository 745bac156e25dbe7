"""A first look at many independences at once, which clears those that are far from failing.

A large DAG says of each variable that, given its causes, it is independent of scores of others. One
fit serves all those claims, and their statistics come from a few products of matrices.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from scipy import special

from slem.data.table import Table
from slem.diagnostics.dependence import combined, families_of, membership, shapes_of
from slem.diagnostics.regression import MOST_ROWS, Array, SharedFit, design
from slem.graph.independences import Independence
from slem.progress import tracked

Tested = tuple[int, float]  # the rows used, and the p-value

_FEWEST_ROWS = 50
_POOLED_ROWS = 4 * MOST_ROWS  # room for gaps
_LEAST_KNOWN = 0.6
_ENTRY = 14.0  # among so many targets, every term would pass the usual bar by chance
_REFILLS = 4


def screened(
    table: Table, claims: Sequence[Independence], shuffled: np.ndarray
) -> dict[Independence, Tested]:
    """Claims that a shared fit cannot judge, as with many gaps, are left out."""
    screen, batches = _Screen(table, shuffled), _batches(claims)
    return {
        others[name]: tested
        for (subject, given), others in tracked(batches.items(), len(batches), "Testing the DAG")
        for name, tested in screen.against(subject, given, list(others))
    }


def _batches(
    claims: Sequence[Independence],
) -> dict[tuple[str, tuple[str, ...]], dict[str, Independence]]:
    """The claims by the variable and the conditions that they share, and then by the other one."""
    uses = Counter((name, claim.given) for claim in claims for name in claim[:2])
    batches: dict[tuple[str, tuple[str, ...]], dict[str, Independence]] = defaultdict(dict)
    for claim in claims:
        first, second, given = claim
        if uses[first, given] < uses[second, given]:
            first, second = second, first
        batches[first, given][second] = claim
    return batches


class _Screen:
    def __init__(self, table: Table, shuffled: np.ndarray) -> None:
        self._table, self._pool = table, shuffled[:_POOLED_ROWS]
        self._fewest = _FEWEST_ROWS if len(self._pool) == len(shuffled) else MOST_ROWS
        self._values = {name: table.column(name)[self._pool] for name in table.variables}
        self._known = {name: np.isfinite(values) for name, values in self._values.items()}
        self._shapes = cache(self._pooled_shapes)

    def against(
        self, subject: str, given: tuple[str, ...], others: list[str]
    ) -> Iterator[tuple[str, Tested]]:
        table, names = self._table, (subject, *given)
        rows = np.flatnonzero(np.all([self._known[name] for name in names], axis=0))[:MOST_ROWS]
        if len(rows) < self._fewest or any(table.variables[name].event for name in names):
            return
        alike = defaultdict(list)
        for name in others:
            if degrees := self._shapes(name)[1]:
                alike[degrees].append(name)
        own, own_degrees = self._shapes(subject)
        if not alike or not own_degrees:
            return
        fit = SharedFit(
            design(
                [(self._values[n][rows], table.variables[n].discrete) for n in given], len(rows)
            ),
            np.vstack([own, *(self._shapes(n)[0] for part in alike.values() for n in part)])
            .take(rows, axis=1)
            .T,
            _ENTRY,
            table.weights[self._pool[rows]],
        )
        widths = [len(own), *(len(degrees) * len(part) for degrees, part in alike.items())]
        left, *rights = np.split(fit.residuals.T, np.cumsum(widths)[:-1])
        left, subject_varies = _whitened(left)
        groups = None if table.groups is None else table.units(self._pool[rows])
        for (degrees, part), residuals in zip(alike.items(), rights, strict=True):
            known = np.array([self._known[name] for name in part]).take(rows, axis=1)
            right = residuals.reshape(len(part), len(degrees), len(rows))
            right, varies = _whitened(_where_known(right, known, fit.basis))
            families = families_of(np.array(own_degrees), np.array(degrees))
            p_values = combined(_p_values(left, right, families, fit.terms, groups), len(rows))
            counts = known.sum(axis=1)
            for at in np.flatnonzero(
                subject_varies & varies & (counts >= _LEAST_KNOWN * len(rows))
            ):
                yield part[at], (int(counts[at]), float(p_values[at]))

    def _pooled_shapes(self, name: str) -> tuple[Array, tuple[int, ...]]:
        """A row for each shape, with zeros in the gaps, and the shapes' degrees."""
        variable, known = self._table.variables[name], self._known[name]
        if known.sum() < _FEWEST_ROWS:
            return np.empty((0, len(known))), ()
        column = self._values[name][known], variable.discrete
        seen, degrees = shapes_of(column, by_mean=bool(variable.event))
        shapes = np.zeros((seen.shape[1], len(known)))
        shapes[:, known] = seen.T
        return shapes, tuple(degrees)


def _where_known(residuals: Array, known: np.ndarray, basis: Array) -> Array:
    """Those of a fit to each variable's known rows, by putting the fit in its gaps a few times."""
    if known.all():
        return residuals
    flat, kept = residuals.reshape(-1, known.shape[1]), known.repeat(residuals.shape[1], axis=0)
    flat = flat * kept
    for _ in range(_REFILLS):
        flat -= (flat @ basis.T) @ basis
        flat *= kept
    return flat.reshape(residuals.shape)


def _whitened(shapes: Array) -> tuple[Array, np.ndarray]:
    """Each variable's shapes made orthonormal in turn, and whether something was left of all."""
    least = 1e-8 * shapes.shape[-1]
    root = np.linalg.cholesky(shapes @ shapes.swapaxes(-1, -2) + least * np.eye(shapes.shape[-2]))
    varies = (root.diagonal(axis1=-2, axis2=-1) ** 2 > 100 * least).all(axis=-1)
    return np.linalg.inv(root) @ shapes, varies


def _p_values(
    left: Array, right: Array, families: np.ndarray, terms: int, groups: np.ndarray | None
) -> Array:
    """For each variable in `right` and each family, taking the products as uncorrelated."""
    rows = left.shape[1]
    flat = right.reshape(-1, rows)
    if groups is None:
        robust = left**2 @ (flat**2).T
    else:
        member, by_row = membership(groups), np.ascontiguousarray(flat.T)
        robust = np.array([((member.multiply(each) @ by_row) ** 2).sum(axis=0) for each in left])
    squares = (left @ flat.T) ** 2 * (rows - terms)
    # As in a claim's own test, a link must convince both kinds of variance.
    both = np.array([squares, squares / (rows * robust + 1e-300)])
    both = both.reshape(2, len(left), *right.shape[:2])
    statistics = np.einsum("kivj,fij->kvf", both, families).min(axis=0)
    sizes = families.sum(axis=(1, 2))
    return np.where(sizes, special.chdtrc(sizes, statistics), np.nan)
