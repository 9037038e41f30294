"""Labels for a supervised model: which pairs train it, which rows measure it, and what to ask."""

import numpy as np

from linkwright.core.components import components
from linkwright.core.hashing import mixed
from linkwright.core.pairs import Pairs, pair_keys
from linkwright.declarations import Parameter
from linkwright.sources.inputs import Inputs

TRAINING_SHARE = Parameter(
    "training_share",
    float,
    0.5,
    "The share of any known matches that trains the model. Accuracy is measured on the rest.",
    0,
    0.9,
)
MIN_LABELS = 3  # Labels of each kind. With fewer, a model mostly learns the accidents of those pairs.
QUESTIONS = 30  # A few minutes at the review screen.


def labels_of(
    inputs: Inputs, pairs: Pairs, share: float, fingerprints: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return each pair's label (1, 0, or -1 for none) and, with truth, whether each row is held out.

    Whole entities train or are held out. A hash of their rows' fingerprints decides which.
    """
    labels, held_out = np.full(len(pairs), -1, np.int8), None
    if (truth := inputs.truth) is not None:
        entity = components(inputs.scope.rows, truth.left, truth.right)
        hashes = np.zeros(len(entity), np.uint64)
        np.add.at(hashes, entity, fingerprints)
        trains = (mixed(hashes) / 2.0**64 < share)[entity]
        is_labelled = trains[pairs.left] & trains[pairs.right]
        is_labelled &= ~inputs.unknown.contains(pairs.left, pairs.right)
        labels[is_labelled] = truth.contains(pairs.left[is_labelled], pairs.right[is_labelled])
        reviewed = np.r_[inputs.same.left, inputs.same.right, inputs.different.left, inputs.different.right]
        held_out = ~trains & ~np.isin(entity, entity[reviewed])
    labels[inputs.same.contains(pairs.left, pairs.right)] = 1
    labels[inputs.different.contains(pairs.left, pairs.right)] = 0
    return labels, held_out


def one_of_each(pairs: Pairs, of_pair: np.ndarray, is_open: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """Return the position of one open pair of each pattern: the first by its rows' content `rank`."""
    at = np.flatnonzero(is_open)
    keys = pair_keys(rank[pairs.left[at]], rank[pairs.right[at]])
    lowest = np.full(of_pair.max(initial=0) + 1, np.iinfo(np.int64).max)
    np.minimum.at(lowest, of_pair[at], keys)
    at = at[keys == lowest[of_pair[at]]]
    return at[np.argsort(of_pair[at])]


def least_certain(probability: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Return the positions of the pairs whose probability is nearest to 0.5 (uncertainty sampling).

    A tree gives many pairs one probability. Of those, the least similar links and the most similar other
    pairs take turns.
    """
    turn = np.empty(len(probability), np.int64)
    links, others = np.flatnonzero(probability >= 0.5), np.flatnonzero(probability < 0.5)
    turn[links[np.argsort(similarity[links], kind="stable")]] = np.arange(len(links))
    turn[others[np.argsort(-similarity[others], kind="stable")]] = np.arange(len(others))
    return np.lexsort((turn, np.abs(probability - 0.5)))[:QUESTIONS]


def first_questions(probability: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Return the positions of the pairs to start from: two likely matches for each likely non-match.

    The first guess may take relatives for matches, so those are spread from the most similar to the least.
    """
    order, third = np.lexsort((similarity, probability)), QUESTIONS // 3
    # If the guess finds too few likely matches, the best of the other pairs stand in for them.
    min_likely = min(2 * third, len(order) - len(order) // 2)
    cut = min(np.count_nonzero(probability < 0.5), len(order) - min_likely)
    likely, unlikely = order[cut:], order[:cut]
    matches = _spread(likely[np.argsort(-similarity[likely], kind="stable")], 2 * third)
    non_matches = _spread(unlikely[::-1], third)
    turns = np.r_[np.arange(len(matches)), 2 * np.arange(len(non_matches)) + 1]
    return np.r_[matches, non_matches][np.argsort(turns, kind="stable")]


def _spread(places: np.ndarray, count: int) -> np.ndarray:
    """Return `count` of the places, from the first to the last in growing steps."""
    if len(places) <= count:
        return places
    skipped = np.linspace(0, 1, count) ** 2 * (len(places) - count)
    return places[np.arange(count) + skipped.astype(int)]
