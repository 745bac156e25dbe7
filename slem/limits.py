"""Sizes past which input is refused. Each is set above real use."""

from slem.errors import SlemError

MAX_VARIABLES = 200
MAX_ARROWS = 2000
MAX_PARENTS = 80
MAX_LEVELS = 60
# One model's inputs, where a category of three or more levels takes a column for each.
MAX_COLUMNS = 400
_MOST_WORK = 4e9  # rows times columns squared, which a fit's time follows


def require_model_size(child: str, rows: int, widths: dict[str, int], whole: bool = True) -> None:
    """Refuse a model before its matrix is built.

    `widths` gives each input's columns, or a lower bound if the count is not `whole`.
    """
    columns, most = sum(widths.values()), min(MAX_COLUMNS, int((_MOST_WORK / max(rows, 1)) ** 0.5))
    if columns > most:
        widest = max(widths, key=widths.__getitem__)
        advice = (
            f"A category takes one for each level, and {widest!r} takes {widths[widest]}. Merge "
            "rare levels, or remove"
            if widths[widest] > 1
            else "Use a sample of the rows, or remove"
        )
        raise SlemError(
            f"The model of {child!r} needs {'' if whole else 'at least '}{columns:,} columns, and "
            f"the limit at {rows:,} rows is {most:,}. {advice} arrows into {child!r}."
        )
