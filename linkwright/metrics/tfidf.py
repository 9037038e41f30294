"""Metrics under which sharing a rare word or q-gram counts for more than sharing a common one."""

from functools import cached_property
from typing import Any

import numpy as np

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.core.threads import slices, stop_if_cancelled
from linkwright.declarations import Parameter, Settings
from linkwright.metrics import lanes
from linkwright.metrics.jaro import JaroWinkler
from linkwright.metrics.metric import (
    MAX_BATCH_PAIRS,
    ROUNDING,
    Comparer,
    Metric,
    Similarities,
    batches_by_work,
    in_strips,
    threshold,
    with_prefix,
    without_prefix,
)
from linkwright.metrics.normalisation import encode_texts
from linkwright.metrics.qgram import PADDING, Q, grams
from linkwright.metrics.tokens import TokenComparer, counted, entries, word_bags, words
from linkwright.text.tfidf import TfIdf

# Soft TF-IDF tries every word against every word, so a pair of values is held to 250,000 tries.
_MAX_WORDS = 500
_MAX_WORD_PAIRS = 1 << 23  # In one grid of words. It takes 100 MB as a sparse matrix if they all match.
# A list of pairs is screened in small grids, where a pair costs as much as so many tries of two words.
_SCREENED_TOGETHER, _MIN_SCREENED_TRIES = 16, 400


def tfidf_vectors(column: EncodedColumn, arrays: Arrays) -> Arrays:
    """Return the `counted` tokens of each value, weighted by log(tf + 1) × IDF and scaled to length 1."""
    tokens, starts = arrays["tokens"], arrays["starts"]
    fitted = TfIdf.fit(tokens, len(column.codes), copies=np.repeat(column.counts(), np.diff(starts)))
    return arrays | {"weights": fitted.unit_weights(tokens, starts, np.log1p(arrays["weights"]))}


class WordCosine(TokenComparer):
    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        return tfidf_vectors(column, word_bags(map(words, column.texts))[0])


class GramCosine(TokenComparer):
    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        return tfidf_vectors(column, counted(*grams(column.texts, settings["q"], settings["padding"])))


class SoftCosine(Comparer):
    """Each word counts with its nearest in the other value. The two directions are averaged."""

    @classmethod
    def encode(cls, column: EncodedColumn, settings: Settings) -> Arrays:
        bags, vocabulary = word_bags(words(text)[:_MAX_WORDS] for text in column.texts)
        arrays, of_words = tfidf_vectors(column, bags), encode_texts(vocabulary)
        arrays["tokens"] = of_words.codes[arrays["tokens"]]
        return arrays | with_prefix("word_", JaroWinkler.encode(of_words, settings))

    @cached_property
    def _words(self) -> JaroWinkler:
        arrays = without_prefix("word_", self.arrays)
        return JaroWinkler(arrays, {"threshold": self.settings["word_threshold"]})

    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        sizes, similarity = np.diff(self.arrays["starts"]), np.zeros(len(left))
        if not len(left):
            return similarity, self.reaches(similarity)
        for batch in batches_by_work(sizes[left] * sizes[right], MAX_BATCH_PAIRS):
            one, other = left[batch], right[batch]
            similarity[batch] = (self._one_way(one, other) + self._one_way(other, one)) / 2
        return similarity.clip(0, 1), self.reaches(similarity)

    def _one_way(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Return the sum over each left word of its weight × its nearest word's weight × their similarity."""
        tokens, weights, starts = (self.arrays[name] for name in ("tokens", "weights", "starts"))
        own, pair_of_word = entries(starts, left)
        theirs, word_of_try = entries(starts, right[pair_of_word])
        similarity, near = self._words.compare(tokens[own[word_of_try]], tokens[theirs])
        firsts = np.flatnonzero(np.diff(word_of_try, prepend=-1))
        nearest = near & (similarity == np.maximum.reduceat(similarity, firsts)[word_of_try])
        best = np.maximum.reduceat(nearest * similarity * weights[theirs], firsts)
        return np.bincount(pair_of_word, best * weights[own])

    def agree(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        sizes, agrees = np.diff(self.arrays["starts"]), np.ones(len(left), bool)
        long = np.flatnonzero(sizes[left] * sizes[right] >= _MIN_SCREENED_TRIES)
        for start in range(0, len(long), _SCREENED_TOGETHER):
            stop_if_cancelled()
            some = long[start : start + _SCREENED_TOGETHER]
            agrees[some] = self._may_agree(left[some], *self._vectors(right[some])).diagonal()
        agrees[agrees] = self.compare(left[agrees], right[agrees])[1]
        return agrees

    def grid(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        their_words, theirs = self._vectors(right)
        theirs = theirs.tocsc()

        def agreeing(some: np.ndarray) -> np.ndarray:
            agrees = self._may_agree(some, their_words, theirs)
            one, other = agrees.nonzero()
            agrees[one, other] = self.compare(some[one], right[other])[1]
            return agrees

        return in_strips(agreeing, left, right)

    def _may_agree(self, left: np.ndarray, their_words: np.ndarray, theirs: Any) -> np.ndarray:
        """Return which values would agree with which `_vectors` if all near words counted in full."""
        own_words, own = self._vectors(left)
        upper_bound = np.zeros((len(left), theirs.shape[0]))
        for part in slices(len(own_words), max(_MAX_WORD_PAIRS // len(their_words), 1)):
            upper_bound += (own[:, part] @ self._near(own_words[part], their_words) @ theirs.T).toarray()
        return self.reaches(upper_bound + ROUNDING)

    def _vectors(self, codes: np.ndarray) -> tuple[np.ndarray, Any]:
        """Return the words of these values, and their weights as a sparse matrix of shape (values, words)."""
        from scipy import sparse

        places, owners = entries(self.arrays["starts"], codes)
        used, columns = np.unique(self.arrays["tokens"][places], return_inverse=True)
        return used, sparse.csr_array((self.arrays["weights"][places], (owners, columns)))

    def _near(self, left: np.ndarray, right: np.ndarray) -> Any:
        """Return a sparse matrix with a 1 for each pair of these words that match."""
        from scipy import sparse

        near = self._words.grid(left, right)
        ends = np.bitwise_count(near).sum(axis=1, dtype=np.int64).cumsum()
        cells = np.ones(ends[-1]), lanes.set_bits(near, ends), np.r_[0, ends]
        return sparse.csr_array(cells, (len(left), len(right)))


WHIRL = Metric(
    name="whirl",
    title="WHIRL",
    help="Scores the words that two values share, in any order, with rare words counting most.",
    parameters=(threshold(0.7),),
    advanced=True,
    comparer=WordCosine,
    nanoseconds=0.25,
    long_nanoseconds=(0.5, 1, 45),
)
QGRAM_TFIDF = Metric(
    name="qgram-tfidf",
    title="Q-gram TF-IDF",
    help="Scores the runs of a few letters that two values share, with rare runs counting most.",
    parameters=(threshold(0.7), Q, PADDING),
    advanced=True,
    comparer=GramCosine,
    nanoseconds=0.6,
    long_nanoseconds=(6, 13, 45),
)
SOFT_TFIDF = Metric(
    name="soft-tfidf",
    title="Soft TF-IDF",
    help="Scores shared words in any order, with rare words counting most and misspelt ones still counting.",
    parameters=(
        threshold(0.7),
        Parameter("word_threshold", float, 0.9, "The Jaro-Winkler similarity from which words match.", 0, 1),
    ),
    advanced=True,
    comparer=SoftCosine,
    nanoseconds=10,
    long_nanoseconds=(16, 40, 1500),
    growth=2,
    alignment_nanoseconds=4,
    screens_long_text=lambda settings: settings["threshold"] >= 0.3 and settings["word_threshold"] >= 0.85,
)
