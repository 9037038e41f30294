"""Clustering comparison vectors into matches, possible matches and non-matches, with no labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from pydantic import Field

from linkwright.core.scores import DOUBTFUL_FROM
from linkwright.core.threads import stop_if_cancelled
from linkwright.declarations import Parameter
from linkwright.models.classic.classifiers import CLASSIFIERS, Classifier
from linkwright.models.classic.learned import Learned, probability_of, squared_distances
from linkwright.models.classic.patterns import Patterns
from linkwright.models.classic.scorer import ComparedPairs
from linkwright.models.classic.training import LearningScorer
from linkwright.models.classic.two_class import stands_out
from linkwright.spec import Spec

_MAX_CLUSTERED = 100_000  # Patterns of each half. Their order is scrambled, so the first are a fair sample.
_MAX_SIMILAR_PER_ROW = 1  # Few lists have more matches than rows.
# Of the way from matches to non-matches. Relatives, who differ in two columns of eight, lie beyond.
_MAX_MATCH_DISTANCE = 1 / 5
Group = Literal["match", "possible", "non-match"]
Centres = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Centroids(Learned):
    centres: list[list[float]]
    groups: list[Group]  # What each centre's pairs are.
    variance: float = Field(gt=0)  # Of a column's similarity about the nearest centre.

    def _distances(self, patterns: Patterns) -> np.ndarray:
        """Return the squared distances, of shape (patterns, centres)."""
        return squared_distances(patterns.agreements, np.array(self.centres))

    def nearest(self, patterns: Patterns) -> np.ndarray:
        return np.array(self.groups)[self._distances(patterns).argmin(axis=1)]

    def predict(self, patterns: Patterns) -> np.ndarray:
        """Treat the clusters as equal, round Gaussians, so that 0.5 lies halfway to the matches' centre."""
        distances, is_match = self._distances(patterns), np.equal(self.groups, "match")
        lead = distances[:, ~is_match].min(axis=1) - distances[:, is_match].min(axis=1)
        probability = probability_of(lead / (2 * self.variance))
        is_possible = np.equal(self.groups, "possible")[distances.argmin(axis=1)]
        return np.where(is_possible, np.maximum(probability, DOUBTFUL_FROM), probability)


def kmeans(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Run Lloyd's algorithm from the most similar pair, the least similar and the point between."""
    from sklearn.cluster import KMeans

    similarity = vectors.sum(axis=1)
    start = np.linspace(vectors[similarity.argmax()], vectors[similarity.argmin()], min(len(vectors), 3))
    fitted = KMeans(len(start), init=start, n_init=1).fit(vectors, sample_weight=pairs)
    return fitted.cluster_centers_.round(9)


def farthest_first(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Return the most similar pair, the pair farthest from it, and the pair farthest from both."""
    chosen = [vectors.sum(axis=1).argmax()]
    while len(chosen) < min(len(vectors), 3):
        chosen.append(squared_distances(vectors, vectors[chosen]).min(axis=1).argmax())
    return vectors[chosen]


_CLUSTERINGS: dict[str, Centres] = {"kmeans": kmeans, "farthest-first": farthest_first}


def _balanced(patterns: Patterns, rows: int) -> tuple[Patterns, np.ndarray]:
    """Return patterns and weights to cluster: the most similar pairs, and all others weighing as much again.

    Left to their numbers, non-matches would take every centre, and after tight blocking matches would.
    """
    order = np.argsort(-patterns.agreements.sum(axis=1), kind="stable")
    pairs = patterns.pairs[order]
    is_similar = np.zeros(len(patterns), bool)
    is_similar[order] = np.cumsum(pairs) - pairs < _MAX_SIMILAR_PER_ROW * rows
    similar_pairs = np.where(is_similar, patterns.pairs, 0)
    other_pairs = patterns.pairs - similar_pairs + patterns.uncompared
    similar = np.flatnonzero(similar_pairs)[:_MAX_CLUSTERED]
    others = np.flatnonzero(other_pairs)[:_MAX_CLUSTERED]
    scale = min(similar_pairs[similar].sum() / (other_pairs[others].sum() or 1), 1)
    return patterns[np.r_[similar, others]], np.r_[similar_pairs[similar], other_pairs[others] * scale]


def clustered(centres_of: Centres, patterns: Patterns, rows: int) -> Centroids | None:
    """Return up to three clusters, or None if none of them looks like matches."""
    stop_if_cancelled()
    sample, weights = _balanced(patterns, rows)
    vectors, places = np.unique(sample.agreements, axis=0, return_inverse=True)
    if len(vectors) < 2:
        return None
    stop_if_cancelled()
    centres = centres_of(vectors, np.bincount(places, weights))
    centres = centres[np.argsort(-centres.sum(axis=1), kind="stable")]
    distances = squared_distances(sample.agreements, centres)
    members = (distances.argmin(axis=1) == np.arange(len(centres))[:, None]) * weights
    # How often each column agrees in each cluster.
    top, *middle, bottom = members @ sample.agrees / np.maximum(members @ sample.compared, 1e-9)
    if not stands_out(top, bottom):
        return None
    groups: list[Group] = ["match", "non-match"]
    if middle:
        # Three centres are placed whatever the data, so the middle one may only split one of the others.
        in_middle = patterns.pairs[squared_distances(patterns.agreements, centres).argmin(axis=1) == 1].sum()
        if (top - middle[0]).sum() < _MAX_MATCH_DISTANCE * (top - bottom).sum():
            groups.insert(1, "match")
        else:
            groups.insert(1, "non-match" if in_middle > rows else "possible")
    variance = np.average(distances.min(axis=1), weights=weights) / centres.shape[1]
    return Centroids(centres=centres.tolist(), groups=groups, variance=max(variance, 1e-4))


@dataclass(frozen=True)
class Unsupervised(LearningScorer):
    """A scorer that clusters the patterns."""

    centres_of: Centres
    needs_sample = True
    calibrated = False

    def fit(self, patterns: Patterns, compared: ComparedPairs) -> Centroids | None:
        return clustered(self.centres_of, patterns, compared.inputs.scope.rows)

    def read(self, learned: Any, spec: Spec) -> Centroids:
        return Centroids.parse(learned)


CLUSTERING = Parameter("clustering", str, "kmeans", "What labels the pairs.", choices=tuple(_CLUSTERINGS))
CLASSIFIER = Parameter(
    "classifier", str, "tree", "What learns from the clusters.", choices=tuple(CLASSIFIERS)
)


class Hybrid(LearningScorer):
    """A scorer that labels the patterns by clustering, and trains a classifier on those labels."""

    needs_sample = True
    calibrated = False

    def fit(self, patterns: Patterns, compared: ComparedPairs) -> Classifier | None:
        settings = compared.settings
        clusters = clustered(_CLUSTERINGS[settings["clustering"]], patterns, compared.inputs.scope.rows)
        if clusters is None:
            return None
        is_match = clusters.nearest(patterns) == "match"
        matches = np.where(is_match, patterns.pairs, 0)
        non_matches = np.where(is_match, 0, patterns.pairs + (patterns.uncompared > 0))
        if not matches.any():
            return None
        classifier = CLASSIFIERS[settings["classifier"]]
        defaults = {parameter.name: parameter.default for parameter in classifier.parameters}
        return classifier.trained(replace(patterns, matches=matches, non_matches=non_matches), defaults)

    def read(self, learned: Any, spec: Spec) -> Classifier:
        assert spec.model is not None
        name = CLASSIFIER.read(spec.model.method.parameters.get(CLASSIFIER.name))
        return CLASSIFIERS[str(name)].parse(learned)
