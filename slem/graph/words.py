"""Names joined for use in a sentence."""

from collections.abc import Iterable


def in_words(names: Iterable[str], most: int = 6) -> str:
    """Join names as "a, b and c", cutting a long list short. No names give "nothing"."""
    shown = list(names)
    if len(shown) > most + 1:
        shown = [*shown[:most], f"{len(shown) - most} more"]
    if len(shown) < 2:
        return shown[0] if shown else "nothing"
    return f"{', '.join(shown[:-1])} and {shown[-1]}"
