"""The latent classes of pairs, and which fields each makes agree.

With only matches and non-matches to choose from, EM learns that a household is one person. So the model
also knows relatives, twins and the rest. In each class, some fields behave as in a match and the others as
between strangers. A setting is keyed by a field's type or else by its role.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    INITIAL,
    NAMESAKE,
    OVERLAP,
    PART,
    TYPO,
    VARIANT,
)

# A field whose share is one of these names agrees in some part of the class, which is learned.
HOUSEHOLD, KEPT, SETTING = "household", "kept", "setting"
PRIOR_SHARES = {
    HOUSEHOLD: {
        "surname": 0.8,
        "middle_name": 0.05,
        "contact": 0.7,
        "email": 0.2,
        "identifier": 0.02,
        "other": 0.3,
    },
    KEPT: {"contact": 0.4, "email": 0.8, "organisation": 0.6},
    SETTING: {"contact": 0.6, "email": 0.3, "identifier": 0.02, "other": 0.6},
}
# What a class may need of a list, besides types and roles.
MOVABLE = "something besides the address identifies a row"
DESCRIBED = "a row has a place or some other description besides its name"
ADDRESS_IS_NAME = "the rows are addresses"
RELIABLE_IDENTIFIER = "an identifier is seen to agree in rows that are alike"


class MaxPairs(NamedTuple):
    """A class has at most `ratio` pairs for each pair of the class `of`, and `per_row` more for each row."""

    of: str
    ratio: float
    per_row: float
    spare_rows: int = 500  # A short list is allowed as much as if it had so many more rows.


@dataclass(frozen=True)
class LatentClass:
    name: str
    people: str  # What pages call it in a list of people, or "" if it can't occur there.
    things: str  # The same in a list of things.
    is_match: bool
    per_row: float  # The prior number of its pairs for each row.
    # How often a field behaves as in a match. A field that is not named never does.
    shares: dict[str, float | str]
    needs: tuple[str, ...] = ()  # The class can be told only with a field of each of these types or roles.
    near_misses: dict[str, float] = field(default_factory=dict)  # How often a field is one on purpose.
    only: dict[str, tuple[int, ...]] = field(default_factory=dict)  # The levels that a field must have.
    free: tuple[str, ...] = ()  # The roles whose levels have a distribution of their own in this class.
    similarity: float = 0.5  # Where that distribution starts, between u at 0 and m at 1.
    max_pairs: MaxPairs | None = None
    max_pairs_by_name_alone: MaxPairs | None = None  # The same for a list that has nothing but names.
    teaches_shares: bool = True  # Whether its pairs count in estimating the learned shares.
    # Which fields its label says agree (True) or are not the same (False). Only explanations use this.
    claims: dict[str, bool] = field(default_factory=dict)


_ALL: dict[str, float | str] = dict.fromkeys(
    ["given", "surname", "birth", "sex", "personal", "contact", "place", "name", "other"], 1.0
)
_AT_HOME: dict[str, float | str] = {
    "place": 1.0,
    **dict.fromkeys(["middle_name", "contact", "personal", "other"], HOUSEHOLD),
}

LATENT_CLASSES = (
    LatentClass("strangers", "different people", "different", False, 0, {}),
    LatentClass("same", "the same person", "the same", True, 0.1, _ALL),
    LatentClass(
        "moved", "the same person at a new address", "the same at a new address", True, 0.01,
        {**_ALL, "place": 0.0, "contact": KEPT, "email": KEPT}, needs=("place", MOVABLE),
        max_pairs=MaxPairs("same", 4, 0.01, spare_rows=0),  # Otherwise namesakes would pass for movers.
    ),
    LatentClass(
        "relatives", "members of one household", "", False, 0.05, {**_AT_HOME, "surname": HOUSEHOLD},
        claims={"place": True},
    ),
    LatentClass(
        "twins", "twins", "", False, 0.01, {**_AT_HOME, "surname": 1.0, "birth": 1.0, "generation": 0.0},
        needs=("given", "birth"), near_misses={"given_name": 0.15, "identifier": 0.05},
        # Otherwise every duplicate with a mistaken given name would pass for a twin.
        max_pairs=MaxPairs("relatives", 0.25, 0.02), teaches_shares=False,
        claims={"birth": True, "given_name": False},
    ),
    LatentClass(
        "namesakes", "relatives with one name", "", False, 0.005,
        {**_AT_HOME, "given": 1.0, "middle_name": 0.5, "surname": 1.0, "sex": 1.0},
        needs=("birth",), max_pairs=MaxPairs("relatives", 0.15, 0.01), teaches_shares=False,
        claims={"given_name": True, "surname": True},
    ),
    LatentClass(
        "related", "", "different, with a shared source or address", False, 0.05,
        {"place": 1.0, **dict.fromkeys(["contact", "personal", "other"], SETTING)}, needs=("name",),
    ),
    LatentClass(
        "similar", "", "different, but of one kind", False, 0.1, {"personal": SETTING},
        needs=("name", DESCRIBED), free=("name", "other", "place", "contact"),
    ),
    LatentClass(
        "sequels", "", "different, from one author or maker", False, 0.03, {"personal": SETTING},
        needs=("title", "other"), free=("name", "other", "place", "contact"), similarity=0.9,
    ),
    LatentClass(
        "editions", "", "different, with one title", False, 0.01, {"name": 1.0, "personal": SETTING},
        needs=("title", "other"), free=("other", "place", "contact"), claims={"name": True},
    ),
    LatentClass(
        "competitors", "", "different, in one trade", False, 0.1, {}, needs=("organisation",),
        only={"organisation": tuple(range(OVERLAP + 4, OVERLAP + 8))},
        max_pairs_by_name_alone=MaxPairs("same", 0, 0.1),
    ),
    LatentClass(
        "branches", "", "different, with one name", False, 0.03,
        {"name": 1.0, "contact": SETTING, "website": 0.5, "other": 0.5},
        needs=("organisation", "address"), only={"address": (DIFFERENT, NAMESAKE)}, claims={"name": True},
    ),
    LatentClass(
        "series", "", "two of a series", False, 0.02, {**_ALL, "personal": SETTING},
        needs=("numerals",), only={"numerals": (CLOSE, ALIKE, DIFFERENT)},
        near_misses={"identifier": 0.3},  # Identifiers are often given out in turn.
    ),
    LatentClass(
        "variants", "", "two variants of one thing", False, 0.05, {**_ALL, "personal": SETTING},
        needs=("contrasts",), only={"contrasts": (DIFFERENT,)}, teaches_shares=False,
        near_misses={"identifier": 0.3},
    ),
    LatentClass(
        "siblings", "", "alike, but with different identifiers", False, 0.03, {**_ALL, "other": SETTING},
        needs=("name", RELIABLE_IDENTIFIER), only={"identifier": (ALIKE, DIFFERENT)}, teaches_shares=False,
    ),
    LatentClass(
        "neighbours", "", "neighbours in one street or building", False, 0.1, {**_ALL, "personal": SETTING},
        needs=(ADDRESS_IS_NAME,), only={"address": (CLOSE, VARIANT, INITIAL)}, teaches_shares=False,
    ),
    LatentClass(
        "next door", "", "at other numbers of one street", False, 0.1, {**_ALL, "personal": SETTING},
        needs=(ADDRESS_IS_NAME, "house_number"), only={"house_number": (TYPO, CLOSE, PART, ALIKE, DIFFERENT)},
        teaches_shares=False,
    ),
    LatentClass(
        "flats", "", "other flats of one building", False, 0.1, {**_ALL, "personal": SETTING},
        needs=(ADDRESS_IS_NAME, "unit"), only={"unit": (DIFFERENT,)}, teaches_shares=False,
    ),
    LatentClass(
        "spouses", "a couple with one initial", "", False, 0.005, {**_AT_HOME, "surname": 1.0},
        needs=("given_name", "sex"), only={"given_name": (INITIAL,), "sex": (DIFFERENT,)},
        teaches_shares=False,
    ),
)  # fmt: skip
