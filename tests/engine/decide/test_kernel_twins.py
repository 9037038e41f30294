import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from linkwright.decide import entity_ids
from tests.twins import quick

SYMBOLS = "0123456789BCDFGHJKLMNPQRSTVWXYZ"


@quick
@given(st.lists(st.integers(0, 31**10 - 1), max_size=5))
def test_an_id_is_its_number_in_base_31(numbers):
    wanted = ["E" + "".join(SYMBOLS[n // 31**power % 31] for power in range(9, -1, -1)) for n in numbers]
    assert entity_ids._spelt(np.array(numbers, np.uint64)).to_pylist() == wanted
