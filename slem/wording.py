"""Numbers and lists as people read them."""

import math
from collections.abc import Iterable


def format_number(value: float, signed: bool = False) -> str:
    """Three significant digits, with whole numbers above 100 written in full."""
    if not math.isfinite(value):
        return "–"
    size = abs(value)
    if size < 1e-12:
        return "0"
    if size < 1e-4 or size >= 1e12:
        digits = f"{size:.2e}"
    else:
        decimals = max(0, 2 - math.floor(math.log10(float(f"{size:.3g}"))))
        digits = f"{size:,.{decimals}f}"
    return ("-" if value < 0 else "+" if signed else "") + digits


def format_setting(value: float) -> str:
    """A value that someone chose: no padding zeros, and no digit that matters is lost."""
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.5g}"


def in_words(names: Iterable[str], most: int = 6) -> str:
    """Join names as "a, b and c", cutting a long list short. No names give "nothing"."""
    shown = list(names)
    if len(shown) > most + 1:
        shown = [*shown[:most], f"{len(shown) - most} more"]
    if len(shown) < 2:
        return shown[0] if shown else "nothing"
    return f"{', '.join(shown[:-1])} and {shown[-1]}"
