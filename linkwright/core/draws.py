"""Linkages drawn from a posterior, held as a bit for each pair and draw."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from linkwright.core.pairs import Pairs


def pack_draws(pairs: Pairs, draws: Sequence[np.ndarray]) -> pa.Table:
    """Return a line for each pair that is ever drawn: `left`, `right`, then a flag for each draw.

    Each of the `draws` has the positions of its links among the `pairs`.
    """
    is_drawn = np.zeros(len(pairs), bool)
    for links in draws:
        is_drawn[links] = True
    drawn, line = pairs[is_drawn], np.cumsum(is_drawn) - 1
    columns = {"left": pa.array(drawn.left), "right": pa.array(drawn.right)}
    for number, links in enumerate(draws, start=1):
        columns[str(number)] = pa.array(np.bincount(line[links], minlength=len(drawn)) > 0)
    return pa.table(columns)


def unpack_draws(table: pa.Table) -> Iterator[Pairs]:
    """Yield each draw's links."""
    pairs = Pairs(table["left"].to_numpy(), table["right"].to_numpy())
    for flags in table.columns[2:]:
        yield pairs[flags.to_numpy()]
