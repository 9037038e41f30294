"""The costs and the error bounds from which the cut-offs are chosen."""

from typing import Annotated, Literal

from pydantic import Field

from linkwright.spec.base import Frozen

Outcome = Literal["link", "review", "no link"]
MAX_MONEY = 1e12  # Far above any real reward or cost, and far below what would overflow a profit.
Money = Annotated[float, Field(ge=0, le=MAX_MONEY)]
SignedMoney = Annotated[float, Field(ge=-MAX_MONEY, le=MAX_MONEY)]


class Costs(Frozen):
    """What each outcome is worth, in the user's own currency."""

    right_link: Money = 0  # Earned.
    wrong_link: Money = 1
    missed_link: Money = 1
    review: Money | None = None  # None: nobody reviews.
    currency: str = Field(default="", max_length=12)


class Action(Frozen):
    """Something that can be done with a pair, and what it costs if the pair is a match and if it is not."""

    name: str = Field(min_length=1)
    decision: Outcome
    if_match: SignedMoney
    if_not: SignedMoney


class ErrorBounds(Frozen):
    """Fellegi and Sunter's μ and λ."""

    wrong_links: float = Field(ge=0, le=1)  # The share of all non-matching pairs that may be linked.
    missed_links: float = Field(ge=0, le=1)  # The share of matching pairs that may be refused unseen.
