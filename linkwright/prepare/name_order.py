"""Telling which of two names is the surname. Taken the wrong way round, a household looks like one person."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.inputs import joined
from linkwright.prepare import names, world_names
from linkwright.prepare.strings import Strings
from linkwright.tables.table import Table

_ROWS = 5_000  # Holds hundreds of households, in a list that has any.


def surname_is_first(table: Table, columns: tuple[str, ...], address: tuple[str, ...]) -> bool:
    """Of a full name without a comma. The surname is what people at one address share or, where that is
    unclear, what is less often a known given name."""
    cells = joined(table, columns)
    rows, homes = _by_home(joined(table, address) if address else cells)
    chosen = cells.take(rows).combine_chunks()
    written = pc.if_else(pc.match_substring(chosen, ","), "", chosen)
    first, last = names.outer_words(written)
    if (shared := _shared_more(first, last, homes) if address else None) is not None:
        return shared
    split = [words for name in names.standardise_name(written).to_pylist() if len(words := name.split()) > 1]
    if 4 * sum(words[0] in names.full_forms() for words in split) >= len(split):
        return False
    given = world_names.given_names() - world_names.surnames()
    later = sum(not given.isdisjoint(words[1:]) for words in split)
    return later > 2 * sum(words[0] in given for words in split) + 2


def are_swapped(
    table: Table, given: tuple[str, ...], surname: tuple[str, ...], address: tuple[str, ...]
) -> bool:
    """Whether the column taken for given names is the one that people at one address share."""
    rows, homes = _by_home(joined(table, address))
    one, other = (
        names.standardise_name(joined(table, column).take(rows).combine_chunks())
        for column in (given, surname)
    )
    return bool(_shared_more(one, other, homes))


def _by_home(addresses: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of some addresses, chosen by hash so that the rows' order has no say, and those hashes."""
    hashes = Strings.of(addresses.combine_chunks()).hashes()
    rows = np.flatnonzero(hashes)
    if len(rows) > _ROWS:
        rows = rows[hashes[rows] <= np.partition(hashes[rows], _ROWS)[_ROWS]]
    return rows, hashes[rows]


def _shared_more(one: pa.Array, other: pa.Array, homes: np.ndarray) -> bool | None:
    """Whether `one` is far more often shared by differently named rows of a home. None if neither is."""
    x, y = Strings.of(one).hashes(), Strings.of(other).hashes()
    people = pa.table({"home": homes, "x": x, "y": y}).filter((x > 0) & (y > 0))
    people = people.group_by(people.column_names).aggregate([])
    # Homes are counted, so that one large institution can't decide.
    counts = []
    for name in "xy":
        sharers = people.group_by(["home", name]).aggregate([([], "count_all")])
        counts.append(len(pc.unique(sharers.filter(pc.field("count_all") > 1)["home"])))
    return counts[0] > counts[1] if max(counts) > 2 * min(counts) + 4 else None
