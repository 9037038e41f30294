"""The latent classes of pairs, and which fields each makes agree.

With only matches and non-matches to choose from, EM learns that a household is one person. So the model
also knows relatives, twins and the rest. In each class, some fields behave as in a match and the others as
between strangers. A setting is keyed by a field's meaning or else by its role.
"""

from dataclasses import dataclass, field
from enum import Enum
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
from linkwright.levels.constraints import Constraint, MaxRatio
from linkwright.schema.meanings import Meaning

# A field whose share is one of these names agrees in some part of the class, which is learned.
HOUSEHOLD, KEPT, SETTING = "household", "kept", "setting"
PRIOR_SHARES = {
    HOUSEHOLD: {
        "surname": 0.8, Meaning.MIDDLE_NAME: 0.05, "contact": 0.7, Meaning.EMAIL: 0.2,
        Meaning.IDENTIFIER: 0.02, "other": 0.3,
    },
    KEPT: {"contact": 0.4, Meaning.EMAIL: 0.8, Meaning.ORGANISATION: 0.6},
    SETTING: {"contact": 0.6, Meaning.EMAIL: 0.3, Meaning.IDENTIFIER: 0.02, "other": 0.6},
}  # fmt: skip


class Trait(Enum):
    MOVABLE = "something besides the address identifies a row"
    DESCRIBED = "a row has a place or some other description besides its name"
    LOCATED = "a row has a street address besides its name"
    ADDRESS_IS_NAME = "the rows are addresses"
    RELIABLE_IDENTIFIER = "an identifier is seen to agree in rows that are alike"


Fields = Meaning | str  # Those with a meaning, or those of a role.
Need = Fields | Trait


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
    shares: dict[Fields, float | str]
    needs: tuple[Need, ...] = ()  # The class can be told only in a list that has each of these.
    near_misses: dict[Fields, float] = field(default_factory=dict)  # How often a field is one on purpose.
    only: dict[Meaning, tuple[int, ...]] = field(default_factory=dict)  # The levels that a field must have.
    free: tuple[str, ...] = ()  # The roles whose levels have a distribution of their own in this class.
    similarity: float = 0.5  # Where that distribution starts, between u at 0 and m at 1.
    max_pairs: MaxPairs | None = None
    on_m: dict[Meaning, tuple[Constraint, ...]] = field(default_factory=dict)  # What it implies of matches.
    teaches_shares: bool = True  # Whether its pairs count in estimating the learned shares.
    changed: str = ""  # What explanations say has changed, in a class of matches.
    # Which fields its label says agree (True) or are not the same (False). Only explanations use this.
    claims: dict[Fields, bool] = field(default_factory=dict)


_ALL: dict[Fields, float | str] = dict.fromkeys(
    ["given", "surname", "birth", "sex", "personal", "contact", "place", "name", "other"], 1.0
)
_AT_HOME: dict[Fields, float | str] = {
    "place": 1.0,
    **dict.fromkeys([Meaning.MIDDLE_NAME, "contact", "personal", "other"], HOUSEHOLD),
}
# Things that are alike but for a reliable identifier are siblings far more often than one thing.
# The same start is no sign of a slip: it is the maker's or the publisher's part.
_FEW_WRONG_IDENTIFIERS = tuple(MaxRatio("few-wrong-identifiers", level, 0.01) for level in (ALIKE, DIFFERENT))

LATENT_CLASSES = (
    LatentClass("strangers", "different people", "different", False, 0, {}),
    LatentClass("same", "the same person", "the same", True, 0.1, _ALL),
    LatentClass(
        "moved", "the same person at a new address", "the same at a new address", True, 0.01,
        {**_ALL, "place": 0.0, "contact": KEPT, Meaning.EMAIL: KEPT},
        needs=("place", Trait.MOVABLE),
        max_pairs=MaxPairs("same", 4, 0.01, spare_rows=0),  # Otherwise namesakes would pass for movers.
        changed="Whole address",
    ),
    LatentClass(
        "relatives", "members of one household", "", False, 0.05, {**_AT_HOME, "surname": HOUSEHOLD},
        claims={"place": True},
    ),
    LatentClass(
        "twins", "twins", "", False, 0.01,
        {**_AT_HOME, "surname": 1.0, "birth": 1.0, Meaning.GENERATION: 0.0},
        needs=("given", "birth"), near_misses={Meaning.GIVEN_NAME: 0.15, Meaning.IDENTIFIER: 0.05},
        # Otherwise every duplicate with a mistaken given name would pass for a twin.
        max_pairs=MaxPairs("relatives", 0.25, 0.02), teaches_shares=False,
        claims={"birth": True, Meaning.GIVEN_NAME: False},
    ),
    LatentClass(
        "namesakes", "relatives with one name", "", False, 0.005,
        {**_AT_HOME, "given": 1.0, Meaning.MIDDLE_NAME: 0.5, "surname": 1.0, "sex": 1.0},
        needs=("birth",), max_pairs=MaxPairs("relatives", 0.15, 0.01), teaches_shares=False,
        claims={Meaning.GIVEN_NAME: True, "surname": True},
    ),
    LatentClass(
        "related", "", "different, with a shared source or address", False, 0.05,
        {"place": 1.0, **dict.fromkeys(["contact", "personal", "other"], SETTING)}, needs=("name",),
    ),
    LatentClass(
        "similar", "", "different, but of one kind", False, 0.1, {"personal": SETTING},
        needs=("name", Trait.DESCRIBED), free=("name", "other", "place", "contact"),
    ),
    LatentClass(
        "sequels", "", "different, from one author or maker", False, 0.03, {"personal": SETTING},
        needs=(Meaning.TITLE, "other"), free=("name", "other", "place", "contact"), similarity=0.9,
    ),
    LatentClass(
        "editions", "", "different, with one title", False, 0.01, {"name": 1.0, "personal": SETTING},
        needs=(Meaning.TITLE, "other"), free=("other", "place", "contact"),
        claims={"name": True},
        # Otherwise it would take the matches of a source that writes another column in its own way.
        max_pairs=MaxPairs("same", 0.4, 0.01),
    ),
    LatentClass(
        "competitors", "", "different, in one trade", False, 0.1, {}, needs=(Meaning.ORGANISATION,),
        only={Meaning.ORGANISATION: tuple(range(OVERLAP + 4, OVERLAP + 8))},
    ),
    LatentClass(
        "branches", "", "different, with one name", False, 0.03,
        {"name": 1.0, "contact": SETTING, Meaning.WEBSITE: 0.5, "other": 0.5},
        needs=(Meaning.ORGANISATION, Meaning.ADDRESS), only={Meaning.ADDRESS: (DIFFERENT, NAMESAKE)},
        claims={"name": True},
    ),
    LatentClass(
        "series", "", "two of a series", False, 0.02, {**_ALL, "personal": SETTING},
        needs=(Meaning.NUMERALS,), only={Meaning.NUMERALS: (CLOSE, ALIKE, DIFFERENT)},
        near_misses={Meaning.IDENTIFIER: 0.3},  # Identifiers are often given out in turn.
    ),
    LatentClass(
        "variants", "", "two variants of one thing", False, 0.05, {**_ALL, "personal": SETTING},
        needs=(Meaning.CONTRASTS,), only={Meaning.CONTRASTS: (DIFFERENT,)}, teaches_shares=False,
        near_misses={Meaning.IDENTIFIER: 0.3},
    ),
    LatentClass(
        "siblings", "", "alike, but with different identifiers", False, 0.03, {**_ALL, "other": SETTING},
        needs=("name", Trait.RELIABLE_IDENTIFIER), only={Meaning.IDENTIFIER: (ALIKE, DIFFERENT)},
        on_m={Meaning.IDENTIFIER: _FEW_WRONG_IDENTIFIERS},
        teaches_shares=False,
    ),
    LatentClass(
        "neighbours", "", "neighbours in one street or building", False, 0.1, {**_ALL, "personal": SETTING},
        needs=(Trait.ADDRESS_IS_NAME,), only={Meaning.ADDRESS: (CLOSE, VARIANT, INITIAL)},
        teaches_shares=False,
    ),
    LatentClass(
        "next door", "", "at other numbers of one street", False, 0.1, {**_ALL, "personal": SETTING},
        needs=(Trait.ADDRESS_IS_NAME, Meaning.HOUSE_NUMBER),
        only={Meaning.HOUSE_NUMBER: (TYPO, CLOSE, PART, ALIKE, DIFFERENT)},
        teaches_shares=False,
    ),
    LatentClass(
        "flats", "", "other flats of one building", False, 0.1, {**_ALL, "personal": SETTING},
        needs=(Trait.ADDRESS_IS_NAME, Meaning.UNIT), only={Meaning.UNIT: (DIFFERENT,)}, teaches_shares=False,
    ),
    LatentClass(
        "spouses", "a couple with one initial", "", False, 0.005, {**_AT_HOME, "surname": 1.0},
        needs=(Meaning.GIVEN_NAME, Meaning.SEX),
        only={Meaning.GIVEN_NAME: (INITIAL,), Meaning.SEX: (DIFFERENT,)},
        teaches_shares=False,
    ),
)  # fmt: skip
