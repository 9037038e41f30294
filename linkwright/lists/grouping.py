"""Some records with the clusters that they form, and the permanent id of each cluster."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection, func, select

from linkwright.core.groups import Groups
from linkwright.core.hashing import hash_rows
from linkwright.core.keys import first_of_each, packed
from linkwright.core.pairs import NO_PAIRS, Pairs, pair_keys
from linkwright.decide.classify import Decided
from linkwright.decide.entity_ids import fresh_ids
from linkwright.evaluate.costs import LINK, REVIEW
from linkwright.lists import sql
from linkwright.lists.bulk import for_each
from linkwright.lists.records import Records
from linkwright.tables.cells import TEXT

_SURE = 0.99  # A record with a rival entity has a lower probability of being in its own.
_changes = sql.changes.c
_FIRST_USE = (
    select(_changes.entity, func.min(_changes.cursor))
    .where(sql.among(_changes.entity))
    .group_by(_changes.entity)
)
_RETIRED = select(sql.retired.c.entity).where(sql.among(sql.retired.c.entity))


@dataclass(frozen=True)
class Grouping:
    records: Records  # Every record of each entity that any of them is in, with the id that it has had.
    cluster: np.ndarray  # Numbered from 0.
    doubts: Pairs  # The pairs of rows that need a look,
    probability: np.ndarray  # and how likely each is a match.
    reviewed: Pairs  # The pairs that a reviewer has answered.
    is_unsure: np.ndarray  # For each record, whether any of its links is less than sure.

    @classmethod
    def of(cls, records: Records, decided: Decided) -> "Grouping":
        is_open, is_answered = (decided.decision == REVIEW) & (decided.review < 0), decided.review >= 0
        doubts = Pairs(decided.left[is_open], decided.right[is_open])
        reviewed = Pairs.of(decided.left[is_answered], decided.right[is_answered])
        is_weak = (decided.decision == LINK) & (decided.score < _SURE)
        is_unsure = np.zeros(len(records), bool)
        is_unsure[decided.left[is_weak]] = is_unsure[decided.right[is_weak]] = True
        return cls(records, decided.entity, doubts, decided.score[is_open], reviewed, is_unsure)

    @classmethod
    def alone(cls, records: Records) -> "Grouping":
        rows = np.arange(len(records))
        return cls(records, rows, NO_PAIRS, np.empty(0), NO_PAIRS, np.zeros(len(rows), bool))

    def with_doubts(self, more: Pairs, probability: np.ndarray) -> "Grouping":
        doubts = Pairs(np.r_[self.doubts.left, more.left], np.r_[self.doubts.right, more.right])
        return replace(self, doubts=doubts, probability=np.r_[self.probability, probability])


def pairs_within(entity: np.ndarray, rows: np.ndarray, max_partners: int) -> Pairs:
    """Pair each of some rows with the others of its entity, or with so many of them."""
    groups = Groups.of(entity)
    left, right, _ = groups.with_singletons().cross(len(groups.sizes) + rows, entity[rows], max_partners)
    return Pairs.of(left, right)


def permanent_ids(
    connection: Connection, grouping: Grouping, is_altered: np.ndarray, revision: int
) -> pa.Array:
    """Return each record's entity id.

    In a split the larger part keeps the id, and of equal parts the one with fewer altered records. In a
    merge the older id survives.
    """
    records, cluster = grouping.records, grouping.cluster
    old_ids, main_cluster = main_clusters(records.column("entity"), cluster, is_altered)
    age = np.zeros(len(main_cluster), np.int64)
    contested = np.flatnonzero(np.bincount(main_cluster)[main_cluster] > 1)
    rivals = old_ids.take(contested).to_pylist()
    first_use = {row[0]: row[1] for row in for_each(connection, _FIRST_USE, rivals)}
    age[contested] = [first_use.get(entity, 0) for entity in rivals]
    by_age = np.argsort(-age, kind="stable")
    place = np.full(cluster.max(initial=-1) + 1, -1)
    place[main_cluster[by_age]] = by_age  # The oldest is written last.

    new = np.flatnonzero(place < 0)
    founders = np.empty(len(place), np.int64)
    founders[cluster[::-1]] = np.arange(len(cluster))[::-1]
    digests = records.table["digest"].to_numpy()
    keys = hash_rows([digests[founders[new]], records.numbers[founders[new]], np.full(len(new), revision)])
    order = np.argsort(keys)
    place[new[order]] = len(old_ids) + np.arange(len(new))
    new_ids = fresh_ids(keys[order], pa.array([], TEXT))
    taken: list[str] = []
    while revision > 1 and (clashes := _issued(connection, new_ids.to_pylist())):
        taken += clashes
        new_ids = fresh_ids(keys[order], pa.array(taken, TEXT))
    return pa.concat_arrays([old_ids, new_ids]).take(place[cluster])


def _issued(connection: Connection, entity_ids: list[str]) -> list[str]:
    return [row.entity for query in (_FIRST_USE, _RETIRED) for row in for_each(connection, query, entity_ids)]


def main_clusters(
    old: pa.Array, cluster: np.ndarray, is_altered: np.ndarray | None = None
) -> tuple[pa.Array, np.ndarray]:
    """Return the distinct ids in `old`, and for each the cluster that has the most of its rows."""
    rows = np.flatnonzero(pc.not_equal(old, ""))
    encoded = old.take(rows).dictionary_encode()
    entity, cluster = encoded.indices.to_numpy(), cluster[rows]
    _, first, part, sizes = np.unique(
        packed(entity, cluster), return_index=True, return_inverse=True, return_counts=True
    )
    altered = np.zeros(len(sizes)) if is_altered is None else np.bincount(part, is_altered[rows], len(sizes))
    return encoded.dictionary, cluster[first[first_of_each(entity[first], sizes, -altered)]]


def open_doubts(grouping: Grouping, entity_ids: pa.Array) -> pa.Table:
    """Return the likeliest pair between each two entities, unless a reviewer has answered about those."""
    order = np.argsort(-grouping.probability, kind="stable")
    doubts, reviewed, numbers = grouping.doubts[order], grouping.reviewed, grouping.records.numbers
    ends = np.concatenate([doubts.left, reviewed.left, doubts.right, reviewed.right])
    one, other = entity_ids.take(ends).dictionary_encode().indices.to_numpy().reshape(2, -1)
    keys = pair_keys(one, other)
    distinct, best = np.unique(keys[: len(doubts)], return_index=True)
    best = best[(one[best] != other[best]) & ~np.isin(distinct, keys[len(doubts) :])]
    columns = numbers[doubts.left[best]], numbers[doubts.right[best]], grouping.probability[order][best]
    return pa.table(columns, ["one", "other", "probability"])
