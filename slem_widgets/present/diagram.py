"""The graph with its numbers as SVG, for the report, the pages and the saved picture."""

from markupsafe import Markup

from slem.drawing.boxes import Arrow
from slem.drawing.looks import ArrowLook
from slem.drawing.svg import draw_svg
from slem_widgets.present.arrow_looks import effect_looks
from slem_widgets.present.what_if import variable_notes
from slem_widgets.state.analysis import Analysis
from slem_widgets.state.document import Document
from slem_widgets.state.snapshot import WhatIf


def dag_svg(analysis: Analysis, what_if: WhatIf | None = None) -> Markup:
    """The graph with its numbers and their key, and with what `what_if` does to each variable."""
    notes = {} if what_if is None else variable_notes(analysis, what_if)
    looks = effect_looks(analysis.document, analysis.arrows, analysis.variables)
    return Markup(noted_svg(analysis.document, looks, notes))


def noted_svg(document: Document, looks: dict[Arrow, ArrowLook], notes: dict[str, dict]) -> str:
    """`notes` are as `variable_notes` gives them."""
    texts = {name: note["text"] for name, note in notes.items()}
    changed = any(note["kind"] == "changed" for note in notes.values())
    about = "in boxes: nothing set → simulated" * changed
    return draw_svg(document.marked_dag(), looks, texts, about_notes=about)
