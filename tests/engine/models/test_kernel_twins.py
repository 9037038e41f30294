"""The compiled loops of the mixture model against plain twins."""

import numpy as np
from hypothesis import given

from linkwright.models.mixture import em, evidence, model, term_frequency
from linkwright.models.mixture.evidence import CODES
from tests.engine.models.plain_evidence import FIELDS, PAIRS, plain_code, random_comparisons
from tests.twins import generators, quick

CLASSES = 3


@quick
@given(generators)
def test_evidence_codes_equal_their_twin(random):
    compared = random_comparisons(random)
    wanted = [[plain_code(compared, pair, field, [pair]) for field in range(FIELDS)] for pair in range(PAIRS)]
    assert evidence._codes(*compared).tolist() == wanted


@quick
@given(generators)
def test_the_joint_is_the_prior_times_every_fields_likelihood_ratio(random):
    codes = random.integers(CODES, size=(PAIRS, FIELDS), dtype=np.uint16)
    table, prior = random.lognormal(size=(FIELDS, CODES, CLASSES)), random.dirichlet(np.ones(CLASSES))
    wanted = prior * table[np.arange(FIELDS), codes].prod(axis=1)
    np.testing.assert_allclose(model._joint(codes, table, prior), wanted)


@quick
@given(generators)
def test_expected_counts_sum_the_patterns_that_have_each_code(random):
    codes = random.choice(np.array([0, 1, CODES - 1], np.uint16), (PAIRS, FIELDS))
    joint, scales = random.random((PAIRS, CLASSES)), random.random((PAIRS, 2))
    is_match = random.random(CLASSES) < 0.5
    expected_pairs = joint * np.where(is_match, scales[:, [1]], scales[:, [0]])
    has_code = codes[:, :, None] == np.arange(CODES)
    wanted = np.einsum("pfc,pk->fck", has_code, expected_pairs)
    np.testing.assert_allclose(em._count(codes, joint, scales, is_match), wanted)


@quick
@given(generators)
def test_a_value_is_counted_once_for_each_entity_that_holds_it(random):
    codes = random.integers(6, size=20, dtype=np.int32)
    entities = np.sort(random.integers(8, size=20, dtype=np.int32))
    wanted = [0] + [len(set(entities[codes == code])) for code in range(1, 7)]
    assert term_frequency._count_entities(codes, entities, 7).tolist() == wanted
