"""Placeholders that show only across rows or fields. Each type knows those that show in a single value."""

import numpy as np

from linkwright.core.keys import distinct_pairs
from linkwright.encode.fields import Field, first_of
from linkwright.schema.meanings import Meaning
from linkwright.schema.placeholders import PLACEHOLDER_NAMES


def without_placeholder_names(fields: list[Field]) -> list[Field]:
    """Return the fields with names such as John Doe made missing."""
    places = first_of(fields, Meaning.GIVEN_NAME), first_of(fields, Meaning.SURNAME)
    if places[0] is None or places[1] is None:
        return fields
    given, surname = fields[places[0]], fields[places[1]]
    nameless = np.zeros(len(given.codes), bool)
    for first, last in map(str.split, PLACEHOLDER_NAMES):
        if (code := surname.values.arrow().index(last).as_py()) > 0:
            nameless |= (surname.codes == code) & (given.codes == given.values.arrow().index(first).as_py())
    if not nameless.any():
        return fields
    return [field.blanked(nameless) if at in places else field for at, field in enumerate(fields)]


def without_overused(field: Field, names: np.ndarray, counted: np.ndarray) -> Field:
    """Return the field with the values that far too many people share made missing.

    Only the `counted` rows count, and those with one code in `names` count once. So one busy customer's
    phone number is not taken for a placeholder.
    """
    counts = field.counts(counted)
    suspects = field.type.is_overused(counts)
    if not suspects.any():
        return field
    held = suspects[field.codes] & counted
    holders, _ = distinct_pairs(field.codes[held], names[held])
    counts[suspects] = np.bincount(holders, minlength=field.size)[suspects]
    return field.blanked(field.type.is_overused(counts)[field.codes])


def anonymous_rows(fields: list[Field]) -> np.ndarray:
    """Return which rows could be anybody, such as those with only a town and a sex, or only a surname."""
    if not any(field.type.names_person for field in fields):
        return np.zeros(len(fields[0].codes), bool)
    filled = np.sum([field.filled for field in fields], axis=0, dtype=np.uint8)
    scores = [field.filled * np.uint8(field.type.identifying) for field in fields]
    identifying = np.sum(scores, axis=0, dtype=np.uint8)
    return (identifying == 0) | ((identifying == 1) & (filled == 1))
