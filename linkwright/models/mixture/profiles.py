"""Profiles: what the model assumes of a list by what its rows are, such as people or titles."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from linkwright.levels.comparison import TYPO
from linkwright.levels.constraints import Constraint, MaxRatio, ThinningTail
from linkwright.models.mixture import weak_labels
from linkwright.models.mixture.latent_classes import MaxPairs, Need, Trait
from linkwright.schema.column_type import ColumnType
from linkwright.schema.meanings import Meaning


@dataclass(frozen=True)
class Profile:
    weak_labels: weak_labels.Rule
    trait: Trait = Trait.MOVABLE
    is_about_titles: bool = False  # The rows are products, papers or the like.
    on_u: tuple[Constraint, ...] = ()  # Of the field that names a thing.
    on_own: tuple[Constraint, ...] = ()  # Of that field, in each class that has its own distribution for it.
    max_pairs: dict[str, MaxPairs] = field(default_factory=dict)  # Further bounds on the classes' sizes.
    exempt_from: tuple[str, ...] = ()  # The names of constraints that don't hold in such a list.


# A heap of very similar titles is matches. Without these, strangers or a class of look-alikes could settle on
# it. The lower bands stay free, since the members of a product family are half alike.
_FEW_SIMILAR_STRANGERS = ThinningTail("few-similar-strangers", first_band=5, min_rate=ThinningTail.MAX_RATE)
_FEW_LOOK_ALIKES = replace(_FEW_SIMILAR_STRANGERS, name="few-look-alikes")
_THINNING_TAIL = ThinningTail("thinning-tail", first_band=1, min_rate=0.2)
# Strangers are no more often one slip apart than the very same. Nothing else tells EM that a heap of such
# pairs is matches.
_FEW_RESPELT_ADDRESSES = MaxRatio("respelt-addresses", TYPO, 1)

PEOPLE = Profile(weak_labels.of_people)
CODES = Profile(weak_labels.of_codes)
THINGS = Profile(weak_labels.of_things, on_u=(_FEW_SIMILAR_STRANGERS,), on_own=(_FEW_LOOK_ALIKES,))
# A citation's parts each say something of their own.
TITLES = replace(THINGS, is_about_titles=True, exempt_from=("vague-fields",))
ORGANISATIONS = Profile(weak_labels.of_organisations)
ADDRESSES = Profile(weak_labels.of_addresses, Trait.ADDRESS_IS_NAME, on_u=(_FEW_RESPELT_ADDRESSES,))
_BY_NAME = {Meaning.TITLE: TITLES, Meaning.ORGANISATION: ORGANISATIONS, Meaning.ADDRESS: ADDRESSES}


def profile_of(types: Sequence[ColumnType], roles: Sequence[str]) -> Profile:
    """Return the profile of a list whose fields have these types and roles."""
    names = [kind.meaning for kind, role in zip(types, roles, strict=True) if role == "name"]
    if not names:
        return PEOPLE if any(kind.names_person for kind in types) else CODES
    profile = next((each for meaning, each in _BY_NAME.items() if meaning in names), THINGS)
    if len(names) < len(types):
        return profile
    # With nothing but names, only their similarity can tell matches from the rest.
    return replace(
        profile,
        on_u=(*profile.on_u, _THINNING_TAIL),
        max_pairs={"competitors": MaxPairs("same", 0, 0.1)},
        exempt_from=("similar-organisations",),
    )


def traits_of(types: Sequence[ColumnType], roles: Sequence[str]) -> set[Need]:
    """Return all that a latent class may need of a list, as far as its fields show it."""
    traits: set[Need] = {*roles, *(kind.meaning for kind in types if kind.meaning)}
    traits.add(profile_of(types, roles).trait)
    if "other" in traits or traits >= {"place", Trait.MOVABLE}:
        traits.add(Trait.DESCRIBED)
    if (Meaning.ADDRESS, "place") in zip((kind.meaning for kind in types), roles, strict=True):
        traits.add(Trait.LOCATED)
    return traits
