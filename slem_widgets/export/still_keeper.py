"""What a saved notebook keeps of a widget: a second output that follows it, hidden while it lives.

A picture in the widget's own output would not do. Some readers pass it over, and updating it
builds the widget anew, which takes the focus away.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display
from traitlets import Dict, Unicode

from slem_widgets.present import still
from slem_widgets.present.markup import render
from slem_widgets.runtime.cells import lasting_name, running_cell, somebody_watches
from slem_widgets.runtime.hosts import has_threads, in_voila
from slem_widgets.runtime.jobs import Priority
from slem_widgets.runtime.scripted import Scripted, module
from slem_widgets.runtime.stand_in import StandIn
from slem_widgets.state.explorer_state import ExplorerState, Phase
from slem_widgets.view import View

_SHOWN = "dag treatment outcome asked moderator snapshot stale estimate refusal truth pins"
Addition = tuple[str, dict[str, str]]  # HTML to follow the picture, and the output's metadata


class StillOutput(Scripted):
    """The second output. This widget goes inside the live one, from where it hides the output."""

    _esm = module(Path(__file__).with_suffix(".js"))
    name = Unicode().tag(sync=True)
    output: Dict = Dict().tag(sync=True)
    _displayed = False

    def display(self) -> None:
        self._displayed = True
        self._send_output(update=False)

    def keep(self, bundle: dict[str, Any], metadata: dict[str, str]) -> None:
        output = {"data": bundle, "metadata": {"slem_still": self.name, **metadata}}
        if output != self.output:
            self.output = output
            if self._displayed:
                self._send_output(update=True)

    def _send_output(self, update: bool) -> None:
        data, metadata = self.output["data"], self.output["metadata"]
        display(data, raw=True, metadata=metadata, display_id=self.name, update=update)


class StillKeeper(View):
    """An edit takes the numbers out of the still at once, and a job puts the new ones in."""

    def __init__(self, state: ExplorerState, parts: Collection[str], name: str) -> None:
        self._parts, self._name = parts, name
        self._addition: Addition = "", {}
        super().__init__(state)

    def build(self) -> None:
        self._output = StillOutput(name=self._name)
        self.add_class("slem-hidden").show(self._output)
        self.watch(_SHOWN, self._draw_anew)
        self.watch("rested phase estimated_change", self._draw_what_if)

    def display(self) -> None:
        self._output.display()

    def add(self, addition: Addition) -> None:
        self._addition = addition
        self._keep(self._still)

    def vacate(self) -> None:
        """Another cell may hold this output too. A successor that is displayed takes it over."""
        self.cancel()
        self._keep(still.Still("What this showed has been replaced."))

    def _draw_anew(self) -> None:
        state = self.state
        self.cancel()
        self._keep(still.at_once(state, self._parts))
        if state.data is None or state.phase is Phase.FAILED:
            work = partial(still.with_image, self._still)
        elif state.stale or state.estimating:
            return
        else:
            work = partial(still.in_full, self._still, state.analysis(), self._parts)
        self.compute("still", work, self._keep_picture, Priority.IDLE)
        self._draw_what_if()

    def _draw_what_if(self) -> None:
        """It names its own settings, so the last one stays true while a slider is on the move."""
        state = self.state
        # Without threads, every step of a drag would wait for it.
        if still.WHAT_IF in self._parts and state.phase is Phase.READY and has_threads():
            work = partial(still.what_if, state.analysis(), state.estimated_change)
            self.compute("what if", work, self._keep_what_if, Priority.IDLE)

    def _keep_picture(self, drawn: still.Still) -> None:
        self._keep(replace(drawn, what_if=self._still.what_if))

    def _keep_what_if(self, what_if: str) -> None:
        self._keep(replace(self._still, what_if=what_if))

    def _keep(self, drawn: still.Still) -> None:
        self._still, bundle = drawn, drawn.bundle(self._name)
        content, metadata = self._addition
        if content:
            bundle["text/html"] += render("exercises.addition", self._name, content)
        self._output.keep(bundle, metadata)


class ShownWithStill(View):
    """For a view that a cell shows. `still_parts` are named as in `Bench`."""

    still_parts: Collection[str] = still.PARTS
    _keeper: StillKeeper | None = None
    _addition: Addition = "", {}

    def __init__(self, state: ExplorerState) -> None:
        super().__init__(state)
        if running_cell() is not None and not somebody_watches():
            # A program such as nbconvert hears nothing of a cell once it has ended.
            get_ipython().events.register("post_execute", state.wait)

    def __repr__(self) -> str:
        return still.sentence(self.state, self.still_parts)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """With the whole sentence, which ipywidgets would cut short."""
        return super()._repr_mimebundle_(**options) | {"text/plain": repr(self)}

    def _ipython_display_(self) -> None:
        if self.state.closed:
            display({"text/plain": repr(self)}, raw=True)
            return
        # Words in this output could not follow the edits.
        live = self._repr_mimebundle_() | {"text/plain": ""}
        if self._keeper is None and not in_voila():  # Voilà saves nothing
            self.redraw(self._add_keeper)
        display(live, raw=True)
        if self._keeper is not None:
            self.redraw(self._keeper.display)

    def add_to_still(self, content: str, metadata: dict[str, str]) -> None:
        self._addition = content, metadata
        if self._keeper is not None:
            self.redraw(partial(self._keeper.add, self._addition))

    def retire(self) -> StandIn:
        if self._keeper is not None and not self.state.closed:
            self.redraw(self._keeper.vacate)
        return super().retire()

    def _add_keeper(self) -> None:
        self._keeper = StillKeeper(self.state, self.still_parts, lasting_name(self))
        self._keeper.add(self._addition)
        self.children += (self._keeper,)
