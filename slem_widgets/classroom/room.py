"""The classroom: pick a scenario, then explore it or take it as a challenge."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as widgets

from slem.errors import SlemError
from slem.scenarios import Scenario, catalogue
from slem_widgets.classroom.menu import Menu
from slem_widgets.coursework.contents import current
from slem_widgets.coursework.desk import is_about
from slem_widgets.coursework.hand_in import HandIn, Place
from slem_widgets.coursework.hand_in_bar import HandInBar
from slem_widgets.coursework.own_version import VersionFollower
from slem_widgets.coursework.served_page import served_page
from slem_widgets.coursework.workbook import Workbook, follow
from slem_widgets.explorer import Explorer
from slem_widgets.present.markup import render, stylesheet
from slem_widgets.runtime.cells import replace_earlier_runs
from slem_widgets.runtime.hosts import served_with
from slem_widgets.runtime.stand_in import StandIn
from slem_widgets.saving.study import Study
from slem_widgets.teaching.attempt import moment_after
from slem_widgets.teaching.scenario_state import ScenarioState
from slem_widgets.view import box, close_tree, html, set_class


class _Explorer(Explorer):
    _kept_elsewhere = True


class Classroom(widgets.VBox):
    """A menu of scenarios above an explorer, with the student's work kept and ready to hand in.

    Parameters
    ----------
    scenarios : what to offer; by default `slem.scenarios.catalogue()`.
    challenge : True for challenges only, False for none; by default the student may switch.
    presentation : start in large type. Each demonstration then opens afresh on a new page.
    own_versions : a student's name gives them their own version of each challenge.
    **learner_options : passed to each `Explorer`.

    On a served page, `--challenge`, `--presentation` and `--own-versions` turn those three on.
    """

    def __init__(
        self,
        scenarios: Iterable[Scenario] | Scenario | None = None,
        *,
        challenge: bool | None = None,
        presentation: bool = False,
        own_versions: bool = False,
        **learner_options: Any,
    ) -> None:
        self._menu = Menu(catalogue() if scenarios is None else scenarios)
        self.scenarios = self._menu.scenarios
        self._mode = served_with("challenge") or challenge
        self._presenting = served_with("presentation") or presentation
        self._own_versions = served_with("own_versions") or own_versions
        self._options = learner_options
        self._page = served_page()
        self.desk = self._page.desk if self._page else current().workbook
        # A rehearsal must not come back in the lecture with its truth revealed.
        self._explorations = Workbook() if self._presenting else self.desk
        self._arrivals, self._showing = self.desk.arrivals, (0, bool(self._mode))
        self._explorer: Explorer | None = None
        self._unfollow: Callable[[], None] = lambda: None
        self._redrawing = False
        super().__init__()
        self._build()
        replace_earlier_runs(self)
        # A served page first hears where the student was. Opening another scenario meanwhile
        # would waste a fit, and could show the DAG of the very challenge that they are in.
        if self._page is None or self.desk.arrivals:
            self._open(*self._kept_place())
        self._draw_menu()
        self.desk.listen(self._follow_desk)
        self.desk.openers.append(self._open_for)

    @property
    def explorer(self) -> Explorer:
        """The one on screen."""
        return self._explorer or self._open(*self._showing)

    def close(self) -> None:
        if getattr(self, "comm", None) is not None:
            self._take_down()
            super().close()
            close_tree(self.layout)

    def retire(self) -> StandIn:
        self._take_down()
        return StandIn(self)

    def _build(self) -> None:
        self.menu = widgets.Dropdown(description="Scenario").add_class("slem-unlabelled")
        self.challenge = widgets.Checkbox(
            description="Challenge<span>: draw the DAG yourself</span>",
            description_allow_html=True,
            indent=False,
            layout={"display": None if self._mode is None else "none"},
        )
        self._problem = html("slem-unopened")
        self._hand_in = self._page.place_bar() if self._page else HandInBar(self.desk)
        style = html("slem-hidden", text=stylesheet("shared", "touch", "bar", "menu"))
        self._bar = box("slem-menu", self.menu, self.challenge, self._hand_in, self._problem, style)
        self._bar.add_class("slem-view").add_class("slem-bar")
        self.children: tuple[widgets.Widget, ...] = (self._bar,)
        self.menu.observe(self._choose, "index")
        self.challenge.observe(self._choose, "value")

    def _take_down(self) -> None:
        self.desk.ignore(self._follow_desk)
        self.desk.openers = [other for other in self.desk.openers if other != self._open_for]
        self._close_explorer()
        if self._page:  # the bar is the whole page's
            self._bar.children = [part for part in self._bar.children if part is not self._hand_in]
        close_tree(self._bar)

    def _kept_place(self) -> tuple[int, bool]:
        place = self.desk.work.place
        if place is None or (index := self._menu.index_of(place)) is None:
            return self._showing
        return index, place.challenge if self._mode is None else self._mode

    def _follow_desk(self) -> None:
        """Work from another tab changes the menu, and leaves this tab where it is."""
        if self._arrivals != self.desk.arrivals:
            self._arrivals = self.desk.arrivals
            self._go_to(*self._kept_place())
        self._draw_menu()

    def _choose(self, _: Any) -> None:
        if not self._redrawing:
            self._move_to(self.menu.index, self.challenge.value)

    def _open_for(self, study: Study) -> ScenarioState | None:
        here, challenge = self._showing
        for index in (here, *range(len(self.scenarios))):
            if is_about(study, self.scenarios[index]) and self._move_to(index, challenge):
                return self.explorer.scenario
        return None

    def _move_to(self, index: int, challenge: bool) -> bool:
        """`_go_to` by the student's own choice, which is kept."""
        opened = self._go_to(index, challenge)
        if opened:
            self.desk.take(HandIn(place=Place(self.scenarios[index].key, challenge)))
        self._draw_menu()
        return opened

    def _go_to(self, index: int, challenge: bool) -> bool:
        """Whether it could be opened."""
        problem = ""
        try:
            if self._explorer is None or (index, challenge) != self._showing:
                self._open(index, challenge)
        except Exception as error:  # an error in a callback would never reach the page
            # Anything but a refusal is most likely a slip in a lecturer's own scenario.
            cause = error if isinstance(error, SlemError) else f"{type(error).__name__}: {error}"
            problem = render("parts.alert", f"Scenario {index + 1} could not be opened. {cause}")
        self._problem.value = problem
        return not problem

    def _open(self, index: int, challenge: bool) -> Explorer:
        large = self._explorer.presentation if self._explorer else self._presenting
        options = {"challenge": challenge, "presentation": large, **self._options}
        explorer = _Explorer(self.scenarios[index], **options)
        self._close_explorer()
        self._explorer, self._showing = explorer, (index, challenge)
        if challenge:
            self._unfollow = VersionFollower(self.desk, explorer.scenario, self._own_versions).stop
        else:
            self._unfollow = follow(self._explorations, explorer.scenario)
            self.desk.take(HandIn(explored={self.scenarios[index].key: moment_after()}))
        set_class(self._bar, "slem-demonstrating", self._presenting and not challenge)
        self.children = (self._bar, explorer)
        return explorer

    def _close_explorer(self) -> None:
        self._unfollow()
        if self._explorer:
            self.children = (self._bar,)
            self._explorer.close()

    def _draw_menu(self) -> None:
        entries = tuple(self._menu.entries(self.desk.work, self._showing[1]))
        self._redrawing = True
        with self.menu.hold_sync():
            if entries != self.menu.options:
                self.menu.options = entries
            self.menu.index, self.challenge.value = self._showing
        self._redrawing = False
