"""The answer to the question, in a sentence, beside the estimates it should be compared with."""

from functools import partial

from slem_widgets.panels.access import AccessibleNames
from slem_widgets.present.answer import headline, remarks
from slem_widgets.present.markup import render
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.explorer_state import Phase
from slem_widgets.view import View, html, set_class


class Headline(View):
    """The total effect of the treatment on the outcome, with its 95% interval."""

    def build(self) -> None:
        self.text = html("slem-headline", "slem-live")
        self._has_numbers = False
        self.show(self.text, AccessibleNames())
        self.watch("stale estimate refusal asked truth comparisons", self._update)
        self.watch("phase", self._note_failure)

    def let_go(self) -> None:
        self.state.said = ()

    def _update(self) -> None:
        state = self.state
        self.cancel()
        if not state.asked:
            self._write(render("answer.unasked"))
        elif not state.estimating:
            work = partial(headline, state.analysis(), state.refusal, state.comparisons)
            publish = partial(
                self._write, numbers=True, said=remarks(state.estimate, state.refusal)
            )
            self.compute("headline", work, publish, Priority.ESTIMATE, dim=self.text)
        elif self._has_numbers:
            self.text.add_class("slem-stale")
        else:
            self._say("Estimating…", "You can edit the graph meanwhile.")

    def _note_failure(self) -> None:
        if self.state.phase is Phase.FAILED:
            self._say("No estimate", "The message under the graph says why.")

    def _say(self, sentence: str, detail: str) -> None:
        self._write(render("answer.message", sentence, detail))

    def _write(self, text: str, numbers: bool = False, said: tuple[str, ...] = ()) -> None:
        self._has_numbers = numbers
        with self.text.hold_sync():
            self.text.value = text
            set_class(self.text, "slem-stale", False)
        self.state.said = said
