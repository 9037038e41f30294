"""Contrasting words: those that a list uses to tell apart names that are otherwise the same.

"Fleece Jacket Red" beside "Fleece Jacket Navy" could be two spellings of one thing. Where many names differ
in just such a word, it is a colour, a size or a trade, and the names are different things.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.hashing import mixed
from linkwright.core.strings import Strings

MAX_WORDS = 40  # Of a name, as in the comparisons.
_MIN_CONTEXTS = 3  # A word must be the only difference from another name so often. A slip seldom is.


def contrasting_words(names: Strings, source: np.ndarray) -> pa.Array:
    """Return the words that contrast among these distinct names. `source` has a source of each name.

    Only names of one source count, because two sources may well have two words for one thing.
    """
    owner, _, words = _words(names)
    encoded = words.dictionary_encode()
    word = encoded.indices.to_numpy()
    hashes = mixed(Strings.of(encoded.dictionary).hashes())[word]
    totals = mixed(source.astype(np.uint64))
    np.add.at(totals, owner, hashes)
    context = totals[owner] - hashes  # The name's other words, in any order.
    # A rare word that stands against a common one is most likely a slip of it.
    usable = (np.bincount(owner)[owner] > 1) & (np.bincount(word)[word] >= _MIN_CONTEXTS)
    context, word = context[usable], word[usable]
    order = np.lexsort((word, context))
    context, word = context[order], word[order]
    differs = (context[1:] == context[:-1]) & (word[1:] != word[:-1])
    contexts = np.bincount(word[np.r_[differs, False][: len(word)] | np.r_[False, differs][: len(word)]])
    return encoded.dictionary.take(np.flatnonzero(contexts >= _MIN_CONTEXTS))


def word_bits(names: Strings, chosen: pa.Array) -> np.ndarray:
    """Return an int64 for each name, in which bit i says whether its word i is among the `chosen`."""
    owner, place, words = _words(names)
    found = pc.is_in(words, chosen).to_numpy(zero_copy_only=False)
    bits = np.zeros(len(names.starts) - 1, np.int64)
    np.add.at(bits, owner[found], 1 << place[found])
    return bits


def words_with_bits(names: Strings, bits: np.ndarray) -> pa.Array:
    """Return the words that `word_bits` was given, as far as these names hold them."""
    owner, place, words = _words(names)
    return pc.unique(words.filter((bits[owner] >> place & 1).astype(bool)))


def _words(names: Strings) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """Return every word of the names, with the number of its name and its place there."""
    lists = pc.ascii_split_whitespace(names.arrow())
    owner = pc.list_parent_indices(lists).to_numpy()
    place = np.arange(len(owner)) - lists.offsets.to_numpy()[owner]
    return owner[place < MAX_WORDS], place[place < MAX_WORDS], lists.flatten().filter(place < MAX_WORDS)
