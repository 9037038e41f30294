"""What a list of things needs beyond its columns: one field that is the name, and fields derived from it."""

from dataclasses import replace
from typing import Any

import numpy as np

from linkwright.core.scope import Scope
from linkwright.encode.fields import Field, first_of
from linkwright.schema import COLUMN_TYPES
from linkwright.schema.column_type import ColumnType
from linkwright.schema.meanings import Meaning

_MIN_ROWS_AT_CENTRE = 5


def with_one_name(fields: list[Field]) -> list[Field]:
    """Return the fields with the role of the name given to just one.

    Later names, such as a chapter's book or a trading name, become other evidence. In a list with no name of
    a person or a thing, the address is the name.
    """
    fields = [replace(field, role="other") if _holds_town_centres(field) else field for field in fields]
    if any(field.type.names_person or field.role == "birth" for field in fields):
        return fields
    name = next(
        (at for at, field in enumerate(fields) if field.role == "name"), first_of(fields, Meaning.ADDRESS)
    )
    fields = [replace(field, role="other") if field.role == "name" else field for field in fields]
    if name is not None:
        fields[name] = replace(fields[name], role="name")
    return fields


def _holds_town_centres(field: Field) -> bool:
    """Return whether so many rows share each point that it is a town's centre, and not where a thing is."""
    return field.type.is_point and _MIN_ROWS_AT_CENTRE * field.size < field.filled.sum()


def derived_types() -> list[ColumnType]:
    return sorted((kind for kind in COLUMN_TYPES if kind.is_derived), key=lambda kind: kind.rank)


def derived_fields(fields: list[Field], scope: Scope) -> list[Field]:
    """Return a field for each aspect that a thing's names have, such as numbers or contrasting words."""
    derived = []
    for field in fields:
        if field.role != "name" or field.vectors is None:
            continue
        source = np.zeros(field.size, np.int8)
        source[field.codes] = scope.source
        for kind in derived_types():
            assert kind.aspect
            statistics: dict[str, Any] | None = kind.aspect.find(field.values, source)
            if statistics is not None:
                derived.append(replace(derived_from(field, kind), **statistics))
    return derived


def derived_from(name: Field, kind: ColumnType) -> Field:
    assert kind.aspect
    return replace(name, name=f"{name.name} ({kind.aspect.label})", type=kind, metric=None, vectors=None)
