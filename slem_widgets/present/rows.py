"""Which rows an estimate rests on, and why the others are left out."""

import numpy as np

from slem.inference.estimate import Estimate
from slem.wording import in_words
from slem_widgets.present.wording import count


def rows_used(estimate: Estimate) -> str:
    """As "800 rows", or "776 of 800 rows (24 lacking Income)"."""
    size = estimate.numbers.table.size
    if estimate.n == size or estimate.assumed:
        return f"{count(estimate.n)} rows"
    reasons = ", ".join(f"{count(many)} {why}" for why, many in _left_out(estimate).items())
    return f"{count(estimate.n)} of {count(size)} rows ({reasons})"


def _left_out(estimate: Estimate) -> dict[str, int]:
    """Each row is counted under the first reason that holds for it."""
    table, among = estimate.numbers.table, estimate.question.among
    left = np.ones(table.size, dtype=bool)
    left[estimate.numbers.rows] = False
    needed = dict.fromkeys([*estimate.question.names, *estimate.adjusted_for, *sorted(among.names)])
    outside = np.zeros(table.size, dtype=bool)
    for variable, low, high in among.ranges:
        outside |= (table.column(variable.name) < low) | (table.column(variable.name) > high)
    strays = np.any([table.stray(name) for name in table.variables], axis=0)
    lacking = [name for name in needed if table.gaps(name)[left & ~outside & ~strays].any()]
    reasons = {
        "empty": table.blank,
        "outside the subgroup": outside,
        "with a far-out value": strays,
        f"lacking {in_words(lacking, most=2, last='or')}": left,
    }
    counts = {}
    for why, rows in reasons.items():
        counts[why], left = int((left & rows).sum()), left & ~rows
    return {why: many for why, many in counts.items() if many}
