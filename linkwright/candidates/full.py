"""No choice at all: every pair."""

from collections.abc import Iterator

import numpy as np

from linkwright.candidates.blocker import by_blocks
from linkwright.candidates.blocks import Blocks
from linkwright.declarations import Settings
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column


def _blocks(
    inputs: Inputs, columns: tuple[Column, ...], settings: Settings, progress: Progress
) -> Iterator[Blocks]:
    rows = np.arange(inputs.scope.rows, dtype=np.int32)
    yield Blocks("every pair", inputs.scope, rows, np.zeros_like(rows), lambda block, row: "all rows")


FULL = by_blocks(
    "full",
    "Every pair",
    "Compares every row with every other, which misses nothing but suits only small files.",
    _blocks,
    cure="Choose another way, such as auto or keys.",
)
