"""TF-IDF weighting, and texts as TF-IDF vectors over their words and character trigrams.

A set of documents is a sparse matrix in CSR form: document i has the distinct terms
`terms[starts[i] : starts[i + 1]]`, which are numbered from 0.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from linkwright.core.hashing import hash_bytes
from linkwright.core.instructions import fetch_ahead
from linkwright.core.spill import Spool, set_aside
from linkwright.core.strings import Strings
from linkwright.core.threads import in_turn, slices

FEATURES = 1 << 22  # Features are hashed. Few collide among the trigrams and words of a million texts.
_TEXTS_AT_ONCE = 50_000
_MAX_BYTES = 400  # Bytes of a text that count. What identifies a thing comes early.
_SPACE = ord(" ")
_WIDE_LEAD = 0xE0  # The first byte of a character of three bytes is at least this.
_STEPS_PER_NAT = 16  # Weights are stored in a byte.
_UNSEEN_TEXTS = 2  # Added to N, so that a feature that every text of a short list has still weighs something.


@dataclass(frozen=True)
class TfIdf:
    """Document frequencies (df) among N documents. The IDF is ln(N / df), or ln(1 + N / df) if `smooth`."""

    frequencies: np.ndarray  # The df of each term.
    documents: float
    smooth: bool = False

    @classmethod
    def fit(
        cls, terms: np.ndarray, documents: float, *, copies: np.ndarray | None = None, smooth: bool = False
    ) -> "TfIdf":
        """Count the terms of all documents. `copies` says for each how often its document counts."""
        if copies is not None:
            return cls(np.bincount(terms, copies), documents, smooth)
        return cls(_document_frequencies(terms, int(terms.max(initial=-1)) + 1), documents, smooth)

    def idf(self, terms: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the inverse document frequency of these terms, or of every one."""
        frequencies = self.frequencies[terms]
        documents = self.documents + frequencies if self.smooth else self.documents
        return np.log(documents / np.maximum(frequencies, 1))

    def byte_idf(self, terms: np.ndarray) -> np.ndarray:
        """Return the IDF of these terms as uint8, in sixteenths and never 0."""
        has_repeats = len(terms) > len(self.frequencies)  # Then it is quicker to weigh each term once.
        idf = self.idf() if has_repeats else self.idf(terms)
        steps = np.clip(np.rint(_STEPS_PER_NAT * idf), 1, 255).astype(np.uint8)
        return steps[terms] if has_repeats else steps

    def unit_weights(self, terms: np.ndarray, starts: np.ndarray, tf: np.ndarray | float = 1.0) -> np.ndarray:
        """Return `tf` × IDF for each of `terms`, scaled so that each document's vector has length 1."""
        weights, sizes = tf * self.idf()[terms], np.diff(starts)
        # A document made only of terms that every other has must still agree with itself.
        has_weight = np.repeat(_norms(weights, starts) > 0, sizes)
        weights = np.where(has_weight, weights, tf)
        return weights / np.repeat(_norms(weights, starts), sizes)


class Vectors(NamedTuple):
    """Texts as hashed features, each of which counts once. A unit vector is `weights` / `norms`."""

    features: np.ndarray  # int32, ascending within each text.
    starts: np.ndarray
    weights: np.ndarray  # uint8: each feature's inverse document frequency (IDF).
    norms: np.ndarray

    @classmethod
    def of(cls, texts: Strings, idf: np.ndarray | None = None) -> "Vectors":
        """Weigh features by their IDF among these texts, unless `idf` has the weight of each possible one."""

        def of_part(part: slice) -> tuple[np.ndarray, np.ndarray]:
            return _features(texts.chars, texts.starts[part.start : part.stop + 1])

        all_features, counts = Spool(np.empty(0, np.int32)), [np.zeros(1, np.int64)]
        for own, own_starts in in_turn(of_part, slices(len(texts.starts) - 1, _TEXTS_AT_ONCE)):
            all_features.append(own)
            counts.append(np.diff(own_starts))
        features, starts = all_features.array(), np.cumsum(np.concatenate(counts))
        if idf is not None:
            return cls._weighted(features, starts, idf[features])
        fitted = TfIdf.fit(features, len(starts) + _UNSEEN_TEXTS)
        return cls._weighted(features, starts, fitted.byte_idf(features))

    def recounted(self, counts: np.ndarray) -> "Vectors":
        """Return the vectors with their IDF fitted again, with text i counting `counts[i]` times."""
        copies = np.repeat(counts, np.diff(self.starts))
        fitted = TfIdf.fit(self.features, counts.sum() + _UNSEEN_TEXTS, copies=copies)
        return self._weighted(self.features, self.starts, fitted.byte_idf(self.features))

    @classmethod
    def _weighted(cls, features: np.ndarray, starts: np.ndarray, weights: np.ndarray) -> "Vectors":
        return cls(features, starts, set_aside(weights), np.maximum(_norms(weights, starts), 1))


@njit(cache=True, nogil=True)
def _document_frequencies(terms: np.ndarray, size: int) -> np.ndarray:
    """Return what `np.bincount` does, without its copy of the terms at twice their size."""
    frequencies = np.zeros(size, np.int32)
    for term in terms:
        frequencies[term] += 1
    return frequencies


@njit(cache=True, nogil=True)
def _features(chars: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the features of one text after another, and where each text's start."""
    features = np.empty(2 * np.minimum(starts[1:] - starts[:-1], _MAX_BYTES).sum(), np.int32)
    ends = np.zeros(len(starts), np.int64)
    found = np.empty(2 * _MAX_BYTES + 2, np.int32)
    for value in range(len(starts) - 1):
        text = chars[starts[value] : starts[value + 1]][:_MAX_BYTES]
        count = word_start = 0
        for at in range(len(text)):
            before = text[at - 1] if at else _SPACE
            after = text[at + 1] if at + 1 < len(text) else _SPACE
            if text[at] == _SPACE:
                word_start = at + 1
                continue
            if text[at] >= 128:
                # Han and Hangul have three bytes for a character, and no spaces. Their features are single
                # characters and pairs of them.
                if text[at] >= _WIDE_LEAD:
                    has_next = at + 3 < len(text) and text[at + 3] >= _WIDE_LEAD
                    for size in range(3, 7 if has_next else 4, 3):
                        found[count] = hash_bytes(text[at : at + size]) & np.uint64(FEATURES - 1)
                        count += 1
                word_start = at + 1
                continue
            before, after = _SPACE if before >= 128 else before, _SPACE if after >= 128 else after
            trigram = np.int64(before) << 16 | np.int64(text[at]) << 8 | np.int64(after)
            found[count] = ((trigram * 0x9E3779B1) >> 10) & (FEATURES - 1)  # Multiplicative hashing.
            count += 1
            if after == _SPACE and at > word_start:
                found[count] = hash_bytes(text[word_start : at + 1]) & np.uint64(FEATURES - 1)
                count += 1
        end = ends[value]
        for feature in found[:count]:  # An insertion sort that drops repeats.
            at = end
            while at > ends[value] and features[at - 1] > feature:
                at -= 1
            if at == ends[value] or features[at - 1] != feature:
                for moved in range(end, at, -1):
                    features[moved] = features[moved - 1]
                features[at] = feature
                end += 1
        ends[value + 1] = end
    return features[: ends[-1]].copy(), ends


@njit(cache=True, nogil=True)
def _norms(weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
    norms = np.zeros(len(starts) - 1)
    for value in range(len(norms)):
        for weight in weights[starts[value] : starts[value + 1]]:
            norms[value] += float(weight) ** 2
    return np.sqrt(norms)


@njit(cache=True, nogil=True)
def cosines(vectors: Vectors, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the cosine of texts `x[i]` and `y[i]`. Quickest when equal values of `x` stand together."""
    features, starts, weights, norms = vectors
    found = np.zeros(len(x), np.float32)
    held = np.zeros(FEATURES >> 3, np.uint8)  # A bit for each feature of the text that is `loaded`.
    loaded = 0
    for pair in range(len(x)):
        fetch_ahead(features, starts, y, pair)
        fetch_ahead(weights, starts, y, pair)
        if x[pair] == 0 or y[pair] == 0:
            continue
        if x[pair] != loaded:
            for feature in features[starts[loaded] : starts[loaded + 1]]:
                held[feature >> 3] = 0
            loaded = x[pair]
            for feature in features[starts[loaded] : starts[loaded + 1]]:
                held[feature >> 3] |= 1 << (feature & 7)
        shared = 0
        for at in range(starts[y[pair]], starts[y[pair] + 1]):
            shared += (held[features[at] >> 3] >> (features[at] & 7) & 1) * np.int64(weights[at]) ** 2
        found[pair] = shared / (norms[x[pair]] * norms[y[pair]])
    return found
