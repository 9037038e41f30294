"""Rules that label pairs as non-matches for training, one for each profile. They may still score as matches.

Left free, EM takes any fields that happen to go together, such as a ward and a latitude, for the mark of a
match. It does so above all in a list with few true duplicates.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from linkwright.encode.fields import Field, first_of
from linkwright.levels.comparison import (
    CLOSE,
    DIFFERENT,
    EXACT,
    INITIAL,
    MISSING,
    OVERLAP,
    SWAPPED,
    VARIANT,
    WITHIN,
    is_apart,
    level_of,
)
from linkwright.levels.constraints import Constraint, FixedAtPrior, MaxRatio
from linkwright.models.mixture.latent_classes import Trait
from linkwright.schema.meanings import Meaning

_MIN_CHAIN = 4  # So many rows with one name, at different addresses, are likely to be branches.
_MIN_AGREEING = 0.5  # Similar names with one identifier, for each pair of namesakes with two.
# Where a different name is labelled a non-match, the pairs can't show how often a match has one.
_CENSORED = FixedAtPrior("censored-names", DIFFERENT)
# A person with another name can be known only by something else that identifies them.
_NO_RENAMING = MaxRatio("no-renaming", DIFFERENT, 5e-4)
_VOUCHING_ROLES = ("birth", "place", "contact", "personal")


@dataclass(frozen=True)
class SampledPairs:
    fields: list[Field]
    outcomes: np.ndarray  # Of shape (pairs, fields).
    left: np.ndarray  # Each pair's first row.

    def outcome(self, meaning: Meaning) -> np.ndarray:
        """Return each pair's outcome in the first field of a meaning. With no such field, it is missing."""
        at = first_of(self.fields, meaning)
        return np.zeros(len(self.outcomes), np.uint8) if at is None else self.outcomes[:, at]

    def level(self, meaning: Meaning) -> np.ndarray:
        return level_of(self.outcome(meaning))

    def agrees_in(self, *roles: str) -> np.ndarray:
        return (level_of(self.outcomes[:, [each.role in roles for each in self.fields]]) == EXACT).any(axis=1)

    @property
    def name(self) -> int | None:
        """The number of the field that names a thing."""
        return next((at for at, each in enumerate(self.fields) if each.role == "name"), None)


@dataclass(frozen=True)
class WeakLabels:
    non_matches: np.ndarray  # A flag for each pair.
    on_m: dict[int, tuple[Constraint, ...]] = field(default_factory=dict)  # What they call for, by field.


Rule = Callable[[SampledPairs], WeakLabels]


def of_people(pairs: SampledPairs) -> WeakLabels:
    """Two of the given name, the surname and the birth date differ or, with few birth dates, either name."""
    given, surname, birth = map(pairs.outcome, (Meaning.GIVEN_NAME, Meaning.SURNAME, Meaning.BIRTH_DATE))
    born_apart = is_apart(birth) | np.isin(level_of(birth), [CLOSE, SWAPPED])
    differ_twice = is_apart(given).astype(np.uint8) + is_apart(surname) + born_apart > 1
    if 2 * np.count_nonzero(birth) > len(birth):
        return WeakLabels(differ_twice)
    renamed = level_of(given) == DIFFERENT
    renamed |= (level_of(surname) == DIFFERENT) & ~pairs.agrees_in("personal")
    can_vouch = any(each.role in _VOUCHING_ROLES for each in pairs.fields)
    on_m = (_CENSORED,) if can_vouch else (_CENSORED, _NO_RENAMING)
    names = (first_of(pairs.fields, meaning) for meaning in (Meaning.GIVEN_NAME, Meaning.SURNAME))
    return WeakLabels(
        differ_twice | (renamed & (birth == MISSING)), {at: on_m for at in names if at is not None}
    )


def of_codes(pairs: SampledPairs) -> WeakLabels:
    """Coded fields hold so little that a near miss in one is nearly always another entity."""
    differs = (level_of(pairs.outcomes) > EXACT).any(axis=1)
    return WeakLabels(differs & ~pairs.agrees_in("personal", "contact"))


def of_addresses(pairs: SampledPairs) -> WeakLabels:
    """The street, the number or the flat differs. The last two make a neighbour, and not a slip."""
    return WeakLabels(np.isin(pairs.level(Meaning.ADDRESS), [CLOSE, VARIANT, INITIAL, DIFFERENT]))


def of_things(pairs: SampledPairs) -> WeakLabels:
    """The names have a cosine below 0.2."""
    return WeakLabels(np.isin(_name_levels(pairs), [DIFFERENT, OVERLAP]))


def of_organisations(pairs: SampledPairs) -> WeakLabels:
    """As `of_things`, or the rows are at different places, and their names are a chain's or partly alike."""
    assert pairs.name is not None
    codes, levels = pairs.fields[pairs.name].codes, _name_levels(pairs)
    # The branches of a chain share its phone number and its website.
    is_chain = (np.bincount(codes)[codes[pairs.left]] >= _MIN_CHAIN) & (levels != MISSING)
    is_partly_alike = levels >= WITHIN
    elsewhere = pairs.level(Meaning.ADDRESS) == DIFFERENT
    for at, each in enumerate(pairs.fields):
        if each.type.is_point and each.role == "place":
            far = [number for number, level in each.type.comparison.levels.items() if not level.closeness]
            elsewhere |= np.isin(level_of(pairs.outcomes[:, at]), far) & is_partly_alike
    is_doubtful = is_chain | (is_partly_alike & ~pairs.agrees_in("contact"))
    return WeakLabels(of_things(pairs).non_matches | (elsewhere & is_doubtful & ~pairs.agrees_in("personal")))


def _name_levels(pairs: SampledPairs) -> np.ndarray:
    """Return the levels of the thing's name. They count as missing if the user's own metric compares it."""
    if pairs.name is None or pairs.fields[pairs.name].vectors is None:
        return np.full(len(pairs.outcomes), MISSING)
    return level_of(pairs.outcomes[:, pairs.name])


def measured_traits(pairs: SampledPairs, weights: np.ndarray) -> set[Trait]:
    """Return the traits that only pairs can show. An order's number, for one, differs even in matches."""
    if pairs.name is None:
        return set()
    names, identifiers = level_of(pairs.outcomes[:, pairs.name]), pairs.level(Meaning.IDENTIFIER)
    agree = weights[(names != DIFFERENT) & (identifiers == EXACT)].sum()
    differ = weights[(names == EXACT) & (identifiers == DIFFERENT)].sum()
    return {Trait.RELIABLE_IDENTIFIER} if agree >= max(_MIN_AGREEING * differ, 3) else set()
