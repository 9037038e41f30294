"""The kernels of locality-sensitive hashing against plain twins."""

from itertools import product

import numpy as np
from hypothesis import given

from linkwright.clk import search
from linkwright.clk.bloom import BITS
from tests.twins import generators, quick


def packed(bits):
    return np.packbits(bits, axis=1).view(np.uint64)


@quick
@given(generators)
def test_a_key_changes_with_a_bit_under_the_mask_and_with_no_other(random):
    bits, masks = random.random(BITS) < 0.5, random.random((3, BITS)) < 0.02
    each_bit_flipped = bits ^ np.eye(BITS, dtype=bool)
    keys, changed = (search._keys(packed(each), packed(masks)) for each in ([bits], each_bit_flipped))
    assert ((changed != keys) == masks).all()


@quick
@given(generators)
def test_rows_collide_if_their_keys_are_equal_and_their_bucket_is_not_crowded(random):
    buckets = 4
    a, b = (random.integers(12, size=rows).astype(np.uint32) for rows in (20, buckets * search._MAX_BUCKET))
    plain = [
        (one, other)
        for one, other in product(range(len(a)), range(len(b)))
        if a[one] == b[other] and np.sum(b % buckets == a[one] % buckets) <= search._MAX_BUCKET
    ]
    assert sorted(zip(*search._colliding(a, b, buckets), strict=True)) == plain
