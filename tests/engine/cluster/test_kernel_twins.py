"""The compiled loops of agglomerative clustering against plain twins.

The twin of average linkage is in test_average_linkage.py.
"""

from itertools import combinations, pairwise

import numpy as np
from hypothesis import given

from linkwright.cluster import agglomerative, clusters, group_score
from linkwright.levels.comparison import INITIAL, STEPS
from linkwright.models.mixture.evidence import CODES
from tests.engine.models.plain_evidence import FIELDS, PAIRS, plain_code, random_comparisons
from tests.twins import generators, quick


def shuffled_pairs(random, groups, count):
    return random.permutation(np.array([*combinations(range(groups), 2)], np.int32))[:count]


@quick
@given(generators)
def test_a_pair_is_kept_if_it_is_among_the_best_of_either_group(random):
    groups = clusters._MAX_NEIGHBOURS + 6
    pairs = shuffled_pairs(random, groups, groups**2)
    wanted = set()
    for group in range(groups):
        own = np.flatnonzero((pairs == group).any(axis=1))
        wanted.update(own[: clusters._MAX_NEIGHBOURS])
    assert set(np.flatnonzero(clusters._among_best(*pairs.T.copy(), groups))) == wanted


def plain_joins(pairs, sizes, held):
    taken_in = {group: [] for group in range(len(sizes))}
    joins = []
    for place, pair in enumerate(pairs):
        large, small = sorted(pair, key=lambda group: -sizes[group])
        is_best_offer = not any(small in better for better in pairs[:place])
        has_left = any(large in guests for guests in taken_in.values())
        shares_a_source = any(held[small] & held[group] for group in [large, *taken_in[large]])
        has_room = sizes[[small, *taken_in[large]]].sum() <= sizes[large]
        joins.append(is_best_offer and has_room and not has_left and not shares_a_source)
        if joins[-1]:
            taken_in[large].append(small)
    return joins


@quick
@given(generators)
def test_the_joins_of_a_round_equal_their_twin(random):
    pairs = shuffled_pairs(random, 20, 25)
    sizes, held = random.choice([1, 1, 1, 2, 3, 8], 20), random.choice([0, 0, 0, 1, 2, 3], 20)
    found = agglomerative._choose_joins(*pairs.T.copy(), sizes, held)
    assert found.tolist() == plain_joins(pairs.tolist(), sizes, held)


def plain_field_mean(compared, field, pairs, table):
    present = [pair for pair in pairs if compared.outcomes[pair, field]]
    if not present:
        return table[field, 0]
    ratios = [table[field, plain_code(compared, pair, field, pairs)] for pair in present]
    weights = [1e-4 if compared.outcomes[pair, field] // STEPS == INITIAL else 1 for pair in present]
    return np.average(ratios, axis=0, weights=weights)


@quick
@given(generators)
def test_pooled_evidence_is_the_product_of_each_fields_mean(random):
    compared, table = random_comparisons(random), random.lognormal(size=(FIELDS, CODES, 3))
    starts = np.sort([0, *random.integers(PAIRS, size=4), PAIRS])
    wanted = [
        np.prod([plain_field_mean(compared, field, range(*span), table) for field in range(FIELDS)], axis=0)
        for span in pairwise(starts)
    ]
    np.testing.assert_allclose(group_score._pooled(starts, *compared, table), np.power(wanted, 4))
