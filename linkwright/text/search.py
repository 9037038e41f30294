"""The row search that datasets, results and lists share.

A row is found if it holds every word of the text, whatever the case and accents. Words that together spell a
date or a phone number are also held by a row that has that date or number in another spelling.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from threading import Lock
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from linkwright.core.threads import in_turn
from linkwright.tables.accents import any_accents_pattern, without_accents
from linkwright.tables.cells import TEXT, as_text, holds_any, raw
from linkwright.tables.write import File
from linkwright.text import dates
from linkwright.text.contacts import standardise_phone
from linkwright.text.patterns import has_pattern

_MAX_SPAN_WORDS = 7  # Of one date or number, as in +33 (0) 1 23 45 67 89.
_MIN_PHONE_DIGITS = 7
_PHONE_CHARACTERS = re.compile(r"[\d ()+./-]+")
_PUNCTUATION = "[^0-9A-Za-z]{0,3}"  # Between two digits of a phone number.
_GROUPS_AT_ONCE = 6  # Row groups. One at a time, the calls cost as much as the looking.


@dataclass(frozen=True)
class Date:
    digits: str  # YYYYMMDD.

    def is_in(self, cells: pa.Array) -> np.ndarray:
        """Return which cells are this date, with either the day or the month first."""
        distinct = pc.unique(self._candidates(cells))
        same = [cell for cell in distinct.to_pylist() if self.digits in _dates_meant(cell)]
        return np.array(pc.is_in(cells, pa.array(same, TEXT)), bool)

    def _candidates(self, cells: pa.Array) -> pa.Array:
        """Return a few cells among which are all spellings of the date, since the parser is slow."""
        year, month, day = int(self.digits[:4]), int(self.digits[4:6]), int(self.digits[6:])
        short_year = self.digits[2:4]
        serial_number = str((date(year, month, 1) - dates.SPREADSHEET_EPOCH).days + day - 1)
        year_apart = rf"(^|\D)(\d\d)?{short_year}(\D|$)"
        run_together = rf"^\s*\d{{0,6}}{short_year}\d{{0,4}}(\D|$)"
        spelt_out = _matching(
            _containing(_containing(cells, short_year), str(day)), f"{year_apart}|{run_together}"
        )
        serial_numbers = _matching(_containing(cells, serial_number), rf"^\s*{serial_number}")
        in_other_digits = _matching(cells.filter(pc.invert(pc.string_is_ascii(cells))), r"[^\P{Nd}0-9]")
        return pa.concat_arrays([spelt_out, serial_numbers, in_other_digits])


@dataclass(frozen=True)
class Phone:
    digits: str  # The national number, as `standardise_phone` gives it.

    @property
    def pattern(self) -> str:
        """Match the number after any prefix and with any punctuation, also among a cell's other words."""
        return _PUNCTUATION.join(self.digits) + r"(\D|$)"

    def is_in(self, cells: pa.Array) -> np.ndarray:
        if not _is_anywhere_in(cells, _PUNCTUATION.join(self.digits)):
            return np.zeros(len(cells), bool)
        return np.array(pc.match_substring_regex(cells, self.pattern), bool)


@dataclass(frozen=True)
class Term:
    """One word of a search, with the dates and phone numbers that it is a part of."""

    word: str  # As it was typed.
    values: frozenset[Date | Phone]

    def is_in(self, columns: Sequence[pa.Array]) -> np.ndarray:
        """Return which rows hold the word, or one of its values in any spelling."""
        word = without_accents(self.word)
        found = [_hold_word(cells, word) for cells in columns]
        if self.values:
            with_digits = [cells for cells in columns if _may_hold_digits(cells)]
            found += [value.is_in(cells) for value in self.values for cells in with_digits]
        return np.any(found, axis=0)


def terms_of(text: str) -> list[Term]:
    """Return a term for each word. Long, plain words come first, since they rule rows out most cheaply."""
    words = [word.strip(",;") or word for word in text.split()]
    spans: list[tuple[range, Date | Phone]] = [*_date_spans(words), *_phone_spans(words)]
    terms = [
        Term(word, frozenset(value for span, value in spans if position in span))
        for position, word in enumerate(words)
    ]
    return sorted(dict.fromkeys(terms), key=lambda term: (len(term.values), -len(term.word)))


def has_date_or_phone(text: str) -> bool:
    return any(term.values for term in terms_of(text))


def phone_of(text: str) -> Phone | None:
    """Return the phone number that the whole text is, if it can be one."""
    if not _PHONE_CHARACTERS.fullmatch(text) or sum(map(str.isdigit, text)) < _MIN_PHONE_DIGITS:
        return None
    digits = standardise_phone(pa.array([text], TEXT))[0].as_py()
    return Phone(digits) if digits.isdecimal() and len(digits) >= _MIN_PHONE_DIGITS else None


def _spans(words: list[str]) -> Iterator[tuple[range, str]]:
    """Yield the positions and the text of each run of words, the shortest runs first."""
    for length in range(1, _MAX_SPAN_WORDS + 1):
        for start in range(len(words) - length + 1):
            yield range(start, start + length), " ".join(words[start : start + length])


def _phone_spans(words: list[str]) -> Iterator[tuple[range, Phone]]:
    for span, text in _spans(words):
        if phone := phone_of(text):
            yield span, phone


def _date_spans(words: list[str]) -> Iterator[tuple[range, Date]]:
    """Yield the shortest runs of words that are dates.

    The parser passes over words that it doesn't know, so a longer run would take in a name beside the date.
    """
    found: list[range] = []
    for span, text in _spans(words):
        holds_a_date = any(each[0] in span and each[-1] in span for each in found)
        if not holds_a_date and _is_typed_as_date(text) and (meant := _dates_meant(text)):
            found.append(span)
            yield from ((span, Date(digits)) for digits in meant)


def _is_typed_as_date(text: str) -> bool:
    """A date has at most one word, its month. A short number alone is more likely an id or a postcode."""
    numbers, long_words = re.findall(r"\d+", text), re.findall(r"[^\W\d]{3,}", text)
    return len(long_words) <= 1 and (len(numbers) > 1 or any(len(number) == 8 for number in numbers))


def _dates_meant(text: str) -> set[str]:
    readings = {dates.parse(text, order) for order in get_args(dates.Order)}
    return set(filter(dates.is_valid, readings))


def rows_holding(columns: Sequence[pa.Array], text: str) -> np.ndarray:
    """Return the numbers of the rows that a search for `text` finds in these `large_string` columns."""
    return _rows_holding(columns, terms_of(text))


def _rows_holding(columns: Sequence[pa.Array], terms: list[Term]) -> np.ndarray:
    rows = np.arange(len(columns[0]))
    for term in terms:
        kept = np.flatnonzero(term.is_in(columns))
        rows = rows[kept]
        if not len(rows) or term is terms[-1]:
            break
        columns = [cells.take(kept) for cells in columns]
    return rows


def search_file(
    file: File, text: str, columns: list[str] | None = None, limit: int | None = None
) -> np.ndarray:
    """Return the numbers of the first `limit` rows that a search for `text` finds in a Parquet file."""
    terms, parquet, reading = terms_of(text), pq.ParquetFile(file), Lock()

    def search_groups(groups: list[int]) -> tuple[np.ndarray, int]:
        with reading:
            piece = parquet.read_row_groups(groups, columns)
        return _rows_holding([as_text(column) for column in piece.columns], terms), len(piece)

    found, start, count = [np.empty(0, np.int64)], 0, 0
    groups = list(range(parquet.num_row_groups))
    pieces = [groups[first : first + _GROUPS_AT_ONCE] for first in groups[::_GROUPS_AT_ONCE]]
    for rows, size in in_turn(search_groups, pieces, lambda done: None):
        found.append(rows + start)
        start, count = start + size, count + len(rows)
        if limit is not None and count >= limit:
            break
    return np.concatenate(found)[:limit]


def _containing(cells: pa.Array, part: str) -> pa.Array:
    return (
        cells.filter(pc.match_substring(cells, part))
        if part.encode() in raw(cells)[0].tobytes()
        else cells[:0]
    )


def _matching(cells: pa.Array, pattern: str) -> pa.Array:
    return cells.filter(has_pattern(cells, pattern))


def _is_anywhere_in(cells: pa.Array, pattern: str) -> bool:
    """Return whether the cells match when read as one text, which is far quicker than cell by cell."""
    data = raw(cells)[0]
    bounds = pa.py_buffer(np.array([0, len(data)], np.int64))
    as_one_cell = pa.Array.from_buffers(TEXT, 1, [None, bounds, pa.py_buffer(data)])
    return pc.match_substring_regex(as_one_cell, pattern)[0].as_py()


def _may_hold_digits(cells: pa.Array) -> bool:
    return raw(cells)[0].max(initial=0) >= 128 or holds_any(cells, b"0123456789")


def _hold_word(cells: pa.Array, word: str) -> np.ndarray:
    """Return which cells hold a word without accents. One look at all their bytes rules most columns out."""
    highest = raw(cells)[0].max(initial=0)
    if highest >= 128:
        pattern = any_accents_pattern(word)
        if _is_anywhere_in(cells, pattern):
            return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)
    elif highest >= ord("A") or highest >= max(word.encode(), default=0):
        cells = pc.ascii_lower(cells)
        if word.encode() in raw(cells)[0].tobytes():
            return pc.match_substring(cells, word).to_numpy(zero_copy_only=False)
    return np.zeros(len(cells), bool)
