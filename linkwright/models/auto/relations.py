"""The ways in which two rows can be related, and which fields each way makes agree.

With only "same" and "strangers" to choose from, a model learns that a household is one person. So it also
knows relatives, twins and the rest: in each, some fields behave as in a match and the others as between
strangers.
"""

from dataclasses import dataclass, field

import numpy as np

from linkwright.models.auto import grades

# A field whose share is one of these names agrees in some part of the pairs, which is learned.
HOUSEHOLD, KEPT, SETTING = "household", "kept", "setting"
# Where each starts, by kind or else by role.
FIRST_SHARES = {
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

# Where the grades of similar things' names start. They are never the same.
NEAR_NAMES = np.zeros(grades.GRADES)
NEAR_NAMES[grades.WITHIN :] = [4, 3, 1, 20, 20, 16, 12, 8, 5, 3, 2, 1]


@dataclass(frozen=True)
class Relation:
    name: str
    people: str  # What to call it in a list of people, or "" if it can't hold there.
    things: str
    same: bool  # Both rows are one entity.
    per_row: float  # Pairs expected for each row, before any are seen.
    # How often a field behaves as in a match, by kind or else by role. Fields not named never do.
    shares: dict[str, float | str]
    needs: tuple[str, ...] = ()  # It can be told only with a field of each of these kinds or roles.
    alike: dict[str, float] = field(default_factory=dict)  # How often a field is a near miss on purpose.
    only: dict[str, tuple[int, ...]] = field(default_factory=dict)  # A field that must have these grades.
    loose: tuple[str, ...] = ()  # Roles whose grades are learned freely, as they vary from list to list.
    likeness: float = 0.5  # Where those start, between strangers' grades and a match's.
    # At most this share of the relatives and these pairs per row. Without a bound, every duplicate with
    # a mistaken given name would pass for a twin.
    most: tuple[float, float] | None = None


_ALL = dict.fromkeys(
    ["given", "surname", "birth", "sex", "personal", "contact", "place", "name", "other"], 1.0
)
_AT_HOME: dict[str, float | str] = {
    "place": 1.0,
    **dict.fromkeys(["middle_name", "contact", "personal", "other"], HOUSEHOLD),
}

RELATIONS = (
    Relation("strangers", "strangers", "unrelated", False, 0, {}),
    Relation("same", "the same person", "the same", True, 0.1, {**_ALL}),
    Relation(
        "moved", "the same person at a new address", "the same at a new address", True, 0.01,
        {**_ALL, "place": 0.0, "contact": KEPT, "email": KEPT}, needs=("place",),
    ),
    Relation("relatives", "members of one household", "", False, 0.05, {**_AT_HOME, "surname": HOUSEHOLD}),
    Relation(
        "twins", "twins", "", False, 0.01, {**_AT_HOME, "surname": 1.0, "birth": 1.0, "generation": 0.0},
        needs=("given", "birth"), alike={"given_name": 0.15, "identifier": 0.05}, most=(0.25, 0.02),
    ),
    Relation(
        "namesakes", "a parent and child with one name", "", False, 0.005,
        {**_AT_HOME, "given": 1.0, "middle_name": 0.5, "surname": 1.0, "sex": 1.0},
        needs=("birth",), most=(0.15, 0.01),
    ),
    Relation(
        "related", "", "different, with a shared source or address", False, 0.05,
        {"place": 1.0, **dict.fromkeys(["contact", "personal", "other"], SETTING)}, needs=("name",),
    ),
    Relation(
        "similar", "", "different, but of one kind", False, 0.1, {"personal": SETTING},
        needs=("name", "other"), loose=("name", "other", "place", "contact"),
    ),
    Relation(
        "sequels", "", "different, from one author or maker", False, 0.03, {"personal": SETTING},
        needs=("title", "other"), loose=("name", "other", "place", "contact"), likeness=0.9,
    ),
    Relation(
        "editions", "", "different, with one title", False, 0.01, {"name": 1.0, "personal": SETTING},
        needs=("title", "other"), loose=("other", "place", "contact"),
    ),
    Relation(
        "competitors", "", "different, in one trade", False, 0.1, {}, needs=("organisation",),
        only={"organisation": tuple(range(grades.OVERLAP + 4, grades.OVERLAP + 8))},
    ),
    Relation(
        "branches", "", "different, with one name", False, 0.03, {"name": 1.0, "website": 0.5, "other": 0.5},
        needs=("organisation", "address"), only={"address": (grades.DIFFERENT,)},
    ),
    Relation(
        "series", "", "two of a series", False, 0.02, {**_ALL, "personal": SETTING},
        needs=("numerals",), only={"numerals": (grades.CLOSE, grades.ALIKE, grades.DIFFERENT)},
    ),
)  # fmt: skip
