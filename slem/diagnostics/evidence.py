"""What the data say of a single change, from the independences that it gains and loses."""

from collections.abc import Callable, Sequence
from itertools import filterfalse, islice

import networkx as nx
import pandas as pd

from slem.graph.changes import Change
from slem.graph.independences import Claims, Independence
from slem.progress import checkpoint

Test = Callable[[list[Independence]], pd.DataFrame]  # as `check_dag`, for these claims alone

# From the most credible change to the least.
CREDIBILITY = {"for": 0, "cannot tell": 1, "allowed": 1, "partly": 2, "no sign": 2, "against": 3}
_MOST_CLAIMS = 10  # of those that one change gains, and of those that it loses


def evidence_on(dag: nx.DiGraph, changes: Sequence[Change], test: Test) -> list[str]:
    """For each change, a key of `CREDIBILITY`. All the tests are corrected together."""
    present, at_stake = Claims(dag), []
    for change in changes:
        changed = Claims(change.applied(dag))
        # A new link gains no independence, and a link less loses none.
        gained = _nearest(changed, present, change) if change.kind in ("remove", "reverse") else []
        lost = _nearest(present, changed, change) if change.kind != "remove" else []
        at_stake.append((gained, lost))
    tests = test(sorted({claim for gained, lost in at_stake for claim in (*gained, *lost)}))
    violated = {
        Independence(row.first, row.second, row.given): row.violated
        for row in tests.dropna(subset="p_value").itertuples()
    }
    verdicts = [_verdict(gained, lost, violated) for gained, lost in at_stake]
    # One missing link fails several claims, and many a wrong change would mend some of them.
    failed = {claim for _, lost in at_stake for claim in lost if violated.get(claim)}
    mends = {
        at: _not_claimed(change.applied(dag), failed)
        for at, change in enumerate(changes)
        if verdicts[at] == "for"
    }
    outdone = {at for at, own in mends.items() if any(own < other for other in mends.values())}
    return ["partly" if at in outdone else verdict for at, verdict in enumerate(verdicts)]


def _not_claimed(dag: nx.DiGraph, claims: set[Independence]) -> set[Independence]:
    checkpoint()
    return set(filterfalse(Claims(dag).implies, claims))


def _nearest(claims: Claims, other: Claims, change: Change) -> list[Independence]:
    """What `other` does not claim: of the change's own pair, or else of pairs as near as may be."""
    ends = set(change.ends)
    for shared in (2, 1, 0):
        pairs = (pair for pair in claims.pairs() if len(ends.intersection(pair)) == shared)
        if found := list(islice(claims.beyond(other, pairs), _MOST_CLAIMS)):
            return found
    return []


def _verdict(
    gained: list[Independence], lost: list[Independence], violated: dict[Independence, bool]
) -> str:
    broken, mended = (
        {frozenset(claim[:2]) for claim in claims if violated.get(claim)}
        for claims in (gained, lost)
    )
    if broken - mended:
        return "against"
    # If the same pairs are related under both DAGs, something else is amiss.
    if broken or not violated.keys() & {*gained, *lost}:
        return "cannot tell"
    if mended:
        return "for"
    return "allowed" if violated.keys() & set(gained) else "no sign"
