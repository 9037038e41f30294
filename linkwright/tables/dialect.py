"""How a delimited file splits into cells, and which separator it uses."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from linkwright.tables.header import SAMPLE_ROWS, Layout, Row, find_layout, names_columns
from linkwright.tables.header_words import is_label

# In order of trust: a comma is the likeliest to be part of a value.
_SEPARATORS = ("\t", ";", "|", ",")
_RARE_SEPARATORS = ("~", "^", "\x01")  # Tried only where none of the usual ones fits, and only for a header.
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")


@dataclass(frozen=True)
class Dialect:
    separator: str | None  # None: one column.

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        stop = re.escape(self.separator or "")
        ending = rf"({stop}|\r\n?|\n|\Z)" if stop else r"(\r\n?|\n|\Z)"
        return re.compile(rf'(?: *"((?:[^"]++|"")*+)" *|([^{stop}\r\n]*+)){ending}')

    @cached_property
    def well_quoted(self) -> str:
        """An RE2 pattern for whole lines whose quotes every CSV parser reads alike."""
        stop = re.escape(self.separator or "").replace("\\\t", r"\t")
        cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {stop}\r\n][^{stop}\r\n]*)?)'
        return rf"\A(?:{cell}[{stop}\r\n])*{cell}\z"

    def rows(self, text: str, position: int = 0) -> Iterator[tuple[Row, int, int]]:
        """Each row's cells, start and end, from `position` on.

        Quotes count only if they enclose a whole cell. So `"Bud" Smith` stays as written, and a quote that is
        never closed can't swallow the rows after it.
        """
        end = position
        while (start := end) < len(text):
            line = _LINE.match(text, start)
            assert line
            if '"' not in line[1]:
                cells, end = line[1].split(self.separator or "\n"), line.end()
            else:
                cells, more = [], True
                while more:
                    cell = self._cell.match(text, end)
                    assert cell
                    cells.append(cell[2] if cell[1] is None else cell[1].replace('""', '"'))
                    end, more = cell.end(), cell[3] == self.separator
            yield cells, start, end


@dataclass(frozen=True)
class Opening:
    """A file's first filled rows, as one dialect reads them."""

    dialect: Dialect
    rows: list[Row]
    spans: list[tuple[int, int]]

    @classmethod
    def of(cls, text: str, separator: str | None, start: int = 0) -> "Opening":
        dialect = Dialect(separator)
        found = list(
            islice((row for row in dialect.rows(text, start) if "".join(row[0]).strip()), SAMPLE_ROWS)
        )
        return cls(dialect, [row[0] for row in found], [row[1:] for row in found])

    @cached_property
    def layout(self) -> Layout:
        return find_layout(self.rows)

    @cached_property
    def fit(self) -> tuple[bool, int, bool] | None:
        """How well the separator explains the rows. None: it is just a character in one column's values."""
        if all(len(row) == 1 for row in self.rows):
            return None
        table = self.rows[self.layout.titles :]
        split = Counter(len(row) for row in table if len(row) > 1)
        if len(table[0]) == 1 and (self.layout.has_header or split.total() < 0.9 * len(table)):
            return None
        share = max(split.values()) / len(table)
        sure = self.layout.has_header and self.layout.sure
        mostly_whole = split.total() * 2 <= len(table)
        prose = all(cell.startswith(" ") for cell in table[0][1:])
        two_parts = len(table[0]) == 2 and self.dialect.separator == ","  # As in "Smith, John".
        labelled = any(len(row) == 1 and is_label(row[0]) for row in self.rows[:5])
        if labelled and not names_columns(table[0]) and (mostly_whole or prose or (two_parts and not sure)):
            return None
        if not sure and (mostly_whole or (prose and (share < 0.9 or two_parts))):
            return None
        return names_columns(table[0]), max(split.values()), sure


def line_start(text: str, number: int) -> int | None:
    """Where a line starts, counting lines from 1. None if it is blank, or past the end."""
    line = next(islice(_LINE.finditer(text), number - 1, None), None)
    return line.start() if line and line[1].strip(",;| \t") else None


def find_opening(text: str, start: int = 0) -> Opening:
    """The start of a file, split by the separator that suits it best."""
    openings = [Opening.of(text, separator, start) for separator in _SEPARATORS if separator in text]
    fitting = [opening for opening in openings if opening.fit]
    if not fitting:
        openings = [Opening.of(text, separator, start) for separator in _RARE_SEPARATORS if separator in text]
        fitting = [each for each in openings if each.fit and each.layout.has_header and each.layout.sure]
    return max(fitting, key=lambda opening: opening.fit or ()) if fitting else Opening.of(text, None, start)
