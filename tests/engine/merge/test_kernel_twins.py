"""The compiled loops of survivorship give what plain versions do."""

from itertools import pairwise

import numpy as np
from hypothesis import given

from linkwright.merge import conflicts
from tests.twins import generators, quick


def entities(random):
    starts = np.r_[0, np.cumsum(random.integers(1, 6, size=8))]
    return starts, [range(*span) for span in pairwise(starts)]


@quick
@given(generators)
def test_votes_count_the_rows_of_one_entity_with_one_code(random):
    starts, spans = entities(random)
    codes = random.integers(3, size=starts[-1], dtype=np.int32)
    wanted = [sum(codes[other] == codes[place] for other in span) for span in spans for place in span]
    assert conflicts._count_votes(starts, codes).tolist() == wanted


@quick
@given(generators)
def test_criteria_leave_the_places_that_sort_last(random):
    starts, spans = entities(random)
    criteria, is_left = random.integers(3, size=(2, starts[-1])), np.ones(starts[-1], bool)
    for criterion in criteria:
        conflicts._keep_best(starts, criterion, is_left)
    by_place = [tuple(own) for own in criteria.T]
    wanted = [by_place[place] == max(by_place[other] for other in span) for span in spans for place in span]
    assert is_left.tolist() == wanted
