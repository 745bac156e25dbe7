"""The colours of plots and tables, which are Okabe and Ito's."""

BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
ORANGE = "#E69F00"
VERMILLION = "#D55E00"
PURPLE = "#CC79A7"
GREY = "#8A8A8A"

OBSERVED, INTERVENED, TRUTH = GREY, BLUE, GREEN
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILLION)
TEXT = "var(--jp-ui-font-color1, #212121)"
