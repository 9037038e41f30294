"""Finding the entities that are on a suppression list, under any name and at any address that they have had.

It leans to exclusion: an initial, a nickname or a slip is enough, since a letter to someone who has died
does more harm than one that is never sent.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.hashing import hash_rows
from linkwright.core.keys import distinct_pairs, equal_keys, first_of_each
from linkwright.outputs import addresses, names
from linkwright.outputs.details import Details, Values
from linkwright.outputs.entities import Entities
from linkwright.outputs.suppression_lists import shared_ids, typed_list
from linkwright.schema.meanings import Meaning
from linkwright.text.names import main_form

# Why an entity was left out, with the surest first.
REASONS = (
    "Same id",
    "Same name and address",
    "Same e-mail address or phone number",
    "Same name and date of birth",
    "Similar name and address",
    "Same given name and address, under another surname",
    "Same address, and one of the two has no name",
    "Same name, and nothing says that it is someone else",
    "Same rare name, at another address",
)
BY_ID, SAME, BY_CONTACT, BY_BIRTH, SIMILAR, RENAMED, NAMELESS, BY_NAME, BY_RARE_NAME = range(len(REASONS))
_MAX_COINCIDENCE = 0.01  # The probability that a stranger among the entities has a name that counts as rare.


class Matches(NamedTuple):
    entity: np.ndarray
    line: np.ndarray  # Numbered through all the suppression lists in turn.
    reason: np.ndarray  # A position in `REASONS`.


def suppressed(entities: Entities) -> Matches:
    """Return each entity that is on one of its job's suppression lists, with its surest line."""
    own = entities.details
    lists = tuple(typed_list(table, entities.typed, entities.spec) for table in entities.inputs.suppression)
    matcher = _Matcher(entities, replace(own, tables=own.tables + lists))
    found = _joined([*matcher.by_address(), *matcher.by_address_alone(), *matcher.by_codes()])
    found = _joined([found, *matcher.by_name(np.unique(found.line))])
    best = first_of_each(found.entity, -found.reason, -found.line)
    return Matches(*(each[best] for each in found))


def _joined(parts: list[Matches]) -> Matches:
    return Matches(*(np.concatenate(each) for each in zip(*parts, strict=True)))


class _Held(NamedTuple):
    """Each distinct value of some holders. A holder is an entity, or a line that is numbered after those."""

    holder: np.ndarray
    at: np.ndarray  # A code, or a position among the names or the addresses.

    def take(self, chosen: np.ndarray) -> "_Held":
        return _Held(self.holder[chosen], self.at[chosen])


@dataclass(frozen=True)
class _Matcher:
    """Deterministic matching of entities with the lists' lines. Each `by_` method is a blocking pass."""

    entities: Entities
    details: Details  # Of the entities' rows, and then of the lists' lines.

    def by_address(self) -> Iterator[Matches]:
        """Pair each name of a holder with each of its addresses, and compare those that share two parts."""
        place, held = self.details.addresses, self._addresses
        at_address, at_name = equal_keys(held.holder, self._names.holder)
        holder, address, name = held.holder[at_address], held.at[at_address], self._names.at[at_name]
        given, surname = self.details.names.given.codes[name], self.details.names.surname.codes[name]
        line, postcode, house = place.line.codes[address], place.postcode.codes[address], place.house[address]
        keys: list[tuple[np.ndarray, ...]] = [
            (part, other) for part in (postcode, line) for other in (given, surname)
        ]
        keys += [(house, postcode, self._initial[given]), (house, given, surname)]
        for parts in keys:
            x, y = self._across(holder, *parts)
            fit = place.fit(address[x], address[y])
            givens, surnames = self._name_fits(name[x], name[y])
            is_named = (givens > names.OTHER) & (surnames > names.OTHER)
            is_whole = (givens >= names.VARIANT) | (not self.details.of_people)
            is_same = ((givens == names.EQUAL) | (not self.details.of_people)) & (surnames == names.EQUAL)
            has_streets = (line[x] > 0) & (line[y] > 0)
            same_postcode = (postcode[x] == postcode[y]) & (postcode[x] > 0)
            is_close = (fit >= addresses.NEAR) | same_postcode
            same_house = (fit >= addresses.LOOSE) & has_streets
            # A weaker address needs a better name: any part at one house, and both in one postcode.
            same_area = (fit >= addresses.LOOSE) & (np.minimum(givens, surnames) > names.UNKNOWN)
            same_area |= (given[y] == 0) & (line[y] == 0) & same_postcode & (surnames >= names.VARIANT)
            nearby = is_close & is_whole & (surnames >= names.VARIANT)
            reasons = {
                SAME: is_same & (fit == addresses.SAME),
                SIMILAR: (is_named & same_house) | same_area | nearby,
                RENAMED: (givens == names.EQUAL) & same_house,
            }
            yield self._found(holder[x], holder[y], reasons)

    def by_address_alone(self) -> Iterator[Matches]:
        """Match a line with no name to all who live there, and an entity with no name to any line."""
        place, held = self.details.addresses, self._addresses
        is_line, is_nameless = held.holder >= self._first_line, ~self._has(self._names)[held.holder]
        for usable in (held.take(is_line | is_nameless), held.take(~is_line | is_nameless)):
            for key in ([place.dwelling + 1], [place.line.codes], [place.house, place.postcode.codes]):
                x, y = self._across(usable.holder, *(part[usable.at] for part in key))
                is_same = place.fit(usable.at[x], usable.at[y]) >= addresses.LOOSE
                yield self._found(usable.holder[x], usable.holder[y], {NAMELESS: is_same})

    def by_codes(self) -> Iterator[Matches]:
        """Match by ids, contacts and dates of birth. Families share those, so the names must not differ."""
        has_details = self._has(self._names) | self._has(self._addresses) | self._has(self._contacts)
        for values, is_row_id in shared_ids(self.entities):
            one, other = self._sharing(self._held(values))
            givens, surnames = self._best_fits(one, other)
            is_same = np.ones(len(one), bool)
            if is_row_id:  # Two files may each number their own rows under one header.
                worse, better = np.minimum(givens, surnames), np.maximum(givens, surnames)
                is_same = ~has_details[other] | ((worse > names.OTHER) & (better > names.UNKNOWN))
            yield self._found(one, other, {BY_ID: is_same})
        one, other = self._sharing(self._contacts)
        givens, surnames = self._best_fits(one, other)
        is_same = (givens >= names.VARIANT) | (np.minimum(givens, surnames) > names.OTHER)
        yield self._found(one, other, {BY_CONTACT: is_same})

        at_birth, at_name = equal_keys(self._births.holder, self._names.holder)
        holder, name = self._births.holder[at_birth], self._names.at[at_name]
        for part in (self.details.names.given, self.details.names.surname):
            x, y = self._across(holder, self._births.at[at_birth], part.codes[name])
            givens, surnames = self._name_fits(name[x], name[y])
            is_same = (givens >= names.POSSIBLE) & (surnames >= names.VARIANT)
            yield self._found(holder[x], holder[y], {BY_BIRTH: is_same})

    def by_name(self, matched_lines: np.ndarray) -> Iterator[Matches]:
        """Match whole names where no address says otherwise, and rare ones that were found at no address."""
        every, held = self.details.names, self._names
        given, surname = every.given.codes[held.at], every.surname.codes[held.at]
        if not self.details.of_people:
            x, y = self._across(held.holder, surname)
            yield self._found(held.holder[x], held.holder[y], {BY_NAME: np.ones(len(x), bool)})
            return
        x, y = self._across(held.holder, self._main_form[given], surname)
        one, other = held.holder[x], held.holder[y]
        is_same = every.given_fit(given[x], given[y]) >= names.VARIANT
        has_birth, has_address = self._has(self._births), self._has(self._addresses)
        is_same &= ~(has_birth[one] & has_birth[other])  # Equal dates have been matched already.
        is_own = held.holder < self._first_line
        givens, surnames = (np.bincount(part[is_own])[part[x]] for part in (given, surname))
        is_rare = givens * surnames / max(is_own.sum(), 1) < _MAX_COINCIDENCE
        is_new = ~np.isin(other - self._first_line, matched_lines)
        reasons = {
            BY_NAME: is_same & ~(has_address[one] & has_address[other]),
            BY_RARE_NAME: is_same & is_rare & is_new,
        }
        yield self._found(one, other, reasons)

    @property
    def _first_line(self) -> int:
        return len(self.entities)

    @cached_property
    def _holder_of_row(self) -> np.ndarray:
        lines = sum(map(len, self.entities.inputs.suppression))
        return np.r_[self.entities.of_row, self._first_line + np.arange(lines)]

    @cached_property
    def _names(self) -> _Held:
        every = self.details.names
        holder = self._holder_of_row[every.row]
        at = first_of_each(hash_rows([holder, every.given.codes, every.surname.codes]))
        # "R Lewis" is no further name of Rosie Lewis, and must not make her the Robin Lewis at her address.
        initials = hash_rows([holder[at], self._initial[every.given.codes[at]], every.surname.codes[at]])
        is_initial = every.given.values.lengths[every.given.codes[at]] == 1
        at = at[~(is_initial & np.isin(initials, initials[~is_initial]))]
        return _Held(holder[at], at)

    @cached_property
    def _addresses(self) -> _Held:
        return self._held(Values(self.details.addresses.row, self.details.addresses.spelling))

    @cached_property
    def _contacts(self) -> _Held:
        return self._held(self.details.contacts)

    @cached_property
    def _births(self) -> _Held:
        return self._held(self.details.values(Meaning.BIRTH_DATE))

    @cached_property
    def _initial(self) -> np.ndarray:
        return EncodedColumn.of(pc.utf8_slice_codeunits(self.details.names.given.values.arrow(), 0, 1)).codes

    @cached_property
    def _main_form(self) -> np.ndarray:
        return EncodedColumn.of(main_form(self.details.names.given.values.arrow())).codes

    def _held(self, values: Values) -> _Held:
        return _Held(*distinct_pairs(self._holder_of_row[values.row], values.code))

    def _has(self, held: _Held) -> np.ndarray:
        """Return whether each holder has any of these values."""
        return np.bincount(held.holder, minlength=self._holder_of_row.max() + 1) > 0

    def _across(self, holder: np.ndarray, *parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Block on `parts`: return the positions of each entity's item and line's item that agree in all."""
        keys, is_whole = hash_rows(parts), np.all([part > 0 for part in parts], axis=0)
        is_line = holder >= self._first_line
        own, listed = np.flatnonzero(is_whole & ~is_line), np.flatnonzero(is_whole & is_line)
        x, y = equal_keys(keys[own], keys[listed])
        return own[x], listed[y]

    def _sharing(self, held: _Held) -> tuple[np.ndarray, np.ndarray]:
        x, y = self._across(held.holder, held.at)
        return held.holder[x], held.holder[y]

    def _name_fits(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        every = self.details.names
        givens = every.given_fit(every.given.codes[x], every.given.codes[y])
        return givens, every.surname_fit(every.surname.codes[x], every.surname.codes[y])

    def _best_fits(self, one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how well any given names and any surnames of these pairs of holders fit."""
        held = self._names
        pair, x = equal_keys(one, held.holder)
        at, y = equal_keys(other[pair], held.holder)
        found = []
        for fits in self._name_fits(held.at[x[at]], held.at[y]):
            best, is_known = np.full(len(one), -1), fits != names.UNKNOWN
            np.maximum.at(best, pair[at][is_known], fits[is_known])
            found.append(np.where(best < 0, names.UNKNOWN, best))
        return found[0], found[1]

    def _found(self, entity: np.ndarray, holder: np.ndarray, reasons: dict[int, np.ndarray]) -> Matches:
        """Return the pairs for which any reason holds, each with the first that does."""
        reason = np.select(list(reasons.values()), list(reasons), -1)
        return Matches(entity[reason >= 0], holder[reason >= 0] - self._first_line, reason[reason >= 0])
