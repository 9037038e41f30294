"""Standard blocking: rows are compared if they agree on a key."""

from collections.abc import Iterator

import numpy as np

from linkwright.candidates import blocks as limits
from linkwright.candidates.blocker import CHOOSING, by_blocks
from linkwright.candidates.blocks import Blocks, pairs_in_blocks
from linkwright.candidates.key_values import Key, keys_parameter, read_keys
from linkwright.core.scope import Scope
from linkwright.declarations import Settings
from linkwright.metrics.values import MISSING
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column

# What one chosen key may cost. The floor lets a small file compare generously.
_PAIRS_PER_ROW, _PAIRS_AT_LEAST = 5, 5_000


def _blocks(
    inputs: Inputs, columns: tuple[Column, ...], settings: Settings, progress: Progress
) -> Iterator[Blocks]:
    progress.advance(0, CHOOSING)
    keys = read_keys(inputs, columns, settings["keys"])
    if not settings["keys"]:
        keys = _chosen(keys, inputs.scope)
    for index, key in enumerate(keys):
        progress.advance((index + 1) / len(keys), CHOOSING)
        yield key.blocks(inputs.scope)


def _cost(key: Key, scope: Scope) -> int:
    rows = np.flatnonzero(key.codes != MISSING)
    return int(pairs_in_blocks(scope, rows, key.codes[rows]).sum())


def _chosen(columns: list[Key], scope: Scope) -> list[Key]:
    """For each column, the broadest affordable key: its sound, its value, or its value with others."""
    budget = min(max(_PAIRS_PER_ROW * scope.rows, _PAIRS_AT_LEAST), limits.MAX_PAIRS // max(len(columns), 1))
    costs = [_cost(key, scope) for key in columns]
    chosen = []
    for key in (key for key, cost in zip(columns, costs, strict=True) if cost <= budget):
        wordy = all(value.isalpha() for value in key.texts[:: len(key.texts) // 5 + 1].to_pylist())
        # With one column, its whole value would find nothing but exact copies.
        cuts = ["soundex"] * wordy + ["4", "6", "10"] * (len(columns) == 1)
        chosen.append(next((cut for cut in map(key.cut, cuts) if _cost(cut, scope) <= budget), key))
    broad = [columns[index] for index in np.argsort(costs, kind="stable") if costs[index] > budget]
    seen = set()
    for first, key in enumerate(broad):
        parts = {first}
        for step in range(1, len(broad)):
            parts.add(other := (first + step) % len(broad))
            key = key.plus(broad[other])
            if _cost(key, scope) <= budget:
                break
        if frozenset(parts) not in seen and (_cost(key, scope) <= budget or not chosen):
            seen.add(frozenset(parts))
            chosen.append(key)
    return chosen


KEYS = by_blocks(
    "keys",
    "Blocking keys",
    "Compares only rows that agree on a key, such as the postcode or the sound of the surname.",
    _blocks,
    keys_parameter("chosen from the compared columns"),
    cure="Make the key narrower: join it to another column with +.",
)
