"""Which pairs need a look, and in what order."""

import numpy as np

from linkwright.evaluate.costs import LINK, REVIEW
from linkwright.pairs import pair_keys
from linkwright.resolve.bands import Bands
from linkwright.resolve.deciding import Decided


def needing_a_look(decided: Decided, bands: Bands) -> np.ndarray:
    """For each pair, whether it is unanswered and either in review or a link that the model isn't sure of."""
    shaky = (decided.decision == LINK) & (decided.score < bands.sure_from)
    return (shaky | (decided.decision == REVIEW)) & (decided.review < 0)


def most_useful_first(decided: Decided, bands: Bands) -> np.ndarray:
    """The positions of those pairs.

    Rows that bridge two master rows lead, as they hold up an update. Then comes the chance that the answer
    changes something, times the pairs that it would change. A second pair between the same two entities
    waits until the end, because the first one's answer usually settles it.
    """
    pairs = np.flatnonzero(needing_a_look(decided, bands))
    left, right, score = decided.left[pairs], decided.right[pairs], decided.score[pairs]
    one, other = decided.entity[left], decided.entity[right]
    changed = np.where(one == other, decided.sizes[one] - 1, decided.sizes[one] * decided.sizes[other])
    chance = np.where(one == other, 1 - score, score)
    # The logarithm keeps one large entity from filling the queue.
    useful = chance * np.log2(1 + changed)
    order = np.lexsort(
        (pair_keys(decided.rank[left], decided.rank[right]), -useful, ~decided.bridging[pairs])
    )
    repeated = np.ones(len(pairs), bool)
    repeated[np.unique(pair_keys(one, other)[order], return_index=True)[1]] = False
    return pairs[order[np.argsort(repeated, kind="stable")]]
