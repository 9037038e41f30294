"""Encoded files: a table of `id`, `clk` and `clk_settings`, which is all that the linker sees."""

import binascii
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.clk.bloom import BITS, WORDS, bloom_filters, derive_key
from linkwright.clk.fields import field_values
from linkwright.core.hashing import order_of
from linkwright.core.strings import Strings
from linkwright.core.threads import slices
from linkwright.encode.one_table import column_types
from linkwright.errors import InputError
from linkwright.schema import plain_type
from linkwright.schema.meanings import Meaning
from linkwright.tables.cells import TEXT, text, whole
from linkwright.tables.ids import row_ids
from linkwright.tables.table import Table
from linkwright.text.folding import fold

VERSION = "v1"
ID, CLK, SETTINGS = "id", "clk", "clk_settings"
MIN_SECRET_CHARACTERS, _MIN_DIFFERENT_CHARACTERS = 16, 8
_BYTES = BITS // 8
# Base64 turns 3 bytes into 4 characters, so a filter with one more byte is a whole number of those.
_CHARACTERS = (_BYTES + 1) // 3 * 4
_ROWS_AT_ONCE = 100_000


def is_encoded(columns: Sequence[str]) -> bool:
    return CLK in columns and SETTINGS in columns


def encoded_table(
    table: Table, id_column: str | None, secret: str | bytes, fields: Sequence[str] = ()
) -> pa.Table:
    """Return the encoded file of a table. Its rows are shuffled, since a file's order may be by name."""
    key = _checked(secret)
    if is_encoded(table.columns):
        raise InputError(f"{table.name} is encoded already.")
    if id_column:
        _check_id(table, id_column, fields)
    values = field_values(table, id_column, fields)
    ids, clks = row_ids(table, id_column), _as_base64(bloom_filters(values, key))
    check = derive_key(key, 4, b"linkwright secret check").hex()
    settings = " ".join([VERSION, check, *(field.name for field in values)])
    encoded = pa.table({ID: ids, CLK: clks, SETTINGS: pa.repeat(text(settings), len(table))})
    return encoded.take(order_of(Strings.of(clks).hashes()))


def fields_in(encoded: pa.Table) -> list[str]:
    """Return the names of the fields that `encoded_table` hashed."""
    return encoded[SETTINGS][0].as_py().split()[2:]


def _check_id(table: Table, id_column: str, fields: Sequence[str]) -> None:
    """Refuse an id that plainly says who a row is, since the linker reads the ids."""
    cells = Table(table.name, pa.table({id_column: table.column(id_column)}))
    kind = column_types(cells).get(id_column, plain_type())
    is_headed = kind.meaning in (Meaning.PHONE, Meaning.FULL_NAME) and kind.matches_header(
        fold(id_column.replace("_", " "))
    )
    is_field = any(cells.find(choice.partition("=")[2].strip()) for choice in fields if "=" in choice)
    if kind.meaning is Meaning.EMAIL or is_headed or is_field:
        raise InputError(
            f"Ids are not encoded, and {id_column} would tell the linker who each row is. Choose another id "
            "column, or none to have the rows numbered."
        )


def _checked(secret: str | bytes) -> bytes:
    """Editors add a byte order mark or a line break, and neither is part of the secret."""
    if isinstance(secret, bytes):
        try:  # PowerShell writes UTF-16.
            secret = secret.decode("utf-16" if secret[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")
        except UnicodeDecodeError:
            raise InputError("The secret is not text. Write it in letters and digits.") from None
    secret = secret.removeprefix("\ufeff").strip()
    if len(secret) < MIN_SECRET_CHARACTERS or len(set(secret)) < _MIN_DIFFERENT_CHARACTERS:
        raise InputError(
            f"The secret is too easy to guess. Use at least {MIN_SECRET_CHARACTERS} random characters, "
            "such as a password manager makes."
        )
    return secret.encode(errors="replace")


def check_alike(one: Table, other: Table) -> None:
    """Refuse two encoded files that were made with different versions, secrets or fields."""
    (_, check, *fields), (_, other_check, *other_fields) = _settings_of(one), _settings_of(other)
    if check != other_check:
        raise InputError(
            f"{one.name} and {other.name} were encoded with different secrets, so nothing can match. "
            "Have both encoded again with the same one."
        )
    if fields != other_fields:
        shared = ",".join(name for name in fields if name in other_fields)
        raise InputError(
            f"{one.name} was encoded from {', '.join(fields)}, but {other.name} from "
            f"{', '.join(other_fields)}. Have both encoded with the same fields"
            + (f", such as {shared}." if shared else ".")
        )


def _settings_of(table: Table) -> list[str]:
    found = [each.split() for each in pc.unique(table.column(SETTINGS)).to_pylist() if each.strip()]
    if len(found) != 1 or len(found[0]) < 3:
        raise InputError(f"{table.name} is damaged, or mixes rows that were encoded in different ways.")
    if found[0][0] != VERSION:
        raise InputError(f"{table.name} was encoded by another version of Linkwright. Have it encoded again.")
    return found[0]


def filters_of(table: Table) -> np.ndarray:
    """Return each row's filter, as uint64 of shape (rows, WORDS). An empty cell gives an empty filter."""
    filters = np.zeros((len(table), WORDS), np.uint64)
    for part in slices(len(table), _ROWS_AT_ONCE):
        cells = pc.utf8_ltrim(whole(table.column(CLK)[part]), "'")  # A CSV has ' before a leading +.
        filled = np.flatnonzero(Strings.of(cells).lengths)
        cells = cells.take(filled)
        is_valid = pc.match_substring_regex(cells, f"^[A-Za-z0-9+/]{{{_CHARACTERS - 1}}}=$")
        if is_valid.false_count:
            row = part.start + filled[is_valid.index(False).as_py()] + 1
            raise InputError(f"Row {row:,} of {table.name} has a damaged encoding. Ask for the file again.")
        characters = Strings.of(cells).chars[: len(cells) * _CHARACTERS].tobytes().replace(b"=", b"A")
        padded = np.frombuffer(binascii.a2b_base64(characters), np.uint8).reshape(-1, _BYTES + 1)
        filters.view(np.uint8)[part.start + filled] = padded[:, :_BYTES]
    return filters


def _as_base64(filters: np.ndarray) -> pa.Array:
    padded = np.pad(filters.view(np.uint8), ((0, 0), (0, 1)))
    characters = np.frombuffer(bytearray(binascii.b2a_base64(padded.data, newline=False)), np.uint8)
    characters[_CHARACTERS - 1 :: _CHARACTERS] = ord("=")
    return Strings(characters, np.arange(len(filters) + 1) * _CHARACTERS).arrow().cast(TEXT)
