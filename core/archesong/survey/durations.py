"""Lengths of time, as people say them."""


def spoken(seconds: float) -> str:
    """Such as "45 s", "12 min", "3.5 h" and "300 h"."""
    if seconds < 99.5:
        return f"{seconds:.0f} s"
    if seconds < 99.5 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 99.95 * 3600 else f"{seconds / 3600:,.0f} h"
