"""Hashes of the combinations of a person's details by which they are known again, though others differ.

Relatives share a surname, an address and often a phone, so every combination has the given name or its sound.
A parent and a child may share that too, so two different years of birth always tell two people apart.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.hashing import mixed
from linkwright.encode.fields import Field, first_of, standardise
from linkwright.encode.placeholders import without_placeholder_names
from linkwright.metrics.phonetic import letters, soundex
from linkwright.schema.meanings import Meaning
from linkwright.schema.schema import Schema
from linkwright.sources.fingerprints import hash_cells
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec
from linkwright.tables.cells import TEXT
from linkwright.text.names import main_form

_DETAILS = (Meaning.ADDRESS, Meaning.PHONE, Meaning.EMAIL, Meaning.IDENTIFIER)
_ANY_YEAR, _NO_YEAR = np.uint64(1), np.uint64(2)


class PersonalKey(NamedTuple):
    """A row is an earlier one's person if a hash that it `seeks` is one that the earlier row `leaves`.

    Each array has a hash for each row, which is 0 where the row lacks a part.
    """

    leaves: list[np.ndarray]
    seeks: list[np.ndarray]


def personal_keys(inputs: Inputs, spec: Spec) -> Iterator[PersonalKey]:
    """Yield the keys that the compared columns give. Rows that name no people have none."""
    fields = without_placeholder_names(standardise(inputs, Schema(spec.columns))) if spec.columns else []

    def hashes(meaning: Meaning, form: Callable[[pa.Array], pa.Array] = lambda values: values) -> np.ndarray:
        at = first_of(fields, meaning)
        return np.zeros(inputs.scope.rows, np.uint64) if at is None else _hashes(fields[at], form)

    given, given_sound = hashes(Meaning.GIVEN_NAME, main_form), hashes(Meaning.GIVEN_NAME, _sounds)
    surname, surname_sound = hashes(Meaning.SURNAME), hashes(Meaning.SURNAME, _sounds)
    birth = hashes(Meaning.BIRTH_DATE)
    year = hashes(Meaning.BIRTH_DATE, lambda dates: pc.utf8_slice_codeunits(dates, 0, 4))
    yield _dated(given, surname, birth)
    for field in fields:
        if field.type.meaning in _DETAILS:
            detail = _hashes(field, lambda values: values)
            yield _dated(given, birth, detail)
            yield _dated(given_sound, surname, birth, detail)
            name = given, surname_sound, detail
            any_year, no_year = np.full(len(year), _ANY_YEAR), np.full(len(year), _NO_YEAR)
            yield PersonalKey(
                leaves=[_combined(*name, any_year), _combined(*name, np.where(year > 0, year, no_year))],
                seeks=[_combined(*name, no_year), _combined(*name, np.where(year > 0, year, any_year))],
            )


def _dated(*parts: np.ndarray) -> PersonalKey:
    """Return the key of parts that include the whole date of birth."""
    hashes = [_combined(*parts)]
    return PersonalKey(leaves=hashes, seeks=hashes)


def _combined(*parts: np.ndarray) -> np.ndarray:
    return np.sum([mixed(part) for part in parts], axis=0) * np.all(parts, axis=0)


def _hashes(field: Field, form: Callable[[pa.Array], pa.Array]) -> np.ndarray:
    return hash_cells(form(field.values.arrow()), field.type.name)[field.codes]


def _sounds(names: pa.Array) -> pa.Array:
    """Return each name's Soundex, or the name itself if it has no letters."""
    return pa.array([soundex(word) if (word := letters(name)) else name for name in names.to_pylist()], TEXT)
