import numpy as np

from linkwright.cluster.clusters import Edges
from linkwright.cluster.reassignment import shared_by_closest


def test_a_row_that_is_as_close_to_two_firms_goes_by_their_sizes():
    """Rows 0 and 1 are a firm and its trading name, row 2 is its sister. Row 3 has the name of both."""
    cluster = np.array([0, 0, 2, 2])
    pairs = Edges(np.array([0, 0, 1, 2]), np.array([1, 3, 3, 3]), np.array([500, 8000, 0.1, 8000]))
    fits = Edges(np.array([1, 3, 3]), np.array([0, 0, 2]), np.array([500.0, 1000, 8000]))
    assert shared_by_closest(fits, pairs, cluster).value.tolist() == [500, 6000, 3000]
