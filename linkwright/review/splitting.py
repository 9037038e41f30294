"""TRANSITIONAL: remove once the site calls `corrections.split_entity`."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

from linkwright.core.pairs import Pairs
from linkwright.review.corrections import split_entity
from linkwright.sources.decisions import Decision


def split_keeping_decisions(
    part: Sequence[int], rest: Sequence[int], same: Pairs, different: Pairs, names_of: Callable, by: str
) -> list[Decision]:
    result: Any = SimpleNamespace(
        names=names_of, members=lambda row: sorted([*part, *rest]), decided_pairs=lambda: (same, different)
    )
    return split_entity(result, part, by)
