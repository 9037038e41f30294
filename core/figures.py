"""Numbers as people read them."""

import math

from linkwright.core.wording import percent


def share_of(part: float, whole: float) -> str:
    return percent(part / whole if whole else None)


def number(value: float | None, decimals: int = 4) -> str:
    """With thousands apart and no trailing zeros."""
    if value is None:
        return "–"
    text = f"{value:z,.{decimals}f}"
    return (text.rstrip("0").rstrip(".") if decimals else text).replace("-", "−")


def duration(seconds: float) -> str:
    if seconds < 10:
        return f"{number(max(seconds, 0.1), 1)} s"
    for unit, length, limit in (("s", 1, 90), ("min", 60, 90), ("h", 3600, 48)):
        if seconds / length < limit:
            return f"{round(seconds / length)} {unit}"
    return f"{math.ceil(seconds / 86_400):,} days"
