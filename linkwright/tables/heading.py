"""A table's heading: its titles, the one or two rows that name its columns, and any rows of tags below."""

import re
from collections import Counter
from dataclasses import dataclass

from linkwright.errors import InputError
from linkwright.tables.header import Layout, Row, find_layout, is_clear_header, quoted, trimmed
from linkwright.tables.header_words import is_label
from linkwright.tables.reader import Choices

# What programs put under each column's name: an HXL tag, a survey's import id or a type.
_TAG = re.compile(
    r'#[a-z]\w*( ?\+\w+)*|\{"ImportId".*'
    r"|string|text|(var)?char(\(\d+\))?|int|integer|number|numeric|float|date|datetime|bool|boolean",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"(?i)[(\[][^\d()\[\]]+[)\]]|units?:?|[kmµ]?g|[kcm]?m[²³23]?|m?l|lbs?|oz|ft|mmhg|bpm|years?|yrs|months|days"
    r"|hours|mins?|[%£$€]|eur|gbp|usd|°[cf]|(kg|mg|mmol|km)/\w+|(dd|mm|yyyy)([-/.](dd|mm|yy|yyyy)){2}|y/n"
)


@dataclass(frozen=True)
class Heading:
    """Where a table's header and data start, counting the file's filled rows from 0."""

    top: int  # The row that names the columns or, with no header, the first row of data.
    first_data: int
    names: Row  # As written, one for each cell of the top row. All are empty if there is no header.
    notes: tuple[str, ...]

    @property
    def has_header(self) -> bool:
        return self.first_data > self.top


def find_heading(rows: list[Row], lines: list[int], unit: str, choices: Choices) -> Heading:
    """Find the heading among a file's first filled rows, which start at any chosen header row.

    `lines` has each row's number in the file, and `unit` is the format's word for a line.
    """
    layout = Layout(0, True, True) if choices.header_row else find_layout(rows, choices.has_header)
    short, top = trimmed(rows), layout.titles
    if layout.has_header and not choices.header_row and _is_continued_below(short, top):
        top += 1
    places = [f"{unit} {line}" for line in lines]
    notes = [f"{places[i]} is above the table and was skipped: {quoted(rows[i])}." for i in range(top)]
    if (choices.header_row or 0) > 1:
        notes.append(f"{places[0]} was chosen to name the columns, so what is above it was skipped.")
    first = f"{places[top]} ({quoted(rows[top])})"
    if not layout.has_header:
        notes.append(f"{first} was read as data. To name the columns, add a header above it.")
        return Heading(top, top, [""] * len(rows[top]), tuple(notes))
    if not layout.sure:
        notes.append(f"{first} was taken to name the columns. If it is data, add a header above it.")
    names = _with_groups(rows[top - 1], rows[top]) if top else rows[top]
    if names != rows[top]:
        notes[top - 1] = f"{places[top - 1]} and the next name the columns together."
    first_data = top + 1
    while _is_part_of_header(short, top, first_data):
        skipped = quoted(rows[first_data])
        notes.append(f"{places[first_data]} describes the columns and was skipped: {skipped}.")
        first_data += 1
    return Heading(top, first_data, names, tuple(notes))


def no_header_at(name: str, unit: str, number: int) -> InputError:
    return InputError(f"{name} has nothing in {unit} {number:,}. Choose the {unit} that names the columns.")


def _groups(upper: Row, width: int) -> Row:
    """Return the name above each column. A group's name is written once, over its first column."""
    groups, current = [], ""
    for cell in (upper + [""] * width)[:width]:
        current = cell.strip() or current
        groups.append(current)
    return groups


def _is_continued_below(rows: list[Row], top: int) -> bool:
    """Whether the header names groups, such as Name, and the next row their parts, such as First and Last."""
    if top + 2 >= len(rows):
        return False
    upper, lower = rows[top], rows[top + 1]
    fills_a_gap = any(below and not above for above, below in zip(upper, lower, strict=False))
    parts = [(group, cell) for group, cell in zip(_groups(upper, len(lower)), lower, strict=True) if cell]
    labels = sum(is_label(cell) or is_label(f"{group} {cell}") for group, cell in parts if cell[0].isalpha())
    return fills_a_gap and labels >= 2 and labels * 2 > len(parts)


def _with_groups(upper: Row, lower: Row) -> Row:
    """Return the lower row's names, completed from above where they are missing, repeated or partial."""
    if sum(bool(cell.strip()) for cell in upper) < 2:
        return lower
    counts = Counter(cell.strip() for cell in lower)
    names = list(lower)
    for index, group in enumerate(_groups(upper, len(lower))):
        cell = lower[index].strip()
        if not cell:
            if index < len(upper) and is_label(upper[index].strip()):
                names[index] = group
        elif group != cell and (counts[cell] > 1 or (not is_label(cell) and is_label(f"{group} {cell}"))):
            names[index] = f"{group} {cell}" if cell[0].isalpha() else lower[index]
    return names


def _is_part_of_header(rows: list[Row], top: int, index: int) -> bool:
    """Whether a row under the header holds tags or the names in other words, unlike the rows below it."""
    if index + 1 >= len(rows) or rows[index] == rows[top]:
        return False
    if _holds_tags(rows[index]):
        return not _holds_tags(rows[-1])
    return is_clear_header(rows[index], rows[index + 1 :])


def _holds_tags(row: Row) -> bool:
    filled = [cell for cell in row if cell]
    if len(filled) == 1:  # A lone M is more likely a sex than metres.
        return len(row) > 1 and not row[0] and len(filled[0]) > 1 and bool(_UNIT.fullmatch(filled[0]))
    return bool(filled) and all(_TAG.fullmatch(cell) or _UNIT.fullmatch(cell) for cell in filled)
