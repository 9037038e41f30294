"""Texts as TF-IDF vectors over their words and three-letter pieces."""

from typing import NamedTuple

import numpy as np
from numba import njit

from linkwright.core.hashing import hash_bytes
from linkwright.core.instructions import fetch_ahead
from linkwright.core.spill import Spool, set_aside
from linkwright.core.strings import Strings
from linkwright.core.threads import in_turn, slices

FEATURES = 1 << 22  # Features are hashed. Few collide among the pieces and words of a million texts.
_TEXTS_AT_ONCE = 50_000
_MAX_BYTES = 400  # Bytes of a text that count. What identifies a thing comes early.
_WIDE_LEAD = 0xE0  # The first byte of a character of three bytes is at least this.
_STEPS_PER_NAT = 16  # Weights are stored in a byte.


class Vectors(NamedTuple):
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
        weights = _idf(features, _holders(features), len(starts)) if idf is None else idf[features]
        return cls(features, starts, set_aside(weights), _norms(weights, starts))

    def recounted(self, counts: np.ndarray) -> "Vectors":
        """Return the vectors with their IDF worked out again, with each text counting as given."""
        holders = np.bincount(self.features, np.repeat(counts, np.diff(self.starts)))
        weights = _idf(self.features, holders, counts.sum())
        return self._replace(weights=weights, norms=_norms(weights, self.starts))


def inverse_document_frequency(holders: np.ndarray, documents: float | np.ndarray) -> np.ndarray:
    """Return ln(documents / holders) for terms that so many of the documents hold."""
    return np.log(documents / np.maximum(holders, 1))


def _idf(features: np.ndarray, holders: np.ndarray, texts: float) -> np.ndarray:
    """Return the weight of each of `features`, given how many texts hold each possible one."""

    def weigh(held: np.ndarray) -> np.ndarray:
        # The 2 keeps a feature that every text of a short list has from weighing nothing.
        weights = np.rint(_STEPS_PER_NAT * inverse_document_frequency(held, texts + 2))
        return np.clip(weights, 1, 255).astype(np.uint8)

    return weigh(holders[features]) if len(features) < len(holders) else weigh(holders)[features]


@njit(cache=True, nogil=True)
def _holders(features: np.ndarray) -> np.ndarray:
    """Return what `np.bincount` does, without its copy of the features at twice their size."""
    holders = np.zeros(FEATURES, np.int32)
    for feature in features:
        holders[feature] += 1
    return holders


@njit(cache=True, nogil=True)
def _features(chars: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    features = np.empty(2 * np.minimum(starts[1:] - starts[:-1], _MAX_BYTES).sum(), np.int32)
    ends = np.zeros(len(starts), np.int64)
    found = np.empty(2 * _MAX_BYTES + 2, np.int32)
    for value in range(len(starts) - 1):
        text = chars[starts[value] : starts[value + 1]][:_MAX_BYTES]
        count = word_start = 0
        for at in range(len(text)):
            before = text[at - 1] if at else 32
            after = text[at + 1] if at + 1 < len(text) else 32
            if text[at] == 32:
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
            before, after = 32 if before >= 128 else before, 32 if after >= 128 else after
            piece = np.int64(before) << 16 | np.int64(text[at]) << 8 | np.int64(after)
            found[count] = piece * 0x9E3779B1 >> 10 & FEATURES - 1
            count += 1
            if after == 32 and at > word_start:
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
    return np.sqrt(np.maximum(norms, 1))


@njit(cache=True, nogil=True)
def cosines(vectors: Vectors, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the cosine of texts `x[i]` and `y[i]`. Quickest when equal values of `x` stand together."""
    features, starts, weights, norms = vectors
    found = np.zeros(len(x), np.float32)
    held = np.zeros(FEATURES >> 3, np.uint8)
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
