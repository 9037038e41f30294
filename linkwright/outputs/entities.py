"""A result's entities, with what their rows say of who and where they are."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.keys import first_of_each, packed
from linkwright.decide.classify import Decided
from linkwright.merge import recency
from linkwright.merge.distinct_values import SEPARATOR
from linkwright.merge.opt_outs import CAUTIOUS_RULES
from linkwright.merge.survivorship import FilledColumn
from linkwright.outputs.addresses import address_columns
from linkwright.outputs.columns import TypedColumn, TypedColumns, typed_sources
from linkwright.outputs.details import Details
from linkwright.outputs.names import names_people, written_names
from linkwright.schema.meanings import Meaning
from linkwright.sources.inputs import Inputs
from linkwright.spec import TOTAL_RULES, SourceColumn, Spec
from linkwright.tables.cells import concatenated, whole
from linkwright.tables.table import Table
from linkwright.text.name_parser import with_commas
from linkwright.text.patterns import matching


class NameCodes(NamedTuple):
    given: np.ndarray
    surname: np.ndarray


@dataclass(frozen=True)
class Entities:
    inputs: Inputs
    spec: Spec
    decided: Decided
    ids: pa.Array
    filled: list[FilledColumn]  # The merged list's columns, with any hand edits.

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def precedence(self) -> np.ndarray:
        """A number for each entity that breaks ties: the one whose id sorts first has the highest."""
        return -pc.rank(self.ids).to_numpy().astype(np.int64)

    @cached_property
    def typed(self) -> tuple[TypedColumns, ...]:
        """Each source's columns with their types."""
        return typed_sources(self.inputs, self.spec)

    @cached_property
    def details(self) -> Details:
        """The details of the input rows, followed by those of each merged row that was edited by hand."""
        edited = [self._merged(self.edited)] if len(self.edited) else []
        return Details((*self.typed, *edited), names_people(self.typed))

    @cached_property
    def of_row(self) -> np.ndarray:
        """The entity of each row of `details`."""
        return np.r_[self.decided.entity, self.edited]

    @cached_property
    def name(self) -> NameCodes:
        """The codes of each entity's usual given name and surname. An initial gives way to a name."""
        names, found = self.details.names, []
        own = first_of_each(names.row)
        entity = self.of_row[names.row[own]]
        for part in (names.given, names.surname):
            codes = part.codes[own]
            _, inverse, votes = np.unique(packed(entity, codes), return_inverse=True, return_counts=True)
            spelt = np.minimum(part.values.lengths[codes], 2)
            order = pc.rank(part.values.arrow()).to_numpy()[codes]
            best = first_of_each(entity, spelt, votes[inverse], part.counts()[codes], order)
            usual = np.zeros(len(self), np.int32)
            usual[entity[best]] = codes[best]
            found.append(usual)
        return NameCodes(*found)

    @cached_property
    def written_name(self) -> tuple[pa.Array, pa.Array]:
        """Each entity's given name and surname, as the merged list spells them.

        Where that has only an initial, the given name is taken from a row that spells it out.
        """
        names, usual, scope = self.details.names, self.name.given, self.inputs.scope
        given, surname = written_names(self._merged(np.arange(len(self))), self.details.of_people)
        is_initial = matching(given, r"^\pL\.?$")
        is_initial &= names.given.values.lengths[usual] > 1
        is_initial[self.edited] = False
        own = first_of_each(names.row)
        entity = self.of_row[names.row[own]]
        rows = names.row[own][is_initial[entity] & (names.given.codes[own] == usual[entity])]
        rows = np.sort(rows[first_of_each(self.of_row[rows], -self.decided.rank[rows])])
        if len(rows):
            taken = (
                typed.take(rows[scope.source[rows] == at] - scope.starts[at])
                for at, typed in enumerate(self.typed)
            )
            spelt = pa.concat_arrays([written_names(typed, True)[0] for typed in taken])
            given = pc.replace_with_mask(given, is_initial, spelt.take(np.argsort(self.of_row[rows])))
        return given, surname

    @cached_property
    def full_name(self) -> pa.Array:
        return pc.utf8_trim_whitespace(concatenated(*self.written_name, between=" "))

    @cached_property
    def address_columns(self) -> list[FilledColumn]:
        """The merged list's columns that hold a part of any source's main address."""
        main = [
            {name for each in next(iter(address_columns(typed)), []) for name in each.place.names}
            for typed in self.typed
        ]
        return [
            each
            for each in self.filled
            if any(own.intersection(names) for own, names in zip(main, each.column.names, strict=True))
        ]

    @cached_property
    def moments(self) -> np.ndarray:
        """When each input row was written, as `merge.recency` counts, or 0."""
        dated = [each for each in self.filled if each.column.is_event_date]
        dated.sort(key=lambda each: not recency.SAYS_LAST_CHANGE.search(each.column.name))
        found = np.zeros(self.inputs.scope.rows, np.int64)
        for each in dated:
            if each.column.rule.rule not in CAUTIOUS_RULES:
                found = np.where(found, found, recency.moments(each.column, each.written, self.inputs.scope))
        return found

    @cached_property
    def edited(self) -> np.ndarray:
        """The entities with a cell that was edited by hand."""
        masks = [each.is_edited for each in self.filled if each.is_edited is not None]
        return np.flatnonzero(np.any(masks, axis=0)) if masks else np.empty(0, np.int64)

    def _merged(self, entities: np.ndarray) -> TypedColumns:
        """Return these entities' merged rows, with each column of the type that it has in the sources."""
        cells, types = {}, {}
        for each in self.filled:
            held = self._held_as(each)
            if not held or each.column.rule.rule in TOTAL_RULES:
                continue
            values = whole(each.cells.take(entities))
            if each.all_sources is not None:
                values = pc.replace_substring_regex(values, f"{re.escape(SEPARATOR)}.*", "")
            kind = next(iter(held.values())).type
            backwards = [source for source, own in held.items() if own.place.name_order == "surname-first"]
            if kind.meaning is Meaning.FULL_NAME and backwards:
                is_backwards = np.isin(self.inputs.scope.source[each.source[entities]], backwards)
                values = pc.if_else(is_backwards, with_commas(values, "surname-first"), values)
            cells[each.column.name], types[each.column.name] = values, kind
        table = Table("the merged list", pa.table({"": self.ids.take(entities)} | cells))
        columns = (TypedColumn(table, SourceColumn(names=(name,)), kind) for name, kind in types.items())
        return TypedColumns(table, tuple(columns)).with_vocabulary(self.spec.vocabulary)

    def _held_as(self, filled: FilledColumn) -> dict[int, TypedColumn]:
        """Return, by source, the typed column that fills a merged column without being split or joined."""
        return {
            source: column
            for source, origin in enumerate(filled.column.origins)
            for column in self.typed[source].columns
            if column.place.names == origin.names and not origin.split
        }
