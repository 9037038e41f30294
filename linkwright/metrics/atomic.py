"""Monge and Elkan's atomic strings: words match if one begins the other."""

from bisect import bisect_left

import numpy as np
from numba import njit

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.declarations import Settings
from linkwright.metrics.metric import Comparer, Metric, Similarities, batches_by_work, threshold
from linkwright.metrics.tokens import MAX_TOKENS, tokens_in_pairs, word_bags, words


class Atomic(Comparer):
    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        arrays, vocabulary = word_bags(map(words, column.texts))
        # In alphabetical order, the words that begin with a word follow it in one run.
        ends = [bisect_left(vocabulary, word + "\U0010ffff") for word in vocabulary]
        counts = arrays["weights"].astype(np.int64)
        return {
            "words": np.repeat(arrays["tokens"], counts),
            "starts": np.concatenate([[0], counts.cumsum()])[arrays["starts"]],
            "ends": np.array(ends, np.int32),
        }

    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        every_word, starts, ends = (self.arrays[name] for name in ("words", "starts", "ends"))
        similarity = np.empty(len(left))
        for batch in batches_by_work(tokens_in_pairs(starts, left, right), MAX_TOKENS):
            similarity[batch] = _matched(every_word, starts, ends, left[batch], right[batch])
        return similarity, self.reaches(similarity)


@njit(cache=True, nogil=True)
def _matched(
    words: np.ndarray, starts: np.ndarray, ends: np.ndarray, left: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """Return the most words that can be paired off, divided by the mean number of words.

    Both values' words are taken from Z to A, and each pairs with a waiting word of the other value that it
    begins. Longer words choose first, so an initial never takes the partner that a longer word needs.
    """
    shares, waiting = np.empty(len(left)), np.empty((2, 0), np.int32)
    for pair in range(len(left)):
        first, other_first = starts[left[pair]], starts[right[pair]]
        i, j = starts[left[pair] + 1] - 1, starts[right[pair] + 1] - 1
        total = i - first + j - other_first + 2
        if total > waiting.shape[1]:
            waiting = np.empty((2, total), np.int32)
        matches = ours = theirs = 0
        for _ in range(total):
            if j < other_first or (i >= first and words[i] >= words[j]):
                if theirs and waiting[1, theirs - 1] < ends[words[i]]:
                    matches, theirs = matches + 1, theirs - 1
                else:
                    waiting[0, ours], ours = words[i], ours + 1
                i -= 1
            else:
                if ours and waiting[0, ours - 1] < ends[words[j]]:
                    matches, ours = matches + 1, ours - 1
                else:
                    waiting[1, theirs], theirs = words[j], theirs + 1
                j -= 1
        shares[pair] = 2 * matches / total
    return shares


ATOMIC = Metric(
    name="atomic",
    title="Atomic strings",
    help="Pairs words in any order when one begins the other, so Comput Sci agrees with Computer Science.",
    parameters=(threshold(0.75),),
    advanced=True,
    comparer=Atomic,
    nanoseconds=25,
    long_nanoseconds=(85, 200, 3100),
)
