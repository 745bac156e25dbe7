"""Which rows an estimate rests on, and why the others are left out."""

import numpy as np

from slem.inference.estimate import Estimate
from slem_widgets.present.wording import count


def rows_used(estimate: Estimate) -> str:
    """As "776 of 800 rows (24 lacking Income)", or "800 rows, 24 of them lacking Income"."""
    table, text = estimate.numbers.table, count(estimate.n)
    if estimate.assumed:
        return f"{text} rows"
    used = np.isin(np.arange(table.size), estimate.numbers.rows)
    if used.all():
        text += " rows"
    else:
        reasons = ", ".join(f"{count(n)} {why}" for why, n in _left_out(estimate, ~used).items())
        text += f" of {count(table.size)} rows ({reasons})"
    gappy, lacking = _gaps(estimate, used)
    return f"{text}, {count(gappy.sum())} of them {lacking}" if gappy.any() else text


def _left_out(estimate: Estimate, rows: np.ndarray) -> dict[str, int]:
    """Each row is counted under the first reason that holds for it."""
    table = estimate.numbers.table
    outside = estimate.question.among.outside(table.column, table.size)
    strays = np.any([table.stray(name) for name in table.variables], axis=0)
    reasons = {
        "empty": table.blank,
        "with a weight of 0": table.weights == 0,
        "outside the subgroup": outside,
        "with a far-out value": strays,
    }
    counts = {}
    for why, holds in reasons.items():
        counts[why], rows = int((rows & holds).sum()), rows & ~holds
    counts[_gaps(estimate, rows)[1]] = int(rows.sum())
    return {why: many for why, many in counts.items() if many}


def _gaps(estimate: Estimate, rows: np.ndarray) -> tuple[np.ndarray, str]:
    """Those of `rows` that lack a value which the estimate needs, and what they lack."""
    question, table = estimate.question, estimate.numbers.table
    needed = [*question.names, *estimate.adjusted_for, *sorted(question.among.names)]
    gaps = {name: table.gaps(name) & rows for name in needed}
    names = [name for name in gaps if gaps[name].any()]
    lacked = " or ".join(names) if 0 < len(names) < 3 else "a value"
    return np.any(list(gaps.values()), axis=0), f"lacking {lacked}"
