"""Numbers as people read them."""

import math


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
