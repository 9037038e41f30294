"""Entries for a vocabulary, suggested by where the rows that reviewers answered about differ and agree."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import pyarrow as pa
from rapidfuzz.distance import LCSseq

from linkwright.core.pairs import Pairs
from linkwright.rules.placeholders import type_of
from linkwright.schema.column_type import ColumnType
from linkwright.schema.placeholders import written_placeholders
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column, Spec, VocabularyEntry
from linkwright.tables.cells import TEXT
from linkwright.text.folding import fold
from linkwright.text.vocabulary import SEPARATOR, rewritten, written_words
from linkwright.text.vocabulary_file import vocabulary_table

MAX_SUGGESTIONS = 100
_MAX_PAIRS = 2000  # Of each verdict.
_MAX_CELL_LENGTH = 150
_FILLER = "zzqx"
_MIN_ANSWERS = 2  # For anything but an abbreviation or a whole name, which one answer shows.


class _Difference(NamedTuple):
    """The entry that would make two cells agree."""

    kind: str
    text: str
    means: str = ""
    is_plain: bool = False  # One answer is enough to suggest it.

    @property
    def key(self) -> tuple[str, str, str]:
        return self.kind, fold(self.text), fold(self.means)


def suggestions_table(inputs: Inputs, spec: Spec) -> pa.Table:
    """Return a vocabulary's columns, with how many `answers` speak for each entry, and an `example`."""
    lines = [line for column in spec.columns for line in _of_column(inputs, column)]
    lines = sorted(lines, key=lambda line: (-line[1], line[0].text))[:MAX_SUGGESTIONS]
    table = vocabulary_table([entry for entry, _, _ in lines])
    table = table.append_column("answers", pa.array([count for _, count, _ in lines], pa.int64()))
    return table.append_column("example", pa.array([example for _, _, example in lines], TEXT))


def _of_column(inputs: Inputs, column: Column) -> Iterator[tuple[VocabularyEntry, int, str]]:
    """Yield each entry that the answers suggest for a column, with their number and an example."""
    same, different = (_cells(inputs, column, pairs) for pairs in (inputs.same, inputs.different))
    kind = type_of(column, pa.array([one for one, _ in same + different], TEXT))
    found: list[tuple[_Difference, str]] = []
    against = set()
    if kind.is_code and kind.role == "personal":  # Relatives do share a phone, which is a "contact".
        shared = [one for one, other in different if one == other]
        is_known = written_placeholders(pa.array(shared, TEXT), kind.name)
        found = [
            (_Difference("stand-in", value), f"Different rows both have {value}")
            for value in compress(shared, ~is_known)
        ]
    elif kind.is_text and not kind.is_code and not kind.is_date:
        found = [(each, " ↔ ".join(both)) for each, both in _differences(kind, same)]
        against = {each.key for each, _ in _differences(kind, different)}
    counts = Counter(each.key for each, _ in found)
    name = next(names[0] for names in map(column.names_in, range(len(inputs.tables))) if names)
    for key, (each, example) in {each.key: (each, example) for each, example in reversed(found)}.items():
        if key not in against and (each.is_plain or counts[key] >= _MIN_ANSWERS):
            fields = {"kind": each.kind, "text": each.text, "means": each.means, "column": name[:200]}
            yield VocabularyEntry.parse(fields), counts[key], example


def _cells(inputs: Inputs, column: Column, pairs: Pairs) -> list[tuple[str, str]]:
    """Return the pairs' filled cells as they are compared now, so that nothing is suggested twice."""
    if not len(pairs):
        return []
    cells = inputs.cells(column)
    ones, others = (
        rewritten(cells.take(rows[:_MAX_PAIRS]).combine_chunks(), inputs.vocabulary, column).to_pylist()
        for rows in (pairs.left, pairs.right)
    )
    return [
        both
        for both in zip(ones, others, strict=True)
        if all(0 < len(cell) <= _MAX_CELL_LENGTH for cell in both)
    ]


def _differences(
    kind: ColumnType, cells: list[tuple[str, str]]
) -> Iterator[tuple[_Difference, tuple[str, str]]]:
    """Yield what sets each two cells apart, unless the column's type sees through it already."""
    cells = list(dict.fromkeys(cells))
    values = list(dict.fromkeys(cell for both in cells for cell in both))
    words = dict(zip(values, written_words(values), strict=True))
    distinct = list({word for each in words.values() for word in each})
    # A word is standardised after another, since a legal form that stands alone is kept.
    texts = [*values, *(f"{_FILLER} {word}" for word in distinct)]
    standard = kind.standard_forms(pa.array(texts, TEXT)).to_pylist() if texts else []
    whole = dict(zip(values, standard, strict=False))
    forms = {
        word: form.replace(_FILLER, "").strip()
        for word, form in zip(distinct, standard[len(values) :], strict=True)
    }
    for one, other in cells:
        if whole[one] != whole[other]:
            for each in _between(kind, words[one], words[other], forms):
                yield each, (one, other)
                # What differs from case to case may still end alike, as in " - North Leeds Branch".
                part = re.compile(rf"(?:{SEPARATOR})\s*{re.escape(each.text)}")
                if each.kind == "noise" and " " in each.text and (part.search(one) or part.search(other)):
                    yield _Difference("noise", f"* {each.text.split()[-1]}"), (one, other)


def _between(kind: ColumnType, one: list[str], other: list[str], forms: dict[str, str]) -> list[_Difference]:
    """Return the entries that would make two cells' words agree. `forms` has each word's standard form."""
    one, other = ([word for word in words if forms[word]] for words in (one, other))
    shared = {forms[word] for word in one} & {forms[word] for word in other}
    short, long = sorted(
        ([word for word in words if forms[word] not in shared] for words in (one, other)),
        key=lambda words: len("".join(words)),
    )
    if any(word.isdecimal() for word in short + long) or not long:
        return []  # Another number is another house or another model, in this one case.
    if not short:
        extra = " ".join(long)
        is_run = any(extra in " ".join(words) for words in (one, other))
        return [_Difference("noise", extra)] if shared and is_run else []
    if len(short) == len(long) and all(map(_abbreviates, short, long)):
        return [_Difference("synonym", *both, is_plain=True) for both in zip(short, long, strict=True)]
    if not shared and kind.role == "name":  # Another name for the same thing, such as a trading name.
        first, second = sorted((" ".join(one), " ".join(other)), key=len)
        return [_Difference("synonym", first, second, is_plain=True)]
    return [_Difference("synonym", short[0], long[0])] if len(short) == len(long) == 1 else []


def _abbreviates(short: str, long: str) -> bool:
    """Return whether one word is the other with two letters or more left out, as SPLY is of Supply."""
    short, long = fold(short), fold(long)
    is_within = LCSseq.similarity(short, long) == len(short)
    return is_within and 2 <= len(short) <= len(long) - 2 and short[0] == long[0]
