"""Telling which of two names is the surname. Taken the wrong way round, a household looks like one person."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA

from linkwright.core.strings import Strings
from linkwright.schema import type_meaning
from linkwright.schema.meanings import Meaning
from linkwright.schema.sample import header_words
from linkwright.sources.sources import joined
from linkwright.tables.table import Table
from linkwright.text import names, world_names
from linkwright.text.name_parser import NAME_PARTS, parse_names

_MAX_ROWS = 5_000  # Holds hundreds of households, in a list that has any.
_MAX_MEMBERS = 12  # Of one home.


def surname_is_first(table: Table, columns: tuple[str, ...], address: tuple[str, ...]) -> bool:
    """Return whether full names without a comma start with the surname.

    The surname is what people at one address share or, where that is unclear, what is less often a known
    given name.
    """
    cells = joined(table, columns)
    rows, homes = _by_home(joined(table, address) if address else cells)
    chosen = cells.take(rows).combine_chunks()
    written = pc.if_else(pc.match_substring(chosen, ","), "", chosen)
    first, last = _outer_words(written)
    if (shared := _shared_more(first, last, homes) if address else None) is not None:
        return shared
    split = [words for name in names.standardise_name(written).to_pylist() if len(words := name.split()) > 1]
    if 4 * sum(words[0] in names.full_forms() for words in split) >= len(split):
        return False
    given = world_names.given_names() - world_names.surnames()
    later = sum(not given.isdisjoint(words[1:]) for words in split)
    return later > 2 * sum(words[0] in given for words in split) + 2


def _outer_words(full_names: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Return the first and the last word of each name that has two or more, leaving out initials."""
    parsed = parse_names(full_names).respelt(names.standardise_name)
    bare = parsed.joined(~parsed.labelled(*NAME_PARTS["title"], *NAME_PARTS["suffix"]))
    parts = pc.extract_regex(bare, r"^(?:(?:\S )*(?P<first>\S\S+) (?:.* )?(?P<last>\S\S+)(?: \S)*$)?")
    return parts.field(0).cast(bare.type), parts.field(1).cast(bare.type)


def are_swapped(
    table: Table, given: tuple[str, ...], surname: tuple[str, ...], address: tuple[str, ...]
) -> bool:
    """Return whether the column taken for given names is the one that people at one address share.

    A woman who marries shares her given name with her earlier row. So a header that names its column is
    overruled only if the other column also holds far more known given names.
    """
    rows, homes = _by_home(joined(table, address))
    one, other = (
        names.standardise_name(joined(table, column).take(rows).combine_chunks())
        for column in (given, surname)
    )
    if not _shared_more(one, other, homes):
        return False
    headers = {Meaning.GIVEN_NAME: given[0], Meaning.SURNAME: surname[0]}
    if not any(type_meaning(each).matches_header(header_words(name)) for each, name in headers.items()):
        return True
    known = world_names.given_names() - world_names.surnames()
    in_given, in_surname = (sum(name in known for name in column.to_pylist()) for column in (one, other))
    return in_surname > 2 * in_given + 4


def _by_home(addresses: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of some addresses, chosen by hash so that row order has no say, and the hashes."""
    hashes = Strings.of(addresses.combine_chunks()).hashes()
    rows = np.flatnonzero(hashes)
    if len(rows) > _MAX_ROWS:
        rows = rows[hashes[rows] <= np.partition(hashes[rows], _MAX_ROWS)[_MAX_ROWS]]
    return rows, hashes[rows]


def _shared_more(one: pa.Array, other: pa.Array, homes: np.ndarray) -> bool | None:
    """Return whether `one` is far more often shared by different people of a home. None if neither is."""
    people: dict[int, set[tuple[str, str]]] = defaultdict(set)
    for home, x, y in zip(homes.tolist(), one.to_pylist(), other.to_pylist(), strict=True):
        if x and y:
            people[home].add((x, y))
    # Homes are counted, so that one large institution can't decide.
    counts = [0, 0]
    for members in people.values():
        pairs = list(combinations(sorted(members)[:_MAX_MEMBERS], 2))
        for shared in (0, 1):
            counts[shared] += any(
                x[shared] == y[shared] and _differ(x[1 - shared], y[1 - shared]) for x, y in pairs
            )
    return counts[0] > counts[1] if max(counts) > 2 * min(counts) + 4 else None


def _differ(one: str, other: str) -> bool:
    """Return whether these are two names, and not one name with a slip, cut short or doubled."""
    return OSA.normalized_similarity(one, other) < 0.6 and one not in other and other not in one
