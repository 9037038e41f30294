"""How a delimited file splits into cells, and which separator it uses.

Python's `csv` lets a stray quote swallow the rows after it, and its `Sniffer` is misled by titles and by
single columns of names with commas.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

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
        """Yield each row's cells, start and end, from `position` on.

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


class Score(NamedTuple):
    """The evidence for a separator, the weightiest first."""

    names_columns: bool  # It splits the first row into usual names of columns.
    equal_rows: int  # How many rows it splits into the commonest number of cells.
    has_sure_header: bool


@dataclass(frozen=True)
class Sample:
    """A file's first filled rows, as one dialect reads them."""

    dialect: Dialect
    rows: list[Row]
    spans: list[tuple[int, int]]  # Where each row starts and ends in the text.

    @classmethod
    def of(cls, text: str, separator: str | None, start: int = 0) -> "Sample":
        dialect = Dialect(separator)
        filled = (row for row in dialect.rows(text, start) if "".join(row[0]).strip())
        found = list(islice(filled, SAMPLE_ROWS))
        return cls(dialect, [row[0] for row in found], [row[1:] for row in found])

    @cached_property
    def layout(self) -> Layout:
        return find_layout(self.rows)

    @cached_property
    def score(self) -> Score | None:
        """How well the separator explains the rows. None: it is just a character in one column's values."""
        table = self.rows[self.layout.titles :] if any(len(row) > 1 for row in self.rows) else []
        widths = Counter(len(row) for row in table if len(row) > 1)  # Of the rows that it splits.
        if not widths:
            return None
        first, split_share = table[0], widths.total() / len(table)
        if len(first) == 1 and (self.layout.has_header or split_share < 0.9):
            return None
        score = Score(names_columns(first), max(widths.values()), self.layout.has_header and self.layout.sure)
        is_prose = all(cell.startswith(" ") for cell in first[1:])
        may_be_a_name = len(first) == 2 and self.dialect.separator == ","  # As in "Smith, John".
        is_irregular = score.equal_rows < 0.9 * len(table)
        has_one_label = any(len(row) == 1 and is_label(row[0]) for row in self.rows[:5])
        is_doubtful = has_one_label and not score.names_columns
        if is_doubtful and (split_share <= 0.5 or is_prose or (may_be_a_name and not score.has_sure_header)):
            return None
        if not score.has_sure_header and (
            split_share <= 0.5 or (is_prose and (is_irregular or may_be_a_name))
        ):
            return None
        return score


def line_start(text: str, number: int) -> int | None:
    """Return where a line starts, counting from 1, or None if it is blank or past the end."""
    line = next(islice(_LINE.finditer(text), number - 1, None), None)
    return line.start() if line and line[1].strip(",;| \t") else None


def sniff(text: str, start: int = 0) -> Sample:
    """Return the start of a file, split by the separator that suits it best."""

    def fitting(separators: tuple[str, ...]) -> list[Sample]:
        samples = (Sample.of(text, separator, start) for separator in separators if separator in text)
        return [sample for sample in samples if sample.score]

    samples = fitting(_SEPARATORS)
    if not samples:
        samples = [each for each in fitting(_RARE_SEPARATORS) if each.layout.has_header and each.layout.sure]
    return max(samples, key=lambda sample: sample.score or ()) if samples else Sample.of(text, None, start)
