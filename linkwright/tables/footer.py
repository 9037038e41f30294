"""Finding the notes below a table."""

import re

from linkwright.tables.header import Row, shape, trimmed

LAST_ROWS = 100  # Enough to hold a footer, and to show what the rows above it look like.
# Each needs a colon, a number or a whole phrase, because "Printed Circuits Ltd" is a row.
_NOTE = re.compile(
    r"""
    (sources?|notes?|quelle|stand|hinweis|fuente|fonte|nota|bron|remarque|(applied\ )?filters?)\ ?:
    | (generated|printed|exported|downloaded|prepared|last\ updated|run\ date)(\ ?:|\ (by|on|at|from)\b|\ \d)
    | (total\ |number\ of\ )?(records?|rows?)(\ count)?\W*\d+$
    | (total|count)\ ?:\ ?\d+(\ \w+)?$
    | \(?\d[\d,.]*\ (rows?|records?|row\(s\))(\ (affected|selected|returned|found|exported|in\ set.*))?\W*$
    | completion\ time: | page\ \d+\ of\ \d+ | \W*end\ of\ (report|file|list|data)\W*$
    | (copyright\ )?(©|\(c\)) | copyright\ \d | [*†]+\ \w | ```$
    """,
    re.IGNORECASE | re.VERBOSE,
)


def footer_length(rows: list[Row], width: int) -> int:
    """How many of a table's last rows, blank ones included, are notes. The table has `width` columns.

    A footer's rows are nearly empty. It starts with the usual words of a note, or with a line of text that a
    blank row sets apart and that is unlike the values above it.
    """
    rows = trimmed(rows)
    start = len(rows)
    while start > 1 and _is_nearly_empty(rows[start - 1], width):
        start -= 1
    for index in range(start, len(rows)):
        words = " ".join(filter(None, rows[index]))
        is_set_apart = width > 1 and not any(rows[index - 1]) and _is_prose(rows[index], rows[:start])
        if _NOTE.match(words) or is_set_apart:
            return len(rows) - index
    return 0


def _is_nearly_empty(row: Row, width: int) -> bool:
    filled = sum(map(bool, row))
    return filled <= 1 or (filled <= 3 and filled * 2 <= width)


def _is_prose(row: Row, above: list[Row]) -> bool:
    """Whether the row's one value is several words, in a column whose other values look different."""
    filled = [index for index, cell in enumerate(row) if cell]
    if len(filled) != 1 or " " not in row[filled[0]]:
        return False
    cell = row[filled[0]]
    column = [other[filled[0]] for other in above if filled[0] < len(other)]
    if len(row) == 1:  # A line with no separator is no row of this table.
        return True
    most_words = max((len(value.split()) for value in column), default=0)
    return shape(cell) not in map(shape, column) and (most_words <= 1 or len(cell.split()) > most_words + 1)
