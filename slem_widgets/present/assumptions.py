"""What to adjust for, whether the data agree with the DAG, and what may be hidden."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from math import isfinite
from typing import Any

import networkx as nx
import pandas as pd

from slem.graph.adjustment import best_adjustment_set, is_adjustment_set
from slem.graph.alternatives import conditional_front_door, instruments
from slem.graph.independences import implied_independences
from slem.graph.roles import roles
from slem.graph.verdict import analyse_adjustment, instrument_fault
from slem_widgets.present import wording
from slem_widgets.present.markup import Row, Table, render
from slem_widgets.state.adjustment import Adjustment
from slem_widgets.state.document import Document

FAILURES_JUDGED = 40
CLAIMS_LISTED = 300
BENCHMARKS_SHOWN = 4
_MARKS = {"latent": "unmeasured", "selected": "selected on"}


def candidates(adjustment: Adjustment) -> dict[str, list[str]]:
    """The variables that one might adjust for, each with its roles."""
    dag, *asked = adjustment.posed
    found = roles(*adjustment.posed)
    return {
        name: [*found[name], *(word for mark, word in _MARKS.items() if dag.nodes[name].get(mark))]
        for name in sorted(set(dag) - set(asked), key=str.casefold)
    }


def verdict(adjustment: Adjustment, document: Document) -> str:
    """On what is ticked, for the way in which the answer is reached."""
    automatic = document.adjusted is None
    if used := document.instruments:
        faults = (instrument_fault(*adjustment.posed, name, adjustment.names) for name in used)
        return render("assumptions.instrument", adjustment, used, next(filter(None, faults), None))
    if automatic and document.door:
        return render("assumptions.door", adjustment, document.door)
    return render("assumptions.verdict", analyse_adjustment(*adjustment), automatic)


def instruments_worth_naming(
    dag: nx.DiGraph, treatment: str, outcome: str, within: Collection[str] = ()
) -> list[tuple[str, set[str]]]:
    """A confounder can be an instrument given others, which only confuses when a set exists."""
    found = instruments(dag, treatment, outcome, within)
    plain = [(name, given) for name, given in found if given <= set(within)]
    if plain == found or best_adjustment_set(dag, treatment, outcome) is not None:
        return plain
    return found


def other_routes(adjustment: Adjustment) -> str:
    found = instruments_worth_naming(*adjustment.posed)
    door = conditional_front_door(*adjustment.posed)
    return render("assumptions.routes", found, door and door.mediators)


class DagTest:
    """`learner.test_dag()`, read in the light of the question.

    Several claims can be about one pair of variables, and it is pairs that are counted.
    `failures` has one row for each, with those in `threats` first.
    """

    def __init__(self, tests: pd.DataFrame, adjustment: Adjustment | None) -> None:
        self.tests = tests
        self.tested = tests.dropna(subset="p_value")["arrow"].nunique()
        self.untested = tests["arrow"].nunique() - self.tested
        failures = list(tests[tests["violated"]].drop_duplicates("arrow").itertuples())
        self.failed = len(failures)
        valid = adjustment is not None and is_adjustment_set(*adjustment)
        self.threats = {
            row.arrow
            for row in failures[:FAILURES_JUDGED]
            if adjustment and valid and _threatens(adjustment, *row.arrow)
        }
        self.failures = sorted(failures, key=lambda row: row.arrow not in self.threats)
        self.harmless = valid and not self.threats and len(failures) <= FAILURES_JUDGED


def _threatens(adjustment: Adjustment, first: str, second: str) -> bool:
    """Whether an arrow either way, or a hidden common cause, would spoil the adjustment."""
    dag = adjustment.dag
    hidden = max(dag, key=len) + "?"
    repairs = [[arrow] for arrow in ways_to_link(dag, first, second)]
    repairs.append([(hidden, first), (hidden, second)])
    repaired = (adjustment._replace(dag=nx.compose(dag, nx.DiGraph(new))) for new in repairs)
    return not all(is_adjustment_set(*each) for each in repaired)


def ways_to_link(dag: nx.DiGraph, first: str, second: str) -> list[tuple[str, str]]:
    return [(first, second), *[(second, first)] * (not nx.has_path(dag, first, second))]


def untested_claims(dag: nx.DiGraph) -> tuple[Table, int]:
    """The claims, and how many pairs of variables they are about."""
    claims = implied_independences(dag)
    pairs = {frozenset((first, second)) for first, second, _ in claims}
    return _claims_table("", ((*claim, "") for claim in claims)), len(pairs)


def tested_claims(tests: pd.DataFrame) -> Table:
    claims = (
        (row.first, row.second, row.given, wording.p_value(row.p_adjusted) + " ✗" * row.violated)
        for row in tests.itertuples()
    )
    return _claims_table("Corrected p", claims)


def _claims_table(result: str, claims: Iterable[tuple[str, str, Iterable[str], str]]) -> Table:
    rows = [
        Row([f"{first} and {second}", ", ".join(given) or "nothing", found])
        for first, second, given, found in claims
    ]
    return Table("slem-table", ["Unrelated", "Holding fixed", result], rows)


def fold_claims(claims: Table) -> str:
    shown = replace(claims, rows=claims.rows[:CLAIMS_LISTED])
    return render("assumptions.claims", shown, cut=len(claims.rows) > CLAIMS_LISTED)


def benchmarks_table(sensitivity: Any) -> Table:
    found, rows = sensitivity.estimate, []
    for row in sensitivity.benchmarks.head(BENCHMARKS_SHOWN).itertuples():
        shares = wording.percent(row.treatment_r2, 1), wording.percent(row.outcome_r2, 1)
        moved = found.display.number(row.estimate) if isfinite(row.estimate) else "anything"
        rows.append(Row([row.Index, *shares, moved]))
    answer = found.display.amount(found.estimate)
    if found.question.outcome.discrete:  # the headline may give a ratio
        answer = f"the difference of {answer}"
    head = ["One as strong as", "Explains of treatment", "Explains of outcome"]
    return Table("slem-table slem-benchmarks", [*head, f"Could move {answer} to"], rows)
