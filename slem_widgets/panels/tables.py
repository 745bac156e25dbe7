"""The Paths and Models tabs."""

from slem_widgets.present.markup import render
from slem_widgets.present.models import models_table, paths_table
from slem_widgets.view import View, html, set_class


class _TablePanel(View):
    WATCHED = "snapshot stale"

    def build(self) -> None:
        self.table = html("slem-scroll")
        self.show(self.table)
        self.watch(self.WATCHED, self._update)

    def _update(self) -> None:
        if not self.state.stale and self.state.edges:
            self.table.value = self._text()
        elif not self.state.stale:
            self.table.value = render("parts.prompt", "Draw an arrow, and it will appear here.")
        set_class(self.table, "slem-stale", self.state.stale)

    def _text(self) -> str:
        raise NotImplementedError


class PathsPanel(_TablePanel):
    """The effect along each arrow."""

    STYLES = ("answer",)
    WATCHED = "arrows stale treatment outcome among scale said"

    def _text(self) -> str:
        if self.state.arrows is None:
            return render("parts.prompt", "Working out the arrows…")
        table = paths_table(self.state.arrows, self.state.document, self.state.said)
        return render("models.paths", table, self.state.document)


class ModelsPanel(_TablePanel):
    """Each variable's type, rows, cross-validated fit and blend of learners."""

    def _text(self) -> str:
        learner = self.state.snapshot.learner
        return render("models.models", models_table(learner), learner)
