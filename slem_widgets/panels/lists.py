"""Showing `Options` in a dropdown."""

import ipywidgets as widgets

from slem_widgets.present.question_options import Options
from slem_widgets.view import set_class

NOTHING = object()  # a Dropdown goes blank when its value is None


def fill(dropdown: widgets.Dropdown, offer: Options) -> None:
    """One with nothing to offer is hidden."""
    options = tuple((text, NOTHING if value is None else value) for text, value in offer.pairs)
    if options != dropdown.options:
        dropdown.options = options
    values = [value for _, value in offer.pairs]
    dropdown.index = values.index(offer.chosen) if offer.chosen in values else None
    set_class(dropdown, "slem-hidden", not options)
