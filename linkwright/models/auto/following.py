"""Which fields follow which: once a leader agrees, its follower's agreeing is little news.

A town follows its postcode, and a code follows whatever different people share along with it.
A field that spells another out again, such as a greeting, a maiden name or an
e-mail address made of the name, echoes it.
"""

import numpy as np

from linkwright.prepare.fields import Field

_ROWS = 400
_ECHOED = ("given", "surname", "birth", "personal")
_UNFORESEEN = ("personal", "other")  # A code may belong to a person, a household or a doctor's practice.
_TIED_PAIRS = 0.05  # For each row. Fewer may be duplicates with two mistakes.
_ORIGINALS = ("given_name", "surname", "birth_date")
_OFTEN = 0.25  # Of the rows that have both, a field holds the one it echoes in this share or more.


def leaders(fields: list[Field], agree: np.ndarray, weights: np.ndarray) -> list[list[int]]:
    """For each field, those that it follows. `agree` says which fields are the same in a weighted sample of
    pairs that are surely different people."""
    commonness = [_commonness(field) for field in fields]
    both = (agree * weights[:, None].astype(np.float32)).T @ agree
    enough = 20 + _TIED_PAIRS * len(fields[0].codes)

    def tied(one: int, other: int) -> bool:
        return both[one, other] > max(enough, max(_OFTEN, 5 * commonness[other]) * both[one, one])

    def leads(one: int, other: int) -> bool:
        x, y = fields[one], fields[other]
        if y.kind == "numerals":
            return x.column == y.column and one != other
        if (x.kind, y.kind) in (
            ("given_name", "sex"),
            ("given_name", "middle_name"),
            ("birth_date", "birth_part"),
        ):
            return True
        chained = {x.role, y.role} <= {"place", "contact"} or x.role == y.role == "other"
        rarer = (commonness[one], one) < (commonness[other], other)
        if y.role in _UNFORESEEN and (rarer or x.role not in _UNFORESEEN) and tied(one, other):
            return True
        return rarer and (chained or x.kind == y.kind == "birth_part")

    indices = range(len(fields))
    return [[one for one in indices if leads(one, other)] for other in indices]


def echoes(fields: list[Field]) -> list[list[int]]:
    """For each field, those whose value it often holds in the same row."""
    rows = np.unique(np.linspace(0, len(fields[0].codes) - 1, _ROWS).astype(int))
    texts = [
        [text[:200].replace(" ", "") for text in field.values.arrow().take(field.codes[rows]).to_pylist()]
        for field in fields
    ]

    def holds(outer: int, inner: int) -> bool:
        both = [(x, y) for x, y in zip(texts[outer], texts[inner], strict=True) if x and len(y) >= 3]
        own = sum(y in x for x, y in both)
        by_chance = sum(both[at - len(both) // 2][1] in x for at, (x, _) in enumerate(both))
        return own >= max(_OFTEN * len(both), 3 * by_chance + 3)

    found: list[list[int]] = [[] for _ in fields]
    echoed = [at for at, field in enumerate(fields) if field.role in _ECHOED]
    for inner in sorted(echoed, key=lambda at: fields[at].kind not in _ORIGINALS):
        # A copy of a copy adds no leader, and two copies mustn't follow each other.
        if not found[inner]:
            for outer in range(len(fields)):
                if (
                    outer != inner
                    and outer not in {at for each in found for at in each}
                    and holds(outer, inner)
                ):
                    found[outer].append(inner)
    return found


def _commonness(field: Field) -> float:
    counts = np.bincount(field.codes)[1:].astype(float)
    return (counts**2).sum() / max(counts.sum() ** 2, 1)
