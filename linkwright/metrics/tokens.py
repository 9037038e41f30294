"""The base of the metrics that compare values as weighted bags of words or q-grams."""

import re
import unicodedata
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from numba import njit

from linkwright.core.artifacts import Arrays
from linkwright.core.pairs import ranges
from linkwright.metrics.metric import ROUNDING, Comparer, Similarities, batches_by_work

# Tokens looked at in one call: a fraction of a second.
MAX_TOKENS = 100_000_000


def words(text: str) -> list[str]:
    """Return the runs of letters and digits. A text with none is its own word."""
    if not text.isascii():
        # Python doesn't count vowel signs as letters, and would cut Indian and Thai words at them.
        return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split() or [text]
    return re.findall("[a-z0-9]+", text) or [text]


def number_tokens(bags: Iterable[Iterable[Any]]) -> tuple[Arrays, list]:
    """Return the bags as a sparse matrix in CSR form, and the sorted vocabulary that numbers its columns.

    Bag i has the ascending `tokens[starts[i] : starts[i + 1]]`, and `weights` says how often it has each.
    """
    arrival_of: dict[Any, int] = {}
    arrivals, sizes = array("q"), array("q")
    for bag in bags:
        own = [arrival_of.setdefault(token, len(arrival_of)) for token in bag]
        arrivals.extend(own)
        sizes.append(len(own))
    vocabulary = sorted(arrival_of)
    tokens = np.argsort([arrival_of[token] for token in vocabulary])[np.asarray(arrivals)]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    keys, counts = np.unique(owners << 32 | tokens, return_counts=True)
    starts = np.searchsorted(keys >> 32, np.arange(len(sizes) + 1))
    return {"tokens": keys.astype(np.int32), "weights": counts.astype(float), "starts": starts}, vocabulary


def entries(starts: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the places of these values' tokens, and for each the index in `codes` of its value."""
    sizes = starts[codes + 1] - starts[codes]
    return ranges(starts[codes], sizes), np.repeat(np.arange(len(codes)), sizes)


def tokens_in_pairs(starts: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return how many tokens the two values of each pair have between them."""
    return starts[left + 1] - starts[left] + starts[right + 1] - starts[right]


class TokenComparer(Comparer):
    """Similarity is the dot product of two values' weights, or with `jaccard` their shared / all tokens."""

    jaccard = False

    @property
    def _bags(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.arrays["tokens"], self.arrays["weights"], self.arrays["starts"]

    def compare(self, left: np.ndarray, right: np.ndarray) -> Similarities:
        sizes = tokens_in_pairs(self.arrays["starts"], left, right)
        similarity = np.empty(len(left))
        for batch in batches_by_work(sizes, MAX_TOKENS):
            similarity[batch] = _products(*self._bags, left[batch], right[batch])
        if self.jaccard:
            similarity /= sizes - similarity
        return similarity.clip(0, 1), self.reaches(similarity)

    def grid(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        tokens, weights, starts = self._bags
        sizes = starts[right + 1] - starts[right]
        places, owners = entries(starts, right)
        order = np.argsort(tokens[places], kind="stable")
        index = tokens[places[order]], weights[places[order]], owners[order].astype(np.uint32)
        threshold = self.settings["threshold"] - ROUNDING
        if not self.jaccard:
            return _reaching(*self._bags, left, *index, np.full(len(right), threshold), 0.0)
        # shared / (a + b - shared) >= t is the same as shared >= (a + b) * t / (1 + t).
        per_token = threshold / (1 + threshold)
        return _reaching(*self._bags, left, *index, per_token * sizes, per_token)


Tokens = TokenComparer  # Its name in the manual of 0.1.0.


@njit(cache=True, nogil=True)
def _products(
    tokens: np.ndarray, weights: np.ndarray, starts: np.ndarray, left: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """Return the dot product of each pair of values, by merging their sorted tokens."""
    products = np.zeros(len(left))
    for pair in range(len(left)):
        i, j = starts[left[pair]], starts[right[pair]]
        while i < starts[left[pair] + 1] and j < starts[right[pair] + 1]:
            one, other = tokens[i], tokens[j]
            if one == other:
                products[pair] += weights[i] * weights[j]
            i += one <= other
            j += other <= one
    return products


@njit(cache=True, nogil=True)
def _reaching(
    tokens: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    left: np.ndarray,
    index_tokens: np.ndarray,
    index_weights: np.ndarray,
    index_owners: np.ndarray,
    needed: np.ndarray,
    per_token: float,
) -> np.ndarray:
    """Return packed bits of where `dot(i, j) >= needed[j] + per_token * tokens(i)`.

    The `index_` arrays are an inverted index of the right values, sorted by token.
    """
    bits = np.zeros((len(left), (len(needed) + 63) // 64), np.uint64)
    products = np.zeros(len(needed))
    for row in range(len(left)):
        start, end = starts[left[row]], starts[left[row] + 1]
        for i in range(start, end):
            first = np.searchsorted(index_tokens, tokens[i])
            last = np.searchsorted(index_tokens, tokens[i] + 1)
            owners, theirs, own = index_owners[first:last], index_weights[first:last], weights[i]
            for entry in range(len(owners)):
                products[owners[entry]] += own * theirs[entry]
        own_need = per_token * (end - start)
        for j in range(len(needed)):
            if products[j] >= needed[j] + own_need:
                bits[row, j >> 6] |= np.uint64(1) << np.uint64(j & 63)
        products[:] = 0
    return bits
