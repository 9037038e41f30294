"""Multi-pass sorted neighbourhood (Hernández and Stolfo): sort by a key, and compare rows that land close."""

import numpy as np

from linkwright.candidates.blocker import CHOOSING, Blocker
from linkwright.candidates.blocks import check_count
from linkwright.candidates.key_values import keys_parameter, read_keys, rows_by_keys
from linkwright.core.pairs import NO_PAIRS, Pairs, pair_keys
from linkwright.declarations import Parameter, Settings
from linkwright.metrics.values import MISSING
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column

_CURE = "Use a smaller window or fewer keys."


def _pairs(inputs: Inputs, columns: tuple[Column, ...], settings: Settings, progress: Progress) -> Pairs:
    progress.advance(0, CHOOSING)
    compared = read_keys(inputs, columns, None)
    keys = read_keys(inputs, columns, settings["keys"]) if settings["keys"] else compared
    scope, window = inputs.scope, settings["window"]
    filled = [np.flatnonzero(key.codes != MISSING) for key in keys]
    reaches = [min(window, len(rows)) - 1 for rows in filled]
    check_count(sum(n * len(rows) - n * (n + 1) // 2 for n, rows in zip(reaches, filled, strict=True)), _CURE)
    ties, found = np.argsort(rows_by_keys(inputs, columns, compared)), [NO_PAIRS.keys]
    for index, (key, rows) in enumerate(zip(keys, filled, strict=True)):
        progress.advance(index / len(keys), CHOOSING)
        # Rows with one value are ordered by the next column, so that each pass brings other rows together.
        order = rows[
            np.lexsort((ties[rows], compared[(index + 1) % len(compared)].codes[rows], key.codes[rows]))
        ]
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
