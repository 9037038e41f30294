from itertools import combinations, product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from linkwright.cluster.average_linkage import average_linkage
from linkwright.core.pairs import Pairs
from linkwright.core.scope import Scope


def pairs(*listed):
    return Pairs.of(np.array([x for x, _ in listed]), np.array([y for _, y in listed]))


def grouped(scope, weights, cut=0.5, **rules):
    left, right = (np.array([pair[side] for pair in weights], np.int32) for side in (0, 1))
    return average_linkage(scope, left, right, np.array(list(weights.values()), float), cut, **rules).tolist()


def plain_average_linkage(scope, weights, cut, apart, one_a):
    groups = [{row} for row in range(scope.rows)]

    def mean(one, other):
        between = [(min(pair), max(pair)) for pair in product(one, other)]
        if apart & set(between) or (one_a and any(y < scope.sizes[0] for _, y in between)):
            return -1
        counted = [weights.get(pair, 0) for pair in between if scope.contains(*np.array(pair))]
        return np.mean(counted) if counted else -1

    while len(groups) > 1:
        one, other = max(combinations(groups, 2), key=lambda two: mean(*two))
        if mean(one, other) < cut:
            break
        groups.remove(other)
        one |= other
    return [min(next(g for g in groups if row in g)) for row in range(scope.rows)]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.integers(0, 10**6), st.sampled_from([(9, 0, True, False), (4, 5, False, False), (4, 5, False, True)])
)
def test_equals_plain_average_linkage(seed, shape):
    random, scope = np.random.default_rng(seed), Scope(shape[:2], shape[2:])
    every = [pair for pair in combinations(range(9), 2) if scope.contains(*np.array(pair))]
    weights = {pair: random.random() ** 0.5 for pair in every if random.random() < 0.6}
    apart, one_a = {every[random.integers(len(every))]}, any(scope.within[1:])
    found = grouped(scope, weights, different=pairs(*apart), unique=(one_a,))
    assert found == plain_average_linkage(scope, weights, 0.5, apart, one_a)


def test_a_row_that_resembles_two_others_does_not_chain_them():
    assert grouped(Scope.all_pairs(3), {(0, 1): 0.9, (1, 2): 0.8}) == [0, 0, 2]


def test_decisions_override_the_weights():
    scope, weights = Scope.all_pairs(4), {(0, 1): 0.99, (1, 2): 0.98, (0, 2): 0.97}
    assert grouped(scope, weights, different=pairs((0, 2)), same=pairs((2, 3))) == [0, 0, 2, 2]


def test_satellites_go_with_their_partner_and_dilute_no_mean():
    weights = {(0, 1): 0.9, (0, 2): 0.9, (0, 3): 0.9, (0, 4): 0.2}
    satellites = np.array([False, False, True, True, True])
    assert grouped(Scope.all_pairs(5), weights, satellites=satellites) == [0, 0, 0, 0, 4]
