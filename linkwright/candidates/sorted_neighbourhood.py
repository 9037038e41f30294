"""Multi-pass sorted neighbourhood (Hernández and Stolfo): sort by a key, and compare rows that land close."""

import numpy as np

from linkwright.candidates.blocker import CHOOSING, Blocker
from linkwright.candidates.blocks import check_count
from linkwright.candidates.key_values import keys_parameter, read_keys, rows_by_keys
from linkwright.core.pairs import NO_PAIRS, Pairs, pair_keys
from linkwright.declarations import Parameter, Settings
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column

_CURE = "Use a smaller window or fewer keys."


def _pairs(inputs: Inputs, columns: tuple[Column, ...], settings: Settings, progress: Progress) -> Pairs:
    progress.advance(0, CHOOSING)
    compared = read_keys(inputs, columns, None)
    keys = read_keys(inputs, columns, settings["keys"]) if settings["keys"] else compared
    scope, window = inputs.scope, settings["window"]
    filled = [np.flatnonzero(key.filled) for key in keys]
    # Among n sorted rows, n - gap pairs are `gap` places apart, for each gap from 1 to the reach.
    reaches = [min(window, len(rows)) - 1 for rows in filled]
    counts = [
        reach * len(rows) - reach * (reach + 1) // 2 for reach, rows in zip(reaches, filled, strict=True)
    ]
    check_count(sum(counts), _CURE)
    content_rank = np.argsort(rows_by_keys(inputs, columns, compared))
    found = [NO_PAIRS.keys]
    for index, (key, rows) in enumerate(zip(keys, filled, strict=True)):
        progress.advance(index / len(keys), CHOOSING)
        # Rows with one value are ordered by the next column, so that each pass brings other rows together.
        next_column = compared[(index + 1) % len(compared)]
        order = rows[np.lexsort((content_rank[rows], next_column.codes[rows], key.codes[rows]))]
        for gap in range(1, reaches[index] + 1):
            left, right = np.minimum(order[:-gap], order[gap:]), np.maximum(order[:-gap], order[gap:])
            found.append(pair_keys(left, right)[scope.contains(left, right)])
    return Pairs.from_keys(np.concatenate(found))


SORTED_NEIGHBOURHOOD = Blocker(
    name="sorted-neighbourhood",
    title="Sorted neighbourhood",
    help="Sorts the rows by each key in turn, and compares each row with the few that follow it.",
    parameters=(
        keys_parameter("one sort for each compared column"),
        Parameter("window", int, 5, "How many consecutive rows are compared with each other.", 2, 10_000),
    ),
    advanced=True,
    pairs=_pairs,
)
