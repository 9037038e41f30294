"""The order in which a result's tables are built, on threads and among a server's workers."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from linkwright.core.partitions import partitioned
from linkwright.core.threads import Output
from linkwright.results.downloads import EXTRA_TABLES
from linkwright.results.result import Result

# The tables that take longest start first. Those in one group are made from each other.
_BUILT_TOGETHER = (
    ("link_rates",),
    ("sources",),
    ("merged",),
    ("unmatched_a",),
    ("lost",),
    ("members", "largest", "shakiest"),
    ("links", "linked"),
)
_BYTES_PER_ROW = 150  # While one table is being built.


def for_each_table(
    result: Result, names: Sequence[str], work: Callable[[str], Output], report: Callable[[float], None]
) -> Iterator[Output]:
    """Yield the `work` that builds and writes each named table. `report` gets the share that is done."""
    _ = result.filled, result.entity_ids, result.unmatched  # Several tables need each of these.
    # The extra tables share their households and suppression, which also marks the merged list.
    extras = ["merged", *EXTRA_TABLES] if result.inputs.suppression else list(EXTRA_TABLES)
    groups, left = [], list(names)
    for together in (extras, *_BUILT_TOGETHER, *([name] for name in names)):
        if group := [name for name in left if name in together]:
            groups.append(group)
            left = [name for name in left if name not in together]
    room = _BYTES_PER_ROW * result.inputs.scope.rows
    outputs = partitioned("tables", lambda group: list(map(work, group)), groups, report, room)
    return chain.from_iterable(outputs)
