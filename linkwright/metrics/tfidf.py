"""Metrics under which sharing a rare word or q-gram counts for more than sharing a common one."""

from functools import cached_property

import numpy as np

from linkwright.core.artifacts import Arrays
from linkwright.core.encoded_column import EncodedColumn
from linkwright.declarations import Parameter, Settings
from linkwright.metrics.jaro import JaroWinkler
from linkwright.metrics.metric import (
    MAX_BATCH_PAIRS,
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
from linkwright.text.tfidf import inverse_document_frequency

# Soft TF-IDF tries every word against every word, so a pair of values is held to 250,000 tries.
_MAX_WORDS = 500


def tfidf_vectors(column: EncodedColumn, arrays: Arrays) -> Arrays:
    """Return the `counted` tokens of each value, weighted by log(tf + 1) × IDF and scaled to length 1."""
    tokens, log_tf = arrays["tokens"], np.log1p(arrays["weights"])
    owners = np.repeat(np.arange(column.size), np.diff(arrays["starts"]))
    holders = np.bincount(tokens, column.counts()[owners])
    weights = log_tf * inverse_document_frequency(holders, len(column.codes))[tokens]
    # A value made only of tokens that every row has must still agree with itself.
    has_weight = np.bincount(owners, weights) > 0
    weights = np.where(has_weight[owners], weights, log_tf)
    norms = np.sqrt(np.bincount(owners, weights**2))
    return arrays | {"weights": weights / norms[owners]}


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

    def grid(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Values are compared only where the weight of their near words could reach the threshold."""
        tokens, weights, starts = (self.arrays[name] for name in ("tokens", "weights", "starts"))
        theirs, owners = entries(starts, right)
        vocabulary, places = np.unique(tokens[theirs], return_inverse=True)
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))

        def agreeing(some: np.ndarray) -> np.ndarray:
            own, rows = entries(starts, some)
            own_words, word_places = np.unique(tokens[own], return_inverse=True)
            near = self._words.grid(own_words, vocabulary)[word_places]
            own_firsts = np.flatnonzero(np.diff(rows, prepend=-1))
            near = np.bitwise_or.reduceat(near, own_firsts).view(np.uint8)
            found = np.unpackbits(near, axis=1, bitorder="little")[:, places] * weights[theirs]
            own_max = np.maximum.reduceat(weights[own], own_firsts)[:, None]
            own_sum = np.add.reduceat(weights[own], own_firsts)[:, None]
            their_max = np.maximum.reduceat(found, firsts, axis=1)
            their_sum = np.add.reduceat(found, firsts, axis=1)
            upper_bound = (own_sum * their_max + own_max * their_sum) / 2
            agrees = self.reaches(upper_bound)
            one, other = agrees.nonzero()
            agrees[one, other] = self.agree(some[one], right[other])
            return agrees

        return in_strips(agreeing, left, right)


WHIRL = Metric(
    name="whirl",
    title="WHIRL",
    help="Scores the words that two values share, in any order, with rare words counting most.",
    parameters=(threshold(0.7),),
    advanced=True,
    comparer=WordCosine,
    nanoseconds=1,
)
QGRAM_TFIDF = Metric(
    name="qgram-tfidf",
    title="Q-gram TF-IDF",
    help="Scores the runs of a few letters that two values share, with rare runs counting most.",
    parameters=(threshold(0.7), Q, PADDING),
    advanced=True,
    comparer=GramCosine,
    nanoseconds=1,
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
    nanoseconds=60,
    growth=2,
    alignment_nanoseconds=4,
)
