"""Contrasting words: those that a list uses to tell apart names that are otherwise the same.

"Fleece Jacket Red" beside "Fleece Jacket Navy" could be two spellings of one thing. Where many names differ
in just such a word, it is a colour, a size or a trade, and the names are different things.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.hashing import mixed, number_distinct
from linkwright.core.strings import Strings
from linkwright.core.threads import in_parallel, slices

MAX_WORDS = 40  # Of a name, as in the comparisons.
_NAMES_AT_ONCE = 100_000
_MIN_CONTEXTS = 3  # A word must be the only difference from another name so often. A slip seldom is.
_NOTICE = r"^((author|publisher) )?(errat(um|a)|corrigend(um|a)|correction|retraction|addendum) "


def contrasting_words(names: Strings, source: np.ndarray) -> pa.Array:
    """Return the words that contrast among these distinct names. `source` has a source of each name.

    Only names of one source count, because two sources may well have two words for one thing.
    """

    def contexts_in(part: slice) -> tuple[np.ndarray, np.ndarray]:
        owner, _, words = _words(names.arrow()[part])
        hashes = mixed(Strings.of(words).hashes())
        totals = mixed(source[part].astype(np.uint64))
        np.add.at(totals, owner, hashes)
        return hashes, np.where(np.bincount(owner)[owner] > 1, totals[owner] - hashes, 0)

    parts = slices(len(source), _NAMES_AT_ONCE)
    # A word's context is the name's other words, in any order. It is 0 if there are none.
    hashes, context = map(np.concatenate, zip(*in_parallel(contexts_in, parts), strict=True))
    word, firsts = number_distinct(hashes)
    ordered = np.sort(context)
    shared = pa.array(ordered[1:][ordered[1:] == ordered[:-1]])
    usable = np.flatnonzero(pc.is_in(pa.array(context), shared).to_numpy(False) & (context > 0))
    # A rare word that stands against a common one is most likely a slip of it.
    usable = usable[np.bincount(word)[word[usable]] >= _MIN_CONTEXTS]
    order = usable[np.lexsort((word[usable], context[usable]))]
    context, word = context[order], word[order]
    differs = (context[1:] == context[:-1]) & (word[1:] != word[:-1])
    contexts = np.bincount(word[np.r_[differs, False][: len(word)] | np.r_[False, differs][: len(word)]])
    places = firsts[np.flatnonzero(contexts >= _MIN_CONTEXTS)]
    found = _words(names.arrow())[2].take(places) if len(places) else names.arrow()[:0]
    notices = pc.split_pattern(names.arrow().filter(are_notices(names)), " ")
    return pc.unique(pa.concat_arrays([found, pc.list_element(notices, 0)]))


def are_notices(names: Strings) -> np.ndarray:
    """Return which names are those of a notice about a paper. It repeats the paper's title and authors."""
    return pc.match_substring_regex(names.arrow(), _NOTICE).to_numpy(zero_copy_only=False)


def word_bits(names: Strings, chosen: pa.Array) -> np.ndarray:
    """Return an int64 for each name, in which bit i says whether its word i is among the `chosen`."""

    def bits_in(part: slice) -> np.ndarray:
        owner, place, words = _words(names.arrow()[part])
        found = pc.is_in(words, chosen).to_numpy(zero_copy_only=False)
        bits = np.zeros(part.stop - part.start, np.int64)
        np.add.at(bits, owner[found], 1 << place[found])
        return bits

    return np.concatenate(in_parallel(bits_in, slices(len(names.starts) - 1, _NAMES_AT_ONCE)))


def words_with_bits(names: Strings, bits: np.ndarray) -> pa.Array:
    """Return the words that `word_bits` was given, as far as these names hold them."""
    owner, place, words = _words(names.arrow())
    return pc.unique(words.filter((bits[owner] >> place & 1).astype(bool)))


def _words(names: pa.Array) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """Return every word of the names, with the number of its name and its place there."""
    lists = pc.ascii_split_whitespace(names)
    owner = pc.list_parent_indices(lists).to_numpy()
    place = np.arange(len(owner)) - lists.offsets.to_numpy()[owner]
    return owner[place < MAX_WORDS], place[place < MAX_WORDS], lists.flatten().filter(place < MAX_WORDS)
