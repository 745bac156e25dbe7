"""What the data say of a single change, from the independences that it gains and loses."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice

import networkx as nx
import pandas as pd

from slem.graph.changes import Change
from slem.graph.independences import Claims, Independence

Test = Callable[[list[Independence]], pd.DataFrame]  # as `check_dag`, for these claims alone
Results = dict[Independence, bool]

# From the most credible change to the least.
CREDIBILITY = {"for": 0, "cannot tell": 1, "allowed": 1, "partly": 2, "no sign": 2, "against": 3}
_MOST_CLAIMS = 10  # of those that one change gains, and of those that it loses


def evidence_on(dag: nx.DiGraph, changes: Sequence[Change], test: Test) -> list[str]:
    """For each change, a key of `CREDIBILITY`. The tests are corrected for their number."""
    present, at_stake = Claims(dag), []
    for change in changes:
        changed = Claims(change.applied(dag))
        # A new link gains no independence, and a link less loses none.
        gained = _nearest(changed, present, change) if change.kind in ("remove", "reverse") else []
        lost = _nearest(present, changed, change) if change.kind != "remove" else []
        at_stake.append((gained, lost))
    violated = _violated(test, (claim for both in at_stake for claim in chain(*both)))
    verdicts = {c: _verdict(*both, violated) for c, both in zip(changes, at_stake, strict=True)}

    # One missing link fails several claims, and many a wrong change would mend some of them.
    failed = sorted(_failed_pairs(chain(*(lost for _, lost in at_stake)), violated))
    left = {
        change: list(Claims(change.applied(dag)).about(failed))
        for change in changes
        if verdicts[change] == "for"
    }
    violated = _violated(test, chain(*left.values()))
    failing = {change: _failed_pairs(claims, violated) for change, claims in left.items()}
    outdone = {c for c, own in failing.items() if any(other < own for other in failing.values())}
    return ["partly" if change in outdone else verdicts[change] for change in changes]


def _violated(test: Test, claims: Iterable[Independence]) -> Results:
    """For the claims that could be tested."""
    tests = test(sorted(set(claims))).dropna(subset="p_value").itertuples()
    return {Independence(row.first, row.second, row.given): row.violated for row in tests}


def _failed_pairs(claims: Iterable[Independence], violated: Results) -> set[tuple[str, str]]:
    return {(min(c.first, c.second), max(c.first, c.second)) for c in claims if violated.get(c)}


def _nearest(claims: Claims, other: Claims, change: Change) -> list[Independence]:
    """What `other` does not claim: of the change's own pair, or else of pairs as near as may be."""
    ends = set(change.ends)
    for shared in (2, 1, 0):
        pairs = (pair for pair in claims.pairs() if len(ends.intersection(pair)) == shared)
        if found := list(islice(claims.beyond(other, pairs), _MOST_CLAIMS)):
            return found
    return []


def _verdict(gained: list[Independence], lost: list[Independence], violated: Results) -> str:
    broken, mended = _failed_pairs(gained, violated), _failed_pairs(lost, violated)
    if broken - mended:
        return "against"
    # If the same pairs are related under both DAGs, something else is amiss.
    if broken or not violated.keys() & {*gained, *lost}:
        return "cannot tell"
    if mended:
        return "for"
    return "allowed" if violated.keys() & set(gained) else "no sign"
