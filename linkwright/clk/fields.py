"""What goes into a CLK. Both parties must hash the same standard forms, whatever their columns are called."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from linkwright.core.encoded_column import EncodedColumn
from linkwright.encode.one_table import (
    ADDRESS_TYPES,
    address_parts,
    column_types,
    columns_of_type,
    fields_of,
    joined_columns,
)
from linkwright.errors import InputError
from linkwright.schema.column_type import ColumnType
from linkwright.schema.types.address import ADDRESS, HOUSE_NUMBER, PLACE, POSTCODE
from linkwright.schema.types.contact import EMAIL, PHONE
from linkwright.schema.types.date import BIRTH_DATE
from linkwright.schema.types.identifier import IDENTIFIER
from linkwright.schema.types.person import FULL_NAME, GIVEN_NAME, SEX, SURNAME
from linkwright.schema.types.thing import ORGANISATION
from linkwright.tables.table import Table


@dataclass(frozen=True)
class ClkField:
    name: str
    types: tuple[ColumnType, ...]  # A column that the user names is read as the first of these.
    bits_per_token: int
    positional: bool = False  # Its tokens are single characters with their places, and not bigrams.
    by_default: bool = True


# A field's place here decides its key. Any change to this table needs a new `files.VERSION`.
# Relatives share a surname and an address, so what is a person's own gets the most bits. The numbers were
# chosen on febrl4 and on invented people.
FIELDS = (
    ClkField("given_name", (GIVEN_NAME, FULL_NAME), 10),
    ClkField("surname", (SURNAME, FULL_NAME), 10),
    ClkField("birth_date", (BIRTH_DATE,), 20, positional=True),
    ClkField("sex", (SEX,), 16, positional=True),
    ClkField("address", (ADDRESS, HOUSE_NUMBER), 5),
    ClkField("town", (PLACE,), 3),
    ClkField("postcode", (POSTCODE,), 6, positional=True),
    ClkField("email", (EMAIL,), 3),
    ClkField("phone", (PHONE,), 4, positional=True),
    ClkField("organisation", (ORGANISATION,), 12),
    # Most numbers in a file are its keeper's own, and the other party has different ones.
    ClkField("identifier", (IDENTIFIER,), 16, positional=True, by_default=False),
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
            kind = types[column] if types.get(column) in field.types else field.types[0]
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
    kinds = dict.fromkeys(kind for field in fields for kind in field.types if kind not in ADDRESS_TYPES)
    chosen = {names[0]: kind for kind in kinds if (names := columns_of_type(types, kind))}
    by_type: dict[ColumnType, EncodedColumn] = {each.type: each for each in fields_of(table, chosen)}
    if any(field.types[0] in ADDRESS_TYPES for field in fields):
        parts = address_parts(table, types)
        by_type[ADDRESS] = joined_columns([parts["house"], parts["street"]])
        by_type |= {PLACE: parts["town"], POSTCODE: parts["postcode"]}
    return {field: by_type[field.types[0]] for field in fields if field.types[0] in by_type}
