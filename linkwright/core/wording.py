"""Shares, counts and lists as the pages, the report and the log write them."""

from collections.abc import Sequence


def percent(share: float | None) -> str:
    """Write a share to one decimal. Only all shows as 100%, and only none as 0%."""
    if share is None:
        return "–"
    if 0.9995 <= share < 1:
        return ">99.9%"
    if 0 < share < 0.0005:
        return "<0.1%"
    return f"{share * 100:.1f}".removesuffix(".0") + "%"


def counted(count: int, nouns: str) -> str:
    """Write a count with its noun, as in "3 rows". An irregular noun gives both forms: "entity,entities"."""
    one, _, several = nouns.partition(",")
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def in_prose(items: Sequence[str]) -> str:
    """Write a list as in "a, b and c"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)
