"""Colours and text helpers shared by the views. The colours are Okabe and Ito's."""

from html import escape as _escape
from pathlib import Path

BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
ORANGE = "#E69F00"
VERMILLION = "#D55E00"
PURPLE = "#CC79A7"
GREY = "#8A8A8A"

POSITIVE, NEGATIVE = BLUE, VERMILLION
OBSERVED, INTERVENED, TRUTH = GREY, BLUE, GREEN
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILLION)

TEXT = "var(--jp-ui-font-color1, #212121)"

SHARED_CSS = Path(__file__).with_name("style.css")


def escape(text: object) -> str:
    """Users' text for an HTML widget, where it must stay text."""
    return _escape(str(text))
