"""Finding the header among a file's first rows and any totals at its end, and naming the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from string import digits

from linkwright.errors import InputError
from linkwright.tables.header_words import is_label
from linkwright.tables.table import name_key

SAMPLE_ROWS = 200  # Enough to show what each column's values look like.
_MAX_TITLE_ROWS = 30
_VALUE = re.compile(r"^[\W\d]*\d[\W\d]*$|\w@\w+\.\w|\d\W\w{3,9}\W+\d\d|^\d+\w? \w+ \w|\d{3}")
_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|totaal|totale|totalt|sum|suma|summa|summe|gesamt)\W*")
_AMOUNT = re.compile(r"\W*\d[\W\d]*([A-Z]{3})?")

Row = list[str]


@dataclass(frozen=True)
class Layout:
    titles: int  # How many rows come before the table.
    has_header: bool
    sure: bool  # The cells themselves show whether there is a header.


def find_layout(rows: list[Row], header: bool | None = None) -> Layout:
    """Where the table starts in a file's first filled rows. `header` overrules whether it has a header."""
    rows = [[cell.strip() for cell in row] for row in rows]
    width = len({index for row in rows for index, cell in enumerate(row) if cell})
    found = _one_column(rows) if width == 1 else _several_columns(rows)
    if header is None:
        return found
    return Layout(found.titles, header, True)


def _one_column(rows: list[Row]) -> Layout:
    """Every row has the shape of a title here, so only the words can tell."""
    cells = ["".join(row) for row in rows]
    for index, cell in enumerate(cells[:5]):
        if is_label(cell):
            return Layout(index, True, True)
    kinds = Counter(map(_shape, cells[1:]))
    coded = re.fullmatch(r"[a-z][a-z0-9_]*|\w+_\w+", cells[0]) and not kinds[_shape(cells[0])]
    return Layout(0, bool(coded) or _evidence(rows[0], rows[1:]) > 0, False)


def _several_columns(rows: list[Row]) -> Layout:
    filled = [sum(map(bool, row)) for row in rows]
    # "Customer, Account" in a title reads like a header too, so the row with the most usual names wins.
    named = [
        (sum(map(is_label, row)), -index)
        for index, row in enumerate(rows[:_MAX_TITLE_ROWS])
        if names_columns(row) and all(count < max(filled[index], 3) for count in filled[:index])
    ]
    if named and _evidence(rows[best := -max(named)[1]], rows[best + 1 :]) > 0:
        return Layout(best, True, True)
    usual = sorted(filled)[len(filled) * 3 // 4]
    for index, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        full = filled[index] * 2 > usual
        if full and filled[index] > max([1, *filled[:index]]) and _evidence(row, rows[index + 1 :]) > 0:
            return Layout(index, True, True)
        if full and filled[index] >= min(usual, 3):
            break
    # With no evident header, only a line of text that stands alone in the first column is a title.
    titles = 0
    while titles < len(rows) - 1 and usual > 1 and _stands_alone(rows[titles]):
        titles += 1
    if _evidence(rows[titles], rows[titles + 1 :]) < 0:
        # No header follows. So a row that has all its cells, filled or not, belongs to the table.
        titles = next(index for index, row in enumerate(rows) if index == titles or len(row) > 1)
    evidence = _evidence(rows[titles], rows[titles + 1 :])
    return Layout(titles, evidence > 0 or (evidence == 0 and not _stands_alone(rows[titles])), evidence != 0)


def _stands_alone(row: Row) -> bool:
    return bool(row[0]) and not any(row[1:])


def names_columns(row: Row) -> bool:
    """At least two of the row's cells, and half of those filled, are usual names of columns."""
    labels = sum(map(is_label, row))
    return labels >= 2 and labels * 2 >= sum(map(bool, row))


def _shape(cell: str) -> str:
    """The cell with each run of digits, capitals or small letters cut to one sign."""
    signs = ("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in cell[:60])
    return re.sub(r"(.)\1+", r"\1", "".join(signs))


def _evidence(row: Row, below: list[Row]) -> int:
    """Positive if the row reads as a header of the rows below it, negative if as one of them, else 0."""
    if len(row) > 2 and row == [str(index) for index in range(len(row))]:  # As pandas names columns.
        return 1
    header = data = 0
    for index, cell in enumerate(row[:50]):
        column = [other[index] for other in below if index < len(other) and other[index] and other != row]
        values = sum(bool(_VALUE.search(other)) or other[-1].isdigit() for other in column)
        if not cell:
            data += index > 0 and len(column) * 2 > len(below) and not header
        elif is_label(cell):
            header += 0 if cell in column else 2  # "Donor" can be a value too.
        elif _VALUE.search(cell):
            data += 2 if values * 2 >= len(column) else 0
        elif column and values >= 0.8 * len(column) and _shape(cell) not in map(_shape, column):
            header += 2
        elif len(cell) > 1 and cell.rstrip(digits) in (other.rstrip(digits) for other in column):
            data += 2
        elif " " in cell and set(cell.split()) & {word for other in column for word in other.split()}:
            data += 1
    # Years can name columns, so a header may hold more numbers than words.
    years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in row if _VALUE.search(cell))
    return 1 if years and header and is_label(row[0]) else header - data


def is_totals(above: Row, last: Row) -> bool:
    """A word for total, amounts, and gaps where the row above has values. Total is also a firm's name."""
    filled = [cell.strip() for cell in last if cell.strip()]
    if not filled or not _TOTAL.fullmatch(filled[0]) or not all(map(_AMOUNT.fullmatch, filled[1:])):
        return False
    lacks = sum(bool(upper.strip()) and not cell.strip() for upper, cell in zip(above, last, strict=True))
    return len(filled) > 1 and lacks >= 2


def column_names(cells: Row) -> tuple[tuple[str, ...], list[str]]:
    """A distinct name for each header cell, and notes on those that had to be made up."""
    written = [" ".join(cell.replace("\0", "").replace("\ufeff", "").split()) for cell in cells]
    reserved, taken = set(map(name_key, written)), set()
    names, notes = [], []
    for number, cell in enumerate(written, 1):
        name = stem = cell or f"column_{number}"
        copy = 1
        while name_key(name) in taken or (name != cell and name_key(name) in reserved):
            copy += 1
            name = f"{stem}_{copy}"
        if name != cell and any(written):
            cause = f"repeats the name {cell!r}" if cell else "has no name"
            notes.append(f"Column {number} {cause}, so it is called {name}.")
        taken.add(name_key(name))
        names.append(name)
    return tuple(names), notes


def no_header_at(name: str, unit: str, number: int) -> InputError:
    return InputError(f"{name} has nothing in {unit} {number:,}. Choose the {unit} that names the columns.")


def chosen_header_notes(header_row: int | None, unit: str) -> list[str]:
    if not header_row or header_row == 1:
        return []
    return [f"{unit} {header_row:,} was chosen to name the columns, so what is above it was skipped."]


def layout_notes(layout: Layout, rows: list[Row], lines: list[int], unit: str) -> list[str]:
    """What was skipped and assumed, in sentences. `unit` is the file's word for a line."""
    notes = [
        f"{unit} {line} is above the table and was skipped: {quoted(row)}."
        for row, line in zip(rows[: layout.titles], lines, strict=False)
    ]
    first = f"{unit} {lines[layout.titles]} ({quoted(rows[layout.titles])})"
    if not layout.has_header:
        notes.append(f"{first} was read as data. To name the columns, add a header above it.")
    elif not layout.sure:
        notes.append(f"{first} was taken to name the columns. If it is data, add a header above it.")
    return notes


def quoted(row: Row) -> str:
    words = ", ".join(cell.strip() for cell in row if cell.strip())
    return repr(words if len(words) <= 60 else words[:59] + "…")
