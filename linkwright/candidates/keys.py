"""Standard blocking: rows are compared if they agree on a key."""

from collections.abc import Iterator

import numpy as np

from linkwright.candidates import blocks as limits
from linkwright.candidates.blocker import CHOOSING, by_blocks
from linkwright.candidates.blocks import Blocks, pairs_in_blocks
from linkwright.candidates.key_values import Key, keys_parameter, read_keys
from linkwright.core.scope import Scope
from linkwright.declarations import Settings
from linkwright.progress import Progress
from linkwright.sources.inputs import Inputs
from linkwright.spec import Column

# How many pairs one chosen key may make. The floor lets a small file compare generously.
_BUDGET_PER_ROW, _MIN_BUDGET = 5, 5_000


def _blocks(
    inputs: Inputs, columns: tuple[Column, ...], settings: Settings, progress: Progress
) -> Iterator[Blocks]:
    progress.advance(0, CHOOSING)
    keys = read_keys(inputs, columns, settings["keys"])
    if not settings["keys"]:
        keys = _default_keys(keys, inputs.scope)
    for index, key in enumerate(keys):
        progress.advance((index + 1) / len(keys), CHOOSING)
        yield key.blocks(inputs.scope)


def _pair_count(key: Key, scope: Scope) -> int:
    rows = np.flatnonzero(key.filled)
    return int(pairs_in_blocks(scope, rows, key.codes[rows]).sum())


def _default_keys(columns: list[Key], scope: Scope) -> list[Key]:
    """Return each column's broadest key within the budget: its sound, its value, or its value with others."""
    budget = min(max(_BUDGET_PER_ROW * scope.rows, _MIN_BUDGET), limits.MAX_PAIRS // max(len(columns), 1))
    costs = [_pair_count(key, scope) for key in columns]
    # With one column, its whole value would find nothing but exact copies.
    prefixes = ["4", "6", "10"] if len(columns) == 1 else []
    narrow = [key for key, cost in zip(columns, costs, strict=True) if cost <= budget]
    chosen = [_broadened(key, prefixes, scope, budget) for key in narrow]

    # A column that makes too many pairs alone is joined with the next such columns until it makes few enough.
    broad = [columns[index] for index in np.argsort(costs, kind="stable") if costs[index] > budget]
    seen = set()
    for first, key in enumerate(broad):
        parts = {first}
        for step in range(1, len(broad)):
            other = (first + step) % len(broad)
            parts.add(other)
            key = key.plus(broad[other])
            if _pair_count(key, scope) <= budget:
                break
        if frozenset(parts) not in seen and (_pair_count(key, scope) <= budget or not chosen):
            seen.add(frozenset(parts))
            chosen.append(key)
    return chosen


def _broadened(key: Key, prefixes: list[str], scope: Scope, budget: int) -> Key:
    """Return the key's sound code if it holds words, or a prefix, or the key: the first within the budget."""
    values = key.values.arrow()[1:]
    holds_words = all(value.isalpha() for value in values[:: len(values) // 5 + 1].to_pylist())
    for how in ["soundex", *prefixes] if holds_words else prefixes:
        broader = key.cut(how)
        if _pair_count(broader, scope) <= budget:
            return broader
    return key


KEYS = by_blocks(
    "keys",
    "Blocking keys",
    "Compares only rows that agree on a key, such as the postcode or the sound of the surname.",
    _blocks,
    keys_parameter("chosen from the compared columns"),
    cure="Make the key narrower: join it to another column with +.",
)
