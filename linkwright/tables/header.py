"""Finding the header among a file's first rows, and naming the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from string import digits

from linkwright.tables.header_words import are_names, is_label
from linkwright.tables.table import name_key

SAMPLE_ROWS = 200  # Enough to show what each column's values look like.
_MAX_TITLE_ROWS = 30
_MAX_WIDE_TITLE_ROWS = 3
# A number, an e-mail address, a date with its month in words, a street address, or a code.
_VALUE = re.compile(r"^[\W\d]*\d[\W\d]*$|\w@\w+\.\w|\d\W\w{3,9}\W+\d\d|^\d+\w? \w+ \w|\d{3}")
# A cell's start shows what it is, and the patterns here take quadratic time on long ones.
_MAX_CHARACTERS_SEEN = 100
_MAX_CELLS_SEEN = 1_000
_MAX_COLUMNS_JUDGED = 50

Row = list[str]


@dataclass(frozen=True)
class Layout:
    titles: int  # How many rows come before the table.
    has_header: bool
    sure: bool  # The cells themselves show whether there is a header.


def trimmed(rows: list[Row]) -> list[Row]:
    """Return the rows without outer spaces, and cut to the size that is needed to tell what they are."""
    return [[cell.strip()[:_MAX_CHARACTERS_SEEN] for cell in row[:_MAX_CELLS_SEEN]] for row in rows]


def find_layout(rows: list[Row], header: bool | None = None) -> Layout:
    """Find where the table starts in a file's first filled rows. `header` overrules whether it has one."""
    rows = trimmed(rows)
    width = len({index for row in rows for index, cell in enumerate(row) if cell})
    found = _one_column(rows) if width == 1 else _several_columns(rows)
    if header is None:
        return found
    return Layout(found.titles, header, True)


def _one_column(rows: list[Row]) -> Layout:
    """Judge a single column by its words, since every row of it has the shape of a title."""
    cells = ["".join(row) for row in rows]
    for index, cell in enumerate(cells[:5]):
        if is_label(cell):
            return Layout(index, True, True)
    kinds = Counter(map(shape, cells[1:]))
    is_variable_name = re.fullmatch(r"[a-z][a-z0-9_]*|\w+_\w+", cells[0]) and not kinds[shape(cells[0])]
    return Layout(0, bool(is_variable_name) or _evidence(rows, 0) > 0, False)


def _several_columns(rows: list[Row]) -> Layout:
    filled = [sum(map(bool, row)) for row in rows]
    labels = {
        index: sum(map(is_label, row))
        for index, row in enumerate(rows[:_MAX_TITLE_ROWS])
        if names_columns(row) and _has_only_titles_above(rows, filled, index)
    }
    if labels:
        # "Customer, Account" in a title reads like a header too, so the row with the most usual names wins.
        best = max(labels, key=lambda index: labels[index])
        if _evidence(rows, best) > 0:
            return Layout(best, True, True)
    # Otherwise the header is the first row that is fairly full, wider than those above, and unlike the rest.
    usual = sorted(filled)[len(filled) * 3 // 4]  # The upper quartile.
    for index in range(min(len(rows), _MAX_TITLE_ROWS)):
        full = filled[index] * 2 > usual
        if full and filled[index] > max([1, *filled[:index]]) and _evidence(rows, index) > 0:
            return Layout(index, True, True)
        if full and filled[index] >= min(usual, 3):
            break
    # With no evident header, only a line of text that stands alone in the first column is a title.
    titles = 0
    while titles < len(rows) - 1 and usual > 1 and _stands_alone(rows[titles]):
        titles += 1
    if _evidence(rows, titles) < 0:
        # No header follows. So a row that has all its cells, filled or not, belongs to the table.
        titles = next(index for index, row in enumerate(rows) if index == titles or len(row) > 1)
    if evidence := _evidence(rows, titles):
        return Layout(titles, evidence > 0, True)
    if _starts_with_a_name(rows[titles:]):
        return Layout(titles, False, True)
    return Layout(titles, not _stands_alone(rows[titles]), False)


def _starts_with_a_name(rows: list[Row]) -> bool:
    """Whether some column's first cell is the name of a person or a firm, as others below it are."""
    columns = (
        [row[index] for row in rows if index < len(row)]
        for index in range(min(len(rows[0]), _MAX_COLUMNS_JUDGED))
    )
    return any(map(are_names, columns))


def _has_only_titles_above(rows: list[Row], filled: list[int], index: int) -> bool:
    """Whether the rows above have fewer cells. Above a header beyond doubt, a few may have as many."""
    wide = [row for row, count in zip(rows[:index], filled, strict=False) if count >= max(filled[index], 3)]
    if not wide:
        return True
    if len(wide) > _MAX_WIDE_TITLE_ROWS or rows[index] in wide:
        return False
    below = rows[index + 1 :]
    only_labels = all(is_label(cell) for cell in rows[index] if cell)
    has_rival = any(map(names_columns, wide + below[:5]))
    return (only_labels and not has_rival) or is_clear_header(rows[index], below)


def is_clear_header(row: Row, below: list[Row]) -> bool:
    """Whether a row has usual names, of which none recurs below and one heads numbers, dates or the like."""
    if not names_columns(row) or any(map(_VALUE.search, row)):
        return False
    heads_values = False
    for index, cell in enumerate(row[:_MAX_COLUMNS_JUDGED]):
        column = _values_below(row, index, below)
        if cell and column:
            if cell in column[1:]:  # The very next row may be the lower half of the header.
                return False
            heads_values |= sum(bool(_VALUE.search(value)) for value in column) > 0.7 * len(column)
    return heads_values


def _values_below(row: Row, index: int, below: list[Row]) -> list[str]:
    """Return the filled cells under one of a row's, apart from those in repeats of that row."""
    return [other[index] for other in below if index < len(other) and other[index] and other != row]


def _stands_alone(row: Row) -> bool:
    return bool(row[0]) and not any(row[1:])


def names_columns(row: Row) -> bool:
    """Whether at least two of the row's cells, and half of those filled, are usual names of columns."""
    filled = list(filter(None, row[:_MAX_CELLS_SEEN]))
    labels = sum(map(is_label, filled))
    return labels >= 2 and labels * 2 >= len(filled)


def shape(cell: str) -> str:
    """Return the cell with each run of digits, capitals or small letters cut to one sign."""
    signs = ("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in cell[:60])
    return re.sub(r"(.)\1+", r"\1", "".join(signs))


def _evidence(rows: list[Row], at: int) -> int:
    """Return a score that is positive if a row reads as a header of those below, and negative if as data.

    Each cell counts for a header if it is a usual name, or a word above numbers. It counts for data if it is
    a number or date, recurs below, or shares a word with a cell below.
    """
    row, below = rows[at], rows[at + 1 :]
    if len(row) > 2 and row == [str(index) for index in range(len(row))]:  # As pandas names columns.
        return 1
    header = data = 0
    for index, cell in enumerate(row[:_MAX_COLUMNS_JUDGED]):
        column = _values_below(row, index, below)
        values = sum(bool(_VALUE.search(other)) or other[-1].isdigit() for other in column)
        if not cell:
            is_usually_filled = len(column) * 2 > len(below)
            data += 1 if index > 0 and is_usually_filled and not header else 0
        elif is_label(cell):
            header += 0 if cell in column else 2  # "Donor" can be a value too.
        elif _VALUE.search(cell):
            data += 2 if values * 2 >= len(column) else 0
        elif column and values >= 0.8 * len(column) and shape(cell) not in map(shape, column):
            header += 2
        elif len(cell) > 1 and cell.rstrip(digits) in (other.rstrip(digits) for other in column):
            data += 2
        elif " " in cell and set(cell.split()) & {word for other in column for word in other.split()}:
            data += 1
    # Years can name columns, so a header may hold more numbers than words.
    years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in row if _VALUE.search(cell))
    return 1 if years and header and is_label(row[0]) else header - data


def column_names(cells: Row) -> tuple[tuple[str, ...], list[str]]:
    """Return a distinct name for each header cell, and notes on those that had to be made up."""
    written = [" ".join(cell.replace("\0", "").replace("\ufeff", "").split()) for cell in cells]
    reserved, taken = set(map(name_key, written)), set()
    names, notes = [], []
    copies: Counter[str] = Counter()
    for number, cell in enumerate(written, 1):
        name = stem = cell or f"column_{number}"
        while name_key(name) in taken or (name != cell and name_key(name) in reserved):
            copies[name_key(stem)] += 1
            name = f"{stem}_{copies[name_key(stem)] + 1}"
        if name != cell and any(written):
            cause = f"repeats the name {quoted([cell])}" if cell else "has no name"
            notes.append(f"Column {number} {cause}, so it is called {name}.")
        taken.add(name_key(name))
        names.append(name)
    return tuple(names), notes


def quoted(row: Row) -> str:
    words = ", ".join(cell.strip() for cell in row if cell.strip())
    return repr(words if len(words) <= 60 else words[:59] + "…")
