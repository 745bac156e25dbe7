"""The answer to the question, in a sentence, and the tab that puts it in context."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets

from slem_widgets.present.answer import details, headline, previewed, remarks, ways_out
from slem_widgets.present.markup import render
from slem_widgets.runtime.jobs import Priority
from slem_widgets.state.pipeline import Phase
from slem_widgets.view import View, box, close_tree, html, plain, set_class


class _AnswerView(View):
    """Keeps a text about the answer current. The old one fades while the next is worked out."""

    STYLES = ("answer",)

    def _follow_answer(self, text: widgets.HTML) -> None:
        self.text, self._has_numbers = text, False
        self.watch("stale estimate refusal asked truth comparisons preview", self._update)
        self.watch("phase", self._note_failure)

    def _writer(self) -> Callable[..., str]:
        """What makes the text, from the analysis, the refusal and the other estimates."""
        raise NotImplementedError

    def _first_words(self) -> str | None:
        """What can be said while the answer is worked out."""
        return None

    def _update(self) -> None:
        state = self.state
        self.cancel()
        if not state.asked:
            self._write(render("answer.unasked"))
        elif not state.estimating:
            work = partial(self._writer(), state.analysis(), state.refusal, state.comparisons)
            publish = partial(self._write, numbers=True)
            self.compute("text", work, publish, Priority.ESTIMATE, dim=self.text)
        elif first := self._first_words():
            self._write(first, numbers=True)
        elif self._has_numbers:
            self.text.add_class("slem-stale")
        else:
            self._write(
                render("answer.message", "Estimating…", "You can edit the graph meanwhile.")
            )

    def _note_failure(self) -> None:
        if self.state.phase is Phase.FAILED:
            self._write(
                render("answer.message", "No estimate", "The message by the graph says why.")
            )

    def _write(self, text: str, numbers: bool = False) -> None:
        self._has_numbers = numbers
        with self.text.hold_sync():
            self.text.value = text
            set_class(self.text, "slem-stale", False)


class Headline(_AnswerView):
    """The total effect with its 95% interval. `compared` adds the other estimates beneath it."""

    def __init__(self, source: Any, *, compared: bool = False, active: bool = True) -> None:
        self._compared = compared
        super().__init__(source, active=active)

    def build(self) -> None:
        self.offers = box("slem-offers")
        self._follow_answer(html("slem-headline", "slem-live"))
        self.show(self.text, self.offers)

    def let_go(self) -> None:
        self.state.said = ()

    def _writer(self) -> Callable[..., str]:
        return partial(headline, with_forest=self._compared)

    def _first_words(self) -> str | None:
        return self.state.preview and previewed(self.state.preview)

    def _write(self, text: str, numbers: bool = False) -> None:
        super()._write(text, numbers)
        state = self.state
        refusal = state.preview.refusal if state.estimating and state.preview else state.refusal
        state.said = remarks(state.estimate, refusal) if numbers else ()
        self._offer(ways_out(state.document, refusal) if numbers else {})

    def _offer(self, ways: dict[str, str | None]) -> None:
        old = self.offers.children
        if [button.description for button in old] == list(ways):
            return
        self.offers.children = [plain(widgets.Button)(description=words) for words in ways]
        for button, name in zip(self.offers.children, ways.values(), strict=True):
            self.on_click(button, partial(self.state.change, instrument=name))
        for button in old:
            close_tree(button)


class DetailsPanel(_AnswerView):
    """The answer beside other estimates, every arm, and how it was made."""

    def build(self) -> None:
        self._follow_answer(html("slem-details"))
        self.show(self.text)

    def _writer(self) -> Callable[..., str]:
        return details
