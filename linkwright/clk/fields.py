"""What goes into a CLK. Both parties must hash the same standard forms, whatever their columns are called."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from linkwright.core.encoded_column import EncodedColumn
from linkwright.encode.one_table import (
    address_parts,
    column_types,
    columns_meaning,
    fields_of,
    joined_columns,
)
from linkwright.errors import InputError
from linkwright.schema import type_meaning
from linkwright.schema.column_type import ColumnType
from linkwright.schema.meanings import ADDRESS_PARTS, Meaning
from linkwright.tables.table import Table


@dataclass(frozen=True)
class ClkField:
    name: str
    meanings: tuple[Meaning, ...]  # A column that the user names is read as the first of these.
    bits_per_token: int
    positional: bool = False  # Its tokens are single characters with their places, and not bigrams.
    by_default: bool = True


# A field's place here decides its key. Any change to this table needs a new `files.VERSION`.
# Relatives share a surname and an address, so what is a person's own gets the most bits. The numbers were
# chosen on febrl4 and on invented people.
FIELDS = (
    ClkField("given_name", (Meaning.GIVEN_NAME, Meaning.FULL_NAME), 10),
    ClkField("surname", (Meaning.SURNAME, Meaning.FULL_NAME), 10),
    ClkField("birth_date", (Meaning.BIRTH_DATE,), 20, positional=True),
    ClkField("sex", (Meaning.SEX,), 16, positional=True),
    ClkField("address", (Meaning.ADDRESS, Meaning.HOUSE_NUMBER), 5),
    ClkField("town", (Meaning.TOWN,), 3),
    ClkField("postcode", (Meaning.POSTCODE,), 6, positional=True),
    ClkField("email", (Meaning.EMAIL,), 3),
    ClkField("phone", (Meaning.PHONE,), 4, positional=True),
    ClkField("organisation", (Meaning.ORGANISATION,), 12),
    # Most numbers in a file are its keeper's own, and the other party has different ones.
    ClkField("identifier", (Meaning.IDENTIFIER,), 16, positional=True, by_default=False),
)
_BY_NAME = {field.name: field for field in FIELDS}
_MIN_FILLED = 0.2  # A sparser field is hashed only on request.


def field_values(table: Table, id_column: str | None, wanted: Sequence[str]) -> dict[ClkField, EncodedColumn]:
    """Return the standard forms of the `wanted` fields, each `FIELD` or `FIELD=COLUMN`, or of all found."""
    named = _read_choices(wanted)
    types = column_types(table, id_column)
    for field, column in named.items():
        if column:
            column = table.spelling(column)
            is_apt = column in types and types[column].meaning in field.meanings
            kind = types[column] if is_apt else type_meaning(field.meanings[0])
            types = {column: kind} | {name: own for name, own in types.items() if name != column}
    values = _standard_forms(table, types, list(named) or [field for field in FIELDS if field.by_default])
    if not named:
        values = {field: column for field, column in values.items() if column.filled.mean() >= _MIN_FILLED}
        if _BY_NAME["surname"] in values:
            values.pop(_BY_NAME["organisation"], None)  # It is an employer.
    for field in named:
        if field not in values or not values[field].filled.any():
            raise InputError(
                f"Found no {field.name} in {table.name}. Name its column as {field.name}=COLUMN, from: "
                f"{', '.join(table.columns)}."
            )
    if len(values) < 2:
        raise InputError(
            f"An encoding needs at least two fields, and {table.name} gives "
            f"{', '.join(field.name for field in values) or 'none'}. One alone is easy to decode. "
            f"Name them as FIELD=COLUMN, from: {', '.join(_BY_NAME)}."
        )
    given, surname = _BY_NAME["given_name"], _BY_NAME["surname"]
    if given in values and surname in values:  # Names that are swapped then still share these bits.
        values[surname] = joined_columns([values[given], values[surname]])
    return {field: values[field] for field in FIELDS if field in values}


def _read_choices(wanted: Sequence[str]) -> dict[ClkField, str]:
    named = {}
    for choice in wanted:
        name, _, column = (part.strip() for part in choice.partition("="))
        if name not in _BY_NAME:
            raise InputError(f"There is no field {name!r} to encode. Choose from: {', '.join(_BY_NAME)}.")
        named[_BY_NAME[name]] = column
    return named


def _standard_forms(
    table: Table, types: Mapping[str, ColumnType], fields: Sequence[ClkField]
) -> dict[ClkField, EncodedColumn]:
    meanings = dict.fromkeys(each for field in fields for each in field.meanings if each not in ADDRESS_PARTS)
    chosen = {name: type_meaning(each) for each in meanings for name in columns_meaning(types, each)[:1]}
    found: dict[Meaning | None, EncodedColumn] = {
        each.type.meaning: each for each in fields_of(table, chosen)
    }
    if any(field.meanings[0] in ADDRESS_PARTS for field in fields):
        parts = address_parts(table, types)
        found[Meaning.ADDRESS] = joined_columns([parts["house"], parts["street"]])
        found |= {Meaning.TOWN: parts["town"], Meaning.POSTCODE: parts["postcode"]}
    return {field: found[field.meanings[0]] for field in fields if field.meanings[0] in found}
