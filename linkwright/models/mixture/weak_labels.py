"""Pairs that rules label as non-matches for training. They may still be scored as matches.

Left free, EM takes any fields that happen to go together, such as a ward and a latitude, for the mark of a
match. It does so above all in a list with few true duplicates.
"""

from typing import NamedTuple

import numpy as np

from linkwright.encode.fields import Field, first_of
from linkwright.levels.comparison import (
    CLOSE,
    DIFFERENT,
    EXACT,
    INITIAL,
    MISSING,
    OVERLAP,
    STEPS,
    SWAPPED,
    VARIANT,
    WITHIN,
    is_apart,
    level_of,
)
from linkwright.schema.column_type import ColumnType
from linkwright.schema.types.address import ADDRESS
from linkwright.schema.types.coordinates import COORDINATES, FAR_LEVELS
from linkwright.schema.types.date import BIRTH_DATE
from linkwright.schema.types.person import GIVEN_NAME, SURNAME
from linkwright.schema.types.thing import ORGANISATION

_MIN_CHAIN = 4  # So many rows with one name, at different addresses, are likely to be branches.


class WeakLabels(NamedTuple):
    non_matches: np.ndarray  # A flag for each pair.
    censored: tuple[int, ...] = ()  # The fields whose disagreement alone made a pair a non-match.


def certain_non_matches(fields: list[Field], outcomes: np.ndarray, left: np.ndarray) -> WeakLabels:
    """Label pairs by their `outcomes`, of shape (pairs, fields). `left` has each pair's first row."""

    def outcome(kind: ColumnType) -> np.ndarray:
        at = first_of(fields, kind)
        return np.zeros(len(outcomes), np.uint8) if at is None else outcomes[:, at]

    def agrees_in(*roles: str) -> np.ndarray:
        return (outcomes[:, [field.role in roles for field in fields]] == EXACT * STEPS).any(axis=1)

    if names := [at for at, field in enumerate(fields) if field.role == "name" and field.vectors is not None]:
        levels, name = level_of(outcomes[:, names]), fields[names[0]]
        unlike = ((levels == DIFFERENT) | (levels == OVERLAP)).all(axis=1)
        if name.type != ORGANISATION:
            return WeakLabels(unlike)
        # The branches of a chain share its phone number and its website.
        is_chain = np.bincount(name.codes)[name.codes[left]] >= _MIN_CHAIN
        is_doubtful = (levels >= WITHIN).all(axis=1) & ~agrees_in("contact")
        points = outcomes[:, [field.type == COORDINATES and field.role == "place" for field in fields]]
        is_far = np.isin(level_of(points), FAR_LEVELS).any(axis=1) & (levels >= WITHIN).all(axis=1)
        elsewhere = ((outcome(ADDRESS) == DIFFERENT * STEPS) | is_far) & ~agrees_in("personal")
        return WeakLabels(unlike | (elsewhere & (is_chain | is_doubtful)))

    if any(field.type == ADDRESS and field.role == "name" for field in fields):
        # Where the rows are addresses, another number or another flat is a neighbour, and not a slip.
        return WeakLabels(np.isin(level_of(outcome(ADDRESS)), [CLOSE, VARIANT, INITIAL, DIFFERENT]))
    if not any(field.type.names_person or field.role == "name" for field in fields):
        # Coded fields hold so little that a near miss in one is nearly always another entity.
        differs = ((outcomes != EXACT * STEPS) & (outcomes != MISSING)).any(axis=1)
        return WeakLabels(differs & ~agrees_in("personal", "contact"))

    given, surname, birth = outcome(GIVEN_NAME), outcome(SURNAME), outcome(BIRTH_DATE)
    born_apart = is_apart(birth) | (birth == CLOSE * STEPS) | (birth == SWAPPED * STEPS)
    differ_twice = is_apart(given).astype(np.uint8) + is_apart(surname) + born_apart > 1
    if 2 * np.count_nonzero(birth) > len(birth):
        return WeakLabels(differ_twice)
    # With no birth date to vouch for a pair, one different name will do.
    renamed = (given == DIFFERENT * STEPS) | ((surname == DIFFERENT * STEPS) & ~agrees_in("personal"))
    censored = (first_of(fields, kind) for kind in (GIVEN_NAME, SURNAME))
    return WeakLabels(differ_twice | (renamed & (birth == 0)), tuple(at for at in censored if at is not None))
