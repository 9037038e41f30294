"""Metrics under which sharing a rare word or q-gram counts for more than sharing a common one."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from linkwright.core.artifacts import Arrays
from linkwright.declarations import Parameter, Settings
from linkwright.metrics.jaro import JaroWinkler
from linkwright.metrics.metric import BATCH, Comparer, Likeness, Metric, batches_by_work, in_strips, threshold
from linkwright.metrics.qgram import PADDING, Q, grams
from linkwright.metrics.tokens import Tokens, entries, numbered, words
from linkwright.metrics.values import Values

# Soft TF-IDF tries every word against every word, so a pair of values is held to 250,000 tries.
_MOST_WORDS = 500


def weighted(values: Values, bags: Iterable[Iterable[str]]) -> tuple[Arrays, list[str]]:
    """`numbered` bags with weights log(tf + 1) × log(rows / rows with the token), scaled to length 1."""
    arrays, vocabulary = numbered(bags)
    tokens, often = arrays["tokens"], np.log1p(arrays["weights"])
    owners = np.repeat(np.arange(len(values.texts)), np.diff(arrays["starts"]))
    weights = often * np.log(len(values.codes) / np.bincount(tokens, values.counts[owners])[tokens])
    # A value made only of tokens that every row has must still agree with itself.
    weights = np.where(np.bincount(owners, weights)[owners] > 0, weights, often)
    return arrays | {"weights": weights / np.sqrt(np.bincount(owners, weights**2))[owners]}, vocabulary


class WordCosine(Tokens):
    @classmethod
    def encode(cls, values: Values, settings: Settings) -> Arrays:
        return weighted(values, map(words, values.texts))[0]


class GramCosine(Tokens):
    @classmethod
    def encode(cls, values: Values, settings: Settings) -> Arrays:
        return weighted(values, (grams(text, settings) for text in values.texts))[0]


class SoftCosine(Comparer):
    """Each word counts with its nearest in the other value. The two directions are averaged."""

    @classmethod
    def encode(cls, values: Values, settings: Settings) -> Arrays:
        arrays, vocabulary = weighted(values, (words(text)[:_MOST_WORDS] for text in values.texts))
        spelt = Values.of_texts(vocabulary)
        spelling = JaroWinkler.encode(spelt, settings)
        return (
            arrays | {"tokens": spelt.codes[arrays["tokens"]]} | {f"word_{k}": v for k, v in spelling.items()}
        )

    @cached_property
    def _words(self) -> JaroWinkler:
        spelling = {
            name.removeprefix("word_"): a for name, a in self.arrays.items() if name.startswith("word_")
        }
        return JaroWinkler(spelling, {"threshold": self.settings["word_threshold"]})

    def compare(self, left: np.ndarray, right: np.ndarray) -> Likeness:
        sizes, similarity = np.diff(self.arrays["starts"]), np.zeros(len(left))
        for batch in batches_by_work(sizes[left] * sizes[right], BATCH) if len(left) else ():
            one, other = left[batch], right[batch]
            similarity[batch] = (self._one_way(one, other) + self._one_way(other, one)) / 2
        return similarity.clip(0, 1), self.reaches(similarity)

    def _one_way(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        tokens, weights, starts = (self.arrays[name] for name in ("tokens", "weights", "starts"))
        own, pair_of_word = entries(starts, left)
        theirs, word_of_try = entries(starts, right[pair_of_word])
        likeness, near = self._words.compare(tokens[own[word_of_try]], tokens[theirs])
        firsts = np.flatnonzero(np.diff(word_of_try, prepend=-1))
        nearest = near & (likeness == np.maximum.reduceat(likeness, firsts)[word_of_try])
        best = np.maximum.reduceat(nearest * likeness * weights[theirs], firsts)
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
            own_most, own_sum = (
                way.reduceat(weights[own], own_firsts)[:, None] for way in (np.maximum, np.add)
            )
            most, total = (way.reduceat(found, firsts, axis=1) for way in (np.maximum, np.add))
            agrees = self.reaches((own_sum * most + own_most * total) / 2)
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
