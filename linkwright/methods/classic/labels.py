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
    "With truth, the share of entities that train the model. Accuracy is measured on the rest.",
    0,
    0.9,
)
FEWEST = 3  # Labels of each kind. With fewer, a model mostly learns the accidents of those pairs.
QUESTIONS = 30  # A few minutes at the review screen.


def labels_of(
    inputs: Inputs, pairs: Pairs, share: float, keys: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """Each pair's label (1, 0, or -1 for none) and, with truth, whether each row is held out of training.

    Whole entities train or are held out, as their rows' fingerprints `keys` draw them.
    """
    labels, held_out = np.full(len(pairs), -1, np.int8), None
    if (truth := inputs.truth) is not None:
        entity = components(inputs.scope.rows, truth.left, truth.right)
        lots = np.zeros(len(entity), np.uint64)
        np.add.at(lots, entity, keys)
        training = (mixed(lots) / 2.0**64 < share)[entity]
        taught = training[pairs.left] & training[pairs.right]
        taught &= ~inputs.unknown.contains(pairs.left, pairs.right)
        labels[taught] = truth.contains(pairs.left[taught], pairs.right[taught])
        reviewed = np.r_[inputs.same.left, inputs.same.right, inputs.different.left, inputs.different.right]
        held_out = ~training & ~np.isin(entity, entity[reviewed])
    labels[inputs.same.contains(pairs.left, pairs.right)] = 1
    labels[inputs.different.contains(pairs.left, pairs.right)] = 0
    return labels, held_out


def one_of_each(pairs: Pairs, of_pair: np.ndarray, open_pairs: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """The position of one open pair for each pattern that has any. The rows' content decides which."""
    at = np.flatnonzero(open_pairs)
    keys = pair_keys(rank[pairs.left[at]], rank[pairs.right[at]])
    lowest = np.full(of_pair.max(initial=0) + 1, np.iinfo(np.int64).max)
    np.minimum.at(lowest, of_pair[at], keys)
    at = at[keys == lowest[of_pair[at]]]
    return at[np.argsort(of_pair[at])]


def least_certain(chance: np.ndarray, alike: np.ndarray) -> np.ndarray:
    """The places of the few nearest to an even chance.

    A tree gives many pairs one chance. Of those, the least alike links and the most alike others take turns.
    """
    turn = np.empty(len(chance), np.int64)
    for side, sign in ((chance >= 0.5, 1), (chance < 0.5, -1)):
        at = np.flatnonzero(side)
        turn[at[np.argsort(sign * alike[at], kind="stable")]] = np.arange(len(at))
    return np.lexsort((turn, np.abs(chance - 0.5)))[:QUESTIONS]


def first_questions(chance: np.ndarray, alike: np.ndarray) -> np.ndarray:
    """The places of pairs to start from: two likely matches, then a likely non-match, and so on.

    The first guess may take relatives for matches, so those are spread from the most alike to the least.
    """
    order, third = np.lexsort((alike, chance)), QUESTIONS // 3
    cut = min(np.count_nonzero(chance < 0.5), max(len(order) - 2 * third, len(order) // 2))
    likely = order[cut:][np.argsort(-alike[order[cut:]], kind="stable")]
    picks = _spread(likely, 2 * third), _spread(order[:cut][::-1], third)
    turns = np.r_[np.arange(len(picks[0])), 2 * np.arange(len(picks[1])) + 1]
    return np.concatenate(picks)[np.argsort(turns, kind="stable")]


def _spread(places: np.ndarray, count: int) -> np.ndarray:
    """So many of them, from the first to the last in growing steps."""
    if len(places) <= count:
        return places
    return places[np.arange(count) + (np.linspace(0, 1, count) ** 2 * (len(places) - count)).astype(int)]
