"""Pairs that are never learned as matches, though they may still be scored as such.

Left free, EM takes any columns that happen to go together, such as a ward and a latitude, for the mark of a
match. It does so above all in a list with few true duplicates.
"""

import numpy as np

from linkwright.models.auto.comparing import is_apart
from linkwright.models.auto.grades import CLOSE, DIFFERENT, EXACT, OVERLAP, STEPS, SWAPPED, WITHIN
from linkwright.prepare.fields import Field

_CHAIN = 4  # So many rows with one name, at different addresses, are likely to be branches.


def plainly_two(
    fields: list[Field], outcomes: np.ndarray, left: np.ndarray
) -> tuple[np.ndarray, tuple[int, ...]]:
    """Which pairs those are, and the fields whose being different can then not be learned."""
    kinds = [field.kind for field in fields]

    def of(kind: str) -> np.ndarray:
        return outcomes[:, kinds.index(kind)] if kind in kinds else np.zeros(len(outcomes), np.uint8)

    def vouched_by(*roles: str) -> np.ndarray:
        return (outcomes[:, [field.role in roles for field in fields]] == EXACT * STEPS).any(axis=1)

    def found(*wanted: str) -> tuple[int, ...]:
        return tuple(kinds.index(kind) for kind in wanted if kind in kinds)

    if names := [at for at, field in enumerate(fields) if field.role == "name" and field.vectors is not None]:
        grades = outcomes[:, names] // STEPS
        apart = ((grades == DIFFERENT) | (grades == OVERLAP)).all(axis=1)
        if kinds[names[0]] != "organisation":
            return apart, ()
        codes = fields[names[0]].codes
        doubtful = (grades >= WITHIN).all(axis=1) | (np.bincount(codes)[codes[left]] >= _CHAIN)
        elsewhere = (of("address") == DIFFERENT * STEPS) & ~vouched_by("personal", "contact")
        return apart | elsewhere & doubtful, ()

    given, surname, birth = of("given_name"), of("surname"), of("birth_date")
    born_apart = is_apart(birth) | (birth == CLOSE * STEPS) | (birth == SWAPPED * STEPS)
    apart = is_apart(given).astype(np.uint8) + is_apart(surname) + born_apart > 1
    if 2 * np.count_nonzero(birth) > len(birth):
        return apart, ()
    # With no birth date to vouch for a pair, one name will do.
    renamed = (given == DIFFERENT * STEPS) | (surname == DIFFERENT * STEPS) & ~vouched_by("personal")
    return apart | renamed & (birth == 0), found("given_name", "surname")
