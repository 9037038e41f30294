"""Belief propagation against sums over every set of partners."""

from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkwright.assign import one_to_one
from tests.twins import generators, quick

further_partners = st.sampled_from([1e-30, 1e-3, 0.25, 1.0])


def plain_message(rival_offers, further):
    """The weight of a row's sets of partners that hold one pair, over that of the sets without it."""
    with_pair = without_pair = 0
    for size in range(len(rival_offers) + 1):
        for offers in combinations(rival_offers, size):
            with_pair += prod(offers) * further**size
            without_pair += prod(offers) * further ** max(size - 1, 0)
    return with_pair / without_pair


def plain_messages(owners, offers, further):
    is_rival = (owners[:, None] == owners) & ~np.eye(len(owners), dtype=bool)
    return np.array([plain_message(offers[rivals].tolist(), further) for rivals in is_rival])


@quick
@given(generators, further_partners, further_partners)
def test_propagation_equals_its_twin(random, further_a, further_b):
    left, right = np.array([*product(range(3), range(3, 6))], np.int32)[random.permutation(9)[:7]].T.copy()
    weights = 10 ** random.uniform(-4, 12, 7)
    from_b = np.ones(7)
    for _ in range(one_to_one._ROUNDS):
        from_a = plain_messages(left, weights * from_b, further_a)
        from_b = plain_messages(right, weights * from_a, further_b)
    odds = weights * from_a * from_b
    found = one_to_one._propagate(left, right, weights, 6, further_a, further_b)
    assert found == pytest.approx(odds / (1 + odds))


@quick
@given(generators, further_partners, further_partners)
def test_propagation_gives_the_exact_marginals_where_the_pairs_form_no_cycle(random, further_a, further_b):
    left, right = np.array([0, 0, 0, 1, 1, 2], np.int32), np.array([3, 4, 5, 5, 6, 6], np.int32)
    weights = 10 ** random.uniform(-3, 6, 6)

    def weight_of(chosen):
        extra_a, extra_b = (chosen.sum() - len(set(side[chosen])) for side in (left, right))
        return weights[chosen].prod() * further_a**extra_a * further_b**extra_b

    matchings = np.array([*product([False, True], repeat=6)])
    marginals = np.average(matchings, axis=0, weights=[weight_of(chosen) for chosen in matchings])
    assert one_to_one._propagate(left, right, weights, 7, further_a, further_b) == pytest.approx(marginals)
