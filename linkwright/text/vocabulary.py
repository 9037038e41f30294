"""Applying a user's vocabulary to cells before they are compared. What is shown and merged stays as written.

An entry is found as whole words, whatever their case and accents and the punctuation between them.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.hashing import mixed
from linkwright.core.pairs import ranges
from linkwright.core.threads import in_parallel, slices
from linkwright.sources.sources import Sources
from linkwright.spec import Column, VocabularyEntry
from linkwright.tables.cells import TEXT, text, whole
from linkwright.tables.table import name_key
from linkwright.text.folding import change_where, fold_all

# An e-mail address is one word, and so is each Chinese character.
_WORD = r"[\w.+-]+@[\w.-]+|\p{Han}|(?:[^\PL\p{Han}]|[\pM\pN'’])+"
_VALUES_AT_ONCE = 50_000  # Cut into words, they take several times their own room.
_MARK = "\x1f"  # Stands on both sides of each word, to split a value there.
SEPARATOR = r"\s[-–—/]|[-–—/]\s|[,;:|()\[\]]"  # Between two parts of a cell.
_OPEN_START, _OPEN_END = re.compile(r"\*\s"), re.compile(r"\s\*$")


def compared_cells(sources: Sources, column: Column) -> pa.ChunkedArray:
    """Return what every row holds for one compared column, once the sources' vocabulary is applied."""
    cells = sources.cells(column)
    if not (sources.vocabulary and len(cells)):
        return cells
    written = whole(cells).dictionary_encode()
    values = in_parallel(
        lambda part: rewritten(written.dictionary[part], sources.vocabulary, column),
        slices(len(written.dictionary), _VALUES_AT_ONCE),
    )
    return pa.chunked_array(values, TEXT).take(written.indices)


def rewritten(values: pa.Array, vocabulary: tuple[VocabularyEntry, ...], column: Column) -> pa.Array:
    """Return a column's values with synonyms replaced, noise taken out and stand-ins made empty."""
    headers = (name for at in range(2 + len(column.more)) for name in column.names_in(at))
    return ColumnVocabulary.of(vocabulary, headers).rewritten(values)


@dataclass(frozen=True)
class ColumnVocabulary:
    """What a vocabulary says of the values under some headers. The default says nothing."""

    entries: tuple[VocabularyEntry, ...] = ()
    headers: frozenset[str] = frozenset()

    @classmethod
    def of(cls, entries: tuple[VocabularyEntry, ...], headers: Iterable[str]) -> "ColumnVocabulary":
        return cls(entries, frozenset(map(name_key, headers)))

    def rewritten(self, values: pa.Array) -> pa.Array:
        return self._rewriter.apply(values) if self.entries and len(values) else values

    def stand_ins(self, values: pa.Array, *, any_number: bool = True) -> np.ndarray:
        """Return which values are stand-ins.

        Without `any_number`, one with no letter counts only if its entry names the column. So 999 for an
        unknown phone number doesn't take a gift of 999 out of a total.
        """
        if not (self.entries and len(self._rewriter.stand_ins) and len(values)):
            return np.zeros(len(values), bool)
        listed = self._rewriter.stand_ins if any_number else self._rewriter.sure_stand_ins
        return pc.is_in(_bare(values), listed).to_numpy(False)

    def has_noise(self, values: pa.Array) -> np.ndarray:
        return self._rewriter.has_noise(values) if self.entries else np.zeros(len(values), bool)

    @property
    def _rewriter(self) -> "_Rewriter":
        return _Rewriter.of(_ByIdentity(self.entries), self.headers)


def words_of(texts: Sequence[str]) -> list[tuple[str, ...]]:
    """Return the folded words of each text, by which entries are found."""
    split = _Words.of(pa.array(texts, TEXT))
    return list(map(tuple, split.by_value(split.distinct.take(split.codes))))


def written_words(texts: Sequence[str]) -> list[list[str]]:
    split = _Words.of(pa.array(texts, TEXT))
    return split.by_value(split.pieces.take(split.place))


@dataclass(frozen=True, eq=False)
class _ByIdentity:
    """A cache's key. Hashing thousands of entries would take longer than matching one record."""

    entries: tuple[VocabularyEntry, ...]

    def __hash__(self) -> int:
        return id(self.entries)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.entries is self.entries


@dataclass(frozen=True)
class _Rewriter:
    """One column's entries, ready to be looked up. The last four arrays have an item for each phrase."""

    stand_ins: pa.Array
    sure_stand_ins: pa.Array  # Those that have a letter, or that name the column.
    known: pa.Array  # Every word of a phrase.
    by_length: dict[int, tuple[np.ndarray, pa.Array]]  # The phrases of so many words, and their hashes.
    is_noise: np.ndarray
    opens_start: np.ndarray
    opens_end: np.ndarray
    meanings: pa.Array  # Followed by an empty text and a space.

    @staticmethod
    @lru_cache(maxsize=256)
    def of(vocabulary: _ByIdentity, names: frozenset[str]) -> "_Rewriter":
        """The entries that name the column come last, and so overrule those for every column."""
        entries = [entry for entry in vocabulary.entries if not entry.column]
        entries += [entry for entry in vocabulary.entries if entry.column and name_key(entry.column) in names]
        phrases = _phrases(entries)
        known = {word: at for at, word in enumerate(dict.fromkeys(chain.from_iterable(phrases)))}
        numbered, by_length = [[known[word] for word in phrase] for phrase in phrases], {}
        lengths = np.array(list(map(len, numbered)))
        for length in np.unique(lengths)[::-1].tolist():
            own = np.flatnonzero(lengths == length)
            by_length[length] = own, pa.array(_hashed(np.array([numbered[at] for at in own]).T))
        listed = phrases.values()
        stand_ins = [entry for entry in entries if entry.kind == "stand-in"]
        sure = [entry for entry in stand_ins if entry.column or any(map(str.isalpha, entry.text))]
        return _Rewriter(
            stand_ins=_bare(pa.array([entry.text for entry in stand_ins], TEXT)),
            sure_stand_ins=_bare(pa.array([entry.text for entry in sure], TEXT)),
            known=pa.array(list(known), TEXT),
            by_length=by_length,
            is_noise=np.array([entry.kind == "noise" for entry in listed]),
            opens_start=np.array([bool(_OPEN_START.match(entry.text)) for entry in listed]),
            opens_end=np.array([bool(_OPEN_END.search(entry.text)) for entry in listed]),
            meanings=pa.array([*(entry.means for entry in listed), "", " "], TEXT),
        )

    def apply(self, values: pa.Array) -> pa.Array:
        if len(self.stand_ins):
            values = pc.if_else(pc.is_in(_bare(values), self.stand_ins), text(""), values)
        if not self.by_length:
            return values
        words = _Words.of(values)
        starts, lengths, found = self._find(words)
        if not len(found):
            return values
        first, last = words.place[starts], words.place[starts + lengths - 1]
        opens_start, opens_end = self.opens_start[found], self.opens_end[found]
        is_noise = self.is_noise[found]
        if opens_start.any() or opens_end.any():
            first, last = _widened(words, first, last, opens_start, opens_end)
        replacement = np.full(len(words.pieces), -1)
        empty, space = len(self.meanings) - 2, len(self.meanings) - 1
        # The punctuation around noise goes with it, but for a comma, which may follow a surname.
        beside = np.r_[first[is_noise] - 1, last[is_noise] + 1]
        replacement[beside[~pc.match_substring(words.pieces.take(beside), ",").to_numpy(False)]] = space
        replacement[ranges(first, last - first + 1)] = empty
        replacement[first] = found
        replacement[ranges(first[is_noise], (last - first + 1)[is_noise])] = empty  # A * may span a synonym.
        pieces = pc.coalesce(self.meanings.take(pa.array(replacement, mask=replacement < 0)), words.pieces)
        joined = pc.binary_join(pa.ListArray.from_arrays(words.offsets, pieces), text(""))
        has_noise = np.bincount(words.owner[starts[is_noise]], minlength=len(values)) > 0
        return change_where(joined, pa.array(has_noise), _tidied)

    def has_noise(self, values: pa.Array) -> np.ndarray:
        if not (self.is_noise.any() and len(values)):
            return np.zeros(len(values), bool)
        words = _Words.of(values)
        starts, _, found = self._find(words)
        return np.bincount(words.owner[starts[self.is_noise[found]]], minlength=len(values)) > 0

    def _find(self, words: "_Words") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each occurrence's first word, its number of words, and its phrase. Longer phrases win."""
        numbers = pc.index_in(words.distinct, self.known).fill_null(-1).to_numpy()[words.codes]
        free, occurrences = numbers >= 0, []
        for length, (own, hashes) in self.by_length.items():
            starts = np.flatnonzero(free[: max(len(free) - length + 1, 0)])
            for step in range(1, length):
                starts = starts[free[starts + step] & (words.owner[starts + step] == words.owner[starts])]
            seen = _hashed(numbers[starts + step] for step in range(length))
            place = pc.index_in(pa.array(seen), hashes).fill_null(-1).to_numpy()
            starts, place = starts[place >= 0], place[place >= 0]
            is_clear = np.diff(starts, prepend=-length) >= length  # It doesn't overlap the one before.
            starts, place = starts[is_clear], place[is_clear]
            lengths = np.full(len(starts), length)
            free[ranges(starts, lengths)] = False
            occurrences.append((starts, lengths, own[place]))
        starts, lengths, found = map(np.concatenate, zip(*occurrences, strict=True))
        return starts, lengths, found


@dataclass(frozen=True)
class _Words:
    """Values cut into pieces: a gap, which may be empty, and then a word and a gap in turn."""

    pieces: pa.Array
    offsets: np.ndarray  # Where each value's pieces start, and last where they all end.
    place: np.ndarray  # For each word, its place among the pieces,
    owner: np.ndarray  # its value,
    codes: np.ndarray  # and its place in `distinct`.
    distinct: pa.Array  # Folded words, which may repeat.

    @classmethod
    def of(cls, values: pa.Array) -> "_Words":
        marked = pc.replace_substring_regex(
            pc.replace_substring(values, _MARK, " "), _WORD, rf"{_MARK}\0{_MARK}"
        )
        lists = pc.split_pattern(marked, _MARK)
        pieces, offsets = lists.flatten(), lists.offsets.to_numpy()
        owner = pc.list_parent_indices(lists).to_numpy()
        place = np.flatnonzero((np.arange(len(pieces)) - offsets[owner]) % 2)
        words = pieces.take(place).dictionary_encode()
        return cls(pieces, offsets, place, owner[place], words.indices.to_numpy(), fold_all(words.dictionary))

    def by_value(self, words: pa.Array) -> list[list[str]]:
        """Return something of each word as a list for each value."""
        starts = np.searchsorted(self.owner, np.arange(len(self.offsets))).astype(np.int32)
        return pa.ListArray.from_arrays(starts, words).to_pylist()


def _phrases(entries: list[VocabularyEntry]) -> dict[tuple[str, ...], VocabularyEntry]:
    """Return the synonyms and the noise by their words. A synonym of a synonym means what the last does."""
    listed = [entry for entry in entries if entry.kind != "stand-in"]
    texts, meanings = words_of([each.text for each in listed]), words_of([each.means for each in listed])
    by_words = {words: at for at, words in enumerate(texts) if words}
    phrases = {}
    for words, at in by_words.items():
        steps = [at]
        while (following := by_words.get(meanings[steps[-1]])) is not None and following not in steps:
            steps.append(following)
        # Synonyms that mean each other in a ring all mean the same one of them.
        end = steps[-1] if following is None else min(steps[steps.index(following) :])
        phrases[words] = listed[at].model_copy(update={"kind": listed[end].kind, "means": listed[end].means})
    return phrases


def _hashed(columns: Iterable[np.ndarray]) -> np.ndarray:
    hashes = np.zeros(1, np.uint64)
    for numbers in columns:
        hashes = mixed(hashes + numbers.astype(np.uint64) + np.uint64(1))
    return hashes


def _widened(
    words: _Words, first: np.ndarray, last: np.ndarray, opens_start: np.ndarray, opens_end: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Stretch each occurrence with a * over the rest of its part of the cell, but not to its start."""
    is_edge = pc.match_substring_regex(words.pieces, SEPARATOR).to_numpy(False).copy()
    is_edge[words.offsets[:-1]] = is_edge[words.offsets[1:] - 1] = True
    edges = np.flatnonzero(is_edge)
    before, after = edges[np.searchsorted(edges, first) - 1], edges[np.searchsorted(edges, last)]
    opens_start = opens_start & ~np.isin(before, words.offsets)
    return np.where(opens_start, before + 1, first), np.where(opens_end, after - 1, last)


def _bare(values: pa.Array) -> pa.Array:
    """Return each value's letters and digits, or the value itself if it has none.

    A number keeps its sign and its decimal mark, since -1 is not 1, nor is 9.99 999.
    """
    bare, trimmed = pc.replace_substring(fold_all(values), " ", ""), pc.utf8_trim_whitespace(values)
    is_number = pc.match_substring_regex(trimmed, r"^-?\d+([.,]\d+)?$")
    return pc.if_else(pc.or_(pc.equal(bare, ""), is_number), trimmed, bare)


def _tidied(values: pa.Array) -> pa.Array:
    return pc.utf8_trim(pc.replace_substring_regex(values, r"\s+", " "), " ,")
