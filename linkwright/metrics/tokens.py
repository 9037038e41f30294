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
from linkwright.metrics.metric import ROUNDING, Comparer, Likeness, batches_by_work

# Tokens looked at in one call: a fraction of a second.
MAX_TOKENS = 100_000_000


def words(text: str) -> list[str]:
    """The runs of letters and digits. A text with none is its own word."""
    if not text.isascii():
        # Python doesn't count vowel signs as letters, and would cut Indian and Thai words at them.
        return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split() or [text]
    return re.findall("[a-z0-9]+", text) or [text]


def numbered(bags: Iterable[Iterable[Any]]) -> tuple[Arrays, list]:
    """Each bag's distinct tokens as ascending numbers with their counts, and all tokens in that order."""
    seen: dict[Any, int] = {}
    found, sizes = array("q"), array("q")
    for bag in bags:
        own = [seen.setdefault(token, len(seen)) for token in bag]
        found.extend(own)
        sizes.append(len(own))
    vocabulary = sorted(seen)
    numbers = np.argsort([seen[token] for token in vocabulary])[np.asarray(found)]
    keys, counts = np.unique(np.repeat(np.arange(len(sizes)), sizes) << 32 | numbers, return_counts=True)
    starts = np.searchsorted(keys >> 32, np.arange(len(sizes) + 1))
    return {"tokens": keys.astype(np.int32), "weights": counts.astype(float), "starts": starts}, vocabulary


def entries(starts: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of these values' tokens, one value after another, and which of `codes` each belongs to."""
    sizes = starts[codes + 1] - starts[codes]
    return ranges(starts[codes], sizes), np.repeat(np.arange(len(codes)), sizes)


def tokens_in_pairs(starts: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """How many tokens the two values of each pair have between them."""
    return starts[left + 1] - starts[left] + starts[right + 1] - starts[right]


class Tokens(Comparer):
    """Similarity is the dot product of two values' weights, or with `jaccard` their shared / all tokens."""

    jaccard = False

    @property
    def _bags(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.arrays["tokens"], self.arrays["weights"], self.arrays["starts"]

    def compare(self, left: np.ndarray, right: np.ndarray) -> Likeness:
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
        least = self.settings["threshold"] - ROUNDING
        # shared / (a + b - shared) >= t is the same as shared >= (a + b) * t / (1 + t).
        fixed, per_token = (0.0, least / (1 + least)) if self.jaccard else (least, 0.0)
        return _reaching(*self._bags, left, *index, fixed + per_token * sizes, per_token)


@njit(cache=True, nogil=True)
def _products(
    tokens: np.ndarray, weights: np.ndarray, starts: np.ndarray, left: np.ndarray, right: np.ndarray
) -> np.ndarray:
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
    """Dot products through an inverted index, as bits set where they reach what the two values need."""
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
