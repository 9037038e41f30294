"""Deciding pairs by least expected cost (Verykios, Tepping) or by error bounds (Fellegi and Sunter)."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np

from linkwright.errors import InputError
from linkwright.spec import Action, Costs, ErrorBounds, Outcome, Spec

# A pair's decision is stored as its place here.
OUTCOMES: tuple[Outcome, ...] = ("no link", "review", "link")
NO_LINK, REVIEW, LINK = range(3)


@dataclass(frozen=True)
class Interval:
    """The probabilities for which an action is the cheapest."""

    action: Action
    start: float
    end: float


def cost_actions(costs: Costs) -> tuple[Action, ...]:
    """Return the costs as actions. A reviewer is taken to be right, so a reviewed match is a right link."""
    link = Action(name="link", decision="link", if_match=-costs.right_link, if_not=costs.wrong_link)
    refuse = Action(name="no link", decision="no link", if_match=costs.missed_link, if_not=0)
    if costs.review is None:
        return refuse, link
    review = Action(
        name="review", decision="review", if_match=costs.review - costs.right_link, if_not=costs.review
    )
    return refuse, link, review


def stakes(spec: Spec) -> tuple[float, float]:
    """Return the penalty and the reward. With costs, a right link also saves the cost of missing it."""
    if costs := spec.costs:
        return costs.wrong_link, costs.right_link + costs.missed_link
    return spec.penalty, spec.reward


def intervals(actions: Sequence[Action]) -> list[Interval]:
    """Divide the probabilities from 0 to 1 among the actions that are cheapest. Of equals, the first wins."""
    # An action's expected cost is a line in the probability p: if_not + (if_match − if_not) × p.
    # Exact fractions, so that three lines through one point leave no sliver of an interval.
    lines = {}
    for action in actions:
        if_match, if_not = Fraction(str(action.if_match)), Fraction(str(action.if_not))
        lines[action] = if_not, if_match - if_not
    crossings = {(b - a) / (s - t) for (a, s), (b, t) in combinations(lines.values(), 2) if s != t}
    found: list[Interval] = []
    for start, end in pairwise(sorted({Fraction(0), Fraction(1)} | {x for x in crossings if 0 < x < 1})):
        cost = {action: at_zero + slope * (start + end) / 2 for action, (at_zero, slope) in lines.items()}
        action = min(cost, key=cost.__getitem__)
        since = found.pop().start if found and found[-1].action == action else float(start)
        found.append(Interval(action, since, float(end)))
    for low, high in pairwise(interval.action for interval in found):
        if OUTCOMES.index(low.decision) > OUTCOMES.index(high.decision):
            raise InputError(
                f"With these costs, likelier pairs get {high.name!r} and less likely ones {low.name!r}. "
                "Check which cost is for a match and which for a non-match."
            )
    return found


def first_of(found: Sequence[Interval], decision: Outcome) -> float | None:
    return next((interval.start for interval in found if interval.action.decision == decision), None)


def cheapest_actions(actions: Sequence[Action], probability: np.ndarray, decision: np.ndarray) -> np.ndarray:
    """Return, for each pair, the position of the cheapest action that goes with its decision, or -1."""
    best, least = np.full(len(decision), -1), np.full(len(decision), np.inf)
    for position, action in enumerate(actions):
        cost = probability * action.if_match + (1 - probability) * action.if_not
        better = (decision == OUTCOMES.index(action.decision)) & (cost < least)
        best[better], least[better] = position, cost[better]
    return best


def expected_cost(actions: Sequence[Action], probability: np.ndarray, decision: np.ndarray) -> float:
    """Return the sum of p × if_match + (1 − p) × if_not, with each pair taking its cheapest action."""
    costs = np.array([*((action.if_match, action.if_not) for action in actions), (0, 0)])
    if_match, if_not = costs[cheapest_actions(actions, probability, decision)].T
    return float(np.sum(probability * if_match + (1 - probability) * if_not))


def within_bounds(
    bounds: ErrorBounds, levels: np.ndarray, m: np.ndarray, u: np.ndarray, usual: float
) -> tuple[float | None, float | None]:
    """Return where linking and reviewing start, given the shares `m` and `u` of pairs at each level.

    If the bounds leave no pair to review, the cut is the one nearest to `usual` that meets both.
    """
    ends = np.append(levels, np.inf)
    lowest_link = ends[np.count_nonzero(np.cumsum(u[::-1]) > bounds.wrong_links + 1e-15)]
    first_not_refused = ends[np.count_nonzero(np.cumsum(m) <= bounds.missed_links + 1e-15)]
    level = max(lowest_link, min(usual, first_not_refused))
    review_from = float(first_not_refused) if first_not_refused < level else None
    return float(level) if level < np.inf else None, review_from
