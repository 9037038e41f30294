"""Pairs of rows that clearly match, found from whole rows with no schema.

This is the first step of duplicate-based schema matching (DUMAS; Bilke and Naumann, 2005). In a list with no
duplicates the pairs are relatives or look-alikes, so they are evidence about columns and never decide a link.
"""

import numpy as np

from linkwright.core.groups import Groups
from linkwright.core.keys import first_of_each, packed
from linkwright.schema.row_words import RowWords

_MAX_HOLDERS = 40  # A word that more rows hold is not rare.
_MAX_SHARINGS = 600_000  # Times that two rows share a word. The rarest words are taken first.
_MAX_PAIRS = 400  # For two sources. They tell a share to within a few percent.
_MIN_PAIRS = 60  # For each two of many sources, if there are so many.


def clear_pairs(words: RowWords) -> dict[tuple[int, int], tuple[np.ndarray, np.ndarray]]:
    """Return the left and right rows of the clearest pairs, for each two sources whose pairs are in scope."""
    left, right, score = _sharing_rare_words(words)
    source, sources = words.scope.source.astype(int), len(words.names)
    rival = np.maximum(*_runners_up(left * sources + source[right], right * sources + source[left], score))
    # The score is about the log of the odds against sharing so much by chance, which one of all the pairs
    # would beat up to the log of their number. A row's equally good partners are all its duplicates.
    min_score = np.log(max(words.scope.pair_count, 1))
    clear = np.flatnonzero((score > min_score) & (score >= rival))
    clear = clear[np.argsort(rival[clear] / 2 - score[clear], kind="stable")]
    between = source[left[clear]] * sources + source[right[clear]]
    found = {}
    for key in np.unique(between).tolist():
        own = clear[between == key]
        # Each row is used once on each side, so that one large entity can't speak for the whole list.
        for rows in (left, right):
            own = own[np.sort(first_of_each(rows[own]))]
        # The very clearest also agree by luck, so pairs are taken from all over the better half.
        wanted = max(_MIN_PAIRS, 2 * _MAX_PAIRS // max(sources, 2))
        own = own[:: max(len(own) // (2 * wanted), 1)][:wanted]
        found[divmod(key, sources)] = left[own], right[own]
    return found


def _sharing_rare_words(words: RowWords) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the pairs in scope that share several rare words, and the sum of those words' weights."""
    holders = words.holders
    rare = np.flatnonzero((holders > 1) & (holders <= _MAX_HOLDERS))
    rare = rare[np.argsort(holders[rare], kind="stable")]
    rare = rare[np.cumsum(holders[rare] * (holders[rare] - 1) // 2) <= _MAX_SHARINGS]
    rows = words.row[words.is_first]
    one, other, shared = Groups.of(words.word[words.is_first]).cross(rare, rare)
    left, right = rows[one], rows[other]
    in_scope = words.scope.contains(left, right)
    keys, pair, count = np.unique(packed(left, right)[in_scope], return_inverse=True, return_counts=True)
    score = np.bincount(pair, words.weights[rare[shared[in_scope]]], len(keys))
    return keys[count > 1] >> 32, keys[count > 1] & 0xFFFFFFFF, score[count > 1]


def _runners_up(left: np.ndarray, right: np.ndarray, score: np.ndarray) -> list[np.ndarray]:
    """Return, for each side of each pair, the best score among the other pairs with the same key."""
    keys, scores = np.r_[left, right], np.r_[score, score]
    order = np.lexsort((-scores, keys))
    keys, scores = keys[order], scores[order]
    first = np.searchsorted(keys, keys)
    best_other = np.where(first == np.arange(len(keys)), first + 1, first)
    has_other = np.r_[keys, -1][best_other] == keys
    rival = np.empty(len(keys))
    rival[order] = np.r_[scores, 0][best_other] * has_other
    return np.split(rival, 2)
