"""What a list of things needs beyond its columns: one field that is the name, and fields derived from it."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from linkwright.core.scope import Scope
from linkwright.encode.fields import Field, first_of
from linkwright.schema.column_type import ColumnType
from linkwright.schema.types.address import ADDRESS
from linkwright.schema.types.coordinates import COORDINATES
from linkwright.schema.types.thing import CONTRASTS, NUMERALS
from linkwright.text.contrasts import contrasting_words, word_bits

_MIN_ROWS_AT_CENTRE = 5
_LABELS = {NUMERALS: "numbers", CONTRASTS: "words"}


def with_one_name(fields: list[Field]) -> list[Field]:
    """Return the fields with the role of the name given to just one.

    Later names, such as a chapter's book or a trading name, become other evidence. In a list with no name of
    a person or a thing, the address is the name.
    """
    # A point that many rows share is a town's centre, and not where a thing stands.
    fields = [
        replace(field, role="other")
        if field.type == COORDINATES and _MIN_ROWS_AT_CENTRE * field.size < field.filled.sum()
        else field
        for field in fields
    ]
    if any(field.type.names_person or field.role == "birth" for field in fields):
        return fields
    name = next((at for at, field in enumerate(fields) if field.role == "name"), first_of(fields, ADDRESS))
    return [
        replace(field, role="name" if at == name else "other")
        if at == name or field.role == "name"
        else field
        for at, field in enumerate(fields)
    ]


def derived_fields(fields: list[Field], scope: Scope) -> list[Field]:
    """Return the fields that compare a thing's name by its numbers and by its contrasting words."""
    derived = []
    for field in fields:
        if field.role != "name" or field.vectors is None:
            continue
        if pc.any(pc.match_substring_regex(field.values.arrow(), r"\d")).as_py():
            derived.append(derived_from(field, NUMERALS))
        source = np.zeros(field.size, np.int8)
        source[field.codes] = scope.source
        if len(words := contrasting_words(field.values, source)):
            derived.append(
                replace(derived_from(field, CONTRASTS), contrasting=word_bits(field.values, words))
            )
    return derived


def derived_from(name: Field, kind: ColumnType) -> Field:
    return replace(name, name=f"{name.name} ({_LABELS[kind]})", type=kind, metric=None, vectors=None)
