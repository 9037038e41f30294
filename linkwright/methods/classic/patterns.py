"""Comparison vectors as a byte for each column, and counted, so that a model sees each distinct one once."""

from dataclasses import dataclass, fields

import numpy as np

from linkwright.compare.by_metric import DIFFERS, NOT_COMPARED, Vectors
from linkwright.core.hashing import mixed

# A byte holds the outcome in its top two bits, and the similarity in fiftieths in the other six.
_SHIFT, _STEPS = 6, 50


def as_bytes(vectors: Vectors) -> np.ndarray:
    return vectors.outcomes.astype(np.uint8) << _SHIFT | np.rint(vectors.similarity * _STEPS).astype(np.uint8)


def outcomes_of(codes: np.ndarray) -> np.ndarray:
    """Places in `metrics.vectors.OUTCOMES`."""
    return (codes >> _SHIFT).astype(np.int8)


def distinct(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, in a scrambled order that their content decides, and each row's place among them."""
    words = np.zeros((len(codes), -(-codes.shape[1] // 8)), np.uint64)
    words.view(np.uint8)[:, : codes.shape[1]] = codes
    hashes = np.zeros(len(codes), np.uint64)
    for word in words.T:
        hashes = mixed(hashes ^ word)
    found, places = np.unique(hashes, return_inverse=True)
    example = np.empty(len(found), np.int64)
    example[places] = np.arange(len(codes))
    return codes[example], places


@dataclass(frozen=True)
class Patterns:
    """Each array has an item for each distinct comparison vector."""

    codes: np.ndarray
    pairs: np.ndarray  # Compared pairs.
    matches: np.ndarray  # Those of them that are labelled as matches,
    non_matches: np.ndarray  # and as non-matches.
    uncompared: np.ndarray  # Pairs that blocking left out, estimated from a sample.

    @classmethod
    def count(
        cls, codes: np.ndarray, labels: np.ndarray, sample_weights: np.ndarray, missing: str
    ) -> tuple["Patterns", np.ndarray]:
        """Also each compared pair's pattern. `codes` holds the pairs of `labels`, then the sample."""
        if missing == "disagree":
            codes = np.where(outcomes_of(codes) == NOT_COMPARED, np.uint8(DIFFERS << _SHIFT), codes)
        found, places = distinct(codes)
        of_pair, sampled = places[: len(labels)], places[len(labels) :]
        counts = (
            np.bincount(at, None, len(found)) for at in (of_pair, of_pair[labels == 1], of_pair[labels == 0])
        )
        return cls(found, *counts, uncompared=np.bincount(sampled, sample_weights, len(found))), of_pair  # type: ignore[misc]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Patterns":
        return Patterns(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def compared(self) -> np.ndarray:
        return outcomes_of(self.codes) != NOT_COMPARED

    @property
    def agrees(self) -> np.ndarray:
        return self.compared & (outcomes_of(self.codes) != DIFFERS)

    @property
    def vectors(self) -> np.ndarray:
        """Similarities from 0 to 1, with empty cells filled in."""
        return self._filled(self.codes)

    @property
    def agreements(self) -> np.ndarray:
        """As `vectors`, with 0 for cells that don't agree. Some metrics give strangers a half or more."""
        return self._filled(self.codes * self.agrees)

    def _filled(self, codes: np.ndarray) -> np.ndarray:
        """An empty cell takes the mean of the pair's others.

        That mean divides by at least half the columns, so that one filled cell can't speak for a whole row.
        """
        similarity, compared = (codes & (1 << _SHIFT) - 1) / _STEPS, self.compared
        mean = similarity.sum(axis=1) / np.maximum(compared.sum(axis=1), -(-codes.shape[1] // 2))
        return np.where(compared, similarity, mean.round(2)[:, None])

    def ungraded(self) -> "Patterns":
        """With the patterns that differ only in their similarities added together."""
        found, places = distinct(self.codes >> _SHIFT << _SHIFT)
        counts = (getattr(self, field.name) for field in fields(self)[1:])
        return Patterns(found, *(np.bincount(places, each, len(found)) for each in counts))
