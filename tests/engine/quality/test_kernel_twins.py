from collections import Counter

import numpy as np
from hypothesis import given

from linkwright.core.groups import Groups
from linkwright.quality import rules
from tests.twins import generators, quick


@quick
@given(generators)
def test_the_rows_that_have_both_values_are_counted(random):
    """Code 0 is an empty cell."""
    a, b = random.integers(4, size=(2, 30)).astype(np.int32)
    by_a = Groups.of(a, 4)
    rows, most, example, together, b_counts = rules._count(by_a.members, by_a.starts, by_a.sizes, b, 4)

    both = Counter(pair for pair in zip(a, b, strict=True) if all(pair))
    table = np.array([[both[one, other] for other in range(4)] for one in range(4)])
    assert np.array_equal(rows, table.sum(axis=1))
    assert np.array_equal(b_counts, table.sum(axis=0))
    assert np.array_equal(most, table.max(axis=1))
    assert np.array_equal(together, table[a, b])
    for value in np.flatnonzero(most):
        assert (a[example[value]], together[example[value]]) == (value, most[value])
