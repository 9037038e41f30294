import pytest
from scipy import stats

import linkwright


def test_rubins_rules_on_a_case_worked_by_hand():
    # Within 2, between 1, total 2 + 4/3, and 2 × (1 + 2 / (4/3))² = 12.5 degrees of freedom.
    pooled = linkwright.pool([9, 10, 11], iter([1, 2, 3]))
    error = (10 / 3) ** 0.5
    assert pooled == pytest.approx((10, error, *stats.t.interval(0.95, 12.5, 10, error), 0.4))


def test_draws_that_agree_give_the_usual_interval():
    assert linkwright.pool([5, 5], [4, 4]) == pytest.approx((5, 2, *stats.norm.interval(0.95, 5, 2), 0))


@pytest.mark.parametrize(
    ("estimates", "variances"), [([1], [1]), ([1, 2], [1]), ([1, 2], [1, -1]), ([1, float("nan")], [1, 1])]
)
def test_what_cannot_be_pooled_is_refused(estimates, variances):
    with pytest.raises(linkwright.InputError):
        linkwright.pool(estimates, variances)
