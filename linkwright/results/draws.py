"""The table of sampled linkages."""

import numpy as np
import pyarrow as pa

from linkwright.core.draws import unpack_draws
from linkwright.core.pairs import Pairs
from linkwright.decide.classify import Decided
from linkwright.sources.inputs import Inputs


def draws_table(inputs: Inputs, packed: pa.Table, decided: Decided) -> pa.Table:
    """Return `draw`, `id_a` and `id_b`, with a line for each link of each draw.

    Every draw has the pairs that a reviewer or a rule confirmed, in place of their rivals, and none that a
    reviewer ruled out.
    """
    confirmed = Pairs.of(decided.left[decided.confirmed], decided.right[decided.confirmed])
    confirmed = confirmed[inputs.scope.contains(confirmed.left, confirmed.right)]
    is_taken = np.zeros(inputs.scope.rows, bool)
    is_taken[np.r_[confirmed.left, confirmed.right]] = True
    tables = []
    for number, drawn in enumerate(unpack_draws(packed), start=1):
        is_overruled = is_taken[drawn.left] | is_taken[drawn.right]
        links = drawn[~is_overruled & ~inputs.different.contains(drawn.left, drawn.right)] | confirmed
        ids = {"id_a": inputs.ids.take(links.left), "id_b": inputs.ids.take(links.right)}
        tables.append(pa.table({"draw": np.full(len(links), number), **ids}))
    return pa.concat_tables(tables)
