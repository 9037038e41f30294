"""What the tests of compiled kernels and their plain twins share."""

import numpy as np
import pyarrow as pa
from hypothesis import settings
from hypothesis import strategies as st

from linkwright.core.scope import Scope
from linkwright.core.strings import Strings

quick = settings(derandomize=True, deadline=None, max_examples=40)
generators = st.integers(0, 2**32).map(np.random.default_rng)
scopes = st.lists(st.tuples(st.integers(1, 10), st.booleans()), min_size=1, max_size=4).map(
    lambda sources: Scope(*zip(*sources, strict=True))
)


def strings(values):
    return Strings.of(pa.array(values, pa.large_string()))


def is_in_scope(scope, one, other):
    return scope.source[one] != scope.source[other] or scope.within[scope.source[one]]


def pairs_in(keys):
    return sorted(divmod(int(key), 2**32) for key in keys)
