"""The report's checks: the test of the DAG, balance, sensitivity and rival DAGs."""

from dataclasses import dataclass
from functools import cached_property

from slem_widgets.present import (
    assumptions,
    balance,
    rivals,
)
from slem_widgets.present.charts.chart import Chart
from slem_widgets.present.for_readers import written_out
from slem_widgets.present.markup import Table
from slem_widgets.state.adjustment import Adjustment
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.errors import unless_refused


@dataclass(frozen=True)
class Checks:
    analysis: Analysis
    by_adjustment: bool

    @cached_property
    def dag_test(self) -> assumptions.DagTest:
        document = self.analysis.document
        adjustment = Adjustment.of(document, self.analysis.gaps) if document.asked else None
        return assumptions.DagTest(self.analysis.learner.test_dag(), adjustment)

    def sensitivity(self) -> tuple[str, Table]:
        found = self.analysis.sensitivity()
        return found.sentence(), assumptions.benchmarks_table(found)

    @cached_property
    def balance(self) -> tuple[Table, Chart, tuple[str, ...]] | None:
        analysis = self.analysis
        if not self.by_adjustment:
            return None
        if (terms := unless_refused(lambda: balance.balance_table(analysis))) is None:
            return None
        return terms, balance.balance_chart(analysis), balance.balance_notes(analysis)

    @cached_property
    def changes(self) -> rivals.Changes | None:
        found = unless_refused(lambda: rivals.Changes.of(self.analysis))
        return found if found and found.rows else None

    def single_changes(self) -> Table | None:
        return written_out(self.changes.table()) if self.changes else None

    def pins(self) -> Table:
        return written_out(rivals.pins_table(self.analysis))
