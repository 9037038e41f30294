"""Reading an address book in vCard format, with one row for each card."""

import re
from collections.abc import Iterator
from typing import Any

from linkwright.errors import InputError
from linkwright.tables import limits
from linkwright.tables.cells import value_text
from linkwright.tables.decoding import Chunks, as_text_file
from linkwright.tables.json_files import open_objects
from linkwright.tables.reader import OpenTable, Reading

_COLUMNS = {
    "FN": "full_name",
    "NICKNAME": "nickname",
    "BDAY": "birth_date",
    "GENDER": "gender",
    "ORG": "company",
    "TITLE": "job_title",
    "TEL": "phone",
    "EMAIL": "email",
    "URL": "website",
    "CATEGORIES": "categories",
    "NOTE": "note",
    "UID": "uid",
}
# For the properties that have parts: vobject's name for each part, and its column.
_PARTS = {
    "N": {
        "prefix": "title",
        "given": "first_name",
        "additional": "middle_name",
        "family": "last_name",
        "suffix": "suffix",
    },
    "ADR": {
        "box": "po_box",
        "extended": "apartment",
        "street": "street",
        "city": "city",
        "region": "region",
        "code": "postcode",
        "country": "country",
    },
}
_CARD_START = re.compile(r"^(?=BEGIN:VCARD)", re.IGNORECASE | re.MULTILINE)


def is_vcard(start: bytes) -> bool:
    return start.lstrip()[:11].upper() == b"BEGIN:VCARD"


def open_vcard(chunks: Chunks, file_bytes: int, name: str, encoding: str) -> OpenTable:
    """Open an address book. A card's second phone, e-mail or address gets a column such as `phone_2`."""
    limits.check_parsed_whole(name, file_bytes, "a vCard file", "Split it.")
    cards = _CARD_START.split(as_text_file(chunks).read().replace("\ufeff", "").lstrip())[1:]
    rows = [_row(card, name, number) for number, card in enumerate(cards, 1)]
    return open_objects(lambda: iter(rows), name, Reading("vCard", encoding))


def _row(card: str, name: str, number: int) -> dict[str, str]:
    import vobject

    row: dict[str, str] = {}
    try:
        for lines in vobject.readOne(card, allowQP=True).contents.values():
            for position, line in enumerate(lines, 1):
                ending = f"_{position}" if position > 1 else ""
                row |= {column + ending: text for column, text in _cells(line) if text}
    except (vobject.base.VObjectError, ValueError, LookupError, StopIteration):
        raise InputError(f"{name}, card {number:,}: this is not a valid vCard. Export it again.") from None
    return row


def _cells(line: Any) -> Iterator[tuple[str, str]]:
    if line.name in _COLUMNS:
        yield _COLUMNS[line.name], value_text(line.value).removeprefix("tel:")
    for part, column in _PARTS.get(line.name, {}).items():
        yield column, value_text(getattr(line.value, part))
