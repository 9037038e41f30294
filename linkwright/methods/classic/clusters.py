"""Clustering comparison vectors into matches, possible matches and non-matches, with no labels."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import Field

from linkwright.decide.thresholds import DOUBTFUL_FROM
from linkwright.declarations import Parameter
from linkwright.methods.classic.classifiers import CLASSIFIERS, Classifier
from linkwright.methods.classic.learned import Learned, chance_of, squared_distances
from linkwright.methods.classic.learning import Learner
from linkwright.methods.classic.patterns import Patterns
from linkwright.methods.classic.steps import Compared
from linkwright.methods.classic.two_class import stands_out
from linkwright.spec import Spec

_MOST_CLUSTERED = 100_000  # Patterns of each half. Their order is scrambled, so the first are a fair sample.
_ALIKE_PER_ROW = 1  # Few lists have more matches than rows.
# Of the way from matches to non-matches. Relatives, who differ in two columns of eight, lie beyond.
_CLOSE = 1 / 5
Group = Literal["match", "possible", "non-match"]
Centres = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Clusters(Learned):
    centres: list[list[float]]
    groups: list[Group]  # What each centre's pairs are.
    variance: float = Field(gt=0)  # Of a column's similarity about the nearest centre.

    def nearest(self, patterns: Patterns) -> np.ndarray:
        return np.array(self.groups)[
            squared_distances(patterns.agreements, np.array(self.centres)).argmin(axis=1)
        ]

    def chances(self, patterns: Patterns) -> np.ndarray:
        """As if clusters were equal and round: even or better exactly where the matches' is nearest."""
        distances, match = (
            squared_distances(patterns.agreements, np.array(self.centres)),
            np.equal(self.groups, "match"),
        )
        lead = distances[:, ~match].min(axis=1) - distances[:, match].min(axis=1)
        possible = np.equal(self.groups, "possible")[distances.argmin(axis=1)]
        return np.maximum(chance_of(lead / (2 * self.variance)), DOUBTFUL_FROM * possible)


def kmeans(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Lloyd's algorithm, from the most alike pair, the least alike and the point between."""
    from sklearn.cluster import KMeans

    alike = vectors.sum(axis=1)
    start = np.linspace(vectors[alike.argmax()], vectors[alike.argmin()], min(len(vectors), 3))
    return (
        KMeans(len(start), init=start, n_init=1).fit(vectors, sample_weight=pairs).cluster_centers_.round(9)
    )


def farthest_first(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The most alike pair, the pair farthest from it, and the pair farthest from both."""
    chosen = [vectors.sum(axis=1).argmax()]
    while len(chosen) < min(len(vectors), 3):
        chosen.append(squared_distances(vectors, vectors[chosen]).min(axis=1).argmax())
    return vectors[chosen]


_CLUSTERINGS: dict[str, Centres] = {"kmeans": kmeans, "farthest-first": farthest_first}


def _balanced(patterns: Patterns, rows: int) -> tuple[Patterns, np.ndarray]:
    """Patterns to cluster and their weights: the most alike pairs, and all the others weighing as much again.

    Left to their numbers, non-matches would take every centre, and after tight blocking matches would.
    """
    order = np.argsort(-patterns.agreements.sum(axis=1), kind="stable")
    pairs = patterns.pairs[order]
    alike = np.zeros(len(patterns), bool)
    alike[order[np.cumsum(pairs) - pairs < _ALIKE_PER_ROW * rows]] = True
    own, others = patterns.pairs * alike, patterns.pairs * ~alike + patterns.uncompared
    first, second = (np.flatnonzero(each)[:_MOST_CLUSTERED] for each in (own, others))
    scale = min(own[first].sum() / (others[second].sum() or 1), 1)
    return patterns[np.r_[first, second]], np.r_[own[first], others[second] * scale]


def clustered(centres_of: Centres, patterns: Patterns, rows: int) -> Clusters | None:
    """None if no cluster looks like matches."""
    sample, weights = _balanced(patterns, rows)
    vectors, places = np.unique(sample.agreements, axis=0, return_inverse=True)
    if len(vectors) < 2:
        return None
    centres = centres_of(vectors, np.bincount(places, weights))
    centres = centres[np.argsort(-centres.sum(axis=1), kind="stable")]
    distances = squared_distances(sample.agreements, centres)
    members = (distances.argmin(axis=1) == np.arange(len(centres))[:, None]) * weights
    top, *middle, bottom = members @ sample.agrees / np.maximum(members @ sample.compared, 1e-9)
    if not stands_out(top, bottom):
        return None
    groups: list[Group] = ["match", "non-match"]
    if middle:
        # Three centres are placed whatever the data, so the middle one may only split one of the others.
        in_middle = patterns.pairs[squared_distances(patterns.agreements, centres).argmin(axis=1) == 1].sum()
        close = (top - middle[0]).sum() < _CLOSE * (top - bottom).sum()
        groups.insert(1, "match" if close else "non-match" if in_middle > rows else "possible")
    variance = np.average(distances.min(axis=1), weights=weights) / centres.shape[1]
    return Clusters(centres=centres.tolist(), groups=groups, variance=max(variance, 1e-4))


def _hybrid(patterns: Patterns, job: Compared) -> Classifier | None:
    clusters = clustered(_CLUSTERINGS[job.settings["clustering"]], patterns, job.inputs.scope.rows)
    if clusters is None:
        return None
    group, kind = clusters.nearest(patterns), CLASSIFIERS[job.settings["classifier"]]
    matches = (group == "match") * patterns.pairs
    non_matches = (group != "match") * (patterns.pairs + (patterns.uncompared > 0))
    if not matches.any():
        return None
    defaults = {parameter.name: parameter.default for parameter in kind.parameters}
    return kind.trained(replace(patterns, matches=matches, non_matches=non_matches), defaults)


def _read_hybrid(learned: Any, spec: Spec) -> Classifier:
    assert spec.model is not None
    return CLASSIFIERS[str(_CLASSIFIER.read(spec.model.method.parameters.get("classifier")))].parse(learned)


def _clustering(centres_of: Centres) -> Learner:
    return Learner(
        lambda patterns, job: clustered(centres_of, patterns, job.inputs.scope.rows),
        lambda learned, spec: Clusters.parse(learned),
        calibrated=False,
    )


_CLASSIFIER = Parameter(
    "classifier", str, "tree", "What learns from the clusters.", choices=tuple(CLASSIFIERS)
)
KMEANS = _clustering(kmeans).method(
    name="kmeans",
    sampled=True,
    title="K-means",
    help="Sorts pairs into matches, possible matches and non-matches, by the nearest group's average.",
)
FARTHEST_FIRST = _clustering(farthest_first).method(
    name="farthest-first",
    sampled=True,
    title="Farthest first",
    help="Picks three pairs that are least like each other, and sorts all others by the nearest one.",
)
HYBRID = Learner(_hybrid, _read_hybrid, calibrated=False).method(
    name="hybrid",
    sampled=True,
    title="Hybrid",
    help="Labels the pairs by clustering, then trains a classifier on those labels to decide them.",
    parameters=(
        Parameter("clustering", str, "kmeans", "What labels the pairs.", choices=tuple(_CLUSTERINGS)),
        _CLASSIFIER,
    ),
)
