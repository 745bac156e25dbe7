"""Keeping every edit, in a study file or as a draft, and bringing earlier work back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from slem.errors import SlemError
from slem_widgets.runtime.cells import running_cell
from slem_widgets.runtime.hosts import served_course
from slem_widgets.saving.cell import Uptake
from slem_widgets.saving.changed_data import Matches, checked_matches
from slem_widgets.saving.drafts import Draft, DraftKeeper
from slem_widgets.saving.files import PathLike, as_path, free_name, write_atomically
from slem_widgets.saving.opening import open_anew, reopen, unmatched_error
from slem_widgets.saving.sample import TRAITS, resample, sample_of, wanted_sample
from slem_widgets.saving.study import Study
from slem_widgets.saving.study_file import StudyFile
from slem_widgets.state.document import Document
from slem_widgets.state.observable import Field, Observable

_PARTS = set(Document().values())


@dataclass(frozen=True, eq=False)
class Offer:
    """Other work that could take the place of what is on screen."""

    text: str
    accept_label: str
    decline_label: str
    study: Study
    take: Callable[[], None]
    settle: Callable[[], None]


class Autosave(Observable):
    """Opens the `state` that `Explorer`'s arguments ask for, or that the file at `path` holds.

    Attributes
    ----------
    unmatched : saved work with variables that the data lack. Its file is not written meanwhile.
    restored : the screen shows a draft as it came back by itself, with no edit since.
    """

    updates = Field(0, read_only=True)  # counts the times that there was news

    def __init__(
        self,
        path: PathLike | None,
        data: Any,
        dag: Any = None,
        drafts: bool = True,
        **arguments: Any,
    ) -> None:
        renamed = checked_matches(arguments.pop("renamed", None))
        self.file = self._cells_file = None if path is None else StudyFile(as_path(path))
        existing = self.file if self.file and self.file.path.exists() else None
        open_state = partial(reopen, existing) if existing else open_anew
        opening = open_state(data, dag, renamed, arguments)
        if served_course():  # every visitor starts from the file, so none may write to it
            self.file = self._cells_file = None
        super().__init__(opening.state.scheduler)
        self.state, self.cell = opening.state, opening.cell
        self.remarks, self.options_from_file = opening.remarks, opening.options
        self.offers: list[Offer] = []
        self.unmatched: Study | None = None
        self.restored = self.edited = self._edited_by_code = self._taking = False
        self._options = self.state.options
        self._scenario: Any = None
        self._run = running_cell()
        self.drafts = DraftKeeper(self._run) if drafts and self._run and self._run.by_hand else None
        with self.state.in_background():
            self._adopt(opening.uptake)
            self._bring_back_drafts(unasked=not existing)
            self.state.listen(self._note_edit, " ".join(_PARTS))
            # A slider is saved when it rests, so that the disk never slows a drag.
            self.state.listen(self._keep, " ".join(_PARTS - {"interventions"}) + " rested closed")
            self.state.listen(self._keep_unless_dragged, "interventions")
            self.state.listen(self._let_go, "closed")
            self._keep()

    @property
    def path(self) -> Path | None:
        return self.file.path if self.file else None

    @property
    def study(self) -> Study:
        return Study(self.state.document, self._options, self._taken.cell, self.state.sample)

    @property
    def problem(self) -> str:
        """Why edits are not being kept where they should be."""
        keeper = self.file or self.drafts
        return keeper.problem if keeper else ""

    def follow(self, scenario: Any) -> None:
        """Give a `ScenarioState` its saved size, seed and world, and save them from now on."""
        self._scenario, self._cells_sample = scenario, sample_of(scenario, whole=True)
        before = self.restored, self.edited
        self._adopt_sample()
        self.restored, self.edited = before  # putting it back is no edit
        scenario.listen(self._keep_sample, TRAITS)
        self._keep()

    def save_as(self, path: PathLike, overwrite: bool = False) -> Path:
        """Write the study to `path`, and from now on save every edit there."""
        target = as_path(path)
        with self.scheduler.turn():
            file = self.file if self.file and target == self.path else StudyFile(target)
            if self.unmatched and file is self.file and not overwrite:
                raise unmatched_error(target, self.cell, self.unmatched)
            file.write(self.study, overwrite)
            self.file, self.unmatched = file, None
            self._keep()
        return target

    def match(self, matches: Matches) -> None:
        """Say which column each lacking variable is now."""
        if self.unmatched:
            matched = self.cell.columns.matched(self.unmatched, matches)
            if None in matches.values():
                self._copy_aside(self.unmatched)
            self._take(matched, self.file)

    def start_afresh(self) -> None:
        """Leave restored work for what the cell asks for. A study file stays as it is."""
        if self.drafts:
            self.drafts.set_aside(self.study, self.path)
        self._take(self.cell.study, None)
        self.edited = self.restored = False
        self._keep()

    def accept(self, offer: Offer) -> None:
        offer.take()
        self.decline(offer)

    def decline(self, offer: Offer) -> None:
        with self.scheduler.turn():
            self._settle(offer)
            self._keep()

    # Taking up other work

    def _take(self, study: Study, file: StudyFile | None, keep_drawing: bool = False) -> None:
        """Show `study`, and go on in `file`. If the data refuse it, nothing changes."""
        uptake = self.cell.take_up(study, keep_drawing)
        with self.state.in_background():
            self._taking = True
            try:
                self.state.change(**uptake.study.document.values())
                self.file = file
                self._adopt(uptake)
            finally:
                self._taking = False
            self._keep()

    def _adopt(self, uptake: Uptake) -> None:
        self._taken, self.unmatched = uptake.study, uptake.unmatched
        self.remarks += [loss for loss in uptake.losses if loss not in self.remarks]
        self._adopt_sample()
        if uptake.other_dag:
            text, study = "The cell gives a different DAG. The saved one is shown.", self.cell.study
            take = partial(self._replace_with, study)
            offer = Offer(text, "Use the cell's DAG", "Keep this one", study, take, self._note_cell)
            self.offers.append(offer)

    def _adopt_sample(self) -> None:
        if self._scenario is None:
            self.state.sample = self._taken.sample
            return
        try:
            wanted = wanted_sample(self._taken, self._cells_sample)
            resample(self._scenario, wanted, self._cells_sample["parameters"])
        except SlemError as error:
            self.remarks.append(f"The saved sample could not be drawn again. {error}")
        self._taken = replace(self._taken, cell=self._taken.cell | {"scenario": self._cells_sample})
        self.state.sample = sample_of(self._scenario)

    def _note_cell(self) -> None:
        self._taken = self.cell.noted_in(self._taken)

    def _replace_with(self, study: Study) -> None:
        if not self.state.document.same_drawing(self.cell.document):
            self._copy_aside(self.unmatched or self.study)
        document = replace(study.document, pins=self.state.pins | study.document.pins)
        self._take(replace(study, document=document), self.file, keep_drawing=True)

    def _copy_aside(self, study: Study) -> None:
        if self.path is not None:
            copy = free_name(self.path.with_stem(f"{self.path.stem}-before"))
            write_atomically(copy, study.to_bytes())
            self.remarks.append(f"The drawing before this one is in {copy.name}.")

    def _bring_back_drafts(self, unasked: bool) -> None:
        drafts = self.drafts.left_by_earlier_runs(self.cell) if self.drafts else []
        # A cell that has its file needs no other cell's work.
        drafts = [draft for draft in drafts if unasked or not draft.borrowed]
        returning = [draft for draft in drafts if draft.comes_back_unasked(self.cell)][-1:]
        for draft in drafts:
            if draft.file and draft.file.path == self.path:
                draft.discard()  # the cell now names its file
                continue
            for older in [offer for offer in self.offers if offer.study.work == draft.study.work]:
                self._settle(older)
            decline = "Leave it there" if draft.file or draft.borrowed else "Discard it"
            take = partial(self._take_draft, draft)
            offer = Offer(draft.summary, "Bring it back", decline, draft.study, take, draft.discard)
            self.offers.append(offer)
            if unasked and draft in returning and not (draft.file and self.file):
                self.scheduler.attempt(self.accept, offer)
                self.restored = self.edited and self._cells_file is None

    def _take_draft(self, draft: Draft) -> None:
        if draft.file and not draft.borrowed:
            self._take(draft.study, draft.file, keep_drawing=True)
        else:
            self._replace_with(draft.study)
        self.edited, self._edited_by_code = True, not draft.mouse_only
        self._keep()  # before the draft is discarded

    def _settle(self, offer: Offer) -> None:
        if offer in self.offers:
            self.offers.remove(offer)
            offer.settle()

    # Keeping edits

    def _note_edit(self) -> None:
        by_code = not self.scheduler.in_background
        self.restored = False
        self._edited_by_code |= by_code
        self.edited |= not by_code or running_cell() != self._run  # a cell makes its own again

    def _keep_sample(self) -> None:
        self._note_edit()
        self.state.sample = sample_of(self._scenario)
        self._keep()

    def _keep_unless_dragged(self) -> None:
        if self.state.waiting:  # there is no simulation to come to rest
            self._keep()

    def _keep(self) -> None:
        if self._taking:
            return
        study = self.study
        if self.file and not self.unmatched:
            self.file.update(study)
        if self.drafts:
            self._keep_draft(self.drafts, study)
        # Cells that make their edits in code have just made the earlier run's work again.
        for offer in [offer for offer in self.offers if offer.study.work == study.work]:
            self._settle(offer)
        self._publish(updates=self.updates + 1)

    def _let_go(self) -> None:
        # A notebook's Out[...] keeps a closed explorer, which must not keep its data.
        self.cell.columns.let_go()
        self._scenario = None

    def _keep_draft(self, drafts: DraftKeeper, study: Study) -> None:
        in_file = self.file and not self.file.problem and not self.unmatched
        mouse_only = not self._edited_by_code
        if in_file and self.file is not self._cells_file:
            drafts.hold(study, self.path, mouse_only)
        elif self.edited and not in_file:
            drafts.hold(study if self.file else self.unmatched or study, None, mouse_only)
        else:
            drafts.release()
