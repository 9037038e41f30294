"""Households: the entities that live at one address, unless that is a care home, an office or the like."""

import numpy as np
import pyarrow as pa

from linkwright.core.components import components
from linkwright.core.hashing import hash_rows
from linkwright.core.keys import distinct_pairs, distinct_per_group, first_of_each, neighbours, packed
from linkwright.core.pairs import Pairs
from linkwright.outputs.addresses import LOOSE, NEAR
from linkwright.outputs.entities import Entities
from linkwright.outputs.homes import NO_HOME
from linkwright.schema.meanings import Meaning
from linkwright.tables.cells import concatenated

MAX_SURNAMES = 3  # At one address. A family with stepchildren has so many, and a house of lodgers has more.
_MAX_SHARING = 8  # An e-mail address or a phone number that more people give is a switchboard's.
_MAX_COINCIDENCE = 0.05  # The probability that a resident's surname is also a stranger's at that address.
_WINDOW = 6  # Sorted by street, each entity is compared with so many namesakes that follow it.


def households(entities: Entities, home: np.ndarray) -> np.ndarray:
    """Return, for each entity, the first entity of its household. `home` is what `homes` gives."""
    addresses, surname = entities.details.addresses, entities.name.surname
    housed = np.flatnonzero(home != NO_HOME)
    housed = housed[addresses.line.filled[home[housed]]]
    dwelling = np.full(len(entities), -1)
    dwelling[housed] = addresses.dwelling[home[housed]]
    is_institution, is_crowded = _communal(entities, housed, dwelling[housed])
    is_private = ~(is_institution | is_crowded)
    sharing = _sharing_contacts(entities)
    sharing = sharing[(surname[sharing.left] == surname[sharing.right]) & (surname[sharing.left] > 0)]

    private = housed[is_private[housed]]
    together = _chained(private, dwelling[private])
    # Where many live at one address, a surname is a family only if it is too rare to repeat by chance.
    crowded = housed[(is_crowded & ~is_institution & (surname > 0))[housed]]
    families = packed(dwelling[crowded], surname[crowded])
    _, family, size = np.unique(families, return_inverse=True, return_counts=True)
    elsewhere = np.bincount(surname)[surname[crowded]] - size[family]
    residents = np.bincount(dwelling[housed])[dwelling[crowded]]
    is_rare = (elsewhere + 1) / len(entities) * residents < _MAX_COINCIDENCE
    together |= _chained(crowded[is_rare], families[is_rare])
    together |= sharing[(dwelling[sharing.left] == dwelling[sharing.right]) & (dwelling[sharing.left] >= 0)]
    sure = components(len(entities), together.left, together.right)

    joining = _relatives(entities, home, dwelling, sure, sharing, is_private)
    return components(len(entities), np.r_[together.left, joining.left], np.r_[together.right, joining.right])


def household_ids(entities: Entities, household: np.ndarray) -> pa.Array:
    """Return each entity's household id, which is made of the id of the member that sorts first."""
    founders = first_of_each(household, entities.precedence)
    founder = np.empty(len(household), np.int64)
    founder[household[founders]] = founders
    return concatenated("H-", entities.ids.take(founder[household]))


def _chained(members: np.ndarray, keys: np.ndarray) -> Pairs:
    """Return pairs that connect all the members with equal keys."""
    one, other = neighbours(keys, members, 1)
    return Pairs.of(members[one], members[other])


def _communal(entities: Entities, housed: np.ndarray, dwelling: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return which entities live at an institution or a workplace, and which among too many surnames."""
    addresses, surname = entities.details.addresses, entities.name.surname
    places = len(addresses.row)
    is_named = np.bincount(addresses.dwelling, addresses.is_institution, places) > 0
    dwelling_of = np.full(len(entities), -1)
    dwelling_of[housed] = dwelling
    employers = entities.details.values(Meaning.ORGANISATION)
    employee = entities.of_row[employers.row]
    is_housed = dwelling_of[employee] >= 0
    keys = packed(dwelling_of[employee], employers.code)[is_housed]
    workplaces, workplace = np.unique(keys, return_inverse=True)
    has_colleagues = distinct_per_group(workplace, surname[employee[is_housed]], len(workplaces)) > 1
    is_named[workplaces[has_colleagues] >> 32] = True

    is_institution, is_crowded = np.zeros((2, len(entities)), bool)
    is_institution[housed] = is_named[dwelling]
    is_crowded[housed] = distinct_per_group(dwelling, surname[housed], places)[dwelling] > MAX_SURNAMES
    return is_institution, is_crowded


def _sharing_contacts(entities: Entities) -> Pairs:
    """Return the pairs of entities that give one e-mail address or phone number, which few others give."""
    contacts = entities.details.contacts
    contact, entity = distinct_pairs(contacts.code, entities.of_row[contacts.row])
    holders = np.bincount(contact)
    surnames = distinct_per_group(contact, entities.name.surname[entity], len(holders))
    is_private = ((holders > 1) & (holders <= _MAX_SHARING) & (surnames <= MAX_SURNAMES))[contact]
    contact, entity = contact[is_private], entity[is_private]
    one, other = neighbours(contact, entity, _MAX_SHARING)
    return Pairs.of(entity[one], entity[other])


def _relatives(
    entities: Entities,
    home: np.ndarray,
    dwelling: np.ndarray,
    household: np.ndarray,
    sharing: Pairs,
    is_private: np.ndarray,
) -> Pairs:
    """Return pairs with one surname whose addresses may be the same, though one is incomplete or mistyped.

    Only the household with the weaker address joins, and it joins one other at most. So a Smith with no flat
    number doesn't make one household of the Smiths in two flats.
    """
    addresses, surname = entities.details.addresses, entities.name.surname
    named = np.flatnonzero((dwelling >= 0) & (surname > 0))
    blocks = hash_rows([surname[named], addresses.house[home[named]]])
    one, other = neighbours(blocks, addresses.alphabetical[home[named]], _WINDOW)
    pairs = Pairs.of(named[one], named[other]) | sharing
    are_private = is_private[pairs.left] & is_private[pairs.right]
    pairs = pairs[are_private & (household[pairs.left] != household[pairs.right])]
    left, right = pairs.left, pairs.right
    share_contact = sharing.contains(left, right)
    have_streets = (dwelling[left] >= 0) & (dwelling[right] >= 0)
    fit, has_place = np.zeros(len(pairs), np.int64), np.zeros(len(pairs), bool)
    x, y = home[left[have_streets]], home[right[have_streets]]
    fit[have_streets] = addresses.fit(x, y)
    has_place[have_streets] = addresses.is_placed[x] & addresses.is_placed[y]
    is_likely = ((fit >= LOOSE) & has_place) | (share_contact & ((fit >= NEAR) | ~have_streets))
    left, right, criteria = left[is_likely], right[is_likely], (share_contact[is_likely], fit[is_likely])

    detail = np.zeros(len(entities), np.int64)
    np.maximum.at(detail, household[dwelling >= 0], addresses.detail[home[dwelling >= 0]])
    sizes = np.bincount(household, minlength=len(entities))
    strength = np.argsort(np.lexsort((entities.precedence, sizes, detail)))  # Each household's rank by these.
    left_is_weaker = strength[household[left]] < strength[household[right]]
    weaker, stronger = np.where(left_is_weaker, left, right), np.where(left_is_weaker, right, left)
    best = first_of_each(household[weaker], *criteria, strength[household[stronger]])
    return Pairs.of(weaker[best], stronger[best])
