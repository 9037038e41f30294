"""Which pairs need a look, and in what order."""

import numpy as np

from linkwright.core.components import components
from linkwright.core.keys import first_of_each
from linkwright.core.pairs import pair_keys
from linkwright.decide.classify import Decided
from linkwright.decide.thresholds import Bands
from linkwright.evaluate.costs import LINK, REVIEW


def needing_a_look(decided: Decided, bands: Bands) -> np.ndarray:
    """Return which pairs are unanswered, and are in review, doubtful links or the model's own questions."""
    linked = decided.decision == LINK
    doubtful = linked & (decided.score < bands.sure_from)
    wanted = (doubtful & ~_vouched_for(decided, linked & ~doubtful)) | (decided.decision == REVIEW)
    wanted[decided.questions] = True
    return wanted & (decided.review < 0)


def _vouched_for(decided: Decided, sure: np.ndarray) -> np.ndarray:
    """Return which pairs a reviewer has answered by joining the groups that their rows surely belong to."""
    if not decided.confirmed.any():
        return decided.confirmed
    left, right = decided.left, decided.right
    rows, joined = len(decided.entity), sure | decided.confirmed
    before, after = components(rows, left[sure], right[sure]), components(rows, left[joined], right[joined])
    return (after[left] == after[right]) & (before[left] != before[right])


def most_useful_first(decided: Decided, bands: Bands) -> np.ndarray:
    """Return the positions of the pairs that need a look, the most useful first.

    The model's own questions lead, and then rows that bridge two master rows, as they hold up an update.
    Next is the probability that the answer changes something, times the pairs that it would change. A second
    pair between the same two entities waits until the end, because the first one's answer usually decides it.
    """
    wanted = needing_a_look(decided, bands)
    questions = decided.questions[wanted[decided.questions]]
    wanted[questions] = False
    pairs = np.flatnonzero(wanted)
    left, right, score = decided.left[pairs], decided.right[pairs], decided.score[pairs]
    one, other = decided.entity[left], decided.entity[right]
    changed = np.where(one == other, decided.sizes[one] - 1, decided.sizes[one] * decided.sizes[other])
    probability = np.where(one == other, 1 - score, score)
    # The logarithm keeps one large entity from filling the queue.
    useful = probability * np.log2(1 + changed)
    tie_breaker = pair_keys(decided.rank[left], decided.rank[right])
    order = np.lexsort((tie_breaker, -useful, ~decided.bridging[pairs]))
    repeated = np.ones(len(pairs), bool)
    repeated[first_of_each(pair_keys(one, other)[order])] = False
    return np.r_[questions, pairs[order[np.argsort(repeated, kind="stable")]]]
