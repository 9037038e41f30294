"""Every name that rows hold, and whether two may be one person's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.encoded_column import EncodedColumn
from linkwright.levels.comparison import (
    ALIKE,
    DIFFERENT,
    EXACT,
    INITIAL,
    MISSING,
    NAMESAKE,
    TYPO,
    CompareCodes,
    ComparedValues,
    level_of,
)
from linkwright.outputs.columns import PERSON_NAMES, TypedColumn, TypedColumns, standard_forms
from linkwright.schema import type_meaning
from linkwright.schema.meanings import Meaning
from linkwright.tables.cells import blanks, is_filled
from linkwright.text.folding import fill_blanks
from linkwright.text.name_parser import standard_name_parts, with_commas, written_name_parts
from linkwright.text.names import second_partners

# How well two given names or two surnames fit. Possible ones are an initial apart, or spelt alike.
OTHER, UNKNOWN, POSSIBLE, VARIANT, EQUAL = range(5)


@dataclass(frozen=True)
class Names:
    """The names in some rows, with an item for each in every array. An organisation's is a surname."""

    row: np.ndarray
    given: EncodedColumn
    surname: EncodedColumn

    @classmethod
    def of(cls, tables: Sequence[TypedColumns], of_people: bool) -> "Names":
        """Read the names of tables whose rows are numbered through all of them in turn."""
        found, start = [(np.empty(0, np.int64), blanks(0), blanks(0))], 0
        for typed in tables:
            for given, surname in _of_people(typed) if of_people else _of_organisations(typed):
                rows = np.flatnonzero(is_filled(given) | is_filled(surname))
                found.append((start + rows, given.take(rows), surname.take(rows)))
            start += len(typed.table)
        row, *parts = zip(*found, strict=True)
        return cls(np.concatenate(row), *(EncodedColumn.of(pa.concat_arrays(list(part))) for part in parts))

    def given_fit(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return how well the given names with these codes fit, from `OTHER` to `EQUAL`."""
        return _fit(self._compare_given(x, y))

    def surname_fit(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return _fit(self._compare_surnames(x, y))

    def is_slip(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return whether the surnames with these codes are one letter apart."""
        return level_of(self._compare_surnames(x, y)) == TYPO

    @cached_property
    def _compare_given(self) -> CompareCodes:
        return type_meaning(Meaning.GIVEN_NAME).comparison.prepare(ComparedValues(self.given.values))

    @cached_property
    def _compare_surnames(self) -> CompareCodes:
        return type_meaning(Meaning.SURNAME).comparison.prepare(ComparedValues(self.surname.values))


def _fit(outcomes: np.ndarray) -> np.ndarray:
    level = level_of(outcomes)
    levels = {EQUAL: [EXACT], UNKNOWN: [MISSING], POSSIBLE: [INITIAL, NAMESAKE], OTHER: [ALIKE, DIFFERENT]}
    return np.select([np.isin(level, own) for own in levels.values()], list(levels), VARIANT)


def names_people(tables: Sequence[TypedColumns]) -> bool:
    """Return whether the rows are people's. They are unless the tables name things and no people."""
    types = [column.type for typed in tables for column in typed.columns]
    return any(kind.names_person for kind in types) or not any(kind.role == "name" for kind in types)


def _own(typed: TypedColumns) -> TypedColumns:
    return TypedColumns(typed.table, tuple(each for each in typed.columns if not each.is_former_name))


def _of_organisations(typed: TypedColumns) -> Iterator[tuple[pa.Array, pa.Array]]:
    """Yield each name as the vocabulary rewrites it, and then as it is written if that differs."""
    empty = blanks(len(typed.table))
    for column in typed.with_meaning(Meaning.ORGANISATION):
        standard = column.standard()
        if column.entries:
            taught = standard_forms(column.vocabulary.rewritten(column.written()), column.type, column.place)
            yield empty, taught
            standard = pc.if_else(pc.equal(standard, taught), "", standard)
        yield empty, standard


def _of_people(typed: TypedColumns) -> Iterator[tuple[pa.Array, pa.Array]]:
    """Yield each row's own name, then its partner's if it names a couple, and then its other names."""
    own = _own(typed)
    given, surname = own.standard(Meaning.GIVEN_NAME), own.standard(Meaning.SURNAME)
    if full_name := own.first(Meaning.FULL_NAME):
        whole_given, whole_surname = _split(full_name, full_name.written())
        given, surname = fill_blanks(given, whole_given), fill_blanks(surname, whole_surname)
    yield given, surname
    if typed.may_swap_names:
        has_both = is_filled(given) & is_filled(surname)
        yield pc.if_else(has_both, surname, ""), pc.if_else(has_both, given, "")
    for column in filter(None, [own.first(Meaning.GIVEN_NAME), full_name]):
        second = second_partners(column.written())
        if (is_couple := is_filled(second)).any():
            if column.type.meaning is Meaning.FULL_NAME:
                yield _split(column, second)
            else:
                yield standard_forms(second, column.type), pc.if_else(is_couple, surname, "")
    first_columns = [own.first(each) for each in PERSON_NAMES]
    for column in typed.with_meaning(*PERSON_NAMES):
        if column in first_columns:
            continue
        if column.type.meaning is Meaning.FULL_NAME:
            yield _split(column, column.written())
        elif column.type.meaning is Meaning.SURNAME:
            other = column.standard()
            yield pc.if_else(is_filled(other), given, ""), other
        else:
            other = column.standard()
            yield other, pc.if_else(is_filled(other), surname, "")


def _split(column: TypedColumn, full_names: pa.Array) -> tuple[pa.Array, pa.Array]:
    encoded = full_names.dictionary_encode()
    given, _, surname = standard_name_parts(with_commas(encoded.dictionary, column.place.name_order))
    given = pc.if_else(type_meaning(Meaning.GIVEN_NAME).is_placeholder(given), "", given)
    surname = pc.if_else(type_meaning(Meaning.SURNAME).is_placeholder(surname), "", surname)
    return given.take(encoded.indices), surname.take(encoded.indices)


def written_names(typed: TypedColumns, of_people: bool) -> tuple[pa.Array, pa.Array]:
    """Return each row's given name and surname as they are spelt there. Placeholders are left empty."""
    own, empty = _own(typed), blanks(len(typed.table))

    def real_cells(meaning: Meaning) -> pa.Array:
        column = own.first(meaning)
        if column is None:
            return empty
        return pc.if_else(is_filled(column.standard()), pc.utf8_trim_whitespace(column.written()), "")

    if not of_people:
        return empty, real_cells(Meaning.ORGANISATION)
    given, surname = real_cells(Meaning.GIVEN_NAME), real_cells(Meaning.SURNAME)
    if full_name := own.first(Meaning.FULL_NAME):
        encoded = with_commas(real_cells(Meaning.FULL_NAME), full_name.place.name_order).dictionary_encode()
        _, whole_given, _, whole_surname, _ = written_name_parts(encoded.dictionary)
        given = fill_blanks(given, whole_given.take(encoded.indices))
        surname = fill_blanks(surname, whole_surname.take(encoded.indices))
    return given, surname
