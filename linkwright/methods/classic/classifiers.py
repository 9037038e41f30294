"""Classifiers on comparison vectors. scikit-learn trains them, and plain numbers hold what they learned."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from linkwright.core.threads import slices
from linkwright.declarations import Parameter, Settings
from linkwright.methods.classic.labels import TRAINING_SHARE
from linkwright.methods.classic.learned import Chance, Learned, chance_of, squared_distances
from linkwright.methods.classic.learning import Learner
from linkwright.methods.classic.patterns import Patterns
from linkwright.methods.method import Method

Votes = Annotated[int, Field(ge=1, le=100)]
_QUERIES = 1 << 16  # Patterns whose neighbours are sought in one call.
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
    def of(cls, patterns: Patterns, most: int) -> "Examples":
        """At most `most` of each class: half are those most like the other class, and half a sample."""
        sides = []
        for label, counts in enumerate((patterns.non_matches, patterns.matches)):
            vectors, pairs = patterns[counts > 0].vectors, counts[counts > 0]
            weights = pairs.astype(float)
            if len(vectors) > most:
                order = np.argsort(vectors.sum(axis=1) * (1 if label else -1), kind="stable")
                hardest, rest = order[: most // 2], np.sort(order[most // 2 :])
                drawn = rest[: most // 2]  # Patterns come in a scrambled order.
                weights[drawn] *= weights[rest].sum() / weights[drawn].sum()
                vectors, pairs, weights = (each[np.r_[hardest, drawn]] for each in (vectors, pairs, weights))
            sides.append((vectors, np.full(len(vectors), label), pairs, weights))
        return cls(*map(np.concatenate, zip(*sides, strict=True)))


class Classifier(Learned):
    most_examples: ClassVar[int] = 100_000  # Of each class. Training then takes about a second.
    parameters: ClassVar[tuple[Parameter, ...]]

    @classmethod
    def trained(cls, patterns: Patterns, settings: Settings) -> Self:
        return cls.fit(Examples.of(patterns, cls.most_examples), settings)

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

    def chances(self, patterns: Patterns) -> np.ndarray:
        return chance_of(patterns.vectors @ self.coefficients + self.intercept)


class Tree(Classifier):
    """Each list has an item for each node, the root first."""

    parameters = (Parameter("depth", int, 8, "The most questions that the tree asks of a pair.", 1, 30),)
    column: list[int]
    threshold: list[float]
    below: list[int]  # The next node if the column's similarity is at most the threshold. -1 in a leaf.
    above: list[int]
    chance: list[Chance]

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

    def chances(self, patterns: Patterns) -> np.ndarray:
        vectors = patterns.vectors.astype(np.float32)  # As scikit-learn rounds them.
        if not 0 <= min(self.column) <= max(self.column) < vectors.shape[1]:
            raise ValueError("The tree asks about a column that isn't there.")
        column, threshold, below, above = map(np.array, (self.column, self.threshold, self.below, self.above))
        node = np.zeros(len(vectors), np.int64)
        while len(going := np.flatnonzero(below[node] >= 0)):
            at = node[going]
            node[going] = np.where(vectors[going, column[at]] <= threshold[at], below[at], above[at])
        return np.array(self.chance)[node]


class SupportVectors(Classifier):
    most_examples = 5000  # Training time grows with their square.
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
        # Platt's scaling, with no offset so that an even chance stays on the boundary.
        margin = fitted.decision_function(examples.vectors) * (2 * examples.labels - 1)
        doubt = 1 / (np.bincount(examples.labels, examples.weights)[examples.labels] + 2)
        best = minimize_scalar(
            lambda slope: examples.weights @ (np.logaddexp(0, -slope * margin) + doubt * slope * margin),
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

    def chances(self, patterns: Patterns) -> np.ndarray:
        vectors, support = patterns.vectors, np.array(self.vectors)
        if self.kernel == "linear":
            margin = vectors @ (support.T @ self.coefficients)
        else:
            margin = np.exp(-self.gamma * squared_distances(vectors, support)) @ self.coefficients
        return chance_of(self.slope * (margin + self.intercept))


class Neighbours(Classifier):
    most_examples = 1000  # The model is these examples, so they bound its size and the time for each pair.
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

    def all_chances(self, patterns: Patterns) -> np.ndarray:
        """scikit-learn shares the work between the cores itself."""
        return self.chances(patterns) if len(patterns) else np.empty(0)

    def chances(self, patterns: Patterns) -> np.ndarray:
        from sklearn.neighbors import NearestNeighbors

        voters = (self.vectors, self.matches, self.weights)
        vectors, matches, weights = (np.repeat(np.array(each), self.votes, axis=0) for each in voters)
        search = NearestNeighbors(n_neighbors=min(self.neighbours, len(vectors)), algorithm="brute").fit(
            vectors
        )
        runs = slices(len(patterns), _QUERIES)
        nearest = (search.kneighbors(patterns[run].vectors, return_distance=False) for run in runs)
        return np.concatenate([np.average(matches[each], 1, weights[each]) for each in nearest])


CLASSIFIERS: dict[str, type[Classifier]] = {
    "tree": Tree,
    "logistic": Logistic,
    "svm": SupportVectors,
    "neighbours": Neighbours,
}


def _supervised(name: str, title: str, how: str) -> Method:
    kind = CLASSIFIERS[name]
    learner = Learner(
        lambda patterns, job: kind.trained(patterns, job.settings),
        lambda learned, spec: kind.parse(learned),
        supervised=lambda spec: True,
    )
    help = f"Learns from pairs that you label, or from a truth file, {how}."
    return learner.method(name=name, title=title, help=help, parameters=(*kind.parameters, TRAINING_SHARE))


LOGISTIC = _supervised("logistic", "Logistic regression", "how much each column's similarity counts")
TREE = _supervised("tree", "Decision tree", "a series of yes-or-no questions about the columns")
SVM = _supervised("svm", "Support vector machine", "the widest boundary between matches and other pairs")
NEIGHBOURS = _supervised(
    "neighbours", "Nearest neighbours", "and judges each pair like those it most resembles"
)
