"""A card that judges what the student has done on a bench, and keeps that bench."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from inspect import getclosurevars, isfunction
from typing import Any

from slem.errors import SlemError
from slem_widgets.coursework.card import Card, Mark, Reply
from slem_widgets.coursework.hand_in import Answer, Try
from slem_widgets.teaching.attempt import UNTOUCHED, Attempt
from slem_widgets.view import View


class Task(Card):
    """Something to do in a widget or a cell. `judge()` returns `right(why)` or `wrong(why)`.

    If the judge names one bench or explorer, each try keeps its drawing, question and settings.
    """

    HEADING, BUTTON = "Your turn", "Check my work"

    def __init__(
        self, instruction: str, judge: Callable[[], Mark], *, key: str | None = None
    ) -> None:
        super().__init__(instruction, key)
        self.judge = judge
        self.lay_out()

    def check(self) -> None:
        try:
            mark, bench = self.judge(), self._bench()
            attempt = Try(str(mark.why), bench and _on(bench), bool(mark.correct))
        except Exception as error:  # raised in a button's callback, it would reach no one
            remark = f"This could not be checked: {error}. Run the cells above, then try again."
            self._say(Reply(remark=remark))
            return
        if [_done(each) for each in self.kept.tries[-1:]] == [_done(attempt)]:
            self._say(Reply(mark=mark))
        else:
            self._record(attempt)

    def marked(self, attempt: Try) -> Mark:
        bench = self._bench()
        if bench is None or attempt.bench is None:
            raise SlemError("This task keeps no bench to mark.")
        _put_back(bench, attempt.bench)
        bench.state.wait()
        return self.judge()

    def try_that_counts(self, answer: Answer) -> Try:
        """A task guides the student until it is done. `passed` only points to the try to judge."""
        return next((each for each in answer.tries if each.passed), answer.tries[-1])

    def _show(self, answer: Answer) -> Reply:
        if not answer.tries:
            return Reply()
        last, bench = answer.tries[-1], self._bench()
        if bench is not None and last.bench is not None and _is_untouched(bench):
            bench.redraw(partial(_put_back_if_it_fits, bench, last.bench))
        return Reply(mark=Mark(last.passed, last.text))

    def _bench(self) -> Any:
        """Looked up each time, since running the bench's cell again makes a new one."""
        if not isfunction(self.judge):
            return None
        named = getclosurevars(self.judge)
        values = [*named.globals.values(), *named.nonlocals.values()]
        views = {view.state: view for view in values if isinstance(view, View)}
        return next(iter(views.values())) if len(views) == 1 else None


def _done(attempt: Try) -> tuple[Any, ...]:
    return attempt.text, attempt.passed, attempt.bench and attempt.bench.work


def _on(bench: Any) -> Attempt:
    if scenario := getattr(bench, "scenario", None):
        return replace(scenario.attempt, estimate=None)
    return Attempt(bench.state.document, rows=0)


def _is_untouched(bench: Any) -> bool:
    if scenario := getattr(bench, "scenario", None):
        return scenario.attempt.at == UNTOUCHED
    return not (bench.state.can_undo or bench.state.interventions)


def _put_back(bench: Any, attempt: Attempt) -> None:
    if scenario := getattr(bench, "scenario", None):
        scenario.restore(attempt, scenario.commits)
    else:
        bench.state.change(**attempt.document.values())


def _put_back_if_it_fits(bench: Any, attempt: Attempt) -> None:
    with suppress(SlemError):  # the lecturer may have changed the bench since
        if attempt.work != _on(bench).work:
            _put_back(bench, attempt)
