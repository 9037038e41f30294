"""The base of the metrics that compare values as weighted bags of words or q-grams."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from linkwright.core.artifacts import Arrays
from linkwright.core.groups import Groups
from linkwright.core.instructions import inner
from linkwright.core.pairs import ranges
from linkwright.core.threads import slices, stop_if_cancelled
from linkwright.metrics.metric import ROUNDING, Comparer, Similarities, batches_by_work

# Tokens looked at in one call: a fraction of a second.
MAX_TOKENS = 100_000_000
# A dense matrix product is about 16 times as quick for each term as an inverted index. So it takes the tokens
# that a quarter of the values hold, if they give a pair enough terms to pay for writing the matrix.
_MIN_COMMON_SHARE, _MIN_COMMON_PRODUCTS = 0.25, 3
_STRIP_ROWS = 256  # Of that matrix at a time.
_SCANNED_PER_TOUCHED = 6  # Products that a vectorised scan reads in the time of looking up one.
# Makes a space of every ASCII character that is no small letter or digit.
_SPACES = bytes(byte if bytes([byte]).isdigit() or bytes([byte]).islower() else 32 for byte in range(256))


def words(text: str) -> list[str]:
    """Return the runs of letters and digits. A text with none is its own word."""
    if not text.isascii():
        # Python doesn't count vowel signs as letters, and would cut Indian and Thai words at them.
        return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split() or [text]
    return text.encode().translate(_SPACES).decode().split() or [text]


def word_bags(bags: Iterable[list[str]]) -> tuple[Arrays, list[str]]:
    """Return the `counted` words of each bag, and the sorted vocabulary that numbers them."""
    lists = pa.array(bags, pa.large_list(pa.large_string()))
    distinct = lists.flatten().dictionary_encode()
    order = pc.sort_indices(distinct.dictionary).to_numpy()
    tokens = np.argsort(order)[distinct.indices.to_numpy()]
    return counted(tokens, np.diff(lists.offsets.to_numpy())), distinct.dictionary.take(order).to_pylist()


def counted(tokens: np.ndarray, sizes: np.ndarray) -> Arrays:
    """Return a sparse matrix in CSR form, given the tokens of one bag after another and the bags' sizes.

    Bag i has the ascending `tokens[starts[i] : starts[i + 1]]`, and `weights` says how often it has each.
    """
    shift = int(tokens.max(initial=0)).bit_length()
    # Keys of 32 bits sort in half the time.
    firsts = np.arange(len(sizes) + 1) << shift
    firsts = firsts.astype(np.uint32 if firsts[-1] < 2**32 else np.int64)
    keys, counts = np.unique(np.repeat(firsts[:-1], sizes) | tokens.astype(firsts.dtype), return_counts=True)
    tokens = (keys & (1 << shift) - 1).astype(np.int32)
    return {"tokens": tokens, "weights": counts.astype(float), "starts": keys.searchsorted(firsts)}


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
        threshold = self.settings["threshold"] - ROUNDING
        # shared / (a + b - shared) >= t is the same as shared >= (a + b) * t / (1 + t).
        fixed, per_token = (0, threshold / (1 + threshold)) if self.jaccard else (threshold, 0.0)
        needed = fixed + per_token * (starts[right + 1] - starts[right])

        places, owners = entries(starts, right)
        holders = np.bincount(tokens[places], minlength=self._vocabulary_size)
        common = np.flatnonzero(holders > _MIN_COMMON_SHARE * len(right))
        if np.sum((holders[common] / len(right)) ** 2) < _MIN_COMMON_PRODUCTS:
            common = common[:0]
        holders[common] = 0
        # The inverted index of the other tokens: token t has its entries from `firsts[t]` to `firsts[t + 1]`.
        rare = np.flatnonzero(holders[tokens[places]])
        by_token = rare[Groups.of(tokens[places[rare]]).members]
        index = np.r_[0, holders.cumsum()], weights[places[by_token]], owners[by_token].astype(np.uint32)

        theirs, strips = self._dense(right, common).T, []
        for strip in slices(len(left), _STRIP_ROWS if len(common) else len(left)):
            stop_if_cancelled()
            dense = self._dense(left[strip], common) @ theirs if len(common) else np.empty((0, 0))
            strips.append(
                _reaching(*self._bags, left[strip], np.asarray(dense, float), *index, needed, per_token)
            )
        return np.concatenate(strips)

    @cached_property
    def _vocabulary_size(self) -> int:
        return int(self.arrays["tokens"].max()) + 1

    def _dense(self, codes: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Return these values' weights for the chosen tokens, of shape (values, tokens)."""
        tokens, weights, starts = self._bags
        # The last column takes all other tokens. Counts are exact in single precision, which is quicker.
        matrix = np.zeros((len(codes), len(chosen) + 1), np.float32 if self.jaccard else float)
        if len(chosen):
            columns = np.full(self._vocabulary_size, len(chosen))
            columns[chosen] = np.arange(len(chosen))
            places, owners = entries(starts, codes)
            matrix[owners, columns[tokens[places]]] = weights[places]
        return matrix[:, :-1]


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
    dense: np.ndarray,
    firsts: np.ndarray,
    index_weights: np.ndarray,
    index_owners: np.ndarray,
    needed: np.ndarray,
    per_token: float,
) -> np.ndarray:
    """Return packed bits of where `dot(i, j) >= needed[j] + per_token * tokens(i)`.

    `firsts` and the `index_` arrays are the right values' inverted index. `dense[i, j]` is the product over
    the tokens that it leaves out, and is empty if there are none.
    """
    words = (len(needed) + 63) // 64
    bits, zeros, least = np.zeros((len(left), words), np.uint64), np.zeros(len(needed)), needed.min()
    for row in range(len(left)):
        start, end = starts[left[row]], starts[left[row] + 1]
        products, own_need, touched = dense[row] if len(dense) else zeros, per_token * (end - start), 0
        for i in range(start, end):
            first, last, own = np.uint64(firsts[tokens[i]]), np.uint64(firsts[tokens[i] + 1]), weights[i]
            touched += int(firsts[tokens[i] + 1] - firsts[tokens[i]])
            for entry in range(first, last):
                products[index_owners[entry]] += own * index_weights[entry]
        if len(dense) or least + own_need <= 0 or touched * _SCANNED_PER_TOUCHED > len(needed):
            _scan(products, needed, own_need, bits[row])
            continue
        for i in range(start, end):
            for entry in range(np.uint64(firsts[tokens[i]]), np.uint64(firsts[tokens[i] + 1])):
                j = index_owners[entry]
                if products[j] >= needed[j] + own_need:
                    bits[row, j >> 6] |= np.uint64(1) << np.uint64(j & 63)
                products[j] = 0
    return bits


@inner
def _scan(products: np.ndarray, needed: np.ndarray, own_need: float, bits: np.ndarray) -> None:
    """Set the bits of the products that reach their need, and clear the products."""
    for word in range(len(bits)):
        own, needs, found = products[word * 64 : word * 64 + 64], needed[word * 64 :], np.uint64(0)
        for j in range(len(own)):
            found |= np.uint64(own[j] >= needs[j] + own_need) << np.uint64(j)
            own[j] = 0
        bits[word] = found
