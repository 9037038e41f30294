"""Classifiers on comparison vectors. scikit-learn trains them, and plain numbers hold what they learned."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from linkwright.core.threads import slices, stop_if_cancelled
from linkwright.declarations import Parameter, Settings
from linkwright.models.classic.learned import Learned, Probability, probability_of, squared_distances
from linkwright.models.classic.patterns import Patterns
from linkwright.models.classic.scorer import ComparedPairs
from linkwright.models.classic.training import LearningScorer
from linkwright.spec import Spec

Votes = Annotated[int, Field(ge=1, le=100)]
_MAX_QUERIES = 1 << 16  # Patterns whose neighbours are sought in one call.
# Similarities span only 0 to 1, so scikit-learn's own 1 leaves a model of 30 labels unsure of every pair.
_STRICTNESS = Parameter(
    "strictness", float, 10, "How closely the model follows its labels (C). Lower is smoother.", 1e-4, 1e4
)


@dataclass(frozen=True)
class Examples:
    vectors: np.ndarray
    labels: np.ndarray
    pairs: np.ndarray  # How many labelled pairs have each vector.
    weights: np.ndarray  # How many it stands for, once others are left out.

    @classmethod
    def of(cls, patterns: Patterns, max_examples: int) -> "Examples":
        """Return the labelled patterns. Past `max_examples` of a class, they are its hardest and a sample."""
        half, classes = max_examples // 2, []
        for label, counts in enumerate((patterns.non_matches, patterns.matches)):
            vectors, pairs = patterns[counts > 0].vectors, counts[counts > 0]
            weights = pairs.astype(float)
            kept = np.arange(len(vectors))
            if len(vectors) > max_examples:
                # The hardest are the least similar matches, and the most similar non-matches.
                similarity = vectors.sum(axis=1)
                order = np.argsort(similarity if label else -similarity, kind="stable")
                hardest, rest = order[:half], np.sort(order[half:])
                sample = rest[:half]  # Patterns come in a scrambled order.
                weights[sample] *= weights[rest].sum() / weights[sample].sum()
                kept = np.r_[hardest, sample]
            classes.append((vectors[kept], np.full(len(kept), label), pairs[kept], weights[kept]))
        return cls(*(np.concatenate(arrays) for arrays in zip(*classes, strict=True)))


class Classifier(Learned):
    max_examples: ClassVar[int] = 100_000  # Of each class. Training then takes about a second.
    parameters: ClassVar[tuple[Parameter, ...]]

    @classmethod
    def trained(cls, patterns: Patterns, settings: Settings) -> Self:
        return cls.fit(Examples.of(patterns, cls.max_examples), settings)

    @classmethod
    def fit(cls, examples: Examples, settings: Settings) -> Self:
        raise NotImplementedError


class Logistic(Classifier):
    parameters = (_STRICTNESS,)
    coefficients: list[float]
    intercept: float

    @classmethod
    def fit(cls, examples: Examples, settings: Settings) -> Self:
        from sklearn.linear_model import LogisticRegression

        fitted = LogisticRegression(C=settings["strictness"], solver="newton-cholesky", tol=1e-8)
        fitted.fit(examples.vectors, examples.labels, examples.weights)
        return cls(coefficients=fitted.coef_[0].tolist(), intercept=fitted.intercept_[0])

    def predict(self, patterns: Patterns) -> np.ndarray:
        return probability_of(patterns.vectors @ self.coefficients + self.intercept)


class Tree(Classifier):
    """Each list has an item for each node, the root first."""

    parameters = (Parameter("depth", int, 8, "The most questions that the tree asks of a pair.", 1, 30),)
    column: list[int]
    threshold: list[float]
    below: list[int]  # The next node if the column's similarity is at most the threshold. -1 in a leaf.
    above: list[int]
    chance: list[Probability]  # The share of matches. Saved models know it by this name.

    @model_validator(mode="after")
    def _leads_to_leaves(self) -> Self:
        nodes = list(zip(self.below, self.above, self.column, self.threshold, self.chance, strict=True))
        for node, (below, above, *_) in enumerate(nodes):
            if below != -1 and not node < min(below, above) <= max(below, above) < len(nodes):
                raise ValueError("a node must lead to later ones.")
        return self

    @classmethod
    def fit(cls, examples: Examples, settings: Settings) -> Self:
        from sklearn.tree import DecisionTreeClassifier

        fitted = DecisionTreeClassifier(criterion="entropy", max_depth=settings["depth"], random_state=0)
        tree = fitted.fit(examples.vectors, examples.labels, examples.weights).tree_
        return cls(
            column=np.maximum(tree.feature, 0).tolist(),
            threshold=tree.threshold.tolist(),
            below=tree.children_left.tolist(),
            above=tree.children_right.tolist(),
            chance=tree.value[:, 0, 1].clip(0, 1).tolist(),
        )

    def predict(self, patterns: Patterns) -> np.ndarray:
        vectors = patterns.vectors.astype(np.float32)  # As scikit-learn rounds them.
        if not 0 <= min(self.column) <= max(self.column) < vectors.shape[1]:
            raise ValueError("The tree asks about a column that isn't there.")
        column, threshold, below, above = map(np.array, (self.column, self.threshold, self.below, self.above))
        node = np.zeros(len(vectors), np.int64)
        while (below[node] >= 0).any():
            moving = np.flatnonzero(below[node] >= 0)
            at = node[moving]
            node[moving] = np.where(vectors[moving, column[at]] <= threshold[at], below[at], above[at])
        return np.array(self.chance)[node]


class SupportVectors(Classifier):
    max_examples = 5000  # Training time grows with their square.
    parameters = (
        Parameter(
            "kernel", str, "rbf", "The boundary is curved (rbf) or flat (linear).", choices=("rbf", "linear")
        ),
        _STRICTNESS,
    )
    kernel: Literal["rbf", "linear"]
    gamma: float = Field(gt=0)
    vectors: list[list[float]]
    coefficients: list[float]
    intercept: float
    slope: float = 1  # Log odds for each unit of distance from the boundary.

    @classmethod
    def fit(cls, examples: Examples, settings: Settings) -> Self:
        from scipy.optimize import minimize_scalar
        from sklearn.svm import SVC

        gamma = 1 / examples.vectors.shape[1]
        fitted = SVC(C=settings["strictness"], kernel=settings["kernel"], gamma=gamma)
        fitted.fit(examples.vectors, examples.labels, examples.weights)
        # Platt's scaling, with no offset so that a probability of 0.5 stays on the boundary.
        margin = fitted.decision_function(examples.vectors) * (2 * examples.labels - 1)
        smoothing = 1 / (np.bincount(examples.labels, examples.weights)[examples.labels] + 2)
        best = minimize_scalar(
            lambda slope: examples.weights @ (np.logaddexp(0, -slope * margin) + smoothing * slope * margin),
            bounds=(0.01, 50),
        )
        return cls(
            kernel=settings["kernel"],
            gamma=gamma,
            vectors=fitted.support_vectors_.tolist(),
            coefficients=fitted.dual_coef_[0].tolist(),
            intercept=fitted.intercept_[0],
            slope=best.x,
        )

    def predict(self, patterns: Patterns) -> np.ndarray:
        vectors, support = patterns.vectors, np.array(self.vectors)
        if self.kernel == "linear":
            margin = vectors @ (support.T @ self.coefficients)
        else:
            margin = np.exp(-self.gamma * squared_distances(vectors, support)) @ self.coefficients
        return probability_of(self.slope * (margin + self.intercept))


class Neighbours(Classifier):
    max_examples = 1000  # The model is these examples, so they bound its size and the time for each pair.
    parameters = (Parameter("neighbours", int, 5, "How many of the most alike labelled pairs vote.", 1, 100),)
    neighbours: int = Field(ge=1)
    vectors: list[list[float]]
    matches: list[bool]
    votes: list[Votes]  # The labelled pairs with that vector, as far as they can matter.
    weights: list[PositiveFloat]  # Of each such vote: more than 1 where it speaks for examples left out.

    @classmethod
    def fit(cls, examples: Examples, settings: Settings) -> Self:
        return cls(
            neighbours=settings["neighbours"],
            vectors=examples.vectors.tolist(),
            matches=examples.labels.astype(bool).tolist(),
            votes=np.minimum(examples.pairs, settings["neighbours"]).tolist(),
            weights=(examples.weights / examples.pairs).round(3).tolist(),
        )

    def predict_all(self, patterns: Patterns) -> np.ndarray:
        """scikit-learn shares the work between the cores itself."""
        return self.predict(patterns) if len(patterns) else np.empty(0)

    def predict(self, patterns: Patterns) -> np.ndarray:
        from sklearn.neighbors import NearestNeighbors

        voters = (self.vectors, self.matches, self.weights)
        vectors, matches, weights = (np.repeat(np.array(each), self.votes, axis=0) for each in voters)
        search = NearestNeighbors(n_neighbors=min(self.neighbours, len(vectors)), algorithm="brute")
        search.fit(vectors)
        shares = []
        for run in slices(len(patterns), _MAX_QUERIES):
            stop_if_cancelled()
            nearest = search.kneighbors(patterns[run].vectors, return_distance=False)
            shares.append(np.average(matches[nearest], axis=1, weights=weights[nearest]))
        return np.concatenate(shares)


CLASSIFIERS: dict[str, type[Classifier]] = {
    "tree": Tree,
    "logistic": Logistic,
    "svm": SupportVectors,
    "neighbours": Neighbours,
}


@dataclass(frozen=True)
class Supervised(LearningScorer):
    """A scorer that trains a classifier on labelled pairs."""

    classifier: type[Classifier]

    def is_supervised(self, spec: Spec) -> bool:
        return spec.model is None

    def fit(self, patterns: Patterns, compared: ComparedPairs) -> Classifier:
        return self.classifier.trained(patterns, compared.settings)

    def read(self, learned: Any, spec: Spec) -> Classifier:
        return self.classifier.parse(learned)
