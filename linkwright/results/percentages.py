"""Shares as the pages, the report and the log write them."""


def percent(share: float | None) -> str:
    """Write a share to one decimal. Only all shows as 100%, and only none as 0%."""
    if share is None:
        return "–"
    if 0.9995 <= share < 1:
        return ">99.9%"
    if 0 < share < 0.0005:
        return "<0.1%"
    return f"{share * 100:.1f}".removesuffix(".0") + "%"
