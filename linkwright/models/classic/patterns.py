"""Patterns: the distinct comparison vectors with their counts, so that a model sees each one once."""

import math
from dataclasses import dataclass, fields, replace

import numpy as np

from linkwright.compare.by_metric import DIFFERS, NOT_COMPARED, SAME
from linkwright.compare.vectors import as_bytes, outcomes_of, similarity_of
from linkwright.models.em import distinct_patterns


@dataclass(frozen=True)
class Patterns:
    codes: np.ndarray  # uint8 of shape (patterns, columns). The other arrays count each pattern's pairs.
    pairs: np.ndarray  # Compared pairs.
    matches: np.ndarray  # Those of them that are labelled as matches,
    non_matches: np.ndarray  # and as non-matches.
    uncompared: np.ndarray  # Pairs that blocking left out, estimated from a sample.

    @classmethod
    def count(
        cls, codes: np.ndarray, labels: np.ndarray, sample_weights: np.ndarray, missing: str
    ) -> tuple["Patterns", np.ndarray]:
        """Return the patterns, and each compared pair's place among them.

        `codes` holds the vectors of the pairs that `labels` is about, and then those of the sample.
        """
        if missing == "disagree":
            codes = np.where(outcomes_of(codes) == NOT_COMPARED, as_bytes(np.array(DIFFERS)), codes)
        distinct, places = distinct_patterns(codes)
        of_pair, of_sample = places[: len(labels)], places[len(labels) :]
        patterns = cls(
            distinct,
            pairs=np.bincount(of_pair, minlength=len(distinct)),
            matches=np.bincount(of_pair[labels == 1], minlength=len(distinct)),
            non_matches=np.bincount(of_pair[labels == 0], minlength=len(distinct)),
            uncompared=np.bincount(of_sample, sample_weights, minlength=len(distinct)),
        )
        return patterns, of_pair

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Patterns":
        return Patterns(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def compared(self) -> np.ndarray:
        return outcomes_of(self.codes) != NOT_COMPARED

    @property
    def differs(self) -> np.ndarray:
        return outcomes_of(self.codes) == DIFFERS

    @property
    def agrees(self) -> np.ndarray:
        return self.compared & ~self.differs

    @property
    def vectors(self) -> np.ndarray:
        """The similarities, from 0 to 1, with those of empty cells imputed."""
        return self._imputed(similarity_of(self.codes))

    @property
    def agreements(self) -> np.ndarray:
        """As `vectors`, with 0 for cells that don't agree. Some metrics give non-matches a half or more."""
        return self._imputed(similarity_of(self.codes) * self.agrees)

    def _imputed(self, similarity: np.ndarray) -> np.ndarray:
        """An empty cell takes the mean of the pair's others.

        That mean divides by at least half the columns, so that one filled cell can't speak for a whole row.
        """
        compared = self.compared
        divisor = np.maximum(compared.sum(axis=1), math.ceil(compared.shape[1] / 2))
        mean = similarity.sum(axis=1) / divisor
        return np.where(compared, similarity, mean.round(2)[:, None])

    def with_presence(self) -> "Patterns":
        """Return the patterns with a further column for each, which agrees where that one is compared."""
        return replace(self, codes=np.hstack([self.codes, as_bytes(np.where(self.compared, SAME, DIFFERS))]))

    def ungraded(self) -> "Patterns":
        """Return the patterns with those that differ only in their similarities added together."""
        distinct, places = distinct_patterns(as_bytes(outcomes_of(self.codes)))
        counts = self.pairs, self.matches, self.non_matches, self.uncompared
        return Patterns(distinct, *(np.bincount(places, each, len(distinct)) for each in counts))
